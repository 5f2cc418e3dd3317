"""contam index"""

from typing import Any

import click

import contam
from contam.cli.info import print_info
from contam.cli.options import corpus_options
from contam.cli.outcome import SLICE_DONE, UNREAD, warn_of_gaps
from contam.cli.output import json_option, print_json
from contam.progress import log


@click.command("index")
@click.argument("shards", nargs=-1, required=True)
@click.option("--out", metavar="INDEX", help="The index's folder.  [default: indexes/CORPUS]")
@corpus_options
@json_option
def command(as_json: bool, **arguments: Any) -> None:
    """Index SHARDS: files, folders, globs or URLs. Run it again to resume, or to add shards.

    Given an index that an earlier contam built, rebuild its postings from the text that it holds.

    \b
    contam index pile/ --out indexes/pile
    """
    built = contam.build_index(**arguments)
    if as_json:
        print_json(built)
    if arguments["slice"]:
        log.info(SLICE_DONE)
        return
    if not as_json:
        print_info(built.index)
    warn_of_gaps(built.index.gaps, built.index.problems, built.estimate)
    if built.index.problems:
        raise click.exceptions.Exit(UNREAD)
