"""Read what a model is trained on, and draw a few examples of each class from it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from contam.benchmarks.item import Benchmark
from contam.errors import ContamError
from contam.probes.data import Data, without_blanks, without_overlap
from contam.probes.prompter import Example, check_answerable, examples_of
from contam.probes.tasks import PromptTask


@dataclass(frozen=True, slots=True)
class Split:
    """What one seed may learn from."""

    lessons: Sequence[Example]
    held_out: Sequence[Example]  # on which a search chooses among its candidates


def read_labelled(data: Data, source: str | Path, task: PromptTask, tested: Benchmark) -> list[Example]:
    pool = without_blanks(data.beside(source).load(structured=True))
    examples = examples_of(task, pool, without_overlap(pool, tested, "training items"), data.seed)
    check_answerable(examples, need_gold=True)
    return examples


def read_unlabelled(data: Data, source: str | Path, task: PromptTask, tested: Benchmark) -> list[Example]:
    """Read a file that is laid out like the benchmark, or has a text on each line. Its labels are never used."""
    try:
        pool = replace(data.beside(source), answer_field=None).load(structured=True)
    except ContamError:
        as_lines = Data(source, max_words=data.max_words)  # lines have none of the fields that the options name
        if not as_lines.is_lines:
            raise
        pool = as_lines.load(structured=True)
    pool = without_blanks(pool)
    items = without_overlap(pool, tested, "unlabelled items")
    return examples_of(task, pool, [replace(item, answers=()) for item in items])


def by_class(examples: Sequence[Example], task: PromptTask) -> dict[str, list[Example]]:
    """A task without labels has no classes, so its examples are one group."""
    if not task.labels:
        return {"": list(examples)}
    return {
        label: [example for example in examples if example.gold[0] == number]
        for number, label in enumerate(task.labels)
    }


def draw_split(pool: Sequence[Example], task: PromptTask, shots: int | None, hold_out: bool, seed: int) -> Split:
    """Draw `shots` examples of each class, and as many others to hold out. A seed gives every method the same."""
    if shots is None:
        return Split(pool, [])
    needed = 2 * shots if hold_out else shots
    lessons = []
    held_out = []
    for label, members in by_class(pool, task).items():
        if len(members) < needed:
            kind = f"training items are {label}" if label else "training items can be used"
            why = f", and the search needs {needed:,}: half are held out to choose on" if hold_out else ""
            raise ContamError(f"--shots {shots}: only {len(members):,} {kind}{why}. Ask for fewer, or give more.")
        random.Random(f"{seed} {label}").shuffle(members)
        lessons += members[:shots]
        held_out += members[shots:needed]
    return Split(lessons, held_out)
