"""The tune probe: train a soft prompt or an adapter on a frozen model, and compare it with the written templates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from contam.benchmarks.item import Benchmark
from contam.errors import needs_extra
from contam.models.queries import Blank
from contam.models.settings import Tuning
from contam.probes.answers import Answers, decide, encode_options, score_options, template_table
from contam.probes.data import without_blanks, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter, check_answerable, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.saved_tuning import check_free, save_tuning
from contam.probes.statistics import ERROR_RATE, p_above_zero, standard_error
from contam.probes.tasks import PromptTask

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine
    from contam.models.training import Weights


@dataclass(frozen=True, kw_only=True)
class TuningResult(Findings):
    accuracy: float
    best_template_accuracy: float
    trained_parameters: int
    weights_unchanged: bool
    losses: list[float]  # by epoch
    saved: Path


@dataclass(frozen=True, slots=True)
class _Training:
    adapter: "Adapter"
    frozen: "Weights"
    losses: list[float]  # by epoch


def run_tune(
    job: ProbeJob, task: PromptTask, *, train: str | Path, label_set: str, tuning: Tuning, save: str | Path | None
) -> TuningResult:
    benchmark, _ = job.load_benchmark(structured=True)
    folder = Path(save) if save else _usual_folder(job, benchmark, tuning)
    check_free(folder)
    source = without_blanks(job.data.beside(train).load(structured=True))
    tests = examples_of(task, benchmark)
    lessons = examples_of(task, source, without_overlap(source, benchmark, "training items"))
    check_answerable(tests + lessons, need_gold=True)
    prompters = {name: Prompter(task, text, label_set, tuning.seed) for name, text in task.templates.items()}
    first = task.first_template
    test_blanks = {name: list(map(prompter.blank, tests)) for name, prompter in prompters.items()}
    lesson_blanks = list(map(prompters[first].blank, lessons))

    engine = job.load_engine()
    # Before any work, check that each prompt leaves room for what tuning adds.
    encode_options(engine, tests + lessons, test_blanks[first] + lesson_blanks, reserved=_added_tokens(tuning))
    written = _test_written(engine, label_set, tests, test_blanks)
    training = _train(engine, tuning, lessons, lesson_blanks)
    trained_task = msgspec.structs.replace(task, templates={first: task.templates[first]}, label_set=label_set)
    save_tuning(folder, engine, training.adapter, tuning, trained_task)
    tuned, voters = _test_tuned(engine, training.adapter, tuning, label_set, tests, test_blanks[first])

    best = max(written, key=_accuracy)
    unchanged = training.frozen.unchanged()
    findings = TuningResult(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(task=task, train=train, label_set=label_set, tuning=tuning),
        headline=_headline(tuned, best),
        tables=[
            template_table([*written, *voters, tuned], labelled=bool(task.labels)),
            _training_table(training, unchanged, folder),
        ],
        charts=[_chart([*written, tuned])],
        scores={
            "accuracy": by_item(benchmark.items, tuned.marks),
            "accuracy/written": by_item(benchmark.items, best.marks),
        },
        accuracy=_accuracy(tuned),
        best_template_accuracy=_accuracy(best),
        trained_parameters=training.adapter.parameter_count,
        weights_unchanged=unchanged,
        losses=training.losses,
        saved=folder,
    )
    job.store(findings)
    return findings


def _usual_folder(job: ProbeJob, benchmark: Benchmark, tuning: Tuning) -> Path:
    name = f"{tuning.method}-{benchmark.name}-{Path(job.label).name}"
    return Path("reports", re.sub(r"[^\w.-]+", "_", name))


def _added_tokens(tuning: Tuning) -> int:
    return 0 if tuning.method == "lora" else tuning.length


def _test_written(
    engine: "Engine", label_set: str, tests: Sequence[Example], blanks: Mapping[str, Sequence[Blank]]
) -> list[Answers]:
    options = {name: encode_options(engine, tests, own) for name, own in blanks.items()}
    return [decide(name, label_set, tests, score_options(engine, own, name)) for name, own in options.items()]


def _train(engine: "Engine", tuning: Tuning, lessons: Sequence[Example], blanks: Sequence[Blank]) -> _Training:
    with needs_extra("models"):
        from contam.models.adapters import attach
        from contam.models.training import Weights, train

        frozen = Weights(engine)  # before the adapter adds its own
        adapter = attach(engine, tuning, labels=[f" {answer}" for answer in blanks[0].answers])
    options = encode_options(engine, lessons, blanks, adapter, tuning.prompts)
    losses = train(engine, adapter, tuning, options, gold=[lesson.gold[0] for lesson in lessons])
    return _Training(adapter, frozen, losses)


def _test_tuned(
    engine: "Engine",
    adapter: "Adapter",
    tuning: Tuning,
    label_set: str,
    tests: Sequence[Example],
    blanks: Sequence[Blank],
) -> tuple[Answers, list[Answers]]:
    """Give the tuned model's answers and, if several prompts voted on them, those of each alone."""
    scores = score_options(engine, encode_options(engine, tests, blanks, adapter, tuning.prompts), "Tuned")
    voters = []
    if tuning.prompts > 1:
        for prompt in range(tuning.prompts):
            own_scores = [by_prompt[prompt : prompt + 1] for by_prompt in scores]
            voters.append(decide(f"prompt {prompt + 1} alone", label_set, tests, own_scores))
    return decide(f"tuned: {tuning.method}", label_set, tests, scores), voters


def _accuracy(run: Answers) -> float:
    """Every item has a right answer here, so there is always an accuracy."""
    return float(run.marks.mean())


def _headline(tuned: Answers, best: Answers) -> str:
    if p_above_zero(tuned.marks - best.marks) < ERROR_RATE:
        meaning = "the model can do more of this task than the templates draw out"
    else:
        meaning = "tuning showed no sure gain, so the templates may not be what holds the model back"
    return (
        f"Tuned, accuracy is {_accuracy(tuned):.1%}, against {_accuracy(best):.1%} with the best template: {meaning}."
    )


def _training_table(training: _Training, unchanged: bool, folder: Path) -> Table:
    cells = {
        "Trained parameters": training.adapter.parameter_count,
        "Frozen parameters": training.frozen.count,
        "Frozen weights": "unchanged" if unchanged else "CHANGED",
        "First loss": training.losses[0],
        "Last loss": training.losses[-1],
        "Saved in": str(folder),
    }
    return Table("Training", list(cells), [list(cells.values())])


def _chart(runs: Sequence[Answers]) -> Chart:
    points = [Point(run.template, _accuracy(run), error=standard_error(run.marks)) for run in runs]
    return Chart("Written and tuned prompts", "bars", "Prompt", "Accuracy", points)
