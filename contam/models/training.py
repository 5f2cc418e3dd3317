"""Train a model, or an adapter beside it, so that each answer gets the share that it should."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from contam.errors import ContamError
from contam.models.adapters import Adapter, attach
from contam.models.batches import merged, padded_batches
from contam.models.checkpoints import Checkpoint
from contam.models.engine import Engine
from contam.models.memory import is_out_of_memory
from contam.models.optimisers import Optimiser
from contam.models.queries import Filling, Query, Values
from contam.models.settings import Tuning
from contam.models.whole import Classifier, WholeModel
from contam.progress import progress


@dataclass(frozen=True, slots=True)
class Lessons:
    versions: Sequence[Sequence[Sequence[Filling]]]  # epochs take turns among these; by example, then by prompt
    targets: Sequence[Values]  # for each example, the share that each answer should get
    temperature: float = 1.0  # divides the scores before they become shares


class _Case(NamedTuple):
    """One example, read with one prompt."""

    filling: Filling
    target: Values

    @property
    def queries(self) -> list[Query]:
        return [query for answer in self.filling for query in answer]

    @property
    def tokens_read(self) -> int:
        distinct, _ = merged(self.queries)
        return sum(query.length for query in distinct)


def prepare(engine: Engine, tuning: Tuning, answers: Sequence[str]) -> Adapter:
    """Make the engine's model ready to be trained, on examples with answers like these."""
    if not tuning.trains_whole_model:
        return attach(engine, tuning, labels=[f" {answer}" for answer in answers])
    whole = Classifier(engine, len(answers), tuning.seed) if tuning.gives_classifier else WholeModel(engine)
    whole.thaw()
    return whole


def train(
    engine: Engine, adapter: Adapter, tuning: Tuning, lessons: Lessons, label: str, kept_at: Path | None = None
) -> list[float]:
    """Return each epoch's mean loss. A training that was interrupted goes on from its state, `kept_at` a file."""
    examples = len(lessons.targets)
    optimiser = Optimiser(adapter.parameters, tuning)
    checkpoint = Checkpoint(kept_at, optimiser)
    losses = checkpoint.resume()  # by step
    starts = range(0, examples, tuning.step_size)
    steps = tuning.epochs * len(starts)
    draw = np.random.default_rng(tuning.seed)
    with progress(label, steps - len(losses), "steps") as advance:
        for epoch in range(tuning.epochs):
            order = draw.permutation(examples).tolist()
            fillings = lessons.versions[epoch % len(lessons.versions)]
            for start in starts[len(losses) - epoch * len(starts) :]:
                numbers = order[start : start + tuning.step_size]
                cases = [_Case(filling, lessons.targets[number]) for number in numbers for filling in fillings[number]]
                work = partial(_find_gradients, engine, optimiser, cases, len(numbers), lessons.temperature)
                loss = engine.retry_on_oom(work)
                _step(engine, optimiser, len(losses), steps)
                losses.append(loss)
                checkpoint.keep_if_due(losses)
                advance(1)
    return [float(by_step.sum()) / examples / tuning.prompts for by_step in np.reshape(losses, (tuning.epochs, -1))]


class Weights:
    """A model's own weights, with a checksum that shows whether they have changed."""

    def __init__(self, engine: Engine) -> None:
        self._tensors = list(engine.network.model.parameters())
        if any(tensor.is_meta for tensor in self._tensors):
            raise ContamError(
                f"{engine.model.name}: does not fit on the GPUs, so it cannot be tuned. Use a smaller one."
            )
        self.count = sum(tensor.numel() for tensor in self._tensors)
        self._first = self._checksums()

    def unchanged(self) -> bool:
        return self._checksums() == self._first

    def _checksums(self) -> list[int]:
        as_bytes = (tensor.detach().cpu().flatten().view(torch.uint8) for tensor in self._tensors)
        return [zlib.crc32(tensor.numpy().data) for tensor in as_bytes]


def _step(engine: Engine, optimiser: Optimiser, number: int, steps: int) -> None:
    try:
        optimiser.step(number, steps)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        # Smaller batches would not help.
        raise ContamError(
            f"{engine.model.name}: the optimiser's state does not fit on {engine.network.device}. "
            "Use --method lora, or a smaller model."
        ) from error


def _find_gradients(
    engine: Engine, optimiser: Optimiser, cases: Sequence[_Case], examples: int, temperature: float
) -> float:
    """Read the cases of so many examples, in as many passes as memory needs. Return their summed loss."""
    optimiser.forget_gradients()
    longest_first = sorted(cases, key=lambda case: -case.queries[0].length)
    total = 0.0
    for batch in padded_batches([case.tokens_read for case in longest_first], engine.network.batch_tokens):
        loss = _loss(engine, longest_first[batch], temperature)
        (loss / examples).backward()
        total += float(engine.numbers(loss.detach()))
    return total


def _loss(engine: Engine, cases: Sequence[_Case], temperature: float) -> torch.Tensor:
    """Sum the cases' Kullback-Leibler divergences. With one right answer, that is minus the logarithm of its share."""
    distinct, homes = merged([query for case in cases for query in case.queries])
    logprobs = engine.network.read(distinct)[:, 0].split([len(query.targets) for query in distinct])
    by_query = (logprobs[number][rows].sum() for number, rows in homes)
    divergences = []
    for case in cases:
        by_answer = torch.stack([torch.stack([next(by_query) for _ in answer]).sum() for answer in case.filling])
        log_shares = (by_answer / temperature).log_softmax(0)
        target = engine.network.tensor(case.target.astype(np.float32))
        divergences.append(torch.nn.functional.kl_div(log_shares, target, reduction="sum"))
    # The temperature shrinks gradients by its square.
    return torch.stack(divergences).sum() * temperature**2
