"""`contam probe tagging`, `choice`, `cloze`, `embed` and `tune`."""

from typing import TYPE_CHECKING, Any, get_args

import click

import contam
from contam.cli.probe_options import POSITIVE, probe_command, take_fields, task_option, template_option, text_option
from contam.models.settings import FewShot, Method, Model, Tuning

if TYPE_CHECKING:
    from contam.probes.data import Data
    from contam.probes.results import Findings

_SETS = "original, shuffled, proxy or words"
_USUAL = Tuning()
_FEW = FewShot()
_sentence_model_option = click.option(
    "--sentence-model", metavar="NAME", default=_FEW.sentence_model, help="Says which demonstrations are similar."
)
_demos_option = click.option("--demos", metavar="FILE", help="Where demonstrations come from. Test items are left out.")


@probe_command(
    "tagging",
    _demos_option,
    click.option(
        "--label-set", "label_sets", multiple=True, default=["original,shuffled,proxy,words"], help="Sets to compare."
    ),
    click.option("--shots", type=click.IntRange(0), default=10, help="Demonstrations in each prompt."),
    click.option("--seeds", type=POSITIVE, default=5, help="Draws of demonstrations."),
    click.option("--delimiter", default="_", help="What stands between a word and its label."),
    click.option("--mean-score", is_flag=True, help="Score a label by its tokens' mean, as first published."),
    click.option("--tag-words", metavar="TOML", help="English names of the tags, for the words label set."),
)
def tagging(data: "Data", model: Model, **options: Any) -> "Findings":
    """Tag parts of speech, entities or chunks, with the data's own labels and with others.

    \b
    Example:
      contam probe tagging test.conllu --demos dev.conllu --model EleutherAI/pythia-160m
    """
    return contam.probe_tagging(data, model, **options)


@probe_command(
    "choice",
    task_option(None),
    template_option,
    click.option("--instruction", help="Text that opens every prompt."),
    click.option("--label-set", "label_sets", multiple=True, help=f"{_SETS}; commas join.  [default: the task's]"),
    click.option("--shots", type=click.IntRange(0), default=0, help="Demonstrations in each prompt."),
    _demos_option,
    click.option("--fresh-demos", is_flag=True, help="Draw demonstrations afresh for each item."),
    click.option("--similar-demos", is_flag=True, help="Draw them from those most like the item, class by class."),
    _sentence_model_option,
    click.option("--per-byte", is_flag=True, help="Divide each answer's log-probability by its length."),
    click.option("--by", metavar="COLUMN", multiple=True, help="Give accuracy by this column too."),
    click.option("--tuned", metavar="DIR", help="A prompt, adapter or model that contam probe tune saved."),
)
def choice(data: "Data", model: Model, **options: Any) -> "Findings":
    """Pick the likeliest answer, over several templates. Without --task, answers are an item's own choices.

    \b
    Example:
      contam probe choice test.csv --task implicature --model google/flan-t5-small
    """
    return contam.probe_choice(data, model, **options)


