"""Make decoys: items that cannot have leaked, and that chance matches as readily as real ones.

A decoy is the first half of one item and the second half of another on a like subject. So it has real phrases, and
words that really come together, but no one has ever written it.
"""

import numpy as np

from contam.finders.reworded.lexicon import Terms, Weights
from contam.finders.reworded.wording import TEXTS
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf, signed

DECOYS = 1000  # for each benchmark: the fewest that can show a chance of one in a thousand
_MOST_PER_ITEM = 8  # more would be all alike
_MOST_SHARED = 0.35  # of the second parent's weight
_STRIDE = 7919


def parents_of(terms: Terms, bounds: Integers, weights: Weights, sought: Integers) -> Integers:
    """Return a row for each decoy: the item of its first half, and that of its second. No two rows are the same."""
    count = min(DECOYS, _MOST_PER_ITEM * len(sought))
    starts, ends = bounds[TEXTS * sought], bounds[TEXTS * sought + 1]
    firsts = np.arange(count) * len(sought) // max(count, 1)
    seconds = _partners(terms, starts, ends, weights, firsts)
    return sought.take(np.stack([firsts, seconds], axis=1)[seconds >= 0])


@kernel
def _partners(terms: Terms, starts: Integers, ends: Integers, weights: Weights, firsts: Integers) -> Integers:
    """For each first parent, find another item that shares a rare term with it, or failing that any item, or -1.

    It must be neither nearly the same nor far longer or shorter, or the decoy would be much like one real item.
    """
    following = np.empty(len(terms), np.int32)  # at a term of a question: the next item that has it, in a ring
    latest = np.full(len(weights), -1, np.int32)
    for _ in range(2):
        for item in range(len(starts) - 1, -1, -1):
            for at in range(starts[item], ends[item]):
                following[at] = latest[terms[at]]
            for at in range(starts[item], ends[item]):
                latest[terms[at]] = item
    seconds = np.full_like(firsts, -1)
    used_with = np.full(len(starts), -1, np.int32)
    latest[:] = -1
    for decoy, first in enumerate(firsts):
        used_with[first] = first
        best = 0.0
        for at in range(starts[first], ends[first]):
            latest[terms[at]] = first
        for at in range(starts[first], ends[first]):
            other, closeness = signed(following[at]), weights[terms[at]] + 1.0
            if used_with[other] == first:
                other, closeness = (first + 1 + (decoy + at) * _STRIDE) % len(starts), 0.5
            lengths = ends[first] - starts[first], ends[other] - starts[other]
            if closeness > best and used_with[other] != first and max(lengths) <= 2 * min(lengths):
                share = _share_held(terms[starts[other] : ends[other]], weights, latest, first)
                if share <= _MOST_SHARED:
                    best, seconds[decoy] = closeness, other
        if seconds[decoy] >= 0:
            used_with[seconds[decoy]] = first
    return seconds


@leaf
def _share_held(question: Terms, weights: Weights, holders: Terms, holder: int) -> float:
    held = total = 0.0
    for term in question:
        held += weights[term] * (holders[term] == holder)
        total += weights[term]
    return held / total


@kernel
def with_decoys(terms: Terms, bounds: Integers, parents: Integers) -> tuple[Terms, Integers]:
    """Add the decoys' texts after the items'."""
    room = len(terms)
    for parent in parents.ravel():
        room += bounds[TEXTS * parent + TEXTS] - bounds[TEXTS * parent]
    joined = np.empty(room, np.int32)
    joined[: len(terms)] = terms
    all_bounds = np.empty(len(bounds) + TEXTS * len(parents), np.int64)
    all_bounds[: len(bounds)] = bounds
    size = len(terms)
    for decoy in range(len(parents)):
        for text in range(TEXTS):
            first, second = bounds[TEXTS * parents[decoy, 0] + text :], bounds[TEXTS * parents[decoy, 1] + text :]
            for start, end in ((first[0], (first[0] + first[1]) // 2), ((second[0] + second[1]) // 2, second[1])):
                for at in range(start, end):
                    joined[size] = terms[at]
                    size += 1
            all_bounds[len(bounds) + TEXTS * decoy + text] = size
    return joined[:size], all_bounds
