"""Find a better task file (Gao, Fisch and Chen 2021): propose candidates, train each, and choose on held-out items."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import log_softmax

from contam.errors import ContamError, needs_extra
from contam.models.settings import FewShot, Tuning
from contam.probes.answers import decide
from contam.probes.job import ProbeJob
from contam.probes.lessons import Split
from contam.probes.tasks import PromptTask
from contam.probes.template_search import search_templates
from contam.probes.trainer import Course, Prompts, Trainer
from contam.probes.word_search import search_words
from contam.store.atomic import building

_HEADER = "# Written by contam probe tune --search. Remove this line, and no later search will replace the file.\n"


@dataclass(frozen=True, slots=True)
class Candidate:
    task: PromptTask
    text: str  # its label words, or its template
    accuracy: float  # on the held-out items, once trained
    loss: float  # on the same


def search_task(
    job: ProbeJob, trainer: Trainer, task: PromptTask, tuning: Tuning, few_shot: FewShot, split: Split
) -> tuple[PromptTask, list[Candidate]]:
    """Give the task with what was found, and the candidates, the best first."""
    if few_shot.search == "words":
        lessons = Prompts.of(task, tuning.seed, split.lessons)
        choices = search_words(trainer.untrained(), lessons, few_shot.candidates)
        proposed = {", ".join(words): _with_words(task, words) for words in choices}
    else:
        answer_last = trainer.untrained().kind != "masked"  # the others would answer before they had read the item
        generator = job.load_generator(few_shot.generator)
        templates = search_templates(generator, task, split.lessons, tuning.seed, few_shot.beam, answer_last)
        del generator  # training needs its memory
        proposed = {text: _with_templates(task, [text]) for text in templates[: few_shot.candidates]}
    own = replace(tuning, method="full") if tuning.gives_classifier else tuning
    candidates = [_tried(trainer, candidate, text, own, split) for text, candidate in proposed.items()]
    # So few items leave many equal in accuracy. In a regression, accuracy says little.
    candidates.sort(key=lambda candidate: (0 if task.poles else -candidate.accuracy, candidate.loss))
    found = candidates[0].task
    if few_shot.search == "templates":
        found = _with_templates(task, [candidate.text for candidate in candidates])
    return msgspec.structs.replace(found, name=""), candidates


def check_task_file_free(path: Path, saved: Path | None) -> None:
    if saved and path.resolve().is_relative_to(saved.resolve()):
        raise ContamError(f"{path}: lies in {saved}, which saving replaces. Give --save-task a place outside it.")
    if path.is_dir() or (path.exists() and not path.read_bytes().startswith(_HEADER.encode())):
        raise ContamError(f"{path}: exists, and is not a search's own file. Give --save-task a new name.")


def write_task(path: Path, task: PromptTask) -> None:
    with needs_extra("models"):
        text = msgspec.toml.encode(task)
    with building(path) as draft:
        draft.write_bytes(_HEADER.encode() + text)


def _with_words(task: PromptTask, words: tuple[str, ...]) -> PromptTask:
    labels = {
        name: msgspec.structs.replace(label, words=[word])
        for (name, label), word in zip(task.labels.items(), words, strict=True)
    }
    return msgspec.structs.replace(task, labels=labels, label_set="words")


def _with_templates(task: PromptTask, templates: list[str]) -> PromptTask:
    named = {f"found-{number}": template for number, template in enumerate(templates, start=1)}
    return msgspec.structs.replace(task, templates=named)


def _tried(trainer: Trainer, task: PromptTask, text: str, tuning: Tuning, split: Split) -> Candidate:
    course = Course.of(task, tuning, Prompts.of(task, tuning.seed, split.lessons))
    scores = trainer.train(course, Prompts.of(task, tuning.seed, split.held_out), f"the candidate {text!r}").scores
    accuracy = decide(text, task.label_set, split.held_out, scores).marks.mean()
    losses = [
        -example.shares @ log_softmax(by_prompt, axis=1).mean(0)
        for example, by_prompt in zip(split.held_out, scores, strict=True)
    ]
    return Candidate(task, text, float(accuracy), float(np.mean(losses)))
