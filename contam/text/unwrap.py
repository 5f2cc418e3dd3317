"""Read characters through backslash escapes and HTML entities, in compiled code.

Each reader takes a position and returns a character and the position after it; the character is -1 at
the end of the text. Each reads through the one before it.
"""

import numpy as np

from contam.text import names, rules
from contam.text.arrays import Bytes
from contam.text.jit import inlined, leaf, signed

SPACE = 0x20
_BACKSLASH = 0x5C
_UNKNOWN = 0xFFFD
_LAST_POINT = 0x10FFFF
_LONGEST_ENTITY = max(map(len, rules.ENTITIES))

_ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGIT = np.array([_ALPHABET.find(chr(point)) for point in range(128)])
_ENDS_AT_LETTER = np.array([chr(byte) in _ALPHABET and chr(byte) not in "xuU" for byte in range(256)])
_ESCAPES = np.array([ord(rules.ESCAPES.get(chr(point), "\0")) for point in range(128)])

_ENTITY_NAMES = names.table_of(rules.ENTITIES)
_ENTITY_POINTS = np.array([rules.ENTITIES.get(name, 0) for name in names.slots_of(rules.ENTITIES)])
_AMP = names.number_of("amp")


@inlined
def _character(point: int) -> int:
    return point if point <= _LAST_POINT else _UNKNOWN


@inlined
def _digit(point: int, any_case: bool) -> int:
    """Return a character's place in `_ALPHABET`, or -1."""
    place: int = _DIGIT[point] if 0 <= point < 128 else -1
    return place - 26 if any_case and place >= 36 else place


@inlined
def _with_byte(point: int, continuation: int) -> int:
    return (point << 6) | (continuation & 0x3F)


@inlined
def read_utf8(data: Bytes, i: int, end: int) -> tuple[int, int]:
    if i >= end:
        return -1, end
    lead = signed(data[i])
    if lead < 0x80:
        return lead, i + 1
    point = _with_byte(lead, signed(data[i + 1]))
    if lead < 0xE0:
        return point & 0x7FF, i + 2
    point = _with_byte(point, signed(data[i + 2]))
    if lead < 0xF0:
        return point & 0xFFFF, i + 3
    return _with_byte(point, signed(data[i + 3])) & 0x1FFFFF, i + 4


@leaf
def _hexadecimal(data: Bytes, i: int, end: int, digits: int) -> int:
    value = 0
    for at in range(i, i + digits):
        digit = _digit(signed(data[at]), True) if at < end else -1
        if not 0 <= digit < 16:
            return -1
        value = value << 4 | digit
    return value


@leaf
def _past_backslashes(data: Bytes, i: int, end: int) -> int:
    while i < end and data[i] == _BACKSLASH:
        i += 1
    return i


@leaf
def _escaped_utf8(data: Bytes, start: int, end: int, lead: int) -> tuple[int, int]:
    """Finish a character that is spelt byte by byte. If it is not one, its first byte stands for itself."""
    continuations = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x3F >> continuations)
    i = start
    for _ in range(continuations):
        byte, i = _hex_escape(data, i, end, signed(ord("x")), signed(2))
        if not 0x80 <= byte < 0xC0:
            return lead, start
        point = _with_byte(point, byte)
    return _character(point), i


@leaf
def _hex_escape(data: Bytes, start: int, end: int, letter: int, digits: int) -> tuple[int, int]:
    """Read backslashes, `letter` and hexadecimal digits. Return their value, or -1, and the position after them."""
    i = _past_backslashes(data, start, end)
    if i == start or i >= end or data[i] != letter:
        return -1, start
    return _hexadecimal(data, i + 1, end, digits), i + 1 + digits


@inlined
def _digits_after(letter: int) -> int:
    if letter == ord("x"):
        return 2
    if letter == ord("u"):
        return 4
    return 8 if letter == ord("U") else 0


@leaf
def _read_escape(data: Bytes, start: int, end: int) -> tuple[int, int]:
    i = _past_backslashes(data, start, end)
    point, after = read_utf8(data, i, end)
    if i == start or _digit(point, False) < 0:
        return point, after
    if _ESCAPES[point]:
        return _ESCAPES[point], after
    digits = _digits_after(point)
    value = _hexadecimal(data, after, end, digits) if digits else -1
    if value < 0:
        return _BACKSLASH, i
    after += digits
    if digits == 2 and 0xC2 <= value <= 0xF4:  # the first byte of a character in UTF-8
        return _escaped_utf8(data, after, end, value)
    if digits == 4 and 0xD800 <= value < 0xDC00:  # the first of a surrogate pair
        low, after_pair = _hex_escape(data, after, end, point, digits)
        if 0xDC00 <= low < 0xE000:
            return 0x10000 + ((value - 0xD800) << 10) + (low - 0xDC00), after_pair
    return _character(value), after


@leaf
def _numeric_entity(data: Bytes, i: int, end: int) -> tuple[int, int]:
    """Read what follows "&#". The character is -1 if that is no number and semicolon."""
    point, i = _read_escape(data, i, end)
    is_hexadecimal = point == ord("x") or point == ord("X")
    if is_hexadecimal:
        point, i = _read_escape(data, i, end)
    base = 16 if is_hexadecimal else 10
    most_digits = 6 if is_hexadecimal else 7
    value = 0
    digits = 0
    while digits < most_digits and 0 <= _digit(point, True) < base:
        value = value * base + _digit(point, True)
        digits += 1
        point, i = _read_escape(data, i, end)
    if point != ord(";") or digits == 0:
        return -1, i
    return _character(value), i


@leaf
def _read_wrapped(data: Bytes, i: int, end: int) -> tuple[int, int]:
    if i + 1 < end and data[i] == _BACKSLASH and _ENDS_AT_LETTER[data[i + 1]]:  # the usual case, in LaTeX
        control = _ESCAPES[data[i + 1]]
        return (control, i + 2) if control else (_BACKSLASH, i + 1)
    point, start = _read_escape(data, i, end)
    if point != ord("&"):
        return point, start
    while True:
        point, i = _read_escape(data, start, end)
        if point == ord("#"):
            point, i = _numeric_entity(data, i, end)
            return (point, i) if point >= 0 else (ord("&"), start)
        name = length = 0
        while length < _LONGEST_ENTITY and _digit(point, False) >= 0:
            name = names.extended(name, point)
            length += 1
            point, i = _read_escape(data, i, end)
        known = names.find(_ENTITY_NAMES, name) if point == ord(";") else -1
        if known < 0:
            return ord("&"), start
        if name != _AMP:
            return _ENTITY_POINTS[known], i
        start = i  # text that was escaped twice


@inlined
def read_entity(data: Bytes, i: int, end: int) -> tuple[int, int]:
    point = signed(data[np.uint64(i)]) if i < end else _BACKSLASH
    if point < 0x80 and point != _BACKSLASH and point != ord("&"):
        return point, i + 1
    return _read_wrapped(data, i, end)
