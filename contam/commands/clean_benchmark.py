"""Write benchmarks without the items that a scan found."""

from collections.abc import Sequence
from pathlib import Path

from contam.clean.benchmarks import CleanBenchmarks, write_clean_benchmarks
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, LEAKED, Criteria


def clean_benchmark(
    run: str | Path,
    out: str | Path | None = None,
    *,
    benchmarks: str | Sequence[str] = (),
    threshold: float = INPUT_COVERAGE,
    leaked: str | Sequence[str] = LEAKED,
    drop_too_short: bool = False,
) -> CleanBenchmarks:
    """Write a run's benchmarks, or the ones named, in their own formats, less the items that have `leaked`."""
    criteria = Criteria.of(threshold, leaked)
    opened = Run.open(run)
    target = Path(out or Path("reports", f"{opened.name}-clean-benchmarks"))
    return write_clean_benchmarks(opened, opened.scans(benchmarks), target, criteria, drop_too_short)