def _label_words(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    words_by_label = {}
    for pair in given:
        label, _equals, words = pair.partition("=")
        if not label or not words or label.strip() in words_by_label:
            raise click.BadParameter("write each label once, as LABEL=WORD,WORD.")
        words_by_label[label.strip()] = [word.strip() for word in words.split(",")]
    return words_by_label


@probe_command(
    "cloze",
    text_option,
    task_option(None),
    template_option,
    click.option("--words", metavar="LABEL=WORDS", multiple=True, callback=_label_words, help="A label's words."),
    click.option("--top", type=POSITIVE, help="List so many words.  [default: 10, if there are no labels]"),
    click.option("--calibrate/--no-calibrate", default=True, help="Divide by the empty template's probabilities."),
    source="[FILE]",
)
def cloze(data: "Data", model: Model, **options: Any) -> "Findings":
    """Fill a mask: list the likeliest words, or classify through label words.

    \b
    Example:
      contam probe cloze --text "The ferry was [MASK]." --model google-bert/bert-base-uncased
    """
    return contam.probe_cloze(data, model, **options)


@probe_command(
    "embed",
    text_option,
    click.option("--template", help="""The prompt.  [default: The sentence "{input}" means {answer}.]"""),
    click.option("--save", metavar="FILE.npy", help="Write the vectors, a row for each text."),
    source="[FILE]",
)
def embed(data: "Data", model: Model, template: str | None, **options: Any) -> "Findings":
    """Turn sentences into vectors: the hidden state at a prompt's mask.

    \b
    Example:
      contam probe embed sentences.txt --save vectors.npy --model google-bert/bert-base-uncased
    """
    if template:
        options["template"] = template
    return contam.probe_embed(data, model, **options)


@probe_command(
    "tune",
    click.option("--train", required=True, metavar="FILE", help="Items to train on. Test items are left out."),
    task_option("multiple-choice"),
    template_option,
    click.option("--label-set", help=f"{_SETS}.  [default: the task's]"),
    click.option("--method", type=click.Choice(get_args(Method)), default=_USUAL.method, help="What to train."),
    click.option("--shots", type=POSITIVE, help="Train on so many items of each class.  [default: all]"),
    click.option("--seeds", type=POSITIVE, default=_FEW.seeds, help="Trainings, each with its own draw of items."),
    click.option("--unlabelled", metavar="FILE", help="Texts for pet and ipet to label. Test items are left out."),
    click.option("--repeats", type=POSITIVE, default=_FEW.repeats, help="Models for each template, in pet and ipet."),
    click.option("--generations", type=click.IntRange(1, 20), default=_FEW.generations, help="Of ipet."),
    click.option(
        "--distil-epochs", type=POSITIVE, default=_FEW.distil_epochs, help="Their classifier's passes over the texts."
    ),
    click.option("--search", type=click.Choice(["words", "templates"]), help="Find label words or templates first."),
    click.option("--candidates", type=POSITIVE, default=_FEW.candidates, help="Of a search, to train and compare."),
    click.option("--generator", metavar="NAME", default=_FEW.generator, help="The T5 model that writes templates."),
    click.option("--beam", type=click.IntRange(1, 1000), default=_FEW.beam, help="Templates kept while it writes."),
    click.option("--save-task", metavar="TOML", help="Where a search's result goes.  [default: under reports/]"),
    click.option("--similar-demos", is_flag=True, help="Show a similar training item of each class in every prompt."),
    click.option("--demo-draws", type=POSITIVE, default=_FEW.demo_draws, help="Draws of those for each test item."),
    _sentence_model_option,
    click.option("--length", type=click.IntRange(1, 4096), default=_USUAL.length, help="Of a soft prompt or prefix."),
    click.option(
        "--start", type=click.Choice(["labels", "vocabulary", "random"]), default=_USUAL.start, help="Its first values."
    ),
    click.option(
        "--position", type=click.Choice(["before", "after"]), default=_USUAL.position, help="Beside the text."
    ),
    click.option("--prompts", type=click.IntRange(1, 100), default=_USUAL.prompts, help="Soft prompts that vote."),
    click.option("--rank", type=POSITIVE, default=_USUAL.rank, help="Of LoRA's matrices."),
    click.option("--epochs", type=POSITIVE, default=_USUAL.epochs, help="Passes over the training items."),
    click.option("--batch-size", type=POSITIVE, help="Items in each step.  [default: 32; a whole model 8]"),
    click.option(
        "--learning-rate",
        type=click.FloatRange(0, min_open=True),
        help="The optimiser's.  [default: 0.3; prefix 0.03; lora 0.001; full 1e-5; head 5e-5]",
    ),
    click.option(
        "--save", metavar="DIR", help="Where the result goes.  [default: under reports/; a whole model is not kept]"
    ),
)
def tune(data: "Data", model: Model, **options: Any) -> "Findings":
    """Train a soft prompt, an adapter or the whole model, and compare it with the written templates on BENCHMARK.

    \b
    Example:
      contam probe tune dev.tsv --train train.tsv --task sentiment --model openai-community/gpt2
      contam probe tune dev.tsv --train train.tsv --task sentiment --method full --model FacebookAI/roberta-base
    """
    options["seed"] = data.seed
    tuning = take_fields(Tuning, options)
    few_shot = take_fields(FewShot, options)
    return contam.probe_tune(data, model, tuning=tuning, few_shot=few_shot, **options)


COMMANDS = (tagging, choice, cloze, embed, tune)
