"""Join a word that was hyphenated at a line's end, in compiled code."""

import numpy as np

from contam.text import names, rules
from contam.text.arrays import Bytes
from contam.text.commands import read_command
from contam.text.garbled import read_repaired
from contam.text.jit import inlined, leaf, signed
from contam.text.unwrap import SPACE, read_entity

_ASCII_HYPHEN, _HYPHEN, _SOFT_HYPHEN = map(ord, rules.HYPHENS)
_TAB = ord("\t")
_FOREIGN = ord("?")  # stands in a name for a letter beyond ASCII
_HEADS = names.table_of(rules.COMPOUND_HEADS)
_TAILS = names.table_of(rules.COMPOUND_TAILS)
_IS_LETTER = np.zeros(ord(max(rules.ALPHABETS)) + 1, np.bool_)
for _first, _last in zip(rules.ALPHABETS[::2], rules.ALPHABETS[1::2], strict=True):
    _IS_LETTER[ord(_first) : ord(_last) + 1] = True


@inlined
def is_hyphen(point: int) -> bool:
    return (point == _ASCII_HYPHEN) | (point == _HYPHEN) | (point == _SOFT_HYPHEN)


@inlined
def _with_letter(name: int, point: int) -> int:
    return names.extended(name, names.lower_case(point) if point < 0x80 else _FOREIGN)


@leaf
def _next_line(data: Bytes, i: int, end: int) -> int:
    """Return where the text of the next line starts, or -1 if this line goes on or that one starts with a command."""
    point, i = read_entity(data, i, end)
    while point in (SPACE, _TAB):
        point, i = read_entity(data, i, end)
    if point == ord("\r"):
        point, i = read_entity(data, i, end)
    if point != ord("\n"):
        return -1
    following, after = read_entity(data, i, end)
    while following in (SPACE, _TAB):
        point, i = following, after
        following, after = read_entity(data, i, end)
    return i if read_command(data, point, i, end)[0] < 0 else -1


@leaf
def _read_tail(data: Bytes, i: int, end: int) -> tuple[int, int]:
    """Return the name and the length of the word at `i`, as far as a listed one could reach."""
    name = length = 0
    point, i = read_repaired(data, i, end)
    while length <= rules.LONGEST_PART and 0 <= point < len(_IS_LETTER) and _IS_LETTER[point]:
        name = _with_letter(name, point)
        length += 1
        point, i = read_repaired(data, i, end)
    return name, length


@leaf
def _is_capitalised(data: Bytes, i: int, end: int) -> bool:
    first, i = read_entity(data, i, end)
    second, _ = read_entity(data, i, end)
    return ord("A") <= first <= ord("Z") and ord("a") <= second <= ord("z")


@leaf
def _may_go_on(out: Bytes, size: int) -> bool:
    """Say whether the folded text ends in letters that can be the first part of one word."""
    start = size
    while start > max(0, size - rules.LONGEST_PART - 1) and out[start - 1] >= ord("a"):
        start -= 1
    name = 0
    for at in range(start, size):
        name = _with_letter(name, signed(out[at]))
    return size - start >= 2 and names.find(_HEADS, name) < 0


@leaf
def past_word_break(data: Bytes, hyphen: int, after: int, end: int, out: Bytes, size: int) -> tuple[int, int]:
    """If a hyphen breaks a word, return a soft hyphen and where the word goes on. Else return `hyphen` and `after`."""
    start = _next_line(data, after, end)
    if start < 0:
        return hyphen, after
    tail, length = _read_tail(data, start, end)
    is_compound = names.find(_TAILS, tail) >= 0 or _is_capitalised(data, start, end) or not _may_go_on(out, size)
    if length < 2 or (is_compound and hyphen != _SOFT_HYPHEN):
        return hyphen, after
    return _SOFT_HYPHEN, start
