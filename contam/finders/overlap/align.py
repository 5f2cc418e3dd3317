"""The scan kernel: probe each 5-gram of a text, and grow the hits into local alignments.

Patterns are laid back to back in one array of token hashes. An alignment is a chain of runs, each a row of
(position in the patterns, position in the text, length).
"""

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Flags, Hashes, Integers
from contam.text.bloom import bits_of, enter, slot_of
from contam.text.jit import inlined, kernel, leaf, signed
from contam.text.simd import prefetch
from contam.text.tokens import WORD

Weights = NDArray[np.uint8]

GRAM = 5
POSITION_BITS = 28  # a seed is the top bits of its gram's key, then its position
_POSITION = np.uint64((1 << POSITION_BITS) - 1)
_NEAR = 6  # tokens skipped on either side to get past an edit
_FAR = 64  # and to get past something left out or put in, which takes a longer run to believe
_FAR_RUN = 4
_WORD_CHANCE = 0.05  # that two tokens of a text are the same; prose is well below it
_FEW_TOKENS = 20  # in a shorter pattern, a few repeats say nothing
_AHEAD = 256  # grams whose words of the filter are fetched together
_CACHED_WORDS = 1 << 18  # a filter up to this size stays in the processor's cache

# The columns of `limits`, which has a row for each pattern and one more, for where the last ends.
LIMIT_COLUMNS = 5
START, NEED, TOTAL, TEMPLATE, DOUBT = range(LIMIT_COLUMNS)
# The columns of `state`, which has a row for each pattern.
STATE_COLUMNS = 3
_TEXT, _BEST, _COPIES = range(STATE_COLUMNS)
# The columns of `found`, which has a row for each alignment.
FOUND_COLUMNS = 5
TEXT, PATTERN, WEIGHT, FIRST_RUN, RUNS = range(FOUND_COLUMNS)
# The columns of `runs`.
RUN_COLUMNS = 3
IN_PATTERN, IN_TEXT, LENGTH = range(RUN_COLUMNS)

_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)


@leaf
def _key(hashes: Hashes, at: int) -> np.uint64:
    i = np.uint64(at)
    mixed = hashes[i] + np.uint64(3) * hashes[i + _ONE] + np.uint64(5) * hashes[i + np.uint64(2)]
    key: np.uint64 = (mixed + np.uint64(9) * hashes[i + np.uint64(3)] + np.uint64(17) * hashes[i + np.uint64(4)]) * _MIX
    return key


@kernel
def doubt(pattern: Hashes) -> int:
    """Return how many of a pattern's tokens must agree to be as telling as one word: two digits, or five bits."""
    counts = np.zeros(256, np.int32)
    pairs = 0
    for token in pattern:
        pairs += counts[token >> np.uint64(56)]
        counts[token >> np.uint64(56)] += 1
    chance = min(0.7, 2 * pairs / max(_FEW_TOKENS, len(pattern)) ** 2)
    return 1 if chance <= _WORD_CHANCE else int(np.ceil(np.log(_WORD_CHANCE) / np.log(chance)))


@kernel
def doubts(patterns: Hashes, starts: Integers) -> Integers:
    found = np.empty(len(starts) - 1, np.int64)
    for number in range(len(found)):
        found[number] = doubt(patterns[starts[number] : starts[number + 1]])
    return found


@kernel
def seeds_at(hashes: Hashes, chosen: Flags) -> Hashes:
    """Return the seed of each gram that starts at a chosen position."""
    seeds = np.empty(len(chosen), np.uint64)
    count = 0
    for at in range(len(chosen)):
        if chosen[at]:
            seeds[count] = _key(hashes, at) & ~_POSITION | np.uint64(at)
            count += 1
    return seeds[:count]


@kernel
def seed_filter(seeds: Hashes, bloom: Hashes, directory: NDArray[np.uint32]) -> None:
    """Fill a Bloom filter of the sorted seeds, and a directory of where each range of their keys begins."""
    filled = 0
    for number in range(len(seeds)):
        key = seeds[number]
        enter(bloom, key)
        while filled <= signed(slot_of(key, len(directory) - 1)):
            directory[filled] = number
            filled += 1
    for rest in range(filled, len(directory)):
        directory[rest] = len(seeds)


