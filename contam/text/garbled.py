"""Read through UTF-8 that was once taken for Windows-1252, as in "wonâ€™t", in compiled code."""

import numpy as np

from contam.text import rules
from contam.text.arrays import Bytes
from contam.text.jit import inlined, leaf, signed
from contam.text.unwrap import SPACE, read_entity

FIRST_LEAD, LAST_LEAD = 0xC2, 0xF4
_NO_BREAK_SPACE = 0xA0
_LOWEST = np.array([0, 0x80, 0x800, 0x10000])  # by the number of bytes that continue a character

_BYTES = np.zeros(ord(max(rules.GARBLED_BYTES)) + 1, np.uint8)
_BYTES[[*map(ord, rules.GARBLED_BYTES)]] = [*rules.GARBLED_BYTES.values()]
_IS_SOUND = np.zeros(len(_BYTES), np.bool_)
_IS_SOUND[[*map(ord, rules.SOUND_AFTER_LETTER)]] = True
_IS_USUAL_LEAD = np.array([chr(point) in rules.USUAL_LEADS for point in range(LAST_LEAD + 1)])


@leaf
def _decoded(data: Bytes, lead: int, start: int, end: int) -> tuple[int, int]:
    continuations = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x3F >> continuations)
    is_damage = _IS_USUAL_LEAD[lead]
    i = start
    previous = lead
    for _ in range(continuations):
        character, after = read_entity(data, i, end)
        byte = signed(_BYTES[character]) if 0 <= character < len(_BYTES) else 0
        if byte == 0:
            # Two last bytes are often lost: Windows-1252 lacks that of "”", and a no-break space is made a space.
            if lead == ord("â") and previous == ord("€"):
                return ord("”"), i
            return (_NO_BREAK_SPACE if lead == ord("Â") and character == SPACE else lead), start
        is_damage |= not _IS_SOUND[character]
        point = point << 6 | byte & 0x3F
        previous, i = character, after
    is_valid = _LOWEST[continuations] <= point <= 0x10FFFF and not 0xD800 <= point < 0xE000
    return (point, i) if is_damage and is_valid else (lead, start)


@inlined
def repaired(data: Bytes, point: int, after: int, end: int) -> tuple[int, int]:
    """Return the garbled character that `point` begins and the position after it, or else `point` and `after`."""
    if FIRST_LEAD <= point <= LAST_LEAD:
        return _decoded(data, point, after, end)
    return point, after


@leaf
def read_repaired(data: Bytes, i: int, end: int) -> tuple[int, int]:
    point, after = read_entity(data, i, end)
    return repaired(data, point, after, end)
