"""Write a run's report."""

from pathlib import Path

from contam.errors import ContamError
from contam.report.writing import FORMATS, Report, write
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, check_threshold


def write_report(
    run: str | Path, *, format: str = "html", out: str | Path | None = None, threshold: float = INPUT_COVERAGE
) -> Report:
    """Report on a run: in the folder `out` for html (default RUN/report), else in that file (default RUN/report.md...).

    An item has leaked when `threshold` of it or more aligns in one document. Another threshold needs no new scan.
    """
    if format not in FORMATS:
        raise ContamError(f"There is no report format {format!r}. Choose one of {', '.join(FORMATS)}.")
    check_threshold(threshold)
    opened = Run.open(run)
    return write(opened, format, Path(out or opened.default_report(format)), threshold)
