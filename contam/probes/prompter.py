"""Fill a task's templates with items: the prompt, the answers on offer, and which of them are right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from contam.benchmarks.item import Benchmark, Item
from contam.benchmarks.usual import plain
from contam.errors import ContamError
from contam.models.queries import Blank
from contam.probes.data import name_of, text_of
from contam.probes.label_sets import spell
from contam.probes.tasks import SLOT, PromptTask, slots_of

_BETWEEN = "\n\n"


@dataclass(frozen=True, slots=True)
class Example:
    item: Item
    name: str  # for messages
    options: tuple[str, ...]  # the task's labels, or the item's choices
    gold: tuple[int, ...]  # the right options; none if the data does not say


def examples_of(task: PromptTask, benchmark: Benchmark, items: Sequence[Item] | None = None) -> list[Example]:
    spellings = {
        str(value).casefold(): number
        for number, (name, label) in enumerate(task.labels.items())
        for value in (name, *label.values)
    }
    examples = []
    for item in benchmark.items if items is None else items:
        name = name_of(benchmark, item)
        if task.labels:
            gold = tuple(dict.fromkeys(_label(answer, spellings, task, name) for answer in item.answers[:1]))
        else:
            gold = tuple(number for number, choice in enumerate(item.choices) if choice in item.answers)
        examples.append(Example(item, name, tuple(task.labels) or item.choices, gold))
    return examples


def check_answerable(examples: Sequence[Example], need_gold: bool) -> None:
    for example in examples:
        if len(example.options) < 2:
            raise ContamError(
                f"{example.name}: has no choices. Name them with --choices-field, or give a --task with labels."
            )
        if need_gold and not example.gold:
            raise ContamError(
                f"{example.name}: has no right answer to learn from. Name its column with --answer-field."
            )


def column(item: Item, names: Sequence[str], place: str) -> str:
    """Return the item's value in the first of these columns that it has."""
    own = {"input": item.input, "context": item.context, "subset": item.subset}
    values = {plain(str(key)): value for key, value in item.record.items()}
    values = own | values | {key: value for key, value in own.items() if value}
    for name in names:
        if (value := values.get(plain(name))) is not None:
            return str(value).strip()
    known = ", ".join(dict.fromkeys(["input", *map(str, item.record)]))
    raise ContamError(f"{place}: has no column {names[0]!r}. Use one that it has: {known}.")


@dataclass(frozen=True, slots=True)
class Prompter:
    """One template, in one label set."""

    task: PromptTask
    template: str
    label_set: str = "original"
    seed: int = 0

    def blank(self, example: Example, shown: Sequence[Example] = ()) -> Blank:
        """Write the instruction, the solved examples and the item, with a gap for its answer."""
        solved = [self._filled(demo) for demo in shown]
        parts = [b.before + b.answers[demo.gold[0]] + b.after for demo, b in zip(shown, solved, strict=True)]
        blank = self._filled(example)
        before = _BETWEEN.join([*filter(None, [self.task.instruction]), *parts, blank.before])
        return Blank(before, blank.answers, blank.after)

    def empty(self) -> Blank:
        """The template with nothing in its slots."""
        before, after = self._written(dict.fromkeys(slots_of(self.template), ""))
        return Blank(_BETWEEN.join([*filter(None, [self.task.instruction]), before]), (), after)

    def _filled(self, example: Example) -> Blank:
        slots, task, answers = slots_of(self.template), self.task, example.options
        values = {"input": text_of(example.item).strip()} if "context" not in slots else {}
        if task.labels:
            words = {label: task.words(label)[0] for label in task.labels}
            answers = tuple(spell(answers, self.label_set, words, self.seed).values())
            values["choices"] = ", ".join(answers)
        elif "choices" in slots:
            letters = [_letter(number) for number in range(len(answers))]
            marks = letters if self.label_set == "words" else [*spell(letters, self.label_set, {}, self.seed).values()]
            values["choices"] = "\n".join(f"{mark}. {choice}" for mark, choice in zip(marks, answers, strict=True))
            answers = answers if self.label_set == "words" else tuple(marks)
        elif self.label_set in ("shuffled", "proxy"):
            raise ContamError(
                f"--label-set {self.label_set} replaces labels, and this template has none: its answers are the "
                "choices' own words. Use --task lettered, or a template with {choices}."
            )
        if not all(map(str.strip, answers)):
            raise ContamError(
                f"{example.name}: one of its choices is empty, and cannot be scored. Repair or remove it."
            )
        for slot in set(slots) - {"answer", *values}:
            values[slot] = column(example.item, [slot, *task.slots.get(slot, ())], example.name)
        before, after = self._written(values)
        return Blank(before, tuple(answer.strip() for answer in answers), after)

    def _written(self, values: Mapping[str, str]) -> tuple[str, str]:
        # One pass over the template alone, so that braces in an item stay text.
        gap = next(found for found in SLOT.finditer(self.template) if (found[1] or "").strip() == "answer")
        halves = self.template[: gap.start()], self.template[gap.end() :]
        before, after = (SLOT.sub(lambda f: values[f[1].strip()] if f[1] else f[0][0], half) for half in halves)
        return before, after


def _label(answer: str, spellings: Mapping[str, int], task: PromptTask, name: str) -> int:
    # Some data goes on after the label: "No. I am too tired."
    whole = answer.strip().casefold()
    for spelling in whole, whole.removesuffix(".0"), re.split(r"(?<=[^\W\d])\W", whole)[0]:
        if spelling in spellings:
            return spellings[spelling]
    raise ContamError(
        f"{name}: its label {answer!r} is none of the task's: {', '.join(task.labels)}. "
        "Add it to a label's `values` in the task file, or name the right column with --answer-field."
    )


def _letter(number: int) -> str:
    return ascii_uppercase[number % 26] * (number // 26 + 1)
