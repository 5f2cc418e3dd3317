"""Train a soft prompt or an adapter on a frozen model, and compare it with the written templates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from contam.errors import ContamError, needs_extra
from contam.execution.stores import write_json
from contam.models.settings import Model, Tuning
from contam.probes import answers as choice
from contam.probes.data import Data, without_blanks, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.label_sets import checked
from contam.probes.prompter import Prompter, check_answerable, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.saved_tuning import FORMAT, RECORD, Tuned, check_free
from contam.probes.statistics import ERROR_RATE, p_above_zero, standard_error
from contam.probes.tasks import load_task
from contam.store.atomic import building


@dataclass(frozen=True, kw_only=True)
class TuningResult(Findings):
    accuracy: float
    best_template_accuracy: float
    trained_parameters: int
    weights_unchanged: bool
    losses: list[float]  # by epoch
    saved: Path


def probe_tune(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    train: str | Path,
    task: str | Path = "multiple-choice",
    templates: Sequence[str] = (),
    label_set: str | None = None,
    tuning: Tuning = Tuning(),
    save: str | Path | None = None,
    out: str | Path | None = None,
) -> TuningResult:
    """Train on `train`, in the task's first template, then test once on `benchmark`, which chooses nothing."""
    job, loaded = ProbeJob("tune", benchmark, model, out), load_task(task, templates)
    label_set, *others = checked([label_set or loaded.label_set])
    if others or (tuning.prompts > 1 and tuning.method != "soft"):
        raise ContamError("Tuning takes one --label-set, and several --prompts only with --method soft.")
    data, _ = job.benchmark(structured=True)
    folder = Path(
        save or Path("reports", re.sub(r"[^\w.-]+", "_", f"{tuning.method}-{data.name}-{Path(job.label).name}"))
    )
    check_free(folder)
    source = without_blanks(job.data.beside(train).load(structured=True))
    tests, lessons = (
        examples_of(loaded, data),
        examples_of(loaded, source, without_overlap(source, data, "training items")),
    )
    check_answerable([*tests, *lessons], need_gold=True)
    prompters = {name: Prompter(loaded, text, label_set, tuning.seed) for name, text in loaded.templates.items()}
    blanks = {name: list(map(prompter.blank, tests)) for name, prompter in prompters.items()}
    first = next(iter(prompters))
    taught = list(map(prompters[first].blank, lessons))

    engine = job.engine()
    with needs_extra("models"):
        from contam.models import adapters, training

    added = tuning.length * (tuning.method != "lora")
    choice.prepared(engine, [*tests, *lessons], blanks[first] + taught, reserved=added)
    fillings = {name: choice.prepared(engine, tests, own) for name, own in blanks.items()}
    written = [choice.decide(name, label_set, tests, choice.score(engine, own, name)) for name, own in fillings.items()]
    weights = training.Weights(engine)
    with needs_extra("models"):
        adapter = adapters.attach(engine, tuning, [f" {answer}" for answer in taught[0].answers])
    examples = choice.prepared(engine, lessons, taught, adapter, tuning.prompts)
    losses = training.train(engine, adapter, tuning, examples, [lesson.gold[0] for lesson in lessons])
    kept = msgspec.structs.replace(loaded, templates={first: loaded.templates[first]}, label_set=label_set)
    with building(folder) as draft:
        draft.mkdir()
        adapter.save(draft)
        write_json(draft / RECORD, Tuned(FORMAT, job.label, engine.version, tuning, kept))

    scores = choice.score(engine, choice.prepared(engine, tests, blanks[first], adapter, tuning.prompts), "Tuned")
    tuned = choice.decide(f"tuned: {tuning.method}", label_set, tests, scores)
    voters = range(tuning.prompts if tuning.prompts > 1 else 0)
    alone = [choice.decide(f"prompt {n + 1} alone", label_set, tests, [rows[[n]] for rows in scores]) for n in voters]
    best, count = max(written, key=lambda run: run.marks.mean()), sum(p.numel() for p in adapter.parameters)
    accuracy, before, unchanged = float(tuned.marks.mean()), float(best.marks.mean()), weights.unchanged()
    meaning = "tuning showed no sure gain, so the templates may not be what holds the model back"
    if p_above_zero(tuned.marks - best.marks) < ERROR_RATE:
        meaning = "the model can do more of this task than the templates draw out"
    header = ["Trained parameters", "Frozen parameters", "Frozen weights", "First loss", "Last loss", "Saved in"]
    row = [count, weights.count, "unchanged" if unchanged else "CHANGED", losses[0], losses[-1], str(folder)]
    points = [Point(r.template, float(np.mean(r.marks)), error=standard_error(r.marks)) for r in (*written, tuned)]
    return job.finish(
        TuningResult(
            **job.about(data.name, task=loaded, train=train, label_set=label_set, tuning=tuning),
            headline=f"Tuned, accuracy is {accuracy:.1%}, against {before:.1%} with the best template: {meaning}.",
            tables=[
                choice.template_table([*written, *alone, tuned], list(loaded.labels)),
                Table("Training", header, [row]),
            ],
            charts=[Chart("Written and tuned prompts", "bars", "Prompt", "Accuracy", points)],
            scores={"accuracy": by_item(data.items, tuned.marks), "accuracy/written": by_item(data.items, best.marks)},
            accuracy=accuracy,
            best_template_accuracy=before,
            trained_parameters=count,
            weights_unchanged=unchanged,
            losses=losses,
            saved=folder,
        )
    )