@leaf
def _run(pattern: Hashes, i: int, text: Hashes, j: int, step: int, most: int) -> int:
    length = 0
    while length < most and pattern[i + step * length] == text[j + step * length]:
        length += 1
    return length


@leaf
def _weight(weights: Weights, start: int, length: int) -> int:
    total = 0
    for at in range(start, start + length):
        total += signed(weights[at])
    return total


@inlined
def _run_needed(gap: int, pattern_left: int, doubt: int) -> int:
    """Return how many tokens must agree after a gap. The wider it is, the likelier that they do by chance."""
    if gap <= 2:
        return min(doubt, pattern_left)
    return doubt * (2 if gap <= _NEAR else _FAR_RUN)


@inlined
def _set_run(runs: Integers, run: int, in_pattern: int, in_text: int, length: int) -> None:
    runs[run, IN_PATTERN] = in_pattern
    runs[run, IN_TEXT] = in_text
    runs[run, LENGTH] = length


@leaf
def _resume(
    pattern: Hashes, i: int, i_room: int, text: Hashes, j: int, j_room: int, step: int, reach: int, doubt: int
) -> tuple[int, int]:
    """Return how many tokens of pattern and text to skip to agree again, or -1 for each."""
    best = -(1 << 30)
    skip_i, skip_j = -1, -1
    for a in range(min(reach + 1, i_room)):
        token = pattern[i + step * a]
        for b in range(min(reach + 1, j_room)):
            if token == text[j + step * b]:
                length = _run(pattern, i + step * a, text, j + step * b, step, min(8 * doubt, i_room - a, j_room - b))
                score = 2 * length - a - b
                if length >= _run_needed(max(a, b), i_room - a, doubt) and score > best:
                    best = score
                    skip_i, skip_j = a, b
    return skip_i, skip_j


