"""Let a model pick among the answers of a multiple-choice or classification benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from contam.errors import ContamError, needs_extra
from contam.models.settings import Model
from contam.probes import answers as choice
from contam.probes.data import Data, demonstration_pool, draw, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.label_sets import checked
from contam.probes.prompter import Example, Prompter, check_answerable, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.saved_tuning import read_tuned
from contam.probes.statistics import standard_error
from contam.probes.tasks import load_task
from contam.progress import log


@dataclass(frozen=True, kw_only=True)
class Choices(Findings):
    accuracy: float | None  # of the first label set: the mean over templates
    answers: list[choice.Answers]


def probe_choice(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    task: str | Path | None = None,
    templates: Sequence[str] = (),
    instruction: str | None = None,
    label_sets: Sequence[str] = (),
    shots: int = 0,
    demos: str | Path | None = None,
    fresh_demos: bool = False,
    per_byte: bool = False,
    by: Sequence[str] = (),
    tuned: str | Path | None = None,
    out: str | Path | None = None,
) -> Choices:
    """Pick each item's likeliest answer, under every template and label set.

    `shots` demonstrations from `demos` are drawn once, or with `fresh_demos` for each item. `tuned` is a folder that
    `probe_tune` saved; it brings its own template and labels.
    """
    job, saved = ProbeJob("choice", benchmark, model, out), read_tuned(Path(tuned)) if tuned else None
    loaded = saved.task if saved and not (task or templates) else load_task(task or "multiple-choice", templates)
    if instruction is not None:
        loaded = msgspec.structs.replace(loaded, instruction=instruction)
    sets, seed = checked(label_sets or [loaded.label_set]), job.data.seed
    data, _ = job.benchmark(structured=True)
    examples, pool = examples_of(loaded, data), list[Example]()
    check_answerable(examples, need_gold=False)
    if source := demonstration_pool(job.data, demos, shots):
        pool = examples_of(loaded, source, without_overlap(source, data, "demonstrations"))
        check_answerable(pool, need_gold=True)
    shown = [draw(pool, shots, f"{seed} {example.item.id}" if fresh_demos else seed) for example in examples]
    blanks = {
        (name, label_set): list(
            map(Prompter(loaded, text, label_set, saved.tuning.seed if saved else seed).blank, examples, shown)
        )
        for label_set in sets
        for name, text in loaded.templates.items()
    }
    groups = choice.groups_of(examples, by)

    engine, adapter = job.engine(), None
    if saved and tuned:
        with needs_extra("models"):
            from contam.models.adapters import attach

            if saved.version != engine.version and saved.model != job.label:
                raise ContamError(
                    f"{tuned}: was tuned on {saved.model}, not {job.label}. Name that model with --model."
                )
            if saved.version != engine.version:
                log.warning(f"{job.label} has changed since {tuned} was tuned on it.")
            adapter = attach(engine, saved.tuning, saved=Path(tuned))
        job.label += f" + {Path(tuned).resolve().name}"
    prompts = saved.tuning.prompts if saved else 1
    for own in list(blanks.values())[1:]:  # every prompt is checked before any is run, and not kept: they can be long
        choice.prepared(engine, examples, own, adapter, prompts)
    runs = []
    for (name, label_set), own in blanks.items():
        scores = choice.score(engine, choice.prepared(engine, examples, own, adapter, prompts), f"{name}, {label_set}")
        if per_byte:
            scores = [
                rows / [len(a.encode()) or 1 for a in blank.answers] for rows, blank in zip(scores, own, strict=True)
            ]
        runs.append(choice.decide(name, label_set, examples, scores))

    settings = {"shots": shots, "demos": demos, "fresh_demos": fresh_demos, "per_byte": per_byte, "tuned": tuned}
    about = job.about(data.name, task=loaded, label_sets=sets, **settings)
    tables = [choice.template_table(runs, list(loaded.labels))]
    if not any(example.gold for example in examples):
        headline = f"{data.name} gives no right answers, so there are only predictions, for {len(examples):,} items."
        return job.finish(Choices(**about, headline=headline, tables=tables, accuracy=None, answers=runs))
    by_set = {label_set: np.array([run.marks for run in runs if run.label_set == label_set]) for label_set in sets}
    marks = {label_set: own.mean(0) for label_set, own in by_set.items()}
    spreads = {label_set: np.nanmean(own, axis=1) for label_set, own in by_set.items()}
    rows = [(name, *(float(f(own)) for f in (np.mean, np.std, np.min, np.max))) for name, own in spreads.items()]
    tables += [Table("Across templates", ["Labels", "Mean", "Standard deviation", "Lowest", "Highest"], rows)]
    mean, lowest, highest = (float(f(spreads[sets[0]])) for f in (np.mean, np.min, np.max))
    over = f" ({lowest:.1%} to {highest:.1%} over {len(loaded.templates)} templates)" * (len(loaded.templates) > 1)
    points = [Point(name, float(np.nanmean(m)), error=standard_error(m[~np.isnan(m)])) for name, m in marks.items()]
    variants = marks | {f"{run.label_set}/{run.template}": run.marks for run in runs}
    guessing = choice.baseline(examples, bool(loaded.labels))
    return job.finish(
        Choices(
            **about,
            headline=f"Accuracy {mean:.1%}{over} on {choice.graded(marks[sets[0]])}; {guessing}.",
            tables=[*tables, *choice.group_tables(groups, marks)],
            charts=[Chart("Accuracy by label set", "bars", "Label set", "Accuracy", points)],
            scores={"accuracy": by_item(data.items, marks[sets[0]])}
            | {f"accuracy/{name}": by_item(data.items, own) for name, own in variants.items() if len(runs) > 1},
            accuracy=mean,
            answers=runs,
        )
    )
