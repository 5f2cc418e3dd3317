"""Read LaTeX commands, in compiled code. A command is known by its place in the arrays here.

Escapes are read first, so `\\times`, the same in JSON, and a tab before "imes" all arrive as that tab.
"""

import numpy as np

from contam.text import latex, names
from contam.text.arrays import Bytes, Flags
from contam.text.jit import inlined, leaf, signed
from contam.text.simd import WIDTH, byte_mask, trailing_zeros
from contam.text.unwrap import SPACE, read_entity

_BACKSLASH = ord("\\")
_FIRST_CONTROL, _LAST_CONTROL = ord(min(latex.DAMAGED)), ord(max(latex.DAMAGED))
_LAST_ASCII = 127
_NAMES = names.slots_of(latex.COMMANDS)
_letters = byte_mask("azAZ", width=16)


def _word(symbol: str) -> bytes:
    """Return what a command's symbol folds to."""
    word = latex.GREEK_WORDS.get(symbol.lower()) or latex.SYMBOL_WORDS.get(symbol) or symbol
    return f" {word} ".encode() if word.isalpha() else b" "


def _openings() -> Flags:
    """Return whether a control character and the next two bytes may begin a damaged command."""
    openings = np.zeros((len(latex.DAMAGED), _LAST_ASCII + 1, _LAST_ASCII + 1), np.bool_)
    wrappers = [*b"\\&"]  # either may spell any character
    no_letter = np.array([not chr(point).isalpha() for point in range(_LAST_ASCII + 1)])
    openings[:, wrappers] = True
    for control, initial in latex.DAMAGED.items():
        for name in latex.COMMANDS:
            if name[0] == initial:
                seconds = [ord(name[2]), *wrappers] if len(name) > 2 else no_letter
                openings[ord(control) - _FIRST_CONTROL, ord(name[1]), seconds] = True
    return openings


def _among(chosen: tuple[str, ...]) -> Flags:
    flags = np.zeros(len(_NAMES), np.bool_)
    flags[[*map(_NAMES.index, chosen)]] = True
    return flags


_TABLE = names.table_of(latex.COMMANDS)
_INITIALS = np.array([names.number_of(latex.DAMAGED.get(chr(point), "")) for point in range(_LAST_ASCII + 1)])
_OPENINGS = _openings()
_IS_FRACTION = _among(latex.FRACTIONS)
_DROPS_ARGUMENT = _among(latex.DROP_ARGUMENT)
_NEEDS_OPERAND = _among(latex.NEED_OPERAND)
_NEEDS_BRACE = _among(latex.NEED_BRACE)
_BEGINS_OPERAND = np.array([chr(point) in "0123456789" + latex.OPERAND_SIGNS for point in range(_LAST_ASCII + 1)])
_IN_ARGUMENT = np.array([chr(point).isalnum() or chr(point) in " *.:-" for point in range(_LAST_ASCII + 1)])

_WORDS = [_word(latex.COMMANDS[name]) if name else b"" for name in _NAMES]
WORDS = np.array(bytearray().join(word.ljust(16) for word in _WORDS))  # sixteen bytes to a command
WORD_LENGTHS = np.array([*map(len, _WORDS)])


@inlined
def is_fraction(command: int) -> bool:
    return bool(_IS_FRACTION[command])


@inlined
def may_be_damaged_command(data: Bytes, at: int, end: int) -> bool:
    """Rule out nearly every tab and line break by its next two bytes."""
    if at + 2 >= end:
        return True
    first, second = min(signed(data[at + 1]), _LAST_ASCII), min(signed(data[at + 2]), _LAST_ASCII)
    return bool(_OPENINGS[signed(data[at]) - _FIRST_CONTROL, first, second])


@leaf
def _past_spaces(data: Bytes, i: int, end: int) -> tuple[int, int]:
    point, i = read_entity(data, i, end)
    while point == SPACE:
        point, i = read_entity(data, i, end)
    return point, i


@leaf
def _operand_follows(data: Bytes, i: int, end: int) -> bool:
    point, i = _past_spaces(data, i, end)
    if point == ord("-"):
        point, i = read_entity(data, i, end)
    following, _ = read_entity(data, i, end)
    word_follows = ord("a") <= following <= ord("z")
    if _FIRST_CONTROL <= point <= _LAST_CONTROL:
        return point != ord("\n") and word_follows
    if names.is_letter(point):
        return not word_follows
    return bool(0 <= point <= _LAST_ASCII and _BEGINS_OPERAND[point])


@leaf
def _past_argument(data: Bytes, start: int, end: int) -> int:
    """Return the position after a short argument in braces, or `start` if there is none."""
    point, i = read_entity(data, start, end)
    if point == ord("*"):
        point, i = read_entity(data, i, end)
    if point != ord("{"):
        return start
    for _ in range(latex.LONGEST_ARGUMENT + 1):
        point, i = read_entity(data, i, end)
        if point == ord("}"):
            return i
        if not (0 <= point <= _LAST_ASCII and _IN_ARGUMENT[point]):
            break
    return start


@inlined
def _read_name(data: Bytes, name: int, start: int, end: int) -> tuple[int, int]:
    i = start
    if start + WIDTH < end:
        length = min(signed(trailing_zeros(~_letters(data, start))), names.MOST_AT_ONCE)
        name = names.extended_at_once(name, data, start, length)
        i += length
    for _ in range(latex.LONGEST_NAME + 1):
        point, after = read_entity(data, i, end)
        if not names.is_letter(point):
            break
        name = names.extended(name, point)
        i = after
    command = names.find(_TABLE, name)
    if command < 0 or (_NEEDS_OPERAND[command] and not _operand_follows(data, i, end)):
        return -1, start
    if _NEEDS_BRACE[command] and _past_spaces(data, i, end)[0] != ord("{"):
        return -1, start
    return command, (_past_argument(data, i, end) if _DROPS_ARGUMENT[command] else i)


@inlined
def read_command(data: Bytes, point: int, after: int, end: int) -> tuple[int, int]:
    """Return the command that `point` begins and the position after it, or else -1 and `after`."""
    if point == _BACKSLASH or _FIRST_CONTROL <= point <= _LAST_CONTROL:
        return _read_name(data, _INITIALS[point], after, end)
    return -1, after
