"""What the probe commands share: the options for the model and the data, and printing."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from contam.cli.options import field_options
from contam.cli.outcome import UNREAD
from contam.cli.output import json_option, print_json, print_table, say
from contam.models.settings import DTYPES, Model
from contam.progress import log

if TYPE_CHECKING:
    from contam.probes.results import Findings

T = TypeVar("T")

POSITIVE = click.IntRange(1)
_MOST_ROWS = 50

_model_option = click.option("--model", "name", required=True, metavar="NAME", help="A hub name or a folder.")
_SHARED = (
    click.option("--revision", help="The model's branch, tag or commit."),
    click.option("--device", default="auto", help="cpu, mps, cuda (as many GPUs as it takes) or cuda:N."),
    click.option("--dtype", type=click.Choice(DTYPES), default="auto", help="auto: float32 on a CPU, else as saved."),
    click.option("--start-token", default="auto", help="What a causal model reads first: a token, or none."),
    click.option("--chat-template", is_flag=True, help="Put each prompt to an instruction model as a user's message."),
    click.option("--trust-remote-code", is_flag=True, help="Let the model run its own Python code."),
    click.option("--batch-tokens", type=POSITIVE, help="Tokens in one forward pass.  [default: by device]"),
    click.option("--window", type=click.IntRange(4), help="Tokens read at once.  [default: by model]"),
    click.option("--stride", type=POSITIVE, help="New tokens in each later window.  [default: half a window]"),
    click.option("--compile", is_flag=True, help="Compile the model's layers, for long jobs on a GPU."),
    field_options,
    click.option("--limit", type=POSITIVE, help="Use only the first so many items (of each source of a corpus)."),
    click.option("--sample", type=POSITIVE, help="Use only so many, drawn at random."),
    click.option("--max-words", type=POSITIVE, help="Cut each input after so many words."),
    click.option("--seed", type=click.IntRange(0), default=0, help="Seeds every random draw."),
    click.option("--out", metavar="RUN", help="Add the results to this run, and resume from it if interrupted."),
    json_option,
)

text_option = click.option("--text", "texts", multiple=True, help="A text to use in place of FILE. Repeat for more.")
template_option = click.option(
    "--template", "templates", multiple=True, help="One of the task's templates by name, or your own. Repeat for more."
)


def task_option(default: str | None) -> Callable[[Any], Any]:
    shipped = "multiple-choice, lettered, implicature, sentiment, similarity, topic or entity-type"
    return click.option("--task", default=default, help=f"A TOML file of templates and labels, or {shipped}.")


def take_fields(kind: type[T], options: dict[str, Any]) -> T:
    """Build a dataclass from the options that are named as its fields, and remove those from `options`."""
    values = {field.name: options.pop(field.name) for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**values)


def probe_command(
    name: str, *options: Callable[[Any], Any], source: str = "BENCHMARK"
) -> Callable[[Any], click.Command]:
    """Make a command of a function that takes the data, the model and its own options, and returns findings."""

    def decorate(function: Callable[..., "Findings"]) -> click.Command:
        @wraps(function)
        def run(as_json: bool, **given: Any) -> None:
            from contam.probes.data import Data

            has_file = given["source"] is not None
            has_texts = bool(given.setdefault("texts", ()))
            if has_file == has_texts:
                raise click.UsageError("Give either FILE or --text.")
            given["source"] = given["source"] or "texts"
            data = take_fields(Data, given)
            model = take_fields(Model, given)
            _show(function(data, model, **given), as_json)

        argument = click.argument("source", metavar=source, required=text_option not in options)
        for decorator in reversed((argument, _model_option, *options, *_SHARED)):
            run = decorator(run)
        return click.command(name)(run)

    return decorate


def _show(findings: "Findings", as_json: bool) -> None:
    if as_json:
        print_json(findings)
    else:
        _print_findings(findings)
    for problem in findings.problems[:10]:
        log.warning(problem)
    if findings.problems:
        raise click.exceptions.Exit(UNREAD)


def _print_findings(findings: "Findings") -> None:
    from contam.probes.perplexity import Perplexities, text_tables

    title = f"{findings.model} on {findings.benchmark}"
    say(f"{title}: {findings.verdict}" if findings.verdict else title)
    say(findings.headline)
    tables = list(findings.tables)
    if isinstance(findings, Perplexities):
        tables += text_tables(findings)
    for table in tables:
        say(f"\n{table.title}")
        print_table(table.header, table.rows[:_MOST_ROWS])
        if len(table.rows) > _MOST_ROWS:
            say(f"The first {_MOST_ROWS} of {len(table.rows):,} rows; --json gives them all.")
