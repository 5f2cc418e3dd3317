"""contam languages"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import corpus_options, run_option
from contam.cli.outcome import finish
from contam.cli.output import json_option, print_json, print_largest, print_table, say
from contam.report.blocks import percent
from contam.wording import clip, in_bytes, plural

if TYPE_CHECKING:
    from contam.runs.kinds.languages import Amount, LanguageTotals

_AMOUNTS = ("lines", "text", "tokens", "share", "documents")


@click.command("languages")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(0, 100),
    default=0,
    help="Also print this many random lines of each language besides English.",
)
@run_option
@corpus_options
@json_option
def command(samples: int, as_json: bool, **arguments: Any) -> None:
    """Count how much of CORPUS, which is shards or an index, is in each language.

    \b
    contam languages pile/ --out reports/pile
    contam languages pile/ --sample 0.01 --samples 5 --out reports/glance
    """
    outcome = contam.count_languages(**arguments)
    if as_json:
        print_json(outcome)
    elif not outcome.sliced:
        found = outcome.results[0].found
        _print_amounts(found)
        _print_sources(found)
        if samples:
            _print_samples(outcome.run, found, samples)
    finish(outcome)


def _print_amounts(found: "LanguageTotals") -> None:
    def cells(amount: "Amount") -> tuple[object, ...]:
        share = percent(amount.tokens, found.tokens)
        return amount.lines, in_bytes(amount.bytes), amount.tokens, share, amount.documents

    print_largest(("language", "code", *_AMOUNTS), [(one.name, one.label, *cells(one)) for one in found.languages])
    if found.set_aside:
        say()
        print_table(("set aside", *_AMOUNTS), [(one.label, *cells(one)) for one in found.set_aside])


def _print_sources(found: "LanguageTotals") -> None:
    rows = [
        (one.source, one.foreign_tokens, percent(one.foreign_tokens, one.tokens), " ".join(one.leading))
        for one in found.sources
    ]
    if rows:
        say()
        print_table(("source", "foreign tokens", "share", "mostly"), rows)
    if found.foreign_sources > len(rows):
        say(f"and {found.foreign_sources - len(rows):,} more, which languages.parquet lists")
    say(f"\n{plural(found.mixed_documents, 'document mixes', 'documents mix')} languages.")


def _print_samples(run: Path, found: "LanguageTotals", count: int) -> None:
    samples = contam.sql(run, "SELECT label, shard, line, excerpt FROM language_samples ORDER BY draw").rows
    for language in found.foreign:
        say(f"\n{language.name}")
        for _, shard, line, excerpt in [sample for sample in samples if sample[0] == language.label][:count]:
            say(f"  {shard}:{line}  {clip(excerpt, 200)}")
