"""The tune probe: train a model, or something beside it, on examples, and compare it with the written templates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from contam.benchmarks.item import Benchmark
from contam.errors import ContamError
from contam.models.settings import FewShot, Tuning
from contam.probes.answers import Answers, decide, encode_options
from contam.probes.demonstrations import Neighbours
from contam.probes.job import ProbeJob
from contam.probes.lessons import Split, draw_split, read_labelled, read_unlabelled
from contam.probes.pet import Member, distillation, train_ensemble
from contam.probes.prompter import Example, check_answerable, examples_of
from contam.probes.saved_tuning import check_free
from contam.probes.task_search import Candidate, check_task_file_free, search_task, write_task
from contam.probes.tasks import PromptTask
from contam.probes.trainer import Course, Prompts, Trainer
from contam.probes.tune_findings import SeedResult, TuningResult, tuning_findings


@dataclass(frozen=True, slots=True)
class _Plan:
    """One seed's examples, and where its results go."""

    tuning: Tuning
    split: Split
    folder: Path | None
    task_file: Path | None


@dataclass(frozen=True, slots=True)
class _Study:
    """What all seeds share."""

    job: ProbeJob
    trainer: Trainer
    task: PromptTask
    few_shot: FewShot
    tests: Sequence[Example]
    unlabelled: Sequence[Example]
    neighbours: Neighbours | None


def run_tune(
    job: ProbeJob,
    task: PromptTask,
    *,
    train: str | Path,
    tuning: Tuning,
    few_shot: FewShot,
    save: str | Path | None,
    save_task: str | Path | None,
) -> TuningResult:
    benchmark, whole = job.load_benchmark(structured=True)
    tests = examples_of(task, whole, benchmark.items, job.data.seed)
    check_answerable(tests, need_gold=True)
    pool = read_labelled(job.data, train, task, benchmark)
    unlabelled = read_unlabelled(job.data, few_shot.unlabelled, task, benchmark) if few_shot.unlabelled else []
    plans = _plans(job, whole, task, pool, tuning, few_shot, save, save_task)
    lessons = list(dict.fromkeys(lesson for plan in plans for lesson in plan.split.lessons))
    written_prompts = {name: Prompts.of(task.only(name), tuning.seed, tests) for name in task.templates}
    all_prompts = Prompts.of(task, tuning.seed, [*tests, *lessons, *unlabelled])
    neighbours = None
    if few_shot.similar_demos:
        neighbours = Neighbours(task, [*tests, *lessons], few_shot.sentence_model, job.model.device)

    trainer = Trainer(job)
    # Before any work, check that each prompt leaves room for what tuning adds.
    added = tuning.length if tuning.method in ("soft", "prefix") else 0
    encode_options(trainer.untrained(), all_prompts.examples, all_prompts.versions[0], reserved=added)
    written = [
        decide(name, task.label_set, tests, trainer.score(prompts, name)) for name, prompts in written_prompts.items()
    ]
    study = _Study(job, trainer, task, few_shot, tests, unlabelled, neighbours)
    seeds = [_run_seed(study, plan) for plan in plans]

    settings = job.settings(task=task, train=train, label_set=task.label_set, tuning=tuning, few_shot=few_shot)
    findings = tuning_findings(job, benchmark.name, settings, task, tests, written, seeds)
    job.store(findings)
    return findings


def _plans(
    job: ProbeJob,
    benchmark: Benchmark,
    task: PromptTask,
    pool: Sequence[Example],
    tuning: Tuning,
    few_shot: FewShot,
    save: str | Path | None,
    save_task: str | Path | None,
) -> list[_Plan]:
    usual = Path("reports", re.sub(r"[^\w.-]+", "_", f"{benchmark.name}-{Path(job.label).name}-{job.variant}"))
    plans = []
    for seed in range(tuning.seed, tuning.seed + few_shot.seeds):
        folder = task_file = None
        if save or not tuning.trains_whole_model:  # a whole model is large, so it is kept only on request
            folder = Path(save or usual, f"seed-{seed}" if few_shot.seeds > 1 else "")
            check_free(folder)
            if few_shot.seeds > 1 and folder.parent.is_file():
                raise ContamError(f"{folder.parent}: is a file. Give --save a new folder.")
        if few_shot.search:
            task_file = Path(save_task or f"{usual}.toml")
            if few_shot.seeds > 1:
                task_file = task_file.with_stem(f"{task_file.stem}-seed-{seed}")
            check_task_file_free(task_file, folder)
        split = draw_split(pool, task, few_shot.shots, hold_out=bool(few_shot.search), seed=seed)
        plans.append(_Plan(replace(tuning, seed=seed), split, folder, task_file))
    return plans


def _run_seed(study: _Study, plan: _Plan) -> SeedResult:
    tuning = plan.tuning
    task = study.task
    lessons = plan.split.lessons
    candidates: list[Candidate] = []
    members: list[Member] = []
    if plan.task_file:
        task, candidates = search_task(study.job, study.trainer, task, tuning, study.few_shot, plan.split)
        write_task(plan.task_file, task)
    if study.unlabelled:
        generations = train_ensemble(study.trainer, task, tuning, study.few_shot, lessons, study.unlabelled)
        members = [member for generation in generations for member in generation]
        course = distillation(task, tuning, study.few_shot, generations[-1], study.unlabelled)
    else:
        task = task.bare() if tuning.gives_classifier else task.only(task.first_template)
        course = Course.of(task, tuning, _prompts(study, task, plan, lessons, draws=tuning.epochs))
    questions = _prompts(study, course.task, plan, study.tests, draws=study.few_shot.demo_draws)
    outcome = study.trainer.train(course, questions, f"{tuning.method}, seed {tuning.seed}", plan.folder)

    suffix = f", seed {tuning.seed}" if study.few_shot.seeds > 1 else ""
    scores = outcome.scores
    voters: list[Answers] = []
    for prompt in range(tuning.prompts if tuning.prompts > 1 else 0):
        own_scores = [by_prompt[prompt : prompt + 1] for by_prompt in scores]
        voters.append(decide(f"prompt {prompt + 1} alone{suffix}", task.label_set, study.tests, own_scores))
    return SeedResult(
        seed=tuning.seed,
        answers=decide(f"tuned: {tuning.method}{suffix}", task.label_set, study.tests, scores),
        voters=voters,
        lessons=len(lessons),
        outcome=outcome,
        members=members,
        candidates=candidates,
        saved=plan.folder,
        task_file=plan.task_file,
    )


def _prompts(study: _Study, task: PromptTask, plan: _Plan, examples: Sequence[Example], draws: int) -> Prompts:
    """With similar demonstrations, there are so many draws, each of one training example for every class."""
    seed = plan.tuning.seed
    shown = []
    if study.neighbours:
        shots = len(task.labels) or 1
        shown = [study.neighbours.draw(examples, plan.split.lessons, shots, f"{seed} {n}") for n in range(draws)]
    return Prompts.of(task, seed, examples, shown)
