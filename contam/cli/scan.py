"""contam scan"""

import math
from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import corpus_options, field_options, run_option
from contam.cli.outcome import finish
from contam.cli.output import json_option, print_json, print_table
from contam.progress import log
from contam.verdicts import VERDICTS

if TYPE_CHECKING:
    from contam.commands.sweep import Outcome


@click.command("scan")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--benchmark",
    "-b",
    "benchmarks",
    multiple=True,
    required=True,
    help="A file, a folder, a TOML spec, a built-in name, or NAME=PATH. Repeat it for several.",
)
@run_option
@click.option(
    "--fail-above",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    help="Exit with status 4 if more than this share of a benchmark's judged items is input or with-answer, "
    "and otherwise with 3 if the result is incomplete or no item could be judged. "
    "It applies to the merge, not to a slice.",
)
@click.option("--rules", is_flag=True, help="Also apply the published rules: 13-gram, 8-gram coverage and GPT-4's.")
@field_options
@corpus_options
@json_option
def command(fail_above: float | None, as_json: bool, **arguments: Any) -> None:
    """Find benchmark items in CORPUS, which is shards or an index.

    \b
    contam scan pile/ --benchmark gsm8k --benchmark quiz.csv --out reports/pile
    """
    if fail_above is not None and math.isnan(fail_above):
        raise click.BadParameter("not a number.", param_hint="--fail-above")
    outcome = contam.scan(**arguments)
    totals = {} if outcome.sliced else {result.name: result.totals for result in outcome.results}
    if as_json:
        print_json(outcome)
    elif totals:
        print_totals(outcome)
    over = [name for name, own in totals.items() if fail_above is not None and (own["leaked_share"] or 0) > fail_above]
    for name in over:
        log.warning(f"{name}: {totals[name]['leaked_share']:.2%} of the items leaked, which is over --fail-above.")
    if arguments["rules"] and totals:
        log.info("The published rules' verdicts are in the report, and in the rule_ columns of items.parquet.")
    can_vouch = outcome.complete and all(own["leaked_share"] is not None for own in totals.values())
    finish(outcome, bool(over), undecided=fail_above is not None and not can_vouch)


def print_totals(outcome: "Outcome") -> None:
    columns = ("items", *VERDICTS)
    print_table(("benchmark", *columns), [(r.name, *(r.totals[key] for key in columns)) for r in outcome.results])
