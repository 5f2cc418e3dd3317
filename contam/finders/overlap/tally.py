"""Sum up a benchmark's matches, item by item."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from contam import verdicts
from contam.finders.overlap.patterns import Patterns

if TYPE_CHECKING:
    import pyarrow as pa

MATCH_COLUMNS = ["item", "coverage", "eligible", "answer_found", "item_spans"]


class Tally:
    """Its memory depends on the items, not on the number of matches."""

    def __init__(self, patterns: Patterns) -> None:
        self._patterns, items = patterns, len(patterns.items)
        self._numbers: dict[str, int] = {}
        self._documents = np.zeros(items, np.int64)
        self._best, self._input, self._answer = np.zeros((3, items))
        self._spans: dict[int, set[tuple[int, int]]] = {}
        self._contexts: set[int] = set()

    def add_matches(self, pieces: Iterable["pa.Table"]) -> None:
        for piece in pieces:
            ids, coverages, eligible, answered, spans = (piece[name].to_pylist() for name in MATCH_COLUMNS)
            items, leaked = self._items(ids), np.multiply(coverages, eligible)
            np.add.at(self._documents, items, 1)
            np.maximum.at(self._best, items, coverages)
            np.maximum.at(self._input, items, leaked)
            np.maximum.at(self._answer, items, leaked * answered)
            for item, edges in zip(items.tolist(), spans, strict=True):
                if self._best.item(item) < 1:
                    self._spans.setdefault(item, set()).update(zip(edges[::2], edges[1::2], strict=True))

    def add_contexts(self, pieces: Iterable["pa.Table"]) -> None:
        for piece in pieces:
            self._contexts.update(self._items(piece["item"].to_pylist()).tolist())

    def columns(self) -> dict[str, Any]:
        """Return the columns of the items table that a scan decides."""
        patterns, numbers = self._patterns, range(len(self._documents))
        judged = np.select(
            [
                self._answer >= verdicts.INPUT_COVERAGE,
                self._input >= verdicts.INPUT_COVERAGE,
                self._documents > 0,
                patterns.too_short,
            ],
            [
                verdicts.Verdict.WITH_ANSWER,
                verdicts.Verdict.INPUT,
                verdicts.Verdict.PARTIAL,
                verdicts.Verdict.TOO_SHORT,
            ],
            verdicts.Verdict.NOT_FOUND,
        )
        union, sought = self._best.copy(), patterns.with_context
        for item, share in self._unions():
            union[item] = max(union[item], share)
        templates: list[list[int]] = [[]] * len(numbers)
        for item in np.flatnonzero(patterns.discounted[: len(numbers)]).tolist():
            templates[item] = patterns.template_spans(item)
        return {
            "verdict": judged.tolist(),
            "coverage": self._best,
            "documents": self._documents,
            "context_found": [item in self._contexts if item in sought else None for item in numbers],
            "corpus_coverage": union,
            "input_coverage": self._input,
            "answer_coverage": self._answer,
            "template_spans": templates,
        }

    def _items(self, ids: list[str]) -> np.ndarray:
        self._numbers = self._numbers or {item.id: number for number, item in enumerate(self._patterns.items)}
        return np.array([self._numbers[one] for one in ids], np.int64)

    def _unions(self) -> Iterator[tuple[int, float]]:
        patterns = self._patterns
        for item, spans in self._spans.items():
            starts = patterns.spans(item)[:, 0]
            covered = np.zeros(len(starts), np.bool_)
            for start, end in spans:
                covered[starts.searchsorted(start) : starts.searchsorted(end)] = True
            weights = patterns.weights[patterns.bounds[item] : patterns.bounds[item + 1]]
            yield item, weights[covered].sum() / patterns.totals[item]
