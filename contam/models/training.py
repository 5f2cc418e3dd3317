"""Train an adapter so that the right answers outscore the others."""

import zlib
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from transformers.optimization import Adafactor

from contam.errors import ContamError
from contam.models.adapters import Adapter
from contam.models.batches import merged, padded_batches
from contam.models.engine import Engine
from contam.models.queries import Filling, Query
from contam.models.settings import Tuning
from contam.progress import progress


class _Case(NamedTuple):
    """One example, read with one prompt."""

    filling: Filling
    gold: int  # the right answer

    @property
    def queries(self) -> list[Query]:
        return [query for answer in self.filling for query in answer]

    @property
    def tokens_read(self) -> int:
        distinct, _ = merged(self.queries)
        return sum(query.length for query in distinct)


def train(
    engine: Engine, adapter: Adapter, tuning: Tuning, examples: Sequence[Sequence[Filling]], gold: Sequence[int]
) -> list[float]:
    """Train on examples, each with a filling for every prompt. Return each epoch's mean loss."""
    optimiser = Adafactor(
        adapter.parameters, lr=tuning.rate, weight_decay=1e-5, relative_step=False, scale_parameter=False
    )
    draw = np.random.default_rng(tuning.seed)
    losses = []
    with progress("Training", tuning.epochs * len(examples), "examples") as advance:
        for _ in range(tuning.epochs):
            order = draw.permutation(len(examples)).tolist()
            total = 0.0
            for start in range(0, len(order), tuning.batch_size):
                numbers = order[start : start + tuning.batch_size]
                cases = [_Case(filling, gold[number]) for number in numbers for filling in examples[number]]
                total += engine.retry_on_oom(partial(_step, engine, optimiser, cases, len(numbers)))
                advance(len(numbers))
            losses.append(total / len(examples) / tuning.prompts)
    return losses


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


def _step(engine: Engine, optimiser: Adafactor, cases: Sequence[_Case], examples: int) -> float:
    """Take one step on the cases of so many examples, in as many passes as memory needs. Return their summed loss."""
    optimiser.zero_grad()
    longest_first = sorted(cases, key=lambda case: -case.queries[0].length)
    total = 0.0
    for batch in padded_batches([case.tokens_read for case in longest_first], engine.network.batch_tokens):
        loss = _loss(engine, longest_first[batch])
        (loss / examples).backward()
        total += float(engine.numbers(loss.detach()))
    optimiser.step()
    return total


def _loss(engine: Engine, cases: Sequence[_Case]) -> torch.Tensor:
    """Sum, over the cases, minus the logarithm of the right answer's share among the answers."""
    distinct, homes = merged([query for case in cases for query in case.queries])
    logprobs = engine.network.read(distinct)[:, 0].split([len(query.targets) for query in distinct])
    by_query = (logprobs[number][rows].sum() for number, rows in homes)
    log_shares = []
    for case in cases:
        by_answer = [torch.stack([next(by_query) for _ in answer]).sum() for answer in case.filling]
        log_shares.append(torch.stack(by_answer).log_softmax(0)[case.gold])
    return -torch.stack(log_shares).sum()
