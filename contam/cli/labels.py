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
    from contam.runs.kinds.labels import LabelTotals, SourceLabels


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
        found = {result.name: result.found for result in outcome.results}
        print_table(("task", *KINDS, "annotated"), [(task, *_counts(totals)) for task, totals in found.items()])
        _print_sources(found)
        if with_tags:
            _print_tags(found)
        _print_patterns(found)
    finish(outcome)


def _counts(found: "LabelTotals | SourceLabels") -> tuple[int, ...]:
    return found.dataset, found.example, found.mention, found.annotated_tokens


def _print_sources(found: dict[str, "LabelTotals"]) -> None:
    rows = [
        (task, source.source, in_bytes(source.bytes), *_counts(source), source.annotated_tokens * 1e9 / source.bytes)
        for task, totals in found.items()
        for source in totals.sources
    ]
    if rows:
        say()
        print_table(("task", "source", "text", *KINDS, "annotated", "annotated per GB"), rows)


def _print_tags(found: dict[str, "LabelTotals"]) -> None:
    rows = [(task, tag.tag, tag.raw, tag.annotated) for task, totals in found.items() for tag in totals.tags]
    if rows:
        say()
        print_table(("task", "tag", "raw", "annotated"), rows)


def _print_patterns(found: dict[str, "LabelTotals"]) -> None:
    for task, totals in found.items():
        for one in totals.patterns:
            say(f"\n{one.pattern} ({task}): matches {one.occurrences:,}, documents {one.documents:,}")
            if rows := [(words.occurrences, words.words, words.tags) for words in one.commonest]:
                print_table(("matches", "words", "tags"), rows)
