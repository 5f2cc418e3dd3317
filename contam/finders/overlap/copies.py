"""A copy of an item in a document."""

from collections.abc import Sequence
from dataclasses import dataclass

from contam import verdicts
from contam.benchmarks.parts import Part
from contam.finders.answers.page import Span


@dataclass(slots=True)
class Copy:
    """One copy of a part of an item. Spans are flat starts and ends, in characters."""

    benchmark: int
    item: int
    coverage: float
    aligned_tokens: int
    item_spans: list[int]  # in the item's input; none for a part that is not in it
    document_spans: list[int]
    eligible: bool = True  # false if no coverage would make it a leak
    answer: Span | None = None
    is_own_answer: bool = True  # false for someone else's solution
    is_context: bool = False  # only the item's passage
    parts: Sequence[Part] = (Part.QUESTION,)
    beside: Sequence[int] = ()  # characters at which its choices and the last mention of its answer start and end
    runs: Sequence[list[int]] = ()  # as in its `Alignment`

    def verdict(self, threshold: float = verdicts.INPUT_COVERAGE) -> verdicts.Verdict:
        judged: int = verdicts.judge(self.coverage, self.eligible, self.answer is not None, threshold)
        return verdicts.BY_COVERAGE[judged]

    @property
    def has_leaked(self) -> bool:
        return self.eligible and self.coverage >= verdicts.INPUT_COVERAGE


def strongest(copies: Sequence[Copy]) -> list[Copy]:
    """Keep one copy of each item, and one of its passage: the first of the best. It gets the parts of the others."""
    if len(copies) == 1:
        return list(copies)
    groups: dict[tuple[int, int, bool], list[Copy]] = {}
    for copy in copies:
        groups.setdefault((copy.benchmark, copy.item, copy.is_context), []).append(copy)
    kept = []
    for key in sorted(groups):
        best = max(groups[key], key=_strength)
        if len(groups[key]) > 1:
            best.parts = [part for copy in groups[key] if copy is best or copy.has_leaked for part in copy.parts]
        kept.append(best)
    return kept


def _strength(copy: Copy) -> tuple[int, bool, bool, float, bool]:
    rank = -verdicts.VERDICTS.index(copy.verdict())
    return rank, copy.eligible, bool(copy.item_spans), copy.coverage, copy.answer is not None
