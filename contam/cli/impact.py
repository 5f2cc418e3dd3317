"""contam impact"""

from pathlib import Path
from typing import Any

import click

import contam
from contam.cli.options import criteria_options
from contam.cli.output import json_option, print_json, print_table, say
from contam.progress import log
from contam.report.blocks import NOTHING

_PATH = click.Path(path_type=Path)


@click.command("impact")
@click.argument("run", type=_PATH)
@click.option(
    "--scores",
    type=_PATH,
    multiple=True,
    help="A --log_samples file of lm-evaluation-harness, a folder of them, or a table of item and score, "
    "or of language and score. "
    "May be repeated.  [default: the accuracies that a probe stored in RUN]",
)
@click.option("--benchmark", help="Which of the run's benchmarks was scored, if that is not clear.")
@click.option("--model", help="The model's name: to show, or to choose among several.")
@click.option("--metric", help="The metric or column to use, such as acc_norm.  [default: the first]")
@click.option("--frequencies", type=_PATH, help="The output of contam count --json, or a table of item and frequency.")
@criteria_options
@click.option("--by-text", is_flag=True, help="Join a log to the items by their text, where its doc_id differs.")
@json_option
def command(run: Path, scores: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Compare a model's scores on the leaked and the clean items of RUN, and add that to its report.

    \b
    Example:
      contam impact reports/pile --scores results/my-model/samples_gsm8k_2026-01-15.jsonl
    """
    from contam.report.impact_sections import impact_blocks
    from contam.report.language_impact import language_impact_blocks

    found = contam.impact(run, scores, **options)
    if isinstance(found, contam.LanguageImpact):
        blocks = language_impact_blocks(found)
        doubt = "The count of languages is incomplete, so its amounts may be too low."
    else:
        blocks = impact_blocks(found)
        doubt = "The scan is incomplete, so items that seem clean may not be."
    for gap in found.gaps:
        log.warning("%s %s", doubt, gap)
    if as_json:
        print_json(found)
        return
    for block in blocks:
        if isinstance(block, str):
            say(click.wrap_text(block, 100))
        else:
            say(f"\n{block.title}")
            print_table(block.header, ([_plain(cell.text) for cell in row] for row in block.rows))
            say(click.wrap_text(block.note, 100))


def _plain(text: str) -> str | None:
    """Spell a cell so that `print_table` knows it for a number, or for none."""
    return None if text == NOTHING else text.replace("−", "-")
