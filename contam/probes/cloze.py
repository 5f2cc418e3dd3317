"""The cloze probe: fill a mask, to list the likeliest words or to classify through lists of label words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from contam.benchmarks.item import Benchmark
from contam.errors import ContamError
from contam.models.queries import Blank, Values
from contam.models.scoring import check_fillings, score_blanks
from contam.probes.answers import Answers, decide, describe_graded, describe_guessing, template_table
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.statistics import known_mean
from contam.probes.tasks import PromptTask

if TYPE_CHECKING:
    from contam.models.engine import Engine

BlanksByTemplate = Mapping[str, Sequence[Blank]]

_USUAL_TOP = 10


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    logit: float
    probability: float


@dataclass(frozen=True, slots=True)
class Filled:
    item: str
    template: str
    words: Sequence[Word] = ()  # the likeliest, when listing
    label: str | None = None  # when classifying
    probabilities: Mapping[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Cloze(Findings):
    filled: list[Filled]


def run_cloze(
    job: ProbeJob,
    task: PromptTask,
    *,
    own_masks: bool,
    words: Mapping[str, Sequence[str]] | None,
    top: int | None,
    calibrate: bool,
) -> Cloze:
    """With `own_masks`, each text has a `[MASK]`, and the task gives only the labels."""
    benchmark, _ = job.load_benchmark()
    listing = top is not None or not task.labels
    calibrate = calibrate and not own_masks and not listing
    examples = examples_of(task, _without_answers(benchmark) if listing else benchmark)
    if own_masks:
        blanks = {"text": [_split_at_mask(example) for example in examples]}
    else:
        blanks = {name: list(map(Prompter(task, text).blank, examples)) for name, text in task.templates.items()}

    engine = job.load_engine("masked")
    findings = Cloze(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(task=None if own_masks else task, words=words, top=top, calibrate=calibrate),
        headline="",
        filled=[],
    )
    if listing:
        count = top or _USUAL_TOP
        findings = _with_words(findings, _likeliest_words(engine, examples, blanks, count), count)
    else:
        findings = _with_labels(findings, task, examples, _classify(engine, task, examples, blanks, calibrate))
    job.store(findings)
    return findings


def _without_answers(benchmark: Benchmark) -> Benchmark:
    """A list of words is not graded, so a label that the task does not know is no error."""
    return replace(benchmark, items=tuple(replace(item, answers=()) for item in benchmark.items))


def _split_at_mask(example: Example) -> Blank:
    parts = example.item.input.replace("<mask>", "[MASK]").split("[MASK]")
    if len(parts) != 2:
        raise ContamError(
            f"{example.name}: has {len(parts) - 1} masks. Write [MASK] once, or give --task or --template."
        )
    return Blank(before=parts[0], answers=(), after=parts[1])


def _likeliest_words(
    engine: "Engine", examples: Sequence[Example], blanks: BlanksByTemplate, count: int
) -> list[Filled]:
    from contam.models.masks import top_words

    gaps = [engine.encoder.gap(blank.before, blank.after) for own in blanks.values() for blank in own]
    cases = [(template, example) for template in blanks for example in examples]
    found = top_words(engine, gaps, [example.name for _, example in cases], count)
    filled = []
    for (template, example), likeliest in zip(cases, found, strict=True):
        words = [Word(word, logit, probability) for word, logit, probability in likeliest]
        filled.append(Filled(example.item.id, template, words))
    return filled


def _with_words(findings: Cloze, filled: list[Filled], count: int) -> Cloze:
    rows = []
    for gap in filled:
        listed = ", ".join(f"{word.word} {word.probability:.3f}" for word in gap.words)
        rows.append((gap.item, gap.template, listed))
    table = Table("Likeliest words", ["Item", "Template", "Words and probabilities"], rows)
    return replace(findings, headline=f"The {count} likeliest words for each mask.", tables=[table], filled=filled)


def _classify(
    engine: "Engine", task: PromptTask, examples: Sequence[Example], blanks: BlanksByTemplate, calibrate: bool
) -> list[Answers]:
    names = [example.name for example in examples]
    if calibrate:
        blanks = {name: [*own, Prompter(task, task.templates[name]).empty()] for name, own in blanks.items()}
        names.append("The empty template")
    logprobs = _score_labels(engine, task, blanks, names)
    if calibrate:
        of_empty_template = logprobs[:, -1:]
        logprobs = logprobs[:, :-1] - of_empty_template
    logprobs -= np.logaddexp.reduce(logprobs, axis=2, keepdims=True)
    return [
        decide(template, "words", examples, [by_label[np.newaxis] for by_label in by_text])
        for template, by_text in zip(blanks, logprobs, strict=True)
    ]


def _score_labels(engine: "Engine", task: PromptTask, blanks: BlanksByTemplate, names: list[str]) -> Values:
    """Give the logarithm of the summed probability of each label's words: by template, text and label."""
    words = tuple(word for label in task.labels for word in task.words(label))
    # Tried alone first, so that an error names the word and not some item.
    trials = engine.encoder.fillings([Blank("a ", (word,)) for word in words])
    check_fillings(engine, trials, [f"The label word {word!r}" for word in words])

    with_words = [replace(blank, answers=words) for own in blanks.values() for blank in own]
    by_word = np.array(score_blanks(engine, with_words, names * len(blanks))).reshape(len(blanks), len(names), -1)
    word_counts = [len(task.words(label)) for label in task.labels]
    first_words = np.cumsum([0, *word_counts[:-1]])
    return np.logaddexp.reduceat(by_word, first_words, axis=2)


def _with_labels(findings: Cloze, task: PromptTask, examples: Sequence[Example], runs: Sequence[Answers]) -> Cloze:
    filled = []
    rows = []
    for run in runs:
        for example, label, logprobs in zip(examples, run.predicted, run.logprobs, strict=True):
            probabilities = dict(zip(task.labels, np.exp(logprobs).tolist(), strict=True))
            filled.append(Filled(example.item.id, run.template, label=label, probabilities=probabilities))
            rows.append((example.item.id, run.template, label, *probabilities.values()))
    if any(example.gold for example in examples):
        return _with_accuracy(replace(findings, filled=filled), examples, runs)
    table = Table("Probability of each label", ["Item", "Template", "Label", *task.labels], rows)
    return replace(findings, headline="The likeliest label of each text.", tables=[table], filled=filled)


def _with_accuracy(findings: Cloze, examples: Sequence[Example], runs: Sequence[Answers]) -> Cloze:
    items = [example.item for example in examples]
    marks = np.mean([run.marks for run in runs], axis=0)
    scores = {"accuracy": by_item(items, marks)}
    for run in runs:
        scores[f"accuracy/{run.template}"] = by_item(items, run.marks)
    guessing = describe_guessing(examples, labelled=True)
    points = [Point(run.template, run.accuracy or 0.0) for run in runs]
    return replace(
        findings,
        headline=f"Accuracy {known_mean(marks):.1%} on {describe_graded(marks)}, averaged over templates; {guessing}.",
        tables=[template_table(runs, labelled=True)],
        charts=[Chart("Accuracy by template", "bars", "Template", "Accuracy", points)],
        scores=scores,
    )
