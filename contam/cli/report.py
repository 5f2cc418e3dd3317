"""contam report"""

from pathlib import Path

import click

import contam
from contam.cli.options import criteria_options
from contam.cli.output import json_option, print_json, say
from contam.progress import log


@click.command("report")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(["html", "md", "json", "csv", "tex"], case_sensitive=False),
    default="html",
    help="Pages with the evidence; Markdown for a model card; JSON; a row per match; or booktabs tables.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A folder for html, and a file otherwise.  [default: RUN/report, or RUN/report.FORMAT]",
)
@criteria_options
@json_option
def command(run: Path, format: str, out: Path | None, threshold: float, leaked: str, as_json: bool) -> None:
    """Report what RUN found, with its evidence, and print where the report is.

    \b
    Example:
      contam report reports/pile
      contam report reports/pile --format tex --threshold 0.5 --out table.tex
    """
    report = contam.write_report(run, format=format, out=out, threshold=threshold, leaked=leaked)
    for gap in report.gaps:
        log.warning("The result is incomplete. %s", gap)
    if as_json:
        print_json(report)
    else:
        say(str(report.path))
