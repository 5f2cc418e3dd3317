"""Find the items that no copy could flag, by trying the doubtful ones on a copy of their own."""

import numpy as np

from contam.benchmarks.item import Item
from contam.corpus.batch import Batch
from contam.finders.alignment.grams import sums
from contam.finders.answers.choices import without_labels
from contam.finders.overlap.matcher import Matcher
from contam.finders.overlap.patterns import PLENTY
from contam.text.arrays import Flags

_AT_ONCE = 1000
_LONG_CHOICES = 60  # characters: with so much beside it, any question is found


def too_short(matcher: Matcher, benchmark: int, found: Flags | None = None) -> Flags:
    """Mark the items of one benchmark that a faithful copy would not flag. Those that were `found` are not tried."""
    patterns = matcher.patterns[benchmark]
    count = len(patterns.items)
    is_doubtful = ~patterns.is_seeded[:count] | (sums(patterns.unique, patterns.bounds)[:count] < 2 * PLENTY)
    if found is not None:
        is_doubtful &= ~found
    doubtful = [number for number in np.flatnonzero(is_doubtful).tolist() if not _is_sure(matcher, benchmark, number)]
    marked = np.zeros(count, np.bool_)
    marked[doubtful] = True
    for start in range(0, len(doubtful), _AT_ONCE):
        numbers = doubtful[start : start + _AT_ONCE]
        batch = Batch.of([_copy_of(patterns.items[number]) for number in numbers])
        for document, _, copies in matcher.copies(batch):
            key = benchmark, numbers[document]
            if any(copy.has_leaked and not copy.is_context and (copy.benchmark, copy.item) == key for copy in copies):
                marked[numbers[document]] = False
    return marked


def _is_sure(matcher: Matcher, benchmark: int, number: int) -> bool:
    """Spare the trial of an item that has tokens to be found by, and long choices."""
    patterns = matcher.patterns[benchmark]
    item = patterns.items[number]
    first = patterns.first_alike(number)
    if first in patterns.alike or not patterns.is_seeded[number]:
        return False
    return sum(len(choice) for choice in item.choices if " " in choice) >= _LONG_CHOICES


def _copy_of(item: Item) -> str:
    """Write an item out as a quiz would, without a key if it has choices."""
    lines = [item.context, item.input]
    lines += [f"({chr(ord('A') + n % 26)}) {choice}" for n, choice in enumerate(without_labels(item.choices))]
    if item.answers and not item.choices:
        lines.append(f"Answer: {item.answers[0]}")
    return "\n".join(lines)
