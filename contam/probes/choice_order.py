"""Shuffle the choices of a benchmark that keeps the right one in one place, as GPQA, SciQ and TruthfulQA do."""

import random
from collections import Counter
from collections.abc import Sequence

from contam.benchmarks.item import Item

_FEWEST_ITEMS = 5  # fewer often agree by chance
_SHARE = 0.9


def has_fixed_answer(items: Sequence[Item]) -> bool:
    """Say whether one place, counted from the first choice or from the last, is right in nearly every item."""
    places: Counter[int] = Counter()
    graded = 0
    for item in items:
        right = [place for place, choice in enumerate(item.choices) if choice in item.answers]
        places.update(right)
        places.update(place - len(item.choices) for place in right)
        graded += bool(right)
    return graded >= _FEWEST_ITEMS and max(places.values()) >= _SHARE * graded


def drawn_order(item: Item, seed: int) -> tuple[int, ...]:
    """Give the numbers of an item's choices in a random order, which no other item affects."""
    count = len(item.choices)
    return tuple(random.Random(f"{seed} {item.id} {item.input}").sample(range(count), count))
