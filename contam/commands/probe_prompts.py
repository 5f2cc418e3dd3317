"""Rank prompt templates by how familiar a model finds them (SPELL)."""

from collections.abc import Sequence
from pathlib import Path

from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.prompts import PromptRanking, run_prompts
from contam.probes.tasks import load_task
from contam.probes.variants import task_variant


def probe_prompts(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    task: str | Path = "multiple-choice",
    templates: Sequence[str] = (),
    out: str | Path | None = None,
) -> PromptRanking:
    """Rank templates by their mean perplexity over the inputs; with gold labels, give each one's accuracy too."""
    prompt_task = load_task(task, templates, needs_answer=False)
    with ProbeJob("prompts", benchmark, model, out, [task_variant(prompt_task)]) as job:
        return run_prompts(job, prompt_task)
