"""Write a run's report."""

from collections.abc import Sequence
from pathlib import Path

from contam.errors import ContamError
from contam.report.writing import FORMATS, Report, write
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, LEAKED, Criteria


def write_report(
    run: str | Path,
    *,
    format: str = "html",
    out: str | Path | None = None,
    threshold: float = INPUT_COVERAGE,
    leaked: str | Sequence[str] = LEAKED,
) -> Report:
    """Report on a run: in the folder `out` for html (default RUN/report), else in that file (default RUN/report.md...).

    A copy has `threshold` of an item or more, and the verdicts `leaked` count as leaks. Neither needs a new scan.
    """
    if format not in FORMATS:
        raise ContamError(f"There is no report format {format!r}. Choose one of {', '.join(FORMATS)}.")
    criteria = Criteria.of(threshold, leaked)
    opened = Run.open(run)
    return write(opened, format, Path(out or opened.default_report(format)), criteria)
