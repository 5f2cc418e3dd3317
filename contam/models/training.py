"""Train an adapter so that the right answers outscore the others."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from transformers.optimization import Adafactor

from contam.errors import ContamError
from contam.models.adapters import Adapter
from contam.models.batches import merged, padded_batches
from contam.models.engine import Engine
from contam.models.queries import Filling
from contam.models.settings import Tuning
from contam.progress import progress


def train(
    engine: Engine, adapter: Adapter, tuning: Tuning, examples: Sequence[Sequence[Filling]], gold: Sequence[int]
) -> list[float]:
    """Train on examples, each with a filling for every prompt. Return each epoch's mean loss."""
    optimiser = Adafactor(
        adapter.parameters, lr=tuning.rate, weight_decay=1e-5, relative_step=False, scale_parameter=False
    )
    draw, losses = np.random.default_rng(tuning.seed), []

    def step(numbers: Sequence[int]) -> float:
        optimiser.zero_grad()
        cases = [(filling, gold[number]) for number in numbers for filling in examples[number]]
        cases.sort(key=lambda case: -case[0][0][0].length)
        sizes = [sum(q.length for q in merged([q for answer in filling for q in answer])[0]) for filling, _ in cases]
        total = 0.0
        for batch in padded_batches(sizes, engine.network.batch_tokens):
            loss = _loss(engine, cases[batch])
            (loss / len(numbers)).backward()
            total += float(engine.numbers(loss.detach()))
        optimiser.step()
        return total

    with progress("Training", tuning.epochs * len(examples), "examples") as advance:
        for _ in range(tuning.epochs):
            order, total = draw.permutation(len(examples)).tolist(), 0.0
            for start in range(0, len(order), tuning.batch_size):
                numbers = order[start : start + tuning.batch_size]
                total += engine.retry_on_oom(lambda: step(numbers))  # noqa: B023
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
        return [zlib.crc32(t.detach().cpu().flatten().view(torch.uint8).numpy().data) for t in self._tensors]


def _loss(engine: Engine, cases: Sequence[tuple[Filling, int]]) -> torch.Tensor:
    distinct, homes = merged([query for filling, _ in cases for answer in filling for query in answer])
    values = engine.network.read(distinct)[:, 0].split([len(query.targets) for query in distinct])
    sums = (values[number][rows].sum() for number, rows in homes)
    scores = [torch.stack([torch.stack([next(sums) for _ in answer]).sum() for answer in f]) for f, _ in cases]
    return -torch.stack([row.log_softmax(0)[right] for row, (_, right) in zip(scores, cases, strict=True)]).sum()
