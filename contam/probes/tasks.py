"""Read a task: prompt templates with slots, and the labels that may answer them."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from contam.arguments import as_list
from contam.errors import ContamError
from contam.shipped import shipped
from contam.user_files import TomlFile

T = TypeVar("T")

ANSWER = "{answer}"
SLOT = re.compile(r"\{\{|\}\}|\{([^{}\n]+)\}")


class Label(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    words: list[str] = []  # what a model might say for it; by default, its name
    values: list[str | int | bool] = []  # how the data may spell it, beside its name
    score: float | None = None  # in a regression, the end of the scale that it stands for


class PromptTask(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    templates: dict[str, str]
    labels: dict[str, Label] = {}  # without any, an item's own choices are its answers
    slots: dict[str, list[str]] = {}  # the columns that may fill a slot, beside the one of its name
    instruction: str = ""
    label_set: str = "original"  # the default
    description: str = ""
    name: str = ""  # what results call it; by default, its file's name

    @property
    def first_template(self) -> str:
        """The name of the first template."""
        return next(iter(self.templates))

    def words(self, label: str) -> list[str]:
        return self.labels[label].words or [label]

    @property
    def poles(self) -> list[float]:
        """The two labels' scores if the task is a regression, and else nothing."""
        return [label.score for label in self.labels.values() if label.score is not None]

    def only(self, template: str) -> "PromptTask":
        return msgspec.structs.replace(self, templates={template: self.templates[template]})

    def text_slots(self) -> tuple[str, str]:
        """The first template's first slot for text, and its others, with none of its words."""
        slots = [slot for slot in slots_of(self.templates[self.first_template]) if slot not in ("answer", "choices")]
        first, *others = [f"{{{slot}}}" for slot in dict.fromkeys(slots or ["input"])]
        return first, " ".join(others)

    def bare(self, layout: str | None = None) -> "PromptTask":
        """The task as a classifier reads it: the item's texts alone. `layout` puts the gap elsewhere among them."""
        templates = {"no template": layout or ANSWER.join(self.text_slots())}
        return msgspec.structs.replace(self, templates=templates, instruction="")


def slots_of(template: str) -> list[str]:
    return [found[1].strip() for found in SLOT.finditer(template) if found[1]]


def read_toml(source: str | Path, kind: type[T], folder: str) -> tuple[T, TomlFile]:
    """Read a TOML file, or the one of that name that ships in `queries/<folder>`."""
    path = Path(source) if Path(source).is_file() else shipped(folder).get(str(source).lower())
    if path is None:
        raise ContamError(f"{source}: no such file. Give a TOML file, or one of: {', '.join(shipped(folder))}.")
    file = TomlFile.read(path)
    return file.parse(kind, "docs/probes.md describes the file."), file


def load_task(
    source: str | Path | None,
    templates: Sequence[str] = (),
    words: Mapping[str, Sequence[str]] | None = None,
    needs_answer: bool = True,
) -> PromptTask:
    """Load a task. `templates` are names of its own, or texts that replace them; `words` replaces its labels."""
    task = PromptTask(templates={})
    file = None
    if source:
        task, file = read_toml(source, PromptTask, "prompts")
    chosen = _choose_templates(task, file, as_list(templates or ()), needs_answer)
    labels = task.labels
    if words:
        labels = {
            name: msgspec.structs.replace(labels.get(name, Label()), words=list(own)) for name, own in words.items()
        }
    name = task.name or (file.path.stem if file else "task")
    task = msgspec.structs.replace(task, templates=chosen, labels=labels, name=name)
    _check_labels(task, "--words" if words or not file else file.place("labels"))
    return task


def _choose_templates(
    task: PromptTask, file: TomlFile | None, wanted: Sequence[str], needs_answer: bool
) -> dict[str, str]:
    """Give the checked templates by name: those that are `wanted`, or else all of the task's."""
    chosen = {}
    for number, given in enumerate(wanted or list(task.templates), start=1):
        if file and given in task.templates:
            place = f"{file.place(given)}: the template {given!r}"
            chosen[given] = _checked_template(task.templates[given], place, needs_answer)
        else:
            text = given.replace("\\n", "\n")
            chosen[f"template {number}"] = _checked_template(text, f"--template {given!r}", needs_answer)
    if not chosen:
        raise ContamError(
            f"{file.path if file else 'The task'}: has no templates. Add one under [templates], or give --template."
        )
    return chosen


def _checked_template(template: str, place: str, needs_answer: bool) -> str:
    """Return the template with one gap. Unless it `needs_answer`, one that has no gap gets it at its end."""
    template = template.replace("[MASK]", ANSWER)
    if not needs_answer and "answer" not in slots_of(template):
        template = f"{template.rstrip(' ')} {ANSWER}"
    slots = slots_of(template)
    if slots.count("answer") != 1:
        raise ContamError(f"{place} needs {ANSWER} exactly once, where the model is to answer. Put it in.")
    if len(slots) == 1:
        raise ContamError(f"{place} has no slot for the item. Put in {{input}}, or a column's name in braces.")
    return template


def _check_labels(task: PromptTask, place: str) -> None:
    if len(task.labels) == 1:
        raise ContamError(f"{place}: one label leaves nothing to choose. Give two or more.")
    poles = task.poles
    if poles and not (len(task.labels) == len(set(poles)) == 2 and all(map(math.isfinite, poles))):
        raise ContamError(f"{place}: a regression needs two labels, each with a `score` of its own. Give just those.")
    words = [word.strip() for label in task.labels for word in task.words(label)]
    for word in words:
        if not word or words.count(word) > 1:
            raise ContamError(f"{place}: the label word {word!r} is {'repeated' if word else 'empty'}. Remove it.")
