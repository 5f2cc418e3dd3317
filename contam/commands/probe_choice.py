"""Let a model pick among the answers of a multiple-choice or classification benchmark."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from contam.arguments import as_list
from contam.errors import ContamError
from contam.models.settings import CHAT_MARK, SENTENCE_MODEL, Model
from contam.probes.choice import Choices, run_choice
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.label_sets import parse_label_sets
from contam.probes.saved_tuning import SavedTuning
from contam.probes.tasks import load_task
from contam.probes.variants import choice_variant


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
    similar_demos: bool = False,
    sentence_model: str = SENTENCE_MODEL,
    per_byte: bool = False,
    by: Sequence[str] = (),
    tuned: str | Path | None = None,
    out: str | Path | None = None,
) -> Choices:
    """Pick each item's likeliest answer, under every template and label set.

    `shots` demonstrations from `demos` are drawn once, or with `fresh_demos` for each item; with `similar_demos`,
    from those that `sentence_model` finds most like the item. `tuned` is a folder that `probe_tune` saved; it brings
    its own template and labels.
    """
    if similar_demos and not shots:
        raise ContamError("--similar-demos chooses demonstrations. Say how many with --shots, and give --demos.")
    saved = SavedTuning.read(tuned) if tuned else None
    in_chat = Model.of(model).chat_template
    if saved and saved.record.model.endswith(CHAT_MARK) != in_chat:
        cause = "on bare text. Leave out" if in_chat else "in a chat. Add"
        raise ContamError(f"{tuned}: was tuned {cause} --chat-template.")
    if saved and not task and not templates:
        prompt_task = saved.record.task
    else:
        prompt_task = load_task(task or "multiple-choice", templates)
    if instruction is not None:
        prompt_task = msgspec.structs.replace(prompt_task, instruction=instruction)
    label_sets = parse_label_sets(label_sets or [prompt_task.label_set])
    variant = choice_variant(prompt_task, shots, fresh_demos, similar_demos, per_byte)
    if saved:
        saved.check_task(prompt_task, shots)
        variant.insert(0, saved.record.tuning.method)  # folders of two methods may share a name, such as seed-0
    with ProbeJob("choice", benchmark, model, out, variant) as job:
        return run_choice(
            job,
            prompt_task,
            label_sets=label_sets,
            shots=shots,
            demos=demos,
            fresh_demos=fresh_demos,
            sentence_model=sentence_model if similar_demos else None,
            per_byte=per_byte,
            by=as_list(by),
            tuned=saved,
        )
