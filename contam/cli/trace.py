"""contam trace"""

from typing import BinaryIO

import click

import contam
from contam.cli.outcome import warn_of_gaps
from contam.cli.output import json_option, print_json, say
from contam.errors import ContamError
from contam.index.trace import LONGEST_TEXT, TracedSpan
from contam.user_files import decode
from contam.wording import plural, some

_SOURCES_SHOWN = 5


@click.command("trace")
@click.argument("index")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--examples", type=click.IntRange(0), default=3, help="Documents to name for each span.")
@json_option
def command(index: str, file: str, examples: int, as_json: bool) -> None:
    """Show which stretches of the text in FILE the documents of INDEX hold, how often and where.

    A span is five tokens or more, word for word, and as long as it can be. FILE may be - for standard input.

    \b
    contam trace indexes/pile answer.txt
    """
    with click.open_file(file, "rb") as stream:
        text = _read(file, stream)  # type: ignore[arg-type]
    traced = contam.trace(index, text, examples=examples)
    if as_json:
        print_json(traced)
    else:
        found = f"{traced.tokens_found:,} of {plural(traced.tokens, 'token')} found"
        say(f"{found}, in {plural(len(traced.spans), 'span')}")
        for span in traced.spans:
            _print_span(span)
    warn_of_gaps(traced.gaps)


def _print_span(span: TracedSpan) -> None:
    sources = some([f"{name} {count:,}" for name, count in span.by_source.items()], _SOURCES_SHOWN)
    say(f"\n{span.start}-{span.end}: {span.tokens:,} tokens in {plural(span.documents, 'document')} ({sources})")
    say("  " + " ".join(span.text.split()))
    if span.examples:
        say("  " + "  ".join(f"{example.shard}:{example.line}" for example in span.examples))


def _read(name: str, stream: BinaryIO) -> str:
    most_bytes = 4 * LONGEST_TEXT
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes or len(text := decode(name, data)) > LONGEST_TEXT:
        raise ContamError(f"{name}: a trace takes up to {LONGEST_TEXT:,} characters. For more, use contam scan.")
    return text