@leaf
def _align(
    pattern: Hashes,
    weights: Weights,
    limits: Integers,
    text: Hashes,
    low: int,
    high: int,
    i: int,
    j: int,
    runs: Integers,
) -> tuple[int, int]:
    """Grow an alignment both ways from tokens that agree, into `runs`. Return its weight and its number of runs.

    `limits` holds the pattern's row and the next one. The text is `text[low:high]`.
    """
    first, last = limits[0, START], limits[1, START]
    back = _run(pattern, i - 1, text, j - 1, -1, min(i - first, j - low))
    length = back + _run(pattern, i, text, j, 1, min(last - i, high - j))
    _set_run(runs, signed(0), i - back, j - back, length)
    weight = _weight(weights, i - back, length)
    count = 1
    left = right = 0
    for reach in (_NEAR, _FAR + limits[0, TEMPLATE]):
        # Looking far is dear, and most seeds are chance phrases.
        if reach > _NEAR and weight < min(8 * WORD, limits[0, TOTAL] // 3):
            break
        for step in (1, -1):
            while True:
                if step > 0:
                    i = runs[right, IN_PATTERN] + runs[right, LENGTH]
                    j = runs[right, IN_TEXT] + runs[right, LENGTH]
                    i_room, j_room = last - i, high - j
                else:
                    i = runs[left, IN_PATTERN] - 1
                    j = runs[left, IN_TEXT] - 1
                    i_room, j_room = i + 1 - first, j + 1 - low
                a, b = _resume(pattern, i, i_room, text, j, j_room, step, signed(_NEAR), limits[0, DOUBT])
                if a < 0 and reach > _NEAR:
                    a, b = _resume(pattern, i, i_room, text, j, j_room, step, reach, limits[0, DOUBT])
                if a < 0:
                    break
                i, j = i + step * a, j + step * b
                length = _run(pattern, i, text, j, step, min(i_room - a, j_room - b))
                if step > 0:
                    right = count
                else:
                    left = count
                    i, j = i + 1 - length, j + 1 - length
                _set_run(runs, count, i, j, length)
                weight += _weight(weights, i, length)
                count += 1
    return weight, count


@kernel
def probe(text: Hashes, bloom: Hashes, hits: Integers) -> int:
    """Fill `hits` with the place of each gram of `text` that the filter may hold, and return how many there are."""
    words = np.empty(_AHEAD, np.uint64)
    bits = np.empty(_AHEAD, np.uint64)
    count = np.uint64(0)
    for start in range(0, len(text) - GRAM + 1, _AHEAD):
        size = min(_AHEAD, len(text) - GRAM + 1 - start)
        for k in range(size):  # this loop is vectorised, and would be slowed by the loads of the last
            key = _key(text, start + k)
            words[k] = slot_of(key, len(bloom))
            bits[k] = bits_of(key)
        # Asking ahead makes a filter that outgrows the cache five times as quick.
        if len(bloom) > _CACHED_WORDS:
            for k in range(size):
                prefetch(bloom, signed(words[k]))
        for k in range(size):
            hits[count] = start + k
            count += np.uint64(bloom[words[k]] & bits[k] == bits[k])
    return signed(count)


@kernel
def align_hits(
    text: Hashes,
    bounds: Integers,
    hits: Integers,
    table: tuple[Hashes, Weights, NDArray[np.int32], Integers, Hashes, NDArray[np.uint32]],
    scratch: tuple[Integers, Integers],
    clock: int,
    copies: int,
    found: Integers,
    runs: Integers,
) -> int:
    """Write a row of `found` for each alignment that reaches its pattern's need. Return how many, or -1 for no room.

    In one text, a pattern gets at most `copies` rows after its best so far. `scratch` is kept between calls, because
    clearing it would cost more than the scan: `clock` exceeds every position that it holds.
    """
    pattern, weights, owners, limits, seeds, directory = table
    seen, state = scratch  # where each token of a pattern was last aligned; each pattern's best in the current text
    count = used = document = 0
    for j in hits:
        while bounds[document + 1] <= j:
            document += 1
        low, high = bounds[document], bounds[document + 1]
        if j + GRAM > high:  # the gram runs into the next text
            continue
        key = _key(text, j)
        slot = slot_of(key, len(directory) - 1)
        for number in range(directory[slot], directory[slot + _ONE]):
            i = signed(seeds[number] & _POSITION)
            if (seeds[number] ^ key) > _POSITION or seen[i] == clock + j or pattern[i] != text[j]:
                continue
            p = owners[i]
            ahead = 2 * GRAM - 1
            # Five Thai characters are only a word. Ten must agree, if the pattern has that many left.
            is_light = 0 < weights[i] < WORD // 3 and i + ahead < limits[p + 1, START]
            if is_light and (j + ahead >= high or pattern[i + ahead] != text[j + ahead]):
                continue
            if count == len(found) or used + limits[p + 1, START] - limits[p, START] > len(runs):
                return -1
            weight, length = _align(pattern, weights, limits[p : p + 2], text, low, high, i, j, runs[used:])
            for run in range(used, used + length):
                for k in range(runs[run, LENGTH]):
                    seen[runs[run, IN_PATTERN] + k] = clock + runs[run, IN_TEXT] + k
            if weight < limits[p, NEED]:
                continue
            if state[p, _TEXT] != clock + low or weight > state[p, _BEST]:
                state[p, _TEXT] = clock + low
                state[p, _BEST] = weight
                state[p, _COPIES] = 0
            elif state[p, _COPIES] >= copies:
                continue
            state[p, _COPIES] += 1
            found[count, TEXT] = document
            found[count, PATTERN] = p
            found[count, WEIGHT] = weight
            found[count, FIRST_RUN] = used
            found[count, RUNS] = length
            count += 1
            used += length
    return count


@kernel
def locate(
    pattern: Hashes, weights: Weights, need: int, text: Hashes, low: int, high: int, latest: int
) -> tuple[int, int]:
    """Return the start and end of the first copy of one pattern in `text[low:high]` that starts by `latest`, or -1s."""
    limits = np.zeros((2, LIMIT_COLUMNS), np.int64)
    limits[0, TOTAL] = need
    limits[0, DOUBT] = doubt(pattern)
    limits[1, START] = len(pattern)
    runs = np.empty((len(pattern), RUN_COLUMNS), np.int64)
    for j in range(low, min(latest + 1, high - 1)):
        for i in range(min(4 * _NEAR, len(pattern) - 1)):
            if pattern[i] == text[j] and pattern[i + 1] == text[j + 1]:
                weight, count = _align(pattern, weights, limits, text, low, high, i, j, runs)
                if weight >= need:
                    start, end = high, low
                    for run in range(count):
                        start = min(start, runs[run, IN_TEXT])
                        end = max(end, runs[run, IN_TEXT] + runs[run, LENGTH])
                    return start, end
    return -1, -1
