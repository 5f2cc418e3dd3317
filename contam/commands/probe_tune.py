"""Train a model, or a prompt or an adapter beside it, and compare it with the written templates."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import msgspec

from contam.errors import ContamError
from contam.models.settings import FewShot, Method, Model, Tuning
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.label_sets import parse_label_sets
from contam.probes.tasks import PromptTask, load_task
from contam.probes.tune import run_tune
from contam.probes.tune_findings import TuningResult
from contam.probes.variants import tuning_variant


def probe_tune(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    train: str | Path,
    task: str | Path = "multiple-choice",
    templates: Sequence[str] = (),
    label_set: str | None = None,
    tuning: Tuning = Tuning(),
    few_shot: FewShot = FewShot(),
    save: str | Path | None = None,
    save_task: str | Path | None = None,
    out: str | Path | None = None,
) -> TuningResult:
    """Train on `train`, then test on `benchmark`, which chooses nothing.

    The methods pet and ipet train in all of the task's templates, head in none, and the others in the first. A search
    writes what it finds to the task file `save_task`.
    """
    prompt_task = load_task(task, templates)
    label_sets = parse_label_sets([label_set or prompt_task.label_set])
    if len(label_sets) > 1 or (tuning.prompts > 1 and tuning.method != "soft"):
        raise ContamError("Tuning takes one --label-set, and several --prompts only with --method soft.")
    if save_task and not few_shot.search:
        raise ContamError("--save-task names the file that a search writes. Add --search words or templates.")
    prompt_task = msgspec.structs.replace(prompt_task, label_set=label_sets[0])
    _check_numbers(tuning, few_shot)
    _check_method(prompt_task, tuning, few_shot)
    with ProbeJob("tune", benchmark, model, out, tuning_variant(prompt_task, tuning, few_shot), tuning.seed) as job:
        return run_tune(job, prompt_task, train=train, tuning=tuning, few_shot=few_shot, save=save, save_task=save_task)


def _check_numbers(tuning: Tuning, few_shot: FewShot) -> None:
    counts = {"epochs": tuning.epochs, "batch_size": tuning.batch_size}
    for name in "shots", "seeds", "repeats", "generations", "distil_epochs", "candidates", "beam", "demo_draws":
        counts[name] = getattr(few_shot, name)
    for name, count in counts.items():
        if count is not None and count < 1:
            raise ContamError(f"{name} is {count}. Give 1 or more.")


def _check_method(task: PromptTask, tuning: Tuning, few_shot: FewShot) -> None:
    method = f"--method {tuning.method}"
    if tuning.method not in get_args(Method):
        raise ContamError(f"{method}: unknown. Choose from {', '.join(get_args(Method))}.")
    if few_shot.search not in (None, "words", "templates"):
        raise ContamError(f"--search {few_shot.search}: unknown. Choose words or templates.")
    if not task.labels and (tuning.gives_classifier or few_shot.search):
        option = "--search" if few_shot.search else method
        raise ContamError(f"{option} needs classes, and the task {task.name} has none. Give a --task with labels.")
    if (tuning.method in ("pet", "ipet")) != bool(few_shot.unlabelled):
        raise ContamError(
            "--method pet and ipet need --unlabelled FILE, and no other method reads it. Give both or neither."
        )
    if tuning.method == "ipet" and len(task.templates) * few_shot.repeats < 2:
        raise ContamError(f"{method}: its models teach each other. Give two templates or more, or --repeats 2.")
    if tuning.method == "ipet" and task.poles:
        raise ContamError(f"{method}: gives texts a class, and the task {task.name} is a regression. Use --method pet.")
    if few_shot.search and tuning.method == "head":
        raise ContamError(f"--search: {method} reads no template and no label words. Use --method full.")
    if few_shot.search and few_shot.shots is None:
        raise ContamError(
            "--search trains on --shots examples of each class, and chooses on as many others. Give --shots."
        )
    if few_shot.similar_demos and tuning.gives_classifier:
        raise ContamError(f"--similar-demos: {method} ends in a classifier, which reads no prompt. Use --method full.")
