"""The compiled tokeniser's first step: text to its tokens, with spaces between. `plain.py` is its reference.

Throughout, `at` is the next byte of `data` to read, and `size` is how much of `out` is filled. Code point p folds to
the line of `pool` that starts at `table[p]`. Some tests use `&` and `|`, because `and` and `or` would branch.
"""

import numpy as np

from contam.text import rules
from contam.text.arrays import Bytes, Integers, Positions
from contam.text.jit import inlined, kernel, leaf, signed
from contam.text.simd import WIDTH, byte_mask, copy16, fold_ascii, load64, trailing_zeros
from contam.text.unwrap import SPACE, read_entity, read_tag, read_utf8

NO_ROOM = -1
_MARGIN = 3 * WIDTH  # of `out`, for the vector writes that run past what is kept
_STRAIGHT, _CURLY = map(ord, rules.APOSTROPHES)
_ZERO_WIDTH_SPACE = 0x200B  # folds to nothing
_needs_care = byte_mask("\\\\&&<<''\x80\xff")
_brackets = byte_mask("]]")
_may_open_link = byte_mask("((\\\\&&")


@inlined
def _is_full(out: Bytes, size: int) -> bool:
    return size + _MARGIN > len(out)


@leaf
def _attach_n(out: Bytes, text_start: int, size: int) -> int:
    """Turn a closing "do n" into "don", and return the new size."""
    last = size - 2
    if last <= text_start or out[size - 1] != ord("n") or out[last] != SPACE:
        return size
    while last > text_start and out[last] == SPACE:
        last -= 1
    if not ord("a") <= out[last] <= ord("z"):
        return size
    out[last + 1] = ord("n")
    return last + 2


@inlined
def _fold_letters(
    data: Bytes, at: int, end: int, pool: Bytes, table: Positions, out: Bytes, size: int
) -> tuple[int, int]:
    """Fold the usual characters of another script, and the spaces between its words, with no branch on their kind."""
    while at < end and not _is_full(out, size):
        word = signed(load64(data, at))
        lead = word & 0xFF
        second = (word >> 8) & 0x3F
        third = (word >> 16) & 0x3F
        of_two_bytes = (lead & 0x1F) << 6 | second
        of_three_bytes = (lead & 0xF) << 12 | second << 6 | third
        point = of_three_bytes if lead >= 0xE0 else of_two_bytes
        point = lead if lead < 0x80 else point
        source = signed(table[np.uint64(point)])
        length = signed(table[np.uint64(point + 1)]) - source - 1
        ascii_follows = (word & 0x8000) == 0
        is_ascii = (lead < 0x80) & ((lead != SPACE) | ascii_follows)
        if is_ascii | (lead >= 0xF0) | (point == _CURLY) | (length > 16):
            break
        copy16(pool, source, out, size)
        at += 1 + (lead >= 0x80) + (lead >= 0xE0)
        size += length
    return at, size


@inlined
def _plain_length(data: Bytes, at: int) -> int:
    """Count the bytes, up to `WIDTH`, before one that may begin an escape, markup or a character beyond ASCII."""
    links = _brackets(data, at) & _may_open_link(data, at + 1)
    return signed(trailing_zeros(_needs_care(data, at) | links))


@inlined
def _starts_apostrophe_t(data: Bytes, point: int, after: int, end: int) -> bool:
    if point != _STRAIGHT and point != _CURLY:
        return False
    following, _ = read_entity(data, after, end)
    return following == ord("t") or following == ord("T")


@inlined
def _write_folded(point: int, pool: Bytes, table: Positions, out: Bytes, size: int) -> int:
    """Write what one code point folds to, and return its length."""
    if point < 0 or point >= len(table) - 1:
        point = _ZERO_WIDTH_SPACE if point >> 16 == rules.INVISIBLE_PLANE else SPACE
    source = signed(table[point])
    length = signed(table[point + 1]) - source - 1
    copy16(pool, source, out, size)
    if length > 16:
        copy16(pool, source + 16, out, size + 16)
        copy16(pool, source + 32, out, size + 32)
    return length


@inlined
def _count_continuation_bytes(data: Bytes, start: int, end: int) -> int:
    count = 0
    for at in range(start, end):
        if (data[at] & 0xC0) == 0x80:
            count += 1
    return count


@inlined
def _trace_plain(origins: Positions, skip: int, size: int, length: int, first_character: int) -> None:
    for place in range(max(size, skip), min(size + length, skip + len(origins))):
        origins[place - skip] = first_character + place - size


@inlined
def _trace_character(origins: Positions, skip: int, out: Bytes, size: int, length: int, start: int, end: int) -> None:
    """Trace bytes to the characters `start` up to `end`. A space after the first byte ends a token, so gets `end`."""
    for place in range(max(size, skip), min(size + length, skip + len(origins))):
        origins[place - skip] = end if place > size and out[place] == SPACE else start


@leaf
def _fold_text(
    data: Bytes, at: int, end: int, pool: Bytes, table: Positions, out: Bytes, size: int, origins: Positions, skip: int
) -> int:
    """Append one text and a space to `out`. Return the new size, or `NO_ROOM`."""
    text_start = size
    traced = len(origins) > 0
    uncounted = at  # While tracing, `at - uncounted` is the number of characters read.
    while at < end:
        if data[at] >= 0x80 and not traced:
            at, size = _fold_letters(data, at, min(end, len(data) - 8), pool, table, out, size)
        if at == end or _is_full(out, size):
            break

        if data[at] < 0x80 and at + WIDTH < len(data):
            length = min(_plain_length(data, at), end - at)
            fold_ascii(data, at, out, size)
            if traced:
                _trace_plain(origins, skip, size, length, at - uncounted)
            at += length
            size += length
            if length == WIDTH or at == end:
                continue

        point, after = read_utf8(data, at, end) if data[at] >= 0x80 else read_tag(data, at, end)
        if _starts_apostrophe_t(data, point, after, end):
            size = _attach_n(out, text_start, size)
        length = _write_folded(point, pool, table, out, size)
        if traced:
            first_character = at - uncounted
            uncounted += _count_continuation_bytes(data, at, after)
            _trace_character(origins, skip, out, size, length, first_character, after - uncounted)
        at = after
        size += length

    if _is_full(out, size):
        return NO_ROOM
    out[size] = SPACE
    _trace_plain(origins, skip, size, signed(1), end - uncounted)
    return size + 1


@kernel
def fold(
    data: Bytes, offsets: Integers, pool: Bytes, table: Positions, out: Bytes, origins: Positions, skip: int
) -> Integers:
    """Fold each text into `out`, pad it with spaces, and return the new offsets, of which the last may be `NO_ROOM`.

    `origins[k]` becomes the character of its text that byte `skip + k` of `out` came from.
    """
    folded_offsets = np.zeros(len(offsets), np.int64)
    for text in range(len(offsets) - 1):
        size = _fold_text(data, offsets[text], offsets[text + 1], pool, table, out, folded_offsets[text], origins, skip)
        if size == NO_ROOM:
            folded_offsets[-1] = NO_ROOM
            return folded_offsets
        folded_offsets[text + 1] = size
    for padding in range(2 * WIDTH):
        out[folded_offsets[-1] + padding] = SPACE
    return folded_offsets
