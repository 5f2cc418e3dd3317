"""The compiled loops of the published rules: text to hashed units, and units to the grams that they hold.

A unit is a word or a character. `sums[k]` is a polynomial hash of the first k units, so any window costs one product.
"""

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Bytes, Flags, Hashes, Integers
from contam.text.bloom import enter, may_hold
from contam.text.jit import inlined, kernel, leaf, signed

Characters = NDArray[np.int32]  # what each code point becomes; any beyond the table stays as it is

DELETED = -1
SPACE = -2
LONGEST = 64  # units in a window
_BASE = np.uint64(0x9E3779B97F4A7C15)
_MIX = np.uint64(0xD6E8FEB86659FD93)
_ZERO = np.uint64(0)
_HALF = np.uint64(32)
_BLOCK = 4096  # units hashed at a time, so that a huge document takes no more memory than a small one
POWERS = np.array([pow(int(_BASE), exponent, 1 << 64) for exponent in range(LONGEST + 1)], np.uint64)


@inlined
def next_character(data: Bytes, i: int, table: Characters) -> tuple[int, int]:
    """Return what the character at byte `i` becomes, and where the next one starts."""
    point = signed(data[np.uint64(i)])
    i += 1
    if point >= 0x80:
        following = 1 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x3F >> following
        for _ in range(following):
            point = (point << 6) | (signed(data[i]) & 0x3F)
            i += 1
    return signed(table[np.uint64(point)]) if point < len(table) else point, i


@leaf
def _extend(data: Bytes, i: int, end: int, table: Characters, words: bool, sums: Hashes, n: int) -> tuple[int, int]:
    """Append units after `sums[n]` until the text ends or `sums` is full. Return the new `i` and `n`."""
    total = sums[n]
    unit = _ZERO
    while i <= end and n + 1 < len(sums):
        becomes, i = next_character(data, i, table) if i < end else (SPACE, i + 1)
        # Without branches, since no processor can predict where words end.
        grown = (unit + np.uint64(becomes + 1)) * _MIX
        unit = grown if becomes >= 0 else unit
        ended = (becomes == SPACE) & (unit != _ZERO) if words else becomes >= 0
        extended = total * _BASE + (unit ^ (unit >> _HALF))
        sums[np.uint64(n + 1)] = extended
        total = extended if ended else total
        unit = _ZERO if ended else unit
        n += ended
    return i, n


@kernel
def hash_texts(data: Bytes, offsets: Integers, table: Characters, words: bool) -> tuple[Hashes, Integers, Integers]:
    """Return `sums` over all the texts, the byte at which each unit ends, and the number of units before each text.

    `ends[k]` is where the first k units end. What lies between two texts' units is deleted or white space.
    """
    sums = np.zeros(len(data) + 2, np.uint64)
    ends = np.zeros(len(data) + 2, np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    n = 0
    for text in range(len(offsets) - 1):
        i = offsets[text]
        end = offsets[text + 1]
        while i <= end:
            before = n
            i, n = _extend(data, i, end, table, words, sums[: n + 2], n)
            if n > before:
                ends[n] = min(i, end)
        bounds[text + 1] = n
    return sums, ends[: n + 1], bounds


@inlined
def _may_hold(bloom: Hashes, value: np.uint64) -> bool:
    return may_hold(bloom, value * _MIX)


@kernel
def fill_bloom(bloom: Hashes, values: Hashes) -> None:
    for value in values:
        enter(bloom, value * _MIX)


@leaf
def _window(sums: Hashes, end: int, length: int) -> np.uint64:
    return np.uint64(sums[np.uint64(end)] - sums[np.uint64(end - length)] * POWERS[length])


@leaf
def _candidates(sums: Hashes, first: int, last: int, lengths: Integers, bloom: Hashes, found: Hashes) -> int:
    """Put in `found` the windows, ending from `first` to `last`, that pass the filter. Return their number."""
    count = 0
    least = lengths[0]
    usual = lengths[-1]
    for end in range(max(first, usual), last + 1):
        value = _window(sums, end, usual)
        if _may_hold(bloom, value):
            found[count] = value
            count += 1
    if least == usual:
        return count
    # The filter also holds the ending of each shorter gram, which spares trying every length at every place.
    for end in range(max(first, least), last + 1):
        if _may_hold(bloom, _window(sums, end, least)):
            for length in lengths[:-1]:
                value = _window(sums, end, min(length, end))
                if length <= end and _may_hold(bloom, value):
                    found[count] = value
                    count += 1
    return count


@kernel
def find_grams(
    data: Bytes,
    offsets: Integers,
    chosen: Flags,
    table: Characters,
    words: bool,
    lengths: Integers,
    bloom: Hashes,
    known: Hashes,
) -> tuple[Integers, Integers]:
    """Return the entries of `known`, which is sorted, that each `chosen` text holds, and where each text's start."""
    sums = np.zeros(_BLOCK, np.uint64)
    found = np.empty(_BLOCK * len(lengths), np.uint64)
    seen = np.zeros(len(known), np.bool_)
    entries = [0][:0]  # an empty list whose type Numba knows
    counts = np.zeros(len(offsets), np.int64)
    for text in range(len(offsets) - 1):
        i = offsets[text]
        end = offsets[text + 1]
        done = 0
        while chosen[text] and i <= end:
            i, n = _extend(data, i, end, table, words, sums, done)
            for value in found[: _candidates(sums, done + 1, n, lengths, bloom, found)]:
                entry = signed(np.searchsorted(known, value))
                while entry < len(known) and known[entry] == value and not seen[entry]:
                    entries.append(entry)
                    seen[entry] = True
                    entry += 1
            # The last units move to the front, for the windows that span two blocks.
            done = min(n, LONGEST)
            for k in range(done + 1):
                sums[k] = sums[n - done + k]
        counts[text + 1] = len(entries)
        for k in range(counts[text], len(entries)):
            seen[entries[k]] = False
    return np.array(entries, np.int64), counts
