"""Cut the copies out of a text, and vouch for what is left."""

from collections.abc import Sequence

from contam.benchmarks.item import Benchmark
from contam.clean.removals import Spans
from contam.corpus.batch import Batch
from contam.finders.overlap.cutting import cut
from contam.finders.overlap.finder import ItemFinder
from contam.finders.reworded.finder import RewordingFinder


class Cutter:
    def __init__(self, benchmarks: Sequence[Benchmark], bars: dict[str, float]) -> None:
        """`bars` has the bar of each benchmark whose rewordings count as leaks."""
        self._copies = ItemFinder(benchmarks)
        self._rewordings = RewordingFinder(self._copies) if bars else None
        self._bars = bars

    def __call__(self, text: str) -> tuple[str, Spans] | None:
        """Return what is left and the spans that were cut, or None if the text must be dropped."""
        result = cut(self._copies.matcher, text)
        # Nothing tells where a rewording ends, so a text that still has one cannot be mended.
        return None if result is None or self._is_reworded(result[0]) else result

    def _is_reworded(self, text: str) -> bool:
        if self._rewordings is None:
            return False
        rows = self._rewordings.rows(Batch.of([text]))["matches"]
        return any(row["benchmark"] in self._bars and row["score"] >= self._bars[row["benchmark"]] for row in rows)
