"""contam info"""

from typing import TYPE_CHECKING

import click

import contam
from contam.cli.outcome import UNREAD, warn_of_gaps
from contam.cli.output import json_option, print_json, print_largest, say
from contam.progress import log
from contam.wording import in_bytes, plural

if TYPE_CHECKING:
    from contam.index.info import IndexInfo


@click.command("info")
@click.argument("index")
@click.option("--verify", is_flag=True, help="Check every file against its checksum; exit with status 3 if one fails.")
@json_option
def command(index: str, verify: bool, as_json: bool) -> None:
    """Show the documents and bytes of INDEX, by source.

    \b
    contam info indexes/pile
    """
    info = contam.index_info(index, verify=verify)
    (print_json if as_json else print_info)(info)
    warn_of_gaps(info.gaps, info.problems)
    if info.damaged:
        raise click.exceptions.Exit(UNREAD)
    if verify:
        log.info("Every part matches its checksums.")


def print_info(info: "IndexInfo") -> None:
    say(
        f"{info.path}: {plural(info.documents, 'document')}, {in_bytes(info.bytes)} of text "
        f"(shards: {info.shards:,}; parts: {info.parts:,}; on disk: {in_bytes(info.disk_bytes)})"
    )
    rows = [(source, size.documents, in_bytes(size.bytes)) for source, size in info.by_source.items()]
    print_largest(("source", "documents", "text"), rows)
