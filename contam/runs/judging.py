"""Read a scan's matches and items at any threshold. Only the verdicts that coverage decides can change."""

from collections.abc import Iterator
from functools import cached_property

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from contam.errors import ContamError
from contam.runs.kinds.scan import ScanResult, scan_totals
from contam.runs.run import Run
from contam.verdicts import BY_COVERAGE, INPUT_COVERAGE, LEAKED, VERDICTS, check_threshold, judge

Ranks = NDArray[np.intp]  # places in `VERDICTS`

_FACTS = ["verdict", "coverage", "eligible", "answer_found"]  # all that judging a match takes
_COVERAGE_RANKS = np.array([VERDICTS.index(verdict) for verdict in BY_COVERAGE])


class JudgedScan:
    """The one way to read a scan's verdicts."""

    def __init__(self, run: Run, scan: ScanResult) -> None:
        self.run = run
        self.scan = scan

    def matches(self, threshold: float, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yield the matches in pieces, the first of them empty."""
        check_threshold(threshold)
        needed = columns and list(dict.fromkeys([*columns, *_FACTS]))
        for piece in self.run.pieces(self.scan, "matches", needed):
            ranks = _ranks(piece["verdict"])
            if threshold != self._scanned_at:
                coverage, eligible, answered = (piece[name].to_numpy() for name in _FACTS[1:])
                again = _COVERAGE_RANKS[judge(coverage, eligible, answered, threshold)]
                piece = _with_verdicts(piece, np.where(np.isin(ranks, _COVERAGE_RANKS), again, ranks))
            yield piece.select(columns or piece.column_names)

    def leaks(self, threshold: float, columns: list[str]) -> Iterator[pa.Table]:
        """Yield the matches that have leaked. `columns` must have the verdict."""
        for piece in self.matches(threshold, columns):
            yield piece.filter(pc.is_in(piece["verdict"], pa.array(LEAKED, pa.string())))

    def items(self, threshold: float) -> pa.Table:
        """Return the items, each with the strongest verdict of its matches."""
        check_threshold(threshold)
        items = self._items
        stored = _ranks(items["verdict"])
        if threshold == self._scanned_at:
            return items
        bare = _COVERAGE_RANKS[judge(items["input_coverage"].to_numpy(), True, False, threshold)]
        answered = _COVERAGE_RANKS[judge(items["answer_coverage"].to_numpy(), True, True, threshold)]
        strongest = np.minimum.reduce([bare, answered, self._other_ranks])
        return _with_verdicts(items, np.where(items["documents"].to_numpy() > 0, strongest, stored))

    def counted_items(self, threshold: float) -> pa.Table:
        """Return the items but for those that are exempt."""
        return self.items(threshold).filter(~self.is_ignored)

    def result(self, threshold: float) -> ScanResult:
        """Return the result with the totals that it has at a threshold."""
        if self.scan.awaits_slices:
            return self.scan
        return msgspec.structs.replace(self.scan, totals=scan_totals(self.items(threshold)))

    @property
    def is_ignored(self) -> NDArray[np.bool_]:
        return np.array([flag is True for flag in self._items["ignored"].to_pylist()], np.bool_)

    @property
    def _scanned_at(self) -> float:
        return float(self.scan.settings.get("thresholds", {}).get("input", INPUT_COVERAGE))

    @cached_property
    def _items(self) -> pa.Table:
        return self.run.table(self.scan, "items")

    @cached_property
    def _other_ranks(self) -> Ranks:
        """For each item, its strongest match among those that coverage does not decide."""
        strongest = np.full(len(self._items), len(VERDICTS) - 1)
        if set(LEAKED) <= set(BY_COVERAGE):
            return strongest
        for piece in self.run.pieces(self.scan, "matches", ["item", "verdict"]):
            ranks = _ranks(piece["verdict"])
            is_other = ~np.isin(ranks, _COVERAGE_RANKS)
            items = pc.index_in(piece["item"].filter(is_other), self._items["item"].combine_chunks())
            np.minimum.at(strongest, items.to_numpy(), ranks[is_other])
        return strongest


def _ranks(verdicts: pa.ChunkedArray) -> Ranks:
    ranks = pc.index_in(verdicts, pa.array(VERDICTS, pa.string()))
    if ranks.null_count:
        unknown = verdicts.filter(ranks.is_null())[0].as_py()
        raise ContamError(f"The run has the verdict {unknown!r}, which this contam does not know. Upgrade contam.")
    return np.asarray(ranks.to_numpy(), np.intp)


def _with_verdicts(table: pa.Table, ranks: Ranks) -> pa.Table:
    verdicts = pa.array(VERDICTS, pa.string()).take(ranks)
    return table.set_column(table.schema.get_field_index("verdict"), "verdict", verdicts)
