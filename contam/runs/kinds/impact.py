"""What contamination did to one model's score on one benchmark."""

import hashlib
from collections.abc import Sequence

import msgspec

from contam.runs.kinds.scan import ScanResult
from contam.runs.result import Result


class ImpactResult(Result, frozen=True, tag="impact"):
    """Its `totals` is an `Impact`. The scores are kept, so that another threshold can be tried."""

    @property
    def benchmark(self) -> str:
        return str(self.totals["benchmark"])

    def tables(self) -> list[str]:
        return ["item_scores"]

    def inputs(self) -> list[str]:
        return list(self.settings.get("files", ()))

    def outdated_by(self, results: Sequence[Result]) -> str | None:
        scans = (scan for scan in results if isinstance(scan, ScanResult) and scan.name == self.benchmark)
        if any(scan_digest(scan) == self.settings["scan"] for scan in scans):
            return None
        return (
            f"The effect on the {self.totals['metric']} of {self.totals['model']} is out of date, because the scan "
            "has changed since. Run contam impact again."
        )


def scan_digest(scan: ScanResult) -> str:
    described = msgspec.json.encode([scan.settings, scan.totals, scan.read], order="sorted")
    return hashlib.sha256(described).hexdigest()[:16]
