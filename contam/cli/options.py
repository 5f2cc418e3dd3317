"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from contam.errors import ContamError
from contam.verdicts import INPUT_COVERAGE, LEAKED

F = TypeVar("F", bound=Callable[..., Any])


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _checked_slice(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None:
        from contam.execution.executors import parse_slice

        try:
            parse_slice(text)
        except ContamError as error:
            raise click.BadParameter(str(error)) from error
    return text


field_options = _together(
    click.option("--input-field", help="The benchmark's field for the question. Dots reach into objects."),
    click.option("--answer-field", help="The benchmark's field for the answer."),
    click.option("--choices-field", help="The benchmark's field for the choices."),
)
_where_options = _together(
    click.option("--workers", type=click.IntRange(1), help="Processes to use.  [default: the cores allotted]"),
    click.option("--executor", type=click.Choice(["local", "ray"]), default="local", help="Where the work runs."),
)
_slice_option = click.option(
    "--slice", metavar="I/N", callback=_checked_slice, help="Do one share of a job array's work."
)
work_options = _together(_where_options, _slice_option)
layout_options = _together(
    click.option("--text-field", help="Read only this field. Dots reach into objects and lists; commas join fields."),
    click.option("--source-field", help="The corpus's field for the source. A URL gives its host."),
    click.option(
        "--tokenizer", metavar="NAME", help="Turn token ids into text: a name on the Hub, a folder or a file."
    ),
    click.option("--max-record-mb", type=click.FloatRange(0.001, 2000), help="Refuse longer records.  [default: 256]"),
)
unsliced_options = _together(
    click.option("--include", metavar="GLOB", multiple=True, help="Read only these files of a folder. Repeatable."),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Pass over these files or folders. Repeatable."),
    layout_options,
    _where_options,
    click.option(
        "--sample",
        metavar="SHARE",
        type=click.FloatRange(0, 1, min_open=True),
        help="Read only this share of the corpus, and estimate the time and disk for all of it.",
    ),
    click.option("--seed", default=0, help="Chooses the sample."),
)
corpus_options = _together(unsliced_options, _slice_option)
only_option = click.option(
    "--benchmark", "benchmarks", metavar="NAME", multiple=True, help="Only this one of the run's benchmarks."
)
criteria_options = _together(
    click.option(
        "--threshold",
        default=INPUT_COVERAGE,
        help="The coverage, from 0.3 to 1, at which an item has leaked. Needs no new scan.",
    ),
    click.option(
        "--leaked",
        metavar="VERDICT,...",
        default=",".join(LEAKED),
        help="The verdicts that count as leaked: with-answer,input counts copies alone. Needs no new scan.",
    ),
)
run_option = click.option("--out", metavar="RUN", help="The run's folder.  [default: reports/CORPUS]")
