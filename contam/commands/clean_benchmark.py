"""Write benchmarks without the items that a scan found."""

from collections.abc import Sequence
from pathlib import Path

from contam.clean.benchmarks import CleanBenchmarks, write_clean_benchmarks
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, check_threshold


def clean_benchmark(
    run: str | Path,
    out: str | Path | None = None,
    *,
    benchmarks: str | Sequence[str] = (),
    threshold: float = INPUT_COVERAGE,
    drop_too_short: bool = False,
) -> CleanBenchmarks:
    """Write a run's benchmarks, or the ones named, in their own formats, less each `input` or `with-answer` item."""
    check_threshold(threshold)
    opened = Run.open(run)
    target = Path(out or Path("reports", f"{opened.name}-clean-benchmarks"))
    return write_clean_benchmarks(opened, opened.scans(benchmarks), target, threshold, drop_too_short)
