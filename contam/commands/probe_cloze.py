"""Fill a mask: list the likeliest words, or classify through lists of label words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from contam.benchmarks.item import Benchmark
from contam.errors import ContamError
from contam.models.queries import Blank
from contam.models.scoring import check_fillings, score_blanks
from contam.models.settings import Model
from contam.probes import answers as choice
from contam.probes.data import Data, name_of
from contam.probes.job import ProbeJob
from contam.probes.prompter import Prompter, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.tasks import PromptTask, load_task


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


def probe_cloze(
    texts: str | Path | Data,
    model: str | Model,
    *,
    task: str | Path | None = None,
    templates: Sequence[str] = (),
    words: Mapping[str, Sequence[str]] | None = None,
    top: int | None = None,
    calibrate: bool = True,
    out: str | Path | None = None,
) -> Cloze:
    """Classify by the summed probability of each label's `words`; with no labels, or with `top`, list likely words.

    With neither a task nor templates, each text has its own `[MASK]`, and there is no empty template to calibrate on.
    """
    job = ProbeJob("cloze", texts, model, out)
    own_masks = not (task or templates)
    loaded = load_task(task, ["{input}{answer}"] if own_masks else templates, words)
    data, _ = job.benchmark()
    listing = top is not None or not loaded.labels
    examples = examples_of(loaded, data, [replace(item, answers=()) for item in data.items] if listing else None)
    prompters = {} if own_masks else {name: Prompter(loaded, text) for name, text in loaded.templates.items()}
    blanks = {name: [prompter.blank(example) for example in examples] for name, prompter in prompters.items()}
    blanks = blanks or {"text": _own_blanks(data)}
    engine, names = job.engine("masked"), [example.name for example in examples]
    calibrate = calibrate and not own_masks and not listing
    about = job.about(data.name, task=None if own_masks else loaded, words=words, top=top, calibrate=calibrate)
    if listing:
        from contam.models.masks import top_words

        gaps = [engine.encoder.gap(blank.before, blank.after) for own in blanks.values() for blank in own]
        found = iter(top_words(engine, gaps, names * len(blanks), top or 10))
        filled = [Filled(item.id, name, [Word(*w) for w in next(found)]) for name in blanks for item in data.items]
        rows = [(f.item, f.template, ", ".join(f"{w.word} {w.probability:.3f}" for w in f.words)) for f in filled]
        table = Table("Likeliest words", ["Item", "Template", "Words and probabilities"], rows)
        headline = f"The {top or 10} likeliest words for each mask."
        return job.finish(Cloze(**about, headline=headline, tables=[table], filled=filled))

    offered = tuple(word for label in loaded.labels for word in loaded.words(label))
    trials = engine.encoder.fillings([Blank("a ", (word,)) for word in offered])
    check_fillings(engine, trials, [f"The label word {word!r}" for word in offered])
    if calibrate:
        blanks = {name: [*own, prompters[name].empty()] for name, own in blanks.items()}
        names.append("The empty template")
    every = [replace(blank, answers=offered) for own in blanks.values() for blank in own]
    logprobs = np.array(score_blanks(engine, every, names * len(blanks))).reshape(len(blanks), len(names), -1)
    firsts = np.cumsum([0, *(len(loaded.words(label)) for label in loaded.labels)])[:-1]
    classes = np.logaddexp.reduceat(logprobs, firsts, axis=2)
    if calibrate:
        classes = classes[:, :-1] - classes[:, -1:]
    classes -= np.logaddexp.reduce(classes, axis=2, keepdims=True)
    runs = [
        choice.decide(name, "words", examples, list(own[:, None])) for name, own in zip(blanks, classes, strict=True)
    ]
    return job.finish(_classified(Cloze(**about, headline="", filled=[]), loaded, data, runs))


def _own_blanks(data: Benchmark) -> list[Blank]:
    blanks = []
    for item in data.items:
        before, *after = item.input.replace("<mask>", "[MASK]").split("[MASK]")
        if len(after) != 1:
            raise ContamError(
                f"{name_of(data, item)}: has {len(after)} masks. Write [MASK] once, or give --task or --template."
            )
        blanks.append(Blank(before, (), after[0]))
    return blanks


def _classified(findings: Cloze, task: PromptTask, data: Benchmark, runs: Sequence[choice.Answers]) -> Cloze:
    labels = list(task.labels)
    filled = [
        Filled(item.id, run.template, (), label, dict(zip(labels, np.exp(logprobs).tolist(), strict=True)))
        for run in runs
        for item, label, logprobs in zip(data.items, run.predicted, run.logprobs, strict=True)
    ]
    marks = np.mean([run.marks for run in runs], axis=0)
    if (accuracy := choice.known_mean(marks)) is None:
        rows = [(f.item, f.template, f.label, *(f.probabilities or {}).values()) for f in filled]
        table = Table("Probability of each label", ["Item", "Template", "Label", *labels], rows)
        return replace(findings, headline="The likeliest label of each text.", tables=[table], filled=filled)
    guessing = choice.baseline(examples_of(task, data), labelled=True)
    points = [Point(run.template, run.accuracy or 0.0) for run in runs]
    return replace(
        findings,
        headline=f"Accuracy {accuracy:.1%} on {choice.graded(marks)}, averaged over templates; {guessing}.",
        tables=[choice.template_table(runs, labels)],
        charts=[Chart("Accuracy by template", "bars", "Template", "Accuracy", points)],
        scores={"accuracy": by_item(data.items, marks)}
        | {f"accuracy/{run.template}": by_item(data.items, run.marks) for run in runs},
        filled=filled,
    )
