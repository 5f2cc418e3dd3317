"""contam demo"""

import shlex
import shutil
import sys
from pathlib import Path

import click

import contam
from contam.cli.output import json_option, print_json, say
from contam.cli.scan import print_totals


@click.command("demo")
@click.option("--out", default="reports/demo", metavar="DIR", help="Folder for the corpus, the index and the report.")
@json_option
def command(out: str, as_json: bool) -> None:
    """Index, search and report a small corpus with known leaks. It needs no network.

    \b
    contam demo
    """
    from contam.commands.demo import PHRASE

    done = contam.demo(out)
    if as_json:
        print_json(done)
        return
    # `make demo` runs it from an environment that is not on the PATH.
    program = sys.argv[0] if Path(sys.argv[0]).name == "contam" and not shutil.which("contam") else "contam"
    say(f'$ contam search {done.index} "{PHRASE}"\n{done.search.documents} documents\n')
    say(f"$ contam scan {done.index} --benchmark {done.benchmark} --out {done.scan.run}")
    print_totals(done.scan)
    say(f"\nThe report is at {done.report}")
    say("\nTo search the corpus and review the matches in a browser, run this and open the address that it prints:")
    say(f"  {shlex.join([program, 'serve', str(done.index), str(done.scan.run)])}")
