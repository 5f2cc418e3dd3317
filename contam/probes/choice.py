"""The choice probe: a model picks among the answers of a multiple-choice or classification benchmark."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from contam.benchmarks.item import Benchmark
from contam.models.queries import Blank, Values
from contam.probes.answers import (
    Answers,
    decide,
    describe_graded,
    describe_guessing,
    encode_options,
    score_options,
    template_table,
)
from contam.probes.data import demonstration_pool, draw, without_overlap
from contam.probes.demonstrations import Neighbours
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter, check_answerable, column, examples_of
from contam.probes.regression import regression_tables
from contam.probes.results import Chart, Findings, Point, ScoresByMetric, Table, by_item
from contam.probes.saved_tuning import SavedTuning
from contam.probes.statistics import known_mean, known_values, standard_error
from contam.probes.tasks import PromptTask

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine

Variant = tuple[str, str]  # a template's name, and a label set
RowsByValue = dict[str, list[int]]


@dataclass(frozen=True, kw_only=True)
class Choices(Findings):
    accuracy: float | None  # of the first label set: the mean over templates
    answers: list[Answers]


def run_choice(
    job: ProbeJob,
    task: PromptTask,
    *,
    label_sets: Sequence[str],
    shots: int,
    demos: str | Path | None,
    fresh_demos: bool,
    sentence_model: str | None,
    per_byte: bool,
    by: Sequence[str],
    tuned: SavedTuning | None,
) -> Choices:
    benchmark, whole = job.load_benchmark(structured=True)
    examples = examples_of(task, whole, benchmark.items, job.data.seed)
    check_answerable(examples, need_gold=False)
    pool = _demonstrations(job, task, benchmark, demos, shots)
    shown = []
    for example in examples:
        seed = f"{job.data.seed} {example.item.id}" if fresh_demos else job.data.seed
        shown.append(draw(pool, shots, seed))
    if sentence_model:
        neighbours = Neighbours(task, [*examples, *pool], sentence_model, job.model.device)
        shown = neighbours.draw(examples, pool, shots, job.data.seed)
    # Shuffled labels must be those that the prompt was tuned with.
    label_seed = tuned.record.tuning.seed if tuned else job.data.seed
    blanks = _write_prompts(task, label_sets, label_seed, examples, shown)
    groups = {name: _rows_by_value(examples, name) for name in by}

    if tuned:
        engine, adapter = tuned.load(job)
        job.label += f" + {Path(tuned.folder).resolve().name}"
        runs = _measure(engine, examples, blanks, per_byte, adapter, tuned.record.tuning.prompts)
    else:
        runs = _measure(job.load_engine(), examples, blanks, per_byte)

    findings = Choices(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(
            task=task,
            label_sets=label_sets,
            shots=shots,
            demos=demos,
            fresh_demos=fresh_demos,
            sentence_model=sentence_model,
            per_byte=per_byte,
            shuffled_choices=any(example.order for example in examples),
            tuned=tuned.folder if tuned else None,
        ),
        headline=(
            f"{benchmark.name} gives no right answers, so there are only predictions, for {len(examples):,} items."
        ),
        tables=[template_table(runs, labelled=bool(task.labels)), *regression_tables(task, examples, runs)],
        accuracy=None,
        answers=runs,
    )
    if any(example.gold for example in examples):
        findings = _with_accuracy(findings, task, examples, groups)
    job.store(findings)
    return findings


def _demonstrations(
    job: ProbeJob, task: PromptTask, tested: Benchmark, demos: str | Path | None, shots: int
) -> list[Example]:
    source = demonstration_pool(job.data, demos, shots)
    if source is None:
        return []
    pool = examples_of(task, source, without_overlap(source, tested, "demonstrations"), job.data.seed)
    check_answerable(pool, need_gold=True)
    return pool


def _write_prompts(
    task: PromptTask,
    label_sets: Sequence[str],
    label_seed: int,
    examples: Sequence[Example],
    shown: Sequence[Sequence[Example]],
) -> dict[Variant, list[Blank]]:
    blanks = {}
    for label_set in label_sets:
        for name, template in task.templates.items():
            prompter = Prompter(task, template, label_set, label_seed)
            blanks[name, label_set] = list(map(prompter.blank, examples, shown))
    return blanks


def _rows_by_value(examples: Sequence[Example], column_name: str) -> RowsByValue:
    rows = defaultdict(list)
    for row, example in enumerate(examples):
        rows[column(example.item, [column_name], example.name)].append(row)
    return rows


def _measure(
    engine: "Engine",
    examples: Sequence[Example],
    blanks: Mapping[Variant, Sequence[Blank]],
    per_byte: bool,
    adapter: "Adapter | None" = None,
    prompts: int = 1,
) -> list[Answers]:
    # Every prompt is checked before any is run. The queries are not kept, because they can be long.
    for later_blanks in list(blanks.values())[1:]:
        encode_options(engine, examples, later_blanks, adapter, prompts)
    runs = []
    for (template, label_set), own_blanks in blanks.items():
        scores = score_options(
            engine, encode_options(engine, examples, own_blanks, adapter, prompts), f"{template}, {label_set}"
        )
        if per_byte:
            scores = list(map(_per_byte, scores, own_blanks))
        runs.append(decide(template, label_set, examples, scores))
    return runs


def _per_byte(scores: Values, blank: Blank) -> Values:
    sizes: Values = np.array([len(answer.encode()) or 1 for answer in blank.answers], np.float64)
    return scores / sizes


def _with_accuracy(
    findings: Choices, task: PromptTask, examples: Sequence[Example], groups: Mapping[str, RowsByValue]
) -> Choices:
    """Add all that needs right answers. The first label set gives the headline."""
    marks = defaultdict(list)  # by label set, then by template and item
    for run in findings.answers:
        marks[run.label_set].append(run.marks)
    item_means = {label_set: np.mean(own, axis=0) for label_set, own in marks.items()}
    template_means = {label_set: np.nanmean(own, axis=1) for label_set, own in marks.items()}
    first = findings.answers[0].label_set
    group_tables = [_group_table(name, rows, item_means) for name, rows in groups.items()]
    return replace(
        findings,
        headline=_headline(task, examples, template_means[first], item_means[first]),
        tables=[*findings.tables, _spread_table(template_means), *group_tables],
        charts=[_chart(item_means)],
        scores=_scores(examples, findings.answers, item_means),
        accuracy=float(template_means[first].mean()),
    )


def _headline(task: PromptTask, examples: Sequence[Example], accuracies: Values, marks: Values) -> str:
    spread = ""
    if len(accuracies) > 1:
        spread = f" ({accuracies.min():.1%} to {accuracies.max():.1%} over {len(accuracies)} templates)"
    guessing = describe_guessing(examples, labelled=bool(task.labels))
    return f"Accuracy {accuracies.mean():.1%}{spread} on {describe_graded(marks)}; {guessing}."


def _spread_table(template_means: Mapping[str, Values]) -> Table:
    rows = [
        (label_set, float(means.mean()), float(means.std()), float(means.min()), float(means.max()))
        for label_set, means in template_means.items()
    ]
    return Table("Across templates", ["Labels", "Mean", "Standard deviation", "Lowest", "Highest"], rows)


def _group_table(column_name: str, rows_by_value: RowsByValue, item_means: Mapping[str, Values]) -> Table:
    rows = []
    for value, members in sorted(rows_by_value.items()):
        accuracies = [known_mean(marks[members]) for marks in item_means.values()]
        rows.append([value, len(members), *accuracies])
    return Table(f"Accuracy by {column_name}", [column_name, "Items", *item_means], rows)


def _chart(item_means: Mapping[str, Values]) -> Chart:
    points = [
        Point(label_set, float(np.nanmean(marks)), error=standard_error(known_values(marks)))
        for label_set, marks in item_means.items()
    ]
    return Chart("Accuracy by label set", "bars", "Label set", "Accuracy", points)


def _scores(examples: Sequence[Example], runs: Sequence[Answers], item_means: Mapping[str, Values]) -> ScoresByMetric:
    items = [example.item for example in examples]
    scores = {"accuracy": by_item(items, item_means[runs[0].label_set])}
    if len(runs) > 1:
        for label_set, marks in item_means.items():
            scores[f"accuracy/{label_set}"] = by_item(items, marks)
        for run in runs:
            scores[f"accuracy/{run.label_set}/{run.template}"] = by_item(items, run.marks)
    return scores
