"""contam scan"""

import math
from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import corpus_options, criteria_options, field_options, run_option
from contam.cli.outcome import finish
from contam.cli.output import json_option, print_json, print_table
from contam.progress import log
from contam.verdicts import VERDICTS

if TYPE_CHECKING:
    from contam.pipeline.update import Outcome
    from contam.runs.kinds.scan import ScanResult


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
    help="Exit with status 4 if more than this share of a benchmark's judged items has leaked, "
    "and otherwise with 3 if the result is incomplete, there was no text, or under half of the items could be judged. "
    "It applies to the merge, not to a slice.",
)
@criteria_options
@click.option("--ignore", metavar="FILE", help="Exempt the items that it lists: a benchmark and an id on each line.")
@click.option("--reworded/--no-reworded", default=True, show_default=True, help="Also seek the items in other words.")
@click.option("--bar", type=float, help="The least score of a rewording. Decoys may raise it.  [default: 10]")
@click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Also seek translations and looser rewordings, with a sentence encoder. A run that has used one keeps it.",
)
@click.option("--encoder", metavar="NAME", help="The encoder for --semantic: a hub name or a folder.")
@click.option("--device", default="auto", show_default=True, help="Where the encoder runs: cpu, cuda, cuda:N or mps.")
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
    if as_json:
        print_json(outcome)
    if outcome.sliced:
        finish(outcome)
        return
    if not as_json:
        print_totals(outcome)
    for scan in outcome.results:
        if scan.rewordings:
            log.info(f"{scan.name}: {' '.join(scan.notes)}")
        if scan.reviewed.matches:
            log.info(f"{scan.name}: {scan.reviewed.sentence}")
    gate = None if fail_above is None else contam.check_gate(outcome, fail_above)
    for name, share in gate.over.items() if gate else ():
        log.warning(f"{name}: {share:.2%} of the items leaked, which is over --fail-above.")
    if arguments["rules"]:
        log.info("The published rules' verdicts are in the report, and in the rule_ columns of items.parquet.")
    finish(outcome, gate)


def print_totals(outcome: "Outcome[ScanResult]") -> None:
    header = ["benchmark", "items", *VERDICTS]
    rows = [[scan.name, scan.items, *scan.counts.values()] for scan in outcome.results]
    if any(scan.ignored for scan in outcome.results):
        header.append("ignored")
        rows = [[*row, len(scan.ignored)] for row, scan in zip(rows, outcome.results, strict=True)]
    print_table(header, rows)
