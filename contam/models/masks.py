"""Read what a masked model holds at a mask: its hidden state, and its likeliest words."""

from collections.abc import Sequence

import numpy as np
import torch

from contam.errors import ContamError
from contam.models.batches import padded_batches
from contam.models.engine import Engine
from contam.models.queries import Query, Values
from contam.models.scoring import check_length
from contam.progress import progress


def mask_vectors(engine: Engine, gaps: Sequence[Query], names: Sequence[str]) -> Values:
    """Give the last hidden state at each gap's mask."""
    if engine.network.body is engine.network.model:
        raise ContamError(f"{engine.model.name}: its hidden states cannot be told from its output. Use another model.")
    return engine.numbers(_states(engine, gaps, names))


@torch.inference_mode()
def top_words(
    engine: Engine, gaps: Sequence[Query], names: Sequence[str], count: int
) -> list[list[tuple[str, float, float]]]:
    """Give the likeliest words for each gap, each with its logit and probability."""
    decode = engine.encoder.tokenizer.decode
    found = []
    for _, logits in engine.network.chunks(_states(engine, gaps, names)):
        best = logits.topk(min(count, logits.shape[-1]))
        best_logits = engine.numbers(best.values).tolist()
        probabilities = engine.numbers(logits.softmax(-1, dtype=torch.float32).gather(1, best.indices)).tolist()
        for row, ids in enumerate(best.indices.tolist()):
            words = [decode([token]).strip() for token in ids]
            found.append(list(zip(words, best_logits[row], probabilities[row], strict=True)))
    return found


def _states(engine: Engine, gaps: Sequence[Query], names: Sequence[str]) -> torch.Tensor:
    for gap, name in zip(gaps, names, strict=True):
        check_length(engine, gap.length, name)
    order = np.argsort([-gap.length for gap in gaps], kind="stable")
    ordered = [gaps[number] for number in order]
    network = engine.network

    @torch.inference_mode()
    def compute() -> torch.Tensor:
        pieces = []
        with progress("Reading", len(gaps), "texts") as advance:
            for batch in padded_batches([gap.length for gap in ordered], network.batch_tokens):
                places = [int(gap.places[0]) for gap in ordered[batch]]
                pieces.append(network.states(ordered[batch])[list(range(len(places))), places])
                advance(len(places))
        return torch.cat(pieces)[np.argsort(order).tolist()]

    return engine.retry_on_oom(compute)
