"""Fill a mask: list the likeliest words, or classify through lists of label words."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from contam.models.settings import Model
from contam.probes.cloze import Cloze, run_cloze
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.tasks import load_task
from contam.probes.variants import task_variant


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
    own_masks = not task and not templates
    if own_masks:
        templates = ["{input}{answer}"]  # never filled: a task must have a template, and only its labels are used
    prompt_task = load_task(task, templates, words)
    variant = [task_variant(prompt_task), "" if calibrate else "uncalibrated"]
    with ProbeJob("cloze", texts, model, out, variant) as job:
        return run_cloze(job, prompt_task, own_masks=own_masks, words=words, top=top, calibrate=calibrate)
