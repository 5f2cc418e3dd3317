"""Train the job's model again and again, each time from its first weights, and keep what each training gave."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from contam.errors import needs_extra
from contam.models.queries import Blank, Values
from contam.models.settings import Tuning
from contam.probes.answers import encode_options, score_options
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter
from contam.probes.saved_tuning import holds_training, save_tuning
from contam.probes.tasks import PromptTask
from contam.store.atomic import building, remove
from contam.store.json_files import digest, read_if_sound, write_json

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine

_SMALL_MODEL = 10_000_000  # parameters; such a model trains in less time than it takes to collect garbage


@dataclass(frozen=True, slots=True)
class Prompts:
    """Examples as a model reads them. With demonstrations, there is a version for each draw of those."""

    examples: Sequence[Example]
    versions: list[list[Blank]]

    @classmethod
    def of(
        cls, task: PromptTask, seed: int, examples: Sequence[Example], draws: Sequence[Sequence[Sequence[Example]]] = ()
    ) -> "Prompts":
        """Use the task's first template and its label set. Each of `draws` has demonstrations for every example."""
        prompter = Prompter(task, task.templates[task.first_template], task.label_set, seed)
        versions = [list(map(prompter.blank, examples, shown)) for shown in draws]
        return cls(examples, versions or [list(map(prompter.blank, examples))])


@dataclass(frozen=True, slots=True)
class Course:
    """All that one training depends on."""

    task: PromptTask  # with the one template that is trained in
    tuning: Tuning
    lessons: Prompts
    targets: Sequence[Values]  # for each lesson, the share that each answer should get
    temperature: float = 1.0

    @classmethod
    def of(cls, task: PromptTask, tuning: Tuning, lessons: Prompts) -> "Course":
        """Teach the lessons' own right answers."""
        return cls(task, tuning, lessons, [example.shares for example in lessons.examples])


class Outcome(msgspec.Struct, frozen=True):
    logprobs: list[list[list[float]]]  # by question, soft prompt and option
    losses: list[float]  # by epoch
    trained_parameters: int
    model_parameters: int
    weights_unchanged: bool

    @property
    def scores(self) -> list[Values]:
        return [np.array(by_prompt) for by_prompt in self.logprobs]


class Trainer:
    def __init__(self, job: ProbeJob) -> None:
        self._job = job
        self._untrained: Engine | None = job.load_engine()
        self._journal = self._untrained.journal
        self._parameters: int = self._untrained.network.model.num_parameters()

    def untrained(self) -> "Engine":
        """The model as it was loaded. Hold on to it only until the next training, which changes it."""
        if self._untrained is None:
            if self._parameters > _SMALL_MODEL:
                gc.collect()  # a trained model is tied into cycles, and two may not fit
            self._untrained = self._job.load_engine()
        return self._untrained

    def score(self, questions: Prompts, label: str) -> list[Values]:
        """Score the options with no training."""
        return _score(self.untrained(), questions, label)

    def train(self, course: Course, questions: Prompts, label: str, save: Path | None = None) -> Outcome:
        """Train, and then score the options of `questions`. What an interrupted job finished is not done again."""
        targets = [target.tolist() for target in course.targets]
        training = digest([course.tuning, course.lessons.versions, targets, course.temperature])
        checkpoint = self._journal.place([training.encode()], ".pt")
        kept = self._journal.place([training.encode(), digest(questions.versions).encode()], ".json")
        outcome = read_if_sound(kept, Outcome) if kept else None
        if outcome and (save is None or holds_training(save, training)):
            return outcome
        engine = self.untrained()
        self._untrained = None
        adapter, outcome = _train(engine, course, questions, label, checkpoint)
        if save:
            save_tuning(save, engine, adapter, course.tuning, course.task, training)
        if kept and checkpoint:
            with building(kept) as draft:
                write_json(draft, outcome)
            remove(checkpoint)
        return outcome


def _train(
    engine: "Engine", course: Course, questions: Prompts, label: str, checkpoint: Path | None
) -> tuple["Adapter", Outcome]:
    with needs_extra("models"):
        from contam.models.training import Lessons, Weights, prepare, train

        weights = Weights(engine)  # before the adapter adds its own
        adapter = prepare(engine, course.tuning, course.lessons.versions[0][0].answers)
    prompts = course.tuning.prompts
    for blanks in questions.versions:  # a prompt that does not fit is refused before the work
        encode_options(engine, questions.examples, blanks, adapter, prompts)
    versions = [
        encode_options(engine, course.lessons.examples, blanks, adapter, prompts) for blanks in course.lessons.versions
    ]
    lessons = Lessons(versions, course.targets, course.temperature)
    losses = train(engine, adapter, course.tuning, lessons, f"Training {label}", checkpoint)
    scores = _score(engine, questions, f"Scoring {label}", adapter, prompts)
    return adapter, Outcome(
        logprobs=[by_prompt.tolist() for by_prompt in scores],
        losses=losses,
        trained_parameters=adapter.parameter_count,
        model_parameters=weights.count,
        weights_unchanged=weights.unchanged(),
    )


def _score(
    engine: "Engine", questions: Prompts, label: str, adapter: "Adapter | None" = None, prompts: int = 1
) -> list[Values]:
    """Give each question's log-probabilities, averaged over its versions."""
    by_version = [
        score_options(engine, encode_options(engine, questions.examples, blanks, adapter, prompts), label)
        for blanks in questions.versions
    ]
    return [np.mean(scores, axis=0) for scores in zip(*by_version, strict=True)]
