"""contam count"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import unsliced_options
from contam.cli.outcome import UNREAD, searched, warn_of_gaps
from contam.cli.output import json_option, print_json, print_table, say
from contam.progress import log
from contam.wording import in_bytes

if TYPE_CHECKING:
    from contam.pipeline.count import Frequencies, PairCount, TermCount


@click.command("count")
@click.argument("corpus", nargs=-1, required=True)
@click.option("--terms", metavar="FILE", required=True, help="A term or phrase on each line.")
@click.option("--window", metavar="N", type=int, help="Also count the pairs of terms within N tokens; 2 is neighbours.")
@click.option("--by-source", is_flag=True, help="Also print a row for each source. --json always has them.")
@unsliced_options
@json_option
def command(by_source: bool, as_json: bool, **arguments: Any) -> None:
    """Count many terms or phrases in CORPUS, which is shards or an index, in one pass.

    \b
    contam count pile/ --terms numbers.txt --window 5 --json > frequencies.json
    """
    found = contam.count_terms(**arguments)
    if as_json:
        print_json(found)
    else:
        header = ("source", "text", "documents", "occurrences") if by_source else ("documents", "occurrences")
        terms = [row for one in found.terms for row in _rows(found, [one.term], one, by_source)]
        print_table(("term", *header), terms)
        if pairs := [row for one in found.pairs for row in _rows(found, one.terms, one, by_source)]:
            say()
            print_table(("term", "with", *header), pairs)
    log.info(searched(found.read))
    warn_of_gaps(found.gaps, found.problems, found.estimate)
    if found.read.met_unread:
        raise click.exceptions.Exit(UNREAD)


def _rows(
    found: "Frequencies", terms: Sequence[str], count: "TermCount | PairCount", by_source: bool
) -> Iterator[tuple[object, ...]]:
    if not by_source:
        yield *terms, count.documents, count.occurrences
        return
    yield *terms, "all", in_bytes(found.read.bytes), count.documents, count.occurrences
    for source, own in count.by_source.items():
        yield *terms, source, in_bytes(found.sources[source]["bytes"]), own.documents, own.occurrences
