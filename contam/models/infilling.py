"""Have a T5 model fill two gaps with words that suit many texts at once: one beam search, scored over them all."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from contam.errors import ContamError
from contam.models.batches import padded_batches
from contam.models.engine import Engine
from contam.models.queries import NO_IDS, Ids, Query, Values
from contam.models.scoring import check_length
from contam.progress import progress

_MOST_TOKENS = 18  # in both gaps together


class Infill(NamedTuple):
    logprob: float  # the mean over the texts
    first: str
    second: str


class _Beam(NamedTuple):
    logprob: float
    tokens: tuple[int, ...]


def fill_gaps(engine: Engine, texts: Sequence[tuple[str, str, str]], width: int) -> list[Infill]:
    """Each text is three parts, with a gap between each two. Give at most `width` fillings, the likeliest first."""
    opens_first, opens_second, ends = sentinels = _sentinels(engine)
    encoder = engine.encoder
    sources = []
    for parts in texts:
        left, middle, right = encoder.encode([part.strip() for part in parts])
        sources.append(encoder.framed(np.concatenate([left, [opens_first], middle, [opens_second], right])))
    sources.sort(key=len, reverse=True)
    check_length(engine, len(sources[0]), "The longest training item")
    reserved = [*encoder.tokenizer.all_special_ids, *encoder.tokenizer.get_added_vocab().values(), *sentinels]
    beams = [_Beam(0.0, (engine.network.model.config.decoder_start_token_id, opens_first))]
    finished: list[_Beam] = []
    with progress("Writing templates", _MOST_TOKENS + 2, "tokens") as advance:
        for _ in range(_MOST_TOKENS + 2):
            logprobs = engine.retry_on_oom(partial(_next_logprobs, engine, sources, beams))
            grown: list[_Beam] = []
            for beam, following in zip(beams, logprobs[:, : len(encoder.tokenizer)], strict=True):
                closes = ends if opens_second in beam.tokens else opens_second
                closed = _Beam(beam.logprob + following[closes], (*beam.tokens, closes))
                (finished if closes == ends else grown).append(closed)
                following[reserved] = -np.inf
                for token in np.argsort(-following)[:width].tolist():
                    grown.append(_Beam(beam.logprob + following[token], (*beam.tokens, token)))
            finished = sorted(finished, reverse=True)[:width]
            # A text only gets less likely as it grows.
            to_beat = finished[-1].logprob if len(finished) == width else -np.inf
            beams = sorted((beam for beam in grown if beam.logprob > to_beat), reverse=True)[:width]
            advance(1)
            if not beams:
                break
    return [_spelt(engine, beam, opens_second) for beam in finished]


def _sentinels(engine: Engine) -> list[int]:
    vocabulary = engine.encoder.tokenizer.get_vocab()
    names = [f"<extra_id_{number}>" for number in range(3)]
    if not all(name in vocabulary for name in names):
        raise ContamError(f"{engine.model.name}: has no tokens for gaps, such as {names[0]}. Give --generator a T5.")
    return [vocabulary[name] for name in names]


@torch.inference_mode()
def _next_logprobs(engine: Engine, sources: Sequence[Ids], beams: Sequence[_Beam]) -> Values:
    """Give each beam's log-probabilities for its next token, as a mean over the sources."""
    network = engine.network
    # Source by source, so that a batch has few of them for the encoder to read.
    queries = [Query(np.array(beam.tokens), NO_IDS, NO_IDS, source) for source in sources for beam in beams]
    total = torch.zeros(())
    for batch in padded_batches([query.length for query in queries], network.batch_tokens):
        for start, logits in network.chunks(network.states(queries[batch])[:, -1]):
            if not total.dim():
                total = torch.zeros(len(beams), logits.shape[1], device=logits.device)
            rows = (batch.start + start + torch.arange(len(logits), device=logits.device)) % len(beams)
            total.index_add_(0, rows, logits.log_softmax(-1, dtype=torch.float32))
    return engine.numbers(total) / len(sources)


def _spelt(engine: Engine, beam: _Beam, opens_second: int) -> Infill:
    middle = beam.tokens.index(opens_second)
    first, second = (
        engine.encoder.tokenizer.decode(part) for part in (beam.tokens[2:middle], beam.tokens[middle + 1 : -1])
    )
    return Infill(float(beam.logprob), first.strip(), second.strip())
