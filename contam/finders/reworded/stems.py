"""Reduce a token to a stem, so that `bakes` and `baking` agree. A stem is a hash, whose low bits count its digits."""

import numpy as np

from contam.text.arrays import Bytes, Hashes, Positions
from contam.text.jit import inlined, kernel, leaf, signed

DIGITS = np.uint64(7)  # a mask: 0 for a word
MEMO_BITS = 15

_LETTERS = 6  # that are kept of an English word
_BYTES = 12  # of a word in another script
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _ZERO, _NINE, _D, _E, _G, _I, _L, _N, _S, _Y = b" 09degilnsy"


@leaf
def stem_at(folded: Bytes, start: int) -> np.uint64:
    """Return the stem of the token that starts at a byte."""
    end = start
    is_ascii = True
    while folded[end] != _SPACE:
        is_ascii &= folded[end] < 0x80
        end += 1
    digits = 0
    if _ZERO <= folded[start] <= _NINE:
        digits = min(end - start, signed(DIGITS))
    elif is_ascii:
        end = min(_without_ending(folded, start, end), start + _LETTERS)
    else:
        end = min(end, start + _BYTES)
    stem = np.uint64(0)
    for at in range(start, end):
        stem = ((stem ^ (stem >> np.uint64(29))) + np.uint64(folded[at])) * _MIX
    return (stem & ~DIGITS) | np.uint64(digits)


@inlined
def _without_ending(word: Bytes, start: int, end: int) -> int:
    if end - start >= 4 and word[end - 1] == _S and word[end - 2] != _S:
        end -= 1
    if end - start >= 6 and word[end - 3] == _I and word[end - 2] == _N and word[end - 1] == _G:
        end -= 3
    elif (end - start >= 5 and word[end - 2] == _E and word[end - 1] == _D and word[end - 3] != _E) or (
        end - start >= 6 and word[end - 2] == _L and word[end - 1] == _Y
    ):
        end -= 2
    while end - start >= 4 and (word[end - 1] in (_E, _I, _Y) or word[end - 1] == word[end - 2]):
        end -= 1
    return end


@kernel
def stems_of(folded: Bytes, starts: Positions) -> Hashes:
    stems = np.empty(len(starts) - 1, np.uint64)
    for token in range(len(stems)):
        stems[token] = stem_at(folded, signed(starts[token]))
    return stems


@kernel
def each_stem(hashes: Hashes, folded: Bytes, starts: Positions) -> Hashes:
    """Return every stem of some tokens, most of them only once."""
    seen = np.zeros(1 << MEMO_BITS, np.uint64)
    stems = np.empty(len(hashes), np.uint64)
    count = 0
    for token in range(len(hashes)):
        slot = hashes[token] >> np.uint64(64 - MEMO_BITS)
        if seen[slot] != hashes[token]:
            seen[slot] = hashes[token]
            stems[count] = stem_at(folded, signed(starts[token]))
            count += 1
    return stems[:count]
