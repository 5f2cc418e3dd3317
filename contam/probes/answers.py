"""Pick the likeliest answer of each item, and sum up how often it is right."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from contam.models.queries import Blank, Filling, Values
from contam.models.scoring import check_fillings, check_length, score_fillings
from contam.probes.prompter import Example
from contam.probes.results import Table
from contam.probes.statistics import known_mean, known_values, standard_error

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine


@dataclass(frozen=True, slots=True)
class Answers:
    """What a model answered under one template and label set."""

    template: str
    label_set: str
    predicted: list[str]
    logprobs: list[list[float]]  # for each item, of each option; for several prompts, their mean
    correct: list[bool | None]  # None where the data gives no answer

    @property
    def marks(self) -> Values:
        return np.array(self.correct, np.float64)

    @property
    def accuracy(self) -> float | None:
        return known_mean(self.marks)


def encode_options(
    engine: "Engine",
    examples: Sequence[Example],
    blanks: Sequence[Blank],
    adapter: "Adapter | None" = None,
    prompts: int = 1,
    reserved: int = 0,
) -> list[list[Filling]]:
    """Give each example's checked queries, once for every prompt. `reserved` tokens must be left free."""
    by_example: list[list[Filling]] = []
    for filling in adapter.fillings(engine.encoder, blanks) if adapter else engine.encoder.fillings(blanks):
        if adapter:
            by_example.append([_with_prompt(filling, adapter, prompt) for prompt in range(prompts)])
        else:
            by_example.append([filling])
    names = [example.name for example in examples]
    if engine.network.classifier:  # its targets are classes, which need no spelling
        for name, fillings in zip(names, by_example, strict=True):
            check_length(engine, fillings[0][0][0].length, name)
    else:
        check_fillings(engine, [fillings[0] for fillings in by_example], names, reserved)
    return by_example


def score_options(engine: "Engine", by_example: Sequence[Sequence[Filling]], label: str) -> list[Values]:
    """Give each example's log-probabilities: a row for each prompt, a column for each option."""
    flat = [filling for fillings in by_example for filling in fillings]
    scored = iter(score_fillings(engine, flat, label))
    return [np.stack([next(scored) for _ in fillings]) for fillings in by_example]


def decide(template: str, label_set: str, examples: Sequence[Example], scores: Sequence[Values]) -> Answers:
    """Pick each example's answer from its scores."""
    predicted = []
    correct = []
    for example, by_prompt in zip(examples, scores, strict=True):
        order = list(example.order or range(len(example.options)))  # a tie goes to the first that was shown
        pick = order[_vote(by_prompt[:, order])]
        predicted.append(example.options[pick])
        correct.append(pick in example.gold if example.gold else None)
    logprobs = [by_prompt.mean(0).tolist() for by_prompt in scores]
    return Answers(template, label_set, predicted, logprobs, correct)


def template_table(runs: Sequence[Answers], labelled: bool) -> Table:
    """List each run's accuracy and, because a model may always give the same label, its commonest answer."""
    header = ["Template", "Labels", "Accuracy", "Standard error"]
    if labelled:
        header += ["Commonest answer", "Its share"]
    rows = []
    for run in runs:
        row = [run.template, run.label_set, run.accuracy, standard_error(known_values(run.marks))]
        if labelled:
            commonest, count = Counter(run.predicted).most_common(1)[0]
            row += [commonest, count / len(run.predicted)]
        rows.append(row)
    return Table("By template", header, rows)


def describe_graded(marks: Values) -> str:
    """Say how many items an accuracy rests on."""
    graded = len(known_values(marks))
    if graded == len(marks):
        return f"{graded:,} items"
    return f"{graded:,} items ({len(marks) - graded:,} more have no right answer)"


def describe_guessing(examples: Sequence[Example], labelled: bool) -> str:
    """Say what guessing scores."""
    graded = [example for example in examples if example.gold]
    if labelled:
        commonest, count = Counter(example.options[example.gold[0]] for example in graded).most_common(1)[0]
        return f"always answering {commonest} gives {count / len(graded):.1%}"
    chance = np.mean([len(example.gold) / len(example.options) for example in graded])
    return f"chance is {chance:.1%}"


def _with_prompt(filling: Filling, adapter: "Adapter", prompt: int) -> Filling:
    return [[adapter.inserted(query, prompt) for query in answer] for answer in filling]


def _vote(by_prompt: Values) -> int:
    """Let the prompts vote. A tie goes to the option with the higher mean probability."""
    probabilities = np.exp(by_prompt - np.logaddexp.reduce(by_prompt, axis=1, keepdims=True)).mean(0)
    votes = np.bincount(by_prompt.argmax(1), minlength=len(probabilities))
    return int((votes + probabilities).argmax())
