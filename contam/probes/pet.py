"""PET and iPET (Schick and Schütze 2021): a model for each template labels more text, and a classifier learns that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, softmax

from contam.models.queries import Values
from contam.models.settings import FewShot, Tuning
from contam.probes.answers import decide
from contam.probes.prompter import Example
from contam.probes.tasks import PromptTask
from contam.probes.trainer import Course, Prompts, Trainer

_TEMPERATURE = 2.0
_GROWTH = 5  # of the training set, in each generation
_TEACHERS = 0.25  # the share of the other models that label a model's new examples


@dataclass(frozen=True, slots=True)
class Member:
    """One model of the ensemble."""

    template: str
    generation: int  # from 1
    weight: float  # its template's accuracy on the labelled examples, before any training
    lessons: int
    last_loss: float
    logprobs: Values  # by unlabelled example and label


def train_ensemble(
    trainer: Trainer,
    task: PromptTask,
    tuning: Tuning,
    few_shot: FewShot,
    labelled: Sequence[Example],
    unlabelled: Sequence[Example],
) -> list[list[Member]]:
    """Give the members of each generation. PET has one generation."""
    weights = {name: _accuracy(trainer, task.only(name), tuning.seed, labelled) for name in task.templates}
    templates = [name for name in task.templates for _ in range(few_shot.repeats)]
    generations: list[list[Member]] = []
    for generation in range(few_shot.generations if tuning.method == "ipet" else 1):
        members = []
        for number, name in enumerate(templates):
            draw = np.random.default_rng([tuning.seed, generation, number])
            lessons = list(labelled)
            if generations:
                others = generations[-1][:number] + generations[-1][number + 1 :]
                teachers = draw.permutation(len(others))[: max(1, round(_TEACHERS * len(others)))]
                logprobs = mean_logprobs([others[teacher] for teacher in teachers])
                times = min(_GROWTH**generation - 1, len(unlabelled))
                lessons += self_labelled(labelled, unlabelled, logprobs, times, draw)
            # A larger training set gets about as many steps as the first, and at least one pass.
            epochs = math.ceil(tuning.epochs * len(labelled) / len(lessons))
            own = replace(tuning, method="full", epochs=epochs, seed=int(draw.integers(1 << 31)))
            own_task = task.only(name)
            course = Course.of(own_task, own, Prompts.of(own_task, tuning.seed, lessons))
            label = f"{name}, generation {generation + 1}, seed {tuning.seed}"
            outcome = trainer.train(course, Prompts.of(own_task, tuning.seed, unlabelled), label)
            logprobs = log_softmax(np.concatenate(outcome.scores), axis=1)
            members.append(Member(name, generation + 1, weights[name], len(lessons), outcome.losses[-1], logprobs))
        generations.append(members)
    return generations


def distillation(
    task: PromptTask, tuning: Tuning, few_shot: FewShot, members: Sequence[Member], unlabelled: Sequence[Example]
) -> Course:
    """The course of the classifier: the bare texts, with the ensemble's soft labels."""
    bare = task.bare()
    soft_labels = softmax(mean_logprobs(members) / _TEMPERATURE, axis=1)
    own = replace(tuning, method="head", epochs=few_shot.distil_epochs)
    return Course(bare, own, Prompts.of(bare, tuning.seed, unlabelled), list(soft_labels), _TEMPERATURE)


def mean_logprobs(members: Sequence[Member]) -> Values:
    weights = [member.weight for member in members]
    mean = np.average([member.logprobs for member in members], axis=0, weights=weights if any(weights) else None)
    return np.asarray(log_softmax(mean, axis=1))


def self_labelled(
    labelled: Sequence[Example],
    unlabelled: Sequence[Example],
    logprobs: Values,
    times: int,
    draw: np.random.Generator,
) -> list[Example]:
    """Label `times` as many examples as `labelled` has of each class, or fewer if there are not enough.

    They are drawn by confidence from those that the models put in the class, and then from the nearest misses.
    """
    counts = np.bincount([example.gold[0] for example in labelled], minlength=logprobs.shape[1])
    wanted = np.minimum(counts * times, counts * len(unlabelled) // len(labelled)).astype(int)
    predicted = logprobs.argmax(1)
    # Sorting by log-probability plus Gumbel noise draws without replacement, in proportion to probability.
    order = np.argsort(-(logprobs.max(1) + draw.gumbel(size=len(logprobs))))
    taken: dict[int, int] = {}  # labels by row
    for label, count in enumerate(wanted):
        taken |= dict.fromkeys(order[predicted[order] == label][:count].tolist(), label)
    for label, missing in enumerate(wanted - np.bincount(list(taken.values()), minlength=len(wanted))):
        free = [row for row in np.argsort(-logprobs[:, label]).tolist() if row not in taken]
        taken |= dict.fromkeys(free[:missing], label)
    return [replace(unlabelled[row], gold=(label,)) for row, label in taken.items()]


def _accuracy(trainer: Trainer, task: PromptTask, seed: int, labelled: Sequence[Example]) -> float:
    scores = trainer.score(Prompts.of(task, seed, labelled), task.first_template)
    return float(decide(task.first_template, task.label_set, labelled, scores).marks.mean())
