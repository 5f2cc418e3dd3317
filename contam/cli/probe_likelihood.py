"""`contam probe perplexity`, `prompts` and `membership`."""

from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.probe_options import POSITIVE, probe_command, task_option, template_option, text_option
from contam.models.settings import Model

if TYPE_CHECKING:
    from contam.probes.data import Data
    from contam.probes.results import Findings


@probe_command(
    "perplexity",
    text_option,
    click.option("--per-token", is_flag=True, help="List each token's log-probability too."),
    click.option("--whole-words", is_flag=True, help="For a masked model, hide the later pieces of a word too."),
    click.option("--read-as", type=click.Choice(["auto", "benchmark", "corpus"]), default="auto", help="What FILE is."),
    click.option("--text-field", help="A corpus's field for the text."),
    click.option("--source-field", help="A corpus's field for the source."),
    source="[FILE]",
)
def perplexity(data: "Data", model: Model, **options: Any) -> "Findings":
    """Give each text's log-probability, perplexity and bits per byte.

    FILE is a text file with one text a line, JSON Lines with a text field, a benchmark, or a corpus's shards.

    \b
    Example:
      contam probe perplexity pile/ --sample 100 --model EleutherAI/pythia-160m
    """
    return contam.probe_perplexity(data, model, **options)


@probe_command("prompts", task_option("multiple-choice"), template_option)
def prompts(data: "Data", model: Model, **options: Any) -> "Findings":
    """Rank prompt templates by perplexity, and compare that with their accuracy.

    \b
    Example:
      contam probe prompts reviews.tsv --task sentiment --model openai-community/gpt2
    """
    return contam.probe_prompts(data, model, **options)


@probe_command(
    "membership",
    click.option("--control", metavar="FILE", help="Similar text that the model cannot have seen."),
    click.option("--reference", metavar="NAME", help="A model that has not seen the benchmark. Adds two scores."),
    click.option("--with-answers", is_flag=True, help="Score each input together with its answer."),
    click.option(
        "--min-k", type=click.FloatRange(0, 1, min_open=True), default=0.2, help="The share that Min-K% keeps."
    ),
    click.option("--exchangeability", is_flag=True, help="Test whether the model prefers the items' published order."),
    click.option("--shards", type=click.IntRange(3), default=50, help="Parts of the benchmark in that test."),
    click.option("--permutations", type=POSITIVE, default=25, help="Shuffles of each part; each is a pass."),
)
def membership(data: "Data", model: Model, **options: Any) -> "Findings":
    """Look for signs that the model was trained on a benchmark.

    The verdict is evidence, no evidence or inconclusive, and without --control always the last. None clears a model.

    \b
    Example:
      contam probe membership test.jsonl --control fresh.jsonl --model ./checkpoint
    """
    return contam.probe_membership(data, model, **options)


COMMANDS = (perplexity, prompts, membership)
