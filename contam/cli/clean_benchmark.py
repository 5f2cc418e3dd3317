"""contam clean benchmark"""

from pathlib import Path
from typing import Any

import click

import contam
from contam.cli.options import criteria_options, only_option
from contam.cli.output import json_option, print_json, print_table, say


@click.command("benchmark")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Folder to write to.  [default: one under reports/]")
@only_option
@criteria_options
@click.option("--drop-too-short", is_flag=True, help="Also remove the items that were too short to judge.")
@json_option
def command(run: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Write RUN's benchmarks, each in its own format, without the items that have leaked.

    \b
    Example:
      contam clean benchmark reports/pile --benchmark gsm8k --out gsm8k-clean
    """
    result = contam.clean_benchmark(run, out, **options)
    if as_json:
        print_json(result)
        return
    rows = [(b.name, b.items, len(b.removed), b.kept, b.kept_too_short) for b in result.benchmarks]
    print_table(("benchmark", "items", "removed", "kept", "kept, but too short"), rows)
    say(f"\nWrote {result.out}. {result.log.name} lists what was removed.")
