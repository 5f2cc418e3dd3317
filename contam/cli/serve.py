"""contam serve"""

import gc
from contextlib import suppress
from typing import Any

import click

import contam
from contam.cli.options import criteria_options
from contam.cli.output import say
from contam.progress import log


@click.command("serve")
@click.argument("indexes_or_runs", metavar="INDEX_OR_RUN...", nargs=-1, required=True)
@click.option("--port", default=0, help="The port on 127.0.0.1. 0 picks a free one.")
@criteria_options
def command(**arguments: Any) -> None:
    """Start the explorer, to search an index and review a run in a browser, and print its address.

    \b
    contam serve indexes/pile reports/pile
    """
    with contam.serve(**arguments) as explorer, suppress(KeyboardInterrupt):
        say(explorer.url)
        log.info("Open that address in a browser. Ctrl-C stops the explorer.")
        gc.set_threshold(10_000)  # unlike other commands, this one runs for hours
        explorer.wait()
