"""Fill a task's templates with items: the prompt, the answers on offer, and which of them are right."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

import numpy as np

from contam.benchmarks.item import Benchmark, Item
from contam.benchmarks.usual import plain
from contam.errors import ContamError
from contam.models.queries import Blank, Values
from contam.probes.choice_order import drawn_order, has_fixed_answer
from contam.probes.data import name_of, text_of
from contam.probes.label_sets import spell
from contam.probes.tasks import SLOT, PromptTask, slots_of
from contam.progress import log

_BETWEEN = "\n\n"


@dataclass(frozen=True, slots=True)
class Example:
    item: Item
    name: str  # for messages
    order: tuple[int, ...] = field(default=(), kw_only=True)  # in which the options are shown, if they are shuffled
    options: tuple[str, ...]  # the task's labels, or the item's choices
    gold: tuple[int, ...]  # the right options; none if the data does not say
    position: float | None = None  # in a regression: from 0 at the first label to 1 at the second; gold is the nearer

    @property
    def shares(self) -> Values:
        """The share that each option should get."""
        if self.position is not None:
            return np.array([1 - self.position, self.position])
        return np.array([number == self.gold[0] for number in range(len(self.options))], np.float64)


def examples_of(
    task: PromptTask, benchmark: Benchmark, items: Sequence[Item] | None = None, seed: int = 0
) -> list[Example]:
    """Give the examples for `items`, or for the whole benchmark. `seed` shuffles choices whose order would tell."""
    spellings = {
        str(value).casefold(): number
        for number, (name, label) in enumerate(task.labels.items())
        for value in (name, *label.values)
    }
    examples = []
    for item in benchmark.items if items is None else items:
        name = name_of(benchmark, item)
        gold: tuple[int, ...]
        position = _position(item.answers[0], task, name) if task.poles and item.answers else None
        if position is not None:
            gold = (int(position > 0.5),)
        elif task.labels:
            gold = (_label_number(item.answers[0], spellings, task, name),) if item.answers else ()
        else:
            gold = tuple(number for number, choice in enumerate(item.choices) if choice in item.answers)
        examples.append(Example(item, name, tuple(task.labels) or item.choices, gold, position))
    if task.labels or not has_fixed_answer(benchmark.items):
        return examples
    if any("choices" in slots_of(template) for template in task.templates.values()):
        log.info(f"{benchmark.name} keeps the right choice in one place, so the choices are shuffled (seed {seed}).")
    return [replace(example, order=drawn_order(example.item, seed)) for example in examples]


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
    recorded = {plain(str(key)): value for key, value in item.record.items()}
    # The item's own fields win over columns of the same name, unless they are empty.
    values = own | recorded | {key: value for key, value in own.items() if value}
    for name in names:
        value = values.get(plain(name))
        if value is not None:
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
        solved = [self._solved(demonstration) for demonstration in shown]
        blank = self._filled(example)
        return Blank(self._after_instruction([*solved, blank.before]), blank.answers, blank.after)

    def empty(self) -> Blank:
        """The template with nothing in its slots."""
        before, after = self._around_gap(dict.fromkeys(slots_of(self.template), ""))
        return Blank(self._after_instruction([before]), (), after)

    def _after_instruction(self, parts: list[str]) -> str:
        if self.task.instruction:
            parts = [self.task.instruction, *parts]
        return _BETWEEN.join(parts)

    def _solved(self, example: Example) -> str:
        blank = self._filled(example)
        return blank.before + blank.answers[example.gold[0]] + blank.after

    def _filled(self, example: Example) -> Blank:
        slots = slots_of(self.template)
        answers, listed_choices = self._offer(example, slots)
        if not all(answer.strip() for answer in answers):
            raise ContamError(
                f"{example.name}: one of its choices is empty, and cannot be scored. Repair or remove it."
            )
        values = {"choices": listed_choices}
        if "context" not in slots:
            values["input"] = text_of(example.item).strip()
        for slot in slots:
            if slot != "answer" and slot not in values:
                values[slot] = column(example.item, [slot, *self.task.slots.get(slot, ())], example.name)
        before, after = self._around_gap(values)
        return Blank(before, tuple(answer.strip() for answer in answers), after)

    def _offer(self, example: Example, slots: Sequence[str]) -> tuple[Sequence[str], str]:
        """Give what the model may answer for each option, and the text of the `{choices}` slot."""
        options = example.options
        if self.task.labels:
            words = {label: self.task.words(label)[0] for label in self.task.labels}
            labels = list(spell(options, self.label_set, words, self.seed).values())
            return labels, ", ".join(labels)
        if "choices" in slots:
            marks = [_letter(number) for number in range(len(options))]
            if self.label_set != "words":
                marks = list(spell(marks, self.label_set, {}, self.seed).values())
            by_option = dict(zip(example.order or range(len(options)), marks, strict=True))
            listed = "\n".join(f"{mark}. {options[number]}" for number, mark in by_option.items())
            answers = options if self.label_set == "words" else [by_option[number] for number in sorted(by_option)]
            return answers, listed
        if self.label_set in ("shuffled", "proxy"):
            raise ContamError(
                f"--label-set {self.label_set} replaces labels, and this template has none: its answers are the "
                "choices' own words. Use --task lettered, or a template with {choices}."
            )
        return options, ""

    def _around_gap(self, values: Mapping[str, str]) -> tuple[str, str]:
        """Give the template before and after its gap, with the other slots filled."""

        def fill(found: re.Match[str]) -> str:
            slot = found[1]
            return values[slot.strip()] if slot else found[0][0]  # a doubled brace stands for one

        # One pass over the template alone, so that braces in an item stay text.
        gap = next(found for found in SLOT.finditer(self.template) if (found[1] or "").strip() == "answer")
        return SLOT.sub(fill, self.template[: gap.start()]), SLOT.sub(fill, self.template[gap.end() :])


def _label_number(answer: str, spellings: Mapping[str, int], task: PromptTask, name: str) -> int:
    # Some data goes on after the label: "No. I am too tired."
    whole = answer.strip().casefold()
    for spelling in whole, whole.removesuffix(".0"), re.split(r"(?<=[^\W\d])\W", whole)[0]:
        if spelling in spellings:
            return spellings[spelling]
    raise ContamError(
        f"{name}: its label {answer!r} is none of the task's: {', '.join(task.labels)}. "
        "Add it to a label's `values` in the task file, or name the right column with --answer-field."
    )


def _position(answer: str, task: PromptTask, name: str) -> float:
    first, second = task.poles
    spellings = [answer.replace(",", ".")]
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", answer.strip()):  # the comma may mark thousands, too
        spellings.append(answer.replace(",", ""))
    with suppress(ValueError):
        positions = [(float(spelling) - first) / (second - first) for spelling in spellings]
        on_scale = [position for position in positions if 0 <= position <= 1]
        if len(on_scale) == 1:
            return on_scale[0]
    raise ContamError(
        f"{name}: its answer {answer!r} is not a plain number from {first:g} to {second:g}. "
        "Change the labels' `score` in the task file, or name the right column with --answer-field."
    )


def _letter(number: int) -> str:
    return ascii_uppercase[number % 26] * (number // 26 + 1)
