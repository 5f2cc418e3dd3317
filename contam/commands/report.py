"""Write a run's report."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from contam.errors import ContamError
from contam.report import latex, markdown, pages, spreadsheet
from contam.report.evidence import label_evidence, match_evidence
from contam.report.gather import gaps_of, gather
from contam.report.target import check_target
from contam.runs.folder import Run
from contam.store.atomic import building
from contam.verdicts import INPUT_COVERAGE, check_threshold

_FORMATS = ("html", "md", "json", "csv", "tex")


@dataclass(frozen=True, slots=True)
class Report:
    path: Path  # the overview page, or the one file
    files: tuple[Path, ...]
    complete: bool
    gaps: tuple[str, ...]  # each reason why it is not


def write_report(
    run: str | Path, *, format: str = "html", out: str | Path | None = None, threshold: float = INPUT_COVERAGE
) -> Report:
    """Report on a run: in the folder `out` for html (default RUN/report), else in that file (default RUN/report.md...).

    An item has leaked when `threshold` of it or more aligns in one document. Another threshold needs no new scan.
    """
    if format not in _FORMATS:
        raise ContamError(f"There is no report format {format!r}. Choose one of {', '.join(_FORMATS)}.")
    check_threshold(threshold)
    opened = Run.open(run)
    gaps = gaps_of(opened)
    target = Path(out) if out else opened.path / ("report" if format == "html" else f"report.{format}")
    check_target(opened, target, folder=format == "html")
    if format == "html":
        files = _write_pages(opened, target, threshold)
    else:
        files = [target]
        with building(target.resolve()) as draft:
            if format == "csv":
                spreadsheet.write(opened, draft, threshold, gaps)
            else:
                draft.write_text(_text(opened, format, threshold), encoding="utf-8")
    return Report(files[0], tuple(files), not gaps, tuple(gaps))


def _text(run: Run, format: str, threshold: float) -> str:
    contents, _ = gather(run, threshold)
    if format == "json":
        return json.dumps(msgspec.to_builtins(contents), indent=1) + "\n"
    overview = pages.overview(run, contents)
    return (
        latex.render(overview)
        if format == "tex"
        else markdown.render(overview, list(pages.detail_pages(run, contents)))
    )


def _write_pages(run: Run, folder: Path, threshold: float) -> list[Path]:
    from contam.report import html

    contents, chosen = gather(run, threshold)
    laid_out = [pages.overview(run, contents), *pages.detail_pages(run, contents)]
    files = [folder / page.file for page in laid_out]
    for file in files:
        if file.exists() and html.SIGNATURE.encode() not in file.read_bytes():
            raise ContamError(f"{file}: exists, and is not a page of a report. Choose another folder with --out.")
    results = {pages.file_of(run, result.command, result.name): result for result in run.results()}
    # The overview last, so that its links all lead somewhere.
    for page, file in reversed(list(zip(laid_out, files, strict=True))):
        result, evidence = results.get(page.file), None
        if result and result.command == "scan":
            scores = pages.probe_scores(run, result.name)
            evidence = match_evidence(run, result, threshold, chosen["scan", result.name], scores)
        elif result and result.command == "labels":
            evidence = label_evidence(run, result, chosen["labels", result.name])
        with building(file) as draft:
            draft.write_text(html.render(page, laid_out, evidence), encoding="utf-8")
    return files
