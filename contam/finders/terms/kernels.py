"""Count terms, and pairs of terms that stand close, among the tokens of many documents."""

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Hashes, Integers
from contam.text.jit import inlined, kernel, signed

TERM_BITS = 21  # a counter's key is its source, a term, and one more than the other term of a pair
HEAD = 3  # tokens at the start of a term that the sieve tests
_MIX, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


@inlined
def _extended(prefix: np.uint64, token: np.uint64) -> np.uint64:
    return ((prefix ^ prefix >> _HALF) + token) * _MIX


@inlined
def _slot(table: Integers, key: int) -> int:
    """Find a key's row, or the empty one for it, in a table whose length is a power of two."""
    slot = signed(np.uint64(key) * _MIX >> _HALF) & (len(table) - 1)
    while table[slot, 0] != key and table[slot, 0] != -1:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def enter_terms(hashes: Hashes, bounds: Integers, sieve: NDArray[np.uint8], prefixes: Integers) -> None:
    """Fill the sieve, and a table of each prefix of a term, the term that ends there, and whether another goes on."""
    for term in range(len(bounds) - 1):
        prefix, length = np.uint64(0), bounds[term + 1] - bounds[term]
        for k in range(length):
            prefix = _extended(prefix, hashes[bounds[term] + k])
            slot = _slot(prefixes, signed(prefix))
            prefixes[slot, 0] = signed(prefix)
            if k + 1 == min(length, HEAD):
                sieve[signed(prefix >> _HALF) & (len(sieve) - 1)] |= 1 << k
            if k + 1 == length:
                prefixes[slot, 1] = term
            else:
                prefixes[slot, 2] = 1


@kernel
def sift(hashes: Hashes, sieve: NDArray[np.uint8], starts: Integers) -> int:
    """Fill `starts` with the places where a term may begin, without a branch, and return how many there are.

    Each is doubled, and one is added if the term may be a phrase.
    """
    count, size, mask = np.uint64(0), len(hashes), np.uint64(len(sieve) - 1)
    for at in range(max(0, size - 2)):
        one = hashes[at] * _MIX
        two = _extended(one, hashes[at + 1])
        three = _extended(two, hashes[at + 2])
        found = sieve[one >> _HALF & mask] & 1 | sieve[two >> _HALF & mask] & 2 | sieve[three >> _HALF & mask] & 4
        starts[count] = 2 * at + (found > 1)
        count += np.uint64(found != 0)
    for at in range(max(0, size - 2), size):
        starts[count] = 2 * at + 1
        count += np.uint64(1)
    return signed(count)


@kernel
def locate(hashes: Hashes, bounds: Integers, starts: Integers, prefixes: Integers, found: Integers) -> int:
    """Fill `found` with the document, first and last token and term of each occurrence. Return how many, or -1."""
    count = document = 0
    for entry in starts:
        start = entry >> 1
        while start >= bounds[document + 1]:
            document += 1
        prefix = np.uint64(0)
        for at in range(start, bounds[document + 1]):
            if count == len(found):
                return -1
            prefix = _extended(prefix, hashes[at])
            slot = _slot(prefixes, signed(prefix))
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = document, start, at, prefixes[slot, 1]
            count += prefixes[slot, 1] >= 0
            if prefixes[slot, 2] < 0 or not entry & 1:
                break
    return count


@kernel
def tally(found: Integers, sources: Integers, window: int, counters: Integers, state: Integers) -> bool:
    """Add occurrences to `counters`, whose rows are a key, the last document, and the two counts.

    `state` holds the number of counters in use, of earlier documents, and of occurrences done.
    Return False if it stopped for want of room.
    """
    first = 0
    for k in range(state[2], len(found)):
        document, start, term = found[k, 0], found[k, 1], found[k, 3]
        while window and (found[first, 0] != document or start - found[first, 2] >= window):
            first += 1
        earliest = first if window else k
        if 2 * (state[0] + k - earliest + 1) > len(counters):
            state[2] = k
            return False
        source = sources[document] << 2 * TERM_BITS
        state[0] += _add(counters, source | term << TERM_BITS, state[1] + document)
        for before in range(earliest, k):
            other = found[before, 3]
            if 0 < start - found[before, 2] < window and other != term:
                key = source | min(term, other) << TERM_BITS | max(term, other) + 1
                state[0] += _add(counters, key, state[1] + document)
    state[1], state[2] = state[1] + len(sources), 0
    return True


@inlined
def _add(counters: Integers, key: int, document: int) -> bool:
    """Count an occurrence, and say whether its counter is new."""
    slot = _slot(counters, key)
    is_new = counters[slot, 0] == -1
    if is_new:
        counters[slot, 0], counters[slot, 2], counters[slot, 3] = key, 0, 0
    counters[slot, 2] += counters[slot, 1] != document
    counters[slot, 3] += 1
    counters[slot, 1] = document
    return bool(is_new)


@kernel
def grown(counters: Integers) -> Integers:
    larger = np.full((2 * len(counters), 4), -1, np.int64)
    for row in range(len(counters)):
        if counters[row, 0] != -1:
            slot = _slot(larger, counters[row, 0])
            for column in range(4):
                larger[slot, column] = counters[row, column]
    return larger
