"""What a run's derived files hold once a person has reviewed some matches. The results themselves never change."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from contam.runs.judging import JudgedScan
from contam.runs.kinds.scan import ScanResult
from contam.runs.result import Result
from contam.store.columns import COUNT, TEXT
from contam.store.rows import Row
from contam.verdicts import Criteria

if TYPE_CHECKING:
    from contam.runs.run import Run


class ReviewedTables:
    TABLES = ("matches", "items")
    REVIEWS = pa.schema(
        {"benchmark": TEXT, "item": TEXT, "shard": TEXT, "line": COUNT}
        | dict.fromkeys(["decision", "note", "time", "scan_verdict", "verdict"], TEXT)
    )

    def __init__(self, run: "Run", scans: Sequence[ScanResult]) -> None:
        self._reviews = run.reviews
        self._scans = {scan.name: JudgedScan(run, scan) for scan in scans}

    def pieces(self, table: str) -> Iterator[pa.Table]:
        for judged in self._scans.values():
            yield from judged.matches(judged.scanned_at) if table == "matches" else [judged.items(judged.scanned_at)]

    def reviews(self) -> Iterator[list[Row]]:
        """Yield a row for each match that has a review."""
        for name, judged in self._scans.items():
            matches = judged.reviewed_matches(judged.scanned_at).to_pylist()
            for match in matches:
                review = self._reviews[match["match_key"]]
                match.update(benchmark=name, decision=review.decision, note=review.note, time=review.time)
            yield matches

    def with_totals(self, results: Sequence[Result]) -> list[Result]:
        def reviewed(result: Result) -> Result:
            judged = self._scans.get(result.name) if isinstance(result, ScanResult) else None
            if judged is None:
                return result
            return msgspec.structs.replace(result, totals=judged.result(Criteria(judged.scanned_at)).totals)

        return list(map(reviewed, results))
