"""Read a number whose digits are grouped in threes, such as 36,000, as one."""

import numpy as np

from contam.text import rules
from contam.text.arrays import Bytes
from contam.text.garbled import read_repaired
from contam.text.jit import inlined, leaf, signed
from contam.text.names import is_digit

_SEPARATORS = np.array([*map(ord, rules.GROUP_SEPARATORS)])
_BEFORE_LIST = np.array([*map(ord, rules.BEFORE_LIST)])
_COMMA = ord(",")


@inlined
def may_separate(data: Bytes, at: int, end: int) -> bool:
    """Say quickly whether a comma or a brace after a digit is worth a closer look."""
    if at == 0 or at + 1 >= end or not is_digit(signed(data[at - 1])):
        return False
    following = signed(data[at + 1])
    return is_digit(following) or following == ord("\\") or following == _COMMA or following == ord("!")


@leaf
def end_of_groups(data: Bytes, text_start: int, at: int, end: int) -> int:
    """If a number's first separator stands at `at`, return where the number ends. Otherwise return `at`."""
    if not _follows_head(data, text_start, at):
        return at
    done = at
    for groups in range(rules.MOST_GROUPS + 1):
        group = _past_separator(data, done, end)
        if group == done:
            return done
        after, digits = _past_digits(data, group, end)
        if digits != rules.DIGITS_IN_GROUP or groups == rules.MOST_GROUPS:
            return at if digits else done  # with other numbers after it, it is a list
        done = after
    return done


@inlined
def _follows_head(data: Bytes, text_start: int, at: int) -> bool:
    first = at
    while first > text_start and at - first <= rules.DIGITS_IN_GROUP and is_digit(signed(data[first - 1])):
        first -= 1
    if not 0 < at - first <= rules.DIGITS_IN_GROUP or data[first] == ord("0"):
        return False
    return first == text_start or not _is_among(signed(data[first - 1]), _BEFORE_LIST)


@inlined
def _past_separator(data: Bytes, at: int, end: int) -> int:
    """Pass a separator, also in LaTeX's spellings: a comma in braces, or with a negative space after it."""
    point, after = read_repaired(data, at, end)
    following, after_next = read_repaired(data, after, end)
    if point == ord("{") and following == _COMMA:
        closing, after_closing = read_repaired(data, after_next, end)
        return after_closing if closing == ord("}") else at
    if point == _COMMA and following == ord("!"):
        return after_next
    return after if _is_among(point, _SEPARATORS) else at


@inlined
def _past_digits(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Pass one digit more than a group has, at most. Return the position after them, and how many there were."""
    digits = 0
    point, after = read_repaired(data, at, end)
    while is_digit(point) and digits <= rules.DIGITS_IN_GROUP:
        digits += 1
        at = after
        point, after = read_repaired(data, at, end)
    return at, digits


@inlined
def _is_among(point: int, points: np.ndarray) -> bool:
    found = False
    for place in range(len(points)):
        found |= points[place] == point
    return found
