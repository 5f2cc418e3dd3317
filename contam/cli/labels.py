"""contam labels"""

from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import corpus_options, run_option
from contam.cli.outcome import finish
from contam.cli.output import json_option, print_json, print_table, say
from contam.finders.labels.kinds import KINDS
from contam.wording import in_bytes

if TYPE_CHECKING:
    from contam.commands.sweep import Outcome


@click.command("labels")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="NAME",
    help="ud-pos, ptb-pos, ner, chunking, ud-deprel or a TOML file. Repeat it for several.  [default: all five]",
)
@click.option("--labels", metavar="A,B", default="", help="The labels of a classification task.")
@click.option("--labels-from", multiple=True, metavar="BENCHMARK", help="Take the tags or labels from a benchmark.")
@click.option(
    "--pattern", "patterns", multiple=True, help='Also list the words that carry tags such as "DET ADJ* NOUN".'
)
@click.option("--tags", "with_tags", is_flag=True, help="Also print each tag's occurrences, raw and as annotation.")
@run_option
@corpus_options
@json_option
def command(with_tags: bool, as_json: bool, **arguments: Any) -> None:
    """Find text annotated with a task's labels in CORPUS, which is shards or an index.

    \b
    contam labels pile/ --task ud-pos --task ner --out reports/pile
    contam labels pile/ --pattern "B-PER I-PER+"
    """
    outcome = contam.find_labels(**arguments)
    if as_json:
        print_json(outcome)
    elif not outcome.sliced:
        _print_totals(outcome)
        _print_details(outcome, with_tags)
    finish(outcome)


def _print_totals(outcome: "Outcome") -> None:
    counts = (*KINDS, "annotated_tokens")
    print_table(("task", *KINDS, "annotated"), [(r.name, *(r.totals[key] for key in counts)) for r in outcome.results])


def _print_details(outcome: "Outcome", with_tags: bool) -> None:
    sources = [
        (r.name, one["source"], in_bytes(one["bytes"]), *map(one.get, (*KINDS, "annotated_tokens", "per_gb")))
        for r in outcome.results
        for one in r.totals["sources"]
    ]
    if sources:
        say()
        print_table(("task", "source", "text", *KINDS, "annotated", "leaks per GB"), sources)
    tags = [(r.name, one["tag"], one["raw"], one["annotated"]) for r in outcome.results for one in r.totals["tags"]]
    if with_tags and tags:
        say()
        print_table(("task", "tag", "raw", "annotated"), tags)
    for result in outcome.results:
        for one in result.totals["patterns"]:
            say(f"\n{one['pattern']} ({result.name}): matches {one['occurrences']:,}, documents {one['documents']:,}")
            if rows := [(row["occurrences"], row["words"], row["tags"]) for row in one["commonest"]]:
                print_table(("matches", "words", "tags"), rows)
