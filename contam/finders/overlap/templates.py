"""Find the wording that many items of a benchmark share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from contam.finders.overlap.align import GRAM, POSITION_BITS, Weights, seeds_at
from contam.text.arrays import Flags, Hashes, Integers
from contam.text.jit import kernel, leaf, signed
from contam.text.tokens import WORD

_FAR_MORE = 4
_MANY_ITEMS = (3, 5)  # that share a gram: in a small benchmark, and in any other
_LEAST_STRETCH = 8 * WORD  # a shorter stock phrase seeds nothing, but still counts towards coverage
_SHIFT = np.uint64(POSITION_BITS)
_POSITION = np.uint64((1 << POSITION_BITS) - 1)


def gram_starts(bounds: Integers) -> Flags:
    """Mark the tokens at which a whole gram of their text begins."""
    starts = np.ones(bounds[-1], np.bool_)
    for back in range(1, GRAM):
        starts[(bounds[1:] - back)[np.diff(bounds) >= back]] = False
    return starts


@kernel
def sums(values: NDArray[Any], bounds: Integers) -> Integers:
    """Add up the values of each text's tokens."""
    totals = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(totals)):
        for at in range(bounds[text], bounds[text + 1]):
            totals[text] += values[at]
    return totals


@kernel
def inner_template(weights: Weights, bounds: Integers) -> Integers:
    """Count each text's template tokens that lie between its own. A copy may leave them out, or put others there."""
    counts = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(counts)):
        stretch = -1
        for at in range(bounds[text], bounds[text + 1]):
            if weights[at]:
                counts[text] += max(stretch, 0)
                stretch = 0
            elif stretch >= 0:
                stretch += 1
    return counts


def discount(hashes: Hashes, weights: Weights, bounds: Integers) -> tuple[Weights, Flags, Flags]:
    """Return the weights with template at 0, the grams that are to seed, and the inputs with no rare gram."""
    seeds = seeds_at(hashes, gram_starts(bounds))
    # An input that the benchmark repeats counts once.
    counts = np.zeros(len(bounds) - 1, np.bool_)
    counts[np.unique(sums(hashes.view(np.int64), bounds), return_index=True)[1]] = True
    seeds.sort()
    owners = np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(bounds))
    many = int(np.clip(counts.sum() // 2, *_MANY_ITEMS))
    own = weights.copy()
    chosen = np.zeros(len(hashes), np.bool_)
    common = np.zeros_like(counts)
    _discount(_sharing(seeds, owners, counts), many, bounds, own, chosen, common)
    return own, chosen, common


@kernel
def _sharing(seeds: Hashes, owners: NDArray[np.int32], counts: Flags) -> NDArray[np.int32]:
    """For each gram, the number of inputs that hold it; negative where its own input has held it before."""
    sharing = np.ones(len(owners), np.int32)
    first = 0
    for end in range(1, len(seeds) + 1):
        if end < len(seeds) and seeds[end] >> _SHIFT == seeds[first] >> _SHIFT:
            continue
        if end - first > 1:
            inputs = 0
            previous = -1
            for number in range(first, end):
                at = signed(seeds[number] & _POSITION)
                inputs += owners[at] != previous and counts[owners[at]]
                sharing[at] = 1 if owners[at] != previous else -1
                previous = owners[at]
            for number in range(first, end):
                sharing[signed(seeds[number] & _POSITION)] *= inputs
        first = end
    return sharing


@kernel
def _discount(
    sharing: NDArray[np.int32], many: int, bounds: Integers, weights: Weights, chosen: Flags, common: Flags
) -> None:
    for item in range(len(bounds) - 1):
        first, last = bounds[item], bounds[item + 1] - GRAM + 1
        rarest = start = end = first
        for at in range(first, last):
            chosen[at] = 0 < sharing[at] < many
            rarest = at if 0 < sharing[at] < sharing[rarest] else rarest
        if first >= last:
            continue
        # An item of shared wording alone can still be found. Its template is what far more items share.
        chosen[rarest] = True
        common[item] = sharing[rarest] >= many
        least = _FAR_MORE * sharing[rarest] if common[item] else many
        for at in range(first, bounds[item + 1]):
            if at < last and abs(sharing[at]) >= least:
                if at >= end:
                    start = at
                end = at + GRAM
            if at + 1 == end:
                _clear_if_long(weights, start, end)


@leaf
def _clear_if_long(weights: Weights, start: int, end: int) -> None:
    stretch = 0
    for at in range(start, end):
        stretch += signed(weights[at])
    if stretch >= _LEAST_STRETCH:
        for at in range(start, end):
            weights[at] = 0
