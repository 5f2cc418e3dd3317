"""Pick the likeliest answer of each item, and sum up how often it is right."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from contam.arguments import as_list
from contam.models.queries import Blank, Filling, Values
from contam.models.scoring import check_fillings, score_fillings
from contam.probes.prompter import Example, column
from contam.probes.results import Table
from contam.probes.statistics import standard_error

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


def known_mean(marks: Values) -> float | None:
    return None if np.isnan(marks).all() else float(np.nanmean(marks))


def graded(marks: Values) -> str:
    """Say how many items an accuracy rests on."""
    known = int((~np.isnan(marks)).sum())
    return f"{known:,} items" + f" ({len(marks) - known:,} more have no right answer)" * (known < len(marks))


def prepared(
    engine: "Engine",
    examples: Sequence[Example],
    blanks: Sequence[Blank],
    adapter: "Adapter | None" = None,
    prompts: int = 1,
    reserved: int = 0,
) -> list[list[Filling]]:
    """Give each example's checked queries, once for every prompt. `reserved` tokens must be left free."""
    fillings: list[list[Filling]] = [[filling] for filling in engine.encoder.fillings(blanks)]
    if adapter:
        fillings = [
            [[[adapter.inserted(query, prompt) for query in answer] for answer in filling] for prompt in range(prompts)]
            for (filling,) in fillings
        ]
    check_fillings(engine, [own[0] for own in fillings], [example.name for example in examples], reserved)
    return fillings


def score(engine: "Engine", fillings: Sequence[Sequence[Filling]], label: str) -> list[Values]:
    """Give each example's log-probabilities: a row for each prompt, a column for each option."""
    scored = iter(score_fillings(engine, [filling for own in fillings for filling in own], label))
    return [np.stack([next(scored) for _ in own]) for own in fillings]


def decide(template: str, label_set: str, examples: Sequence[Example], scores: Sequence[Values]) -> Answers:
    """Let the prompts vote. A tie goes to the option with the higher mean probability."""
    picks = []
    for rows in scores:
        shares = np.exp(rows - np.logaddexp.reduce(rows, axis=1, keepdims=True)).mean(0)
        picks.append(int((np.bincount(rows.argmax(1), minlength=len(shares)) + shares).argmax()))
    pairs = list(zip(examples, picks, strict=True))
    return Answers(
        template,
        label_set,
        [example.options[pick] for example, pick in pairs],
        [rows.mean(0).tolist() for rows in scores],
        [pick in example.gold if example.gold else None for example, pick in pairs],
    )


def template_table(runs: Sequence[Answers], labels: Sequence[str], title: str = "By template") -> Table:
    """List each run's accuracy and, because a model may always say the same, its commonest answer."""
    rows = []
    for run in runs:
        usual, count = Counter(run.predicted).most_common(1)[0]
        error = standard_error(run.marks[~np.isnan(run.marks)])
        rows.append(
            [run.template, run.label_set, run.accuracy, error, *([usual, count / len(run.predicted)] * bool(labels))]
        )
    header = ["Template", "Labels", "Accuracy", "Standard error", *(["Commonest answer", "Its share"] * bool(labels))]
    return Table(title, header, rows)


def baseline(examples: Sequence[Example], labelled: bool) -> str:
    """Say what guessing scores."""
    known = [example for example in examples if example.gold]
    if labelled:
        usual, count = Counter(example.options[example.gold[0]] for example in known).most_common(1)[0]
        return f"always answering {usual} gives {count / len(known):.1%}"
    return f"chance is {np.mean([len(example.gold) / len(example.options) for example in known]):.1%}"


def groups_of(examples: Sequence[Example], names: Sequence[str]) -> dict[str, dict[str, list[int]]]:
    """For each column named, give the rows of each of its values."""
    groups: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in as_list(names)}
    for name, rows in groups.items():
        for row, example in enumerate(examples):
            rows[column(example.item, [name], example.name)].append(row)
    return groups


def group_tables(groups: Mapping[str, Mapping[str, list[int]]], marks: Mapping[str, Values]) -> Iterator[Table]:
    for name, values in groups.items():
        rows = [
            [value, len(own), *(known_mean(m[own]) for m in marks.values())] for value, own in sorted(values.items())
        ]
        yield Table(f"Accuracy by {name}", [name, "Items", *marks], rows)
