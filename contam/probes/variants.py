"""Name what tells apart results of one probe, model and benchmark, so that they stand side by side in a run."""

import msgspec

from contam.models.settings import FewShot, Tuning
from contam.probes.tasks import PromptTask
from contam.store.json_files import digest
from contam.wording import plural


def task_variant(task: PromptTask) -> str:
    """The digest tells apart tasks of one name: an edited file, or another choice of its templates."""
    # The order of templates and labels matters, so their names are listed.
    content = [msgspec.structs.replace(task, description=""), list(task.templates), list(task.labels)]
    return f"{task.name}-{digest(content)[:6]}"


def choice_variant(task: PromptTask, shots: int, fresh_demos: bool, similar_demos: bool, per_byte: bool) -> list[str]:
    kind = "similar demo" if similar_demos else "fresh demo" if fresh_demos else "demo"
    return [task_variant(task), plural(shots, kind) if shots else "", "per byte" if per_byte else ""]


def tuning_variant(task: PromptTask, tuning: Tuning, few_shot: FewShot) -> list[str]:
    return [
        tuning.method,
        f"searched {few_shot.search}" if few_shot.search else "",
        "similar demos" if few_shot.similar_demos else "",
        task_variant(task),
        plural(few_shot.shots, "shot") if few_shot.shots else "",
        f"{few_shot.seeds} seeds" if few_shot.seeds > 1 else "",
    ]
