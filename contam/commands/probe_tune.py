"""Train a soft prompt or an adapter on a frozen model, and compare it with the written templates."""

from collections.abc import Sequence
from pathlib import Path

from contam.errors import ContamError
from contam.models.settings import Model, Tuning
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.label_sets import parse_label_sets
from contam.probes.tasks import load_task
from contam.probes.tune import TuningResult, run_tune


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
    prompt_task = load_task(task, templates)
    label_sets = parse_label_sets([label_set or prompt_task.label_set])
    if len(label_sets) > 1 or (tuning.prompts > 1 and tuning.method != "soft"):
        raise ContamError("Tuning takes one --label-set, and several --prompts only with --method soft.")
    with ProbeJob("tune", benchmark, model, out) as job:
        return run_tune(job, prompt_task, train=train, label_set=label_sets[0], tuning=tuning, save=save)
