"""Measure signs that a model has seen texts. In every score, higher means more likely seen."""

import math
import random
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from contam.errors import ContamError
from contam.models.queries import Ids, Values, common_length
from contam.models.scoring import ScoredTokens, known_part, read_groups, score_texts
from contam.progress import progress

if TYPE_CHECKING:
    from contam.models.engine import Engine

_SKIPPED_TOKENS = 10  # a text's first tokens gain or lose from any context at all
_FEWEST_TOKENS = _SKIPPED_TOKENS + 3


def item_scores(engine: "Engine", texts: Sequence[str], share: float) -> tuple[dict[str, Values], list[ScoredTokens]]:
    """Give the scores that need no second model, from two passes at most. NaN stands for nothing to score."""
    scored = score_texts(engine, texts, "Scoring", standardise=True)
    changed = [number for number, text in enumerate(texts) if text != text.lower()]
    loss = np.array([_lowest(tokens.logprobs, 1) for tokens in scored])
    lowered = loss.copy()
    lowered[changed] = [
        _lowest(t.logprobs, 1) for t in score_texts(engine, [texts[n].lower() for n in changed], "Lower case")
    ]
    return {
        "loss": loss,
        "zlib": loss / [len(zlib.compress(text.encode(errors="replace"))) for text in texts],
        "lowercase": lowered / np.minimum(loss, -1e-9),
        "min_k": np.array([_lowest(tokens.logprobs, share) for tokens in scored]),
        "min_k_plus_plus": np.array([_lowest(tokens.z, share) for tokens in scored]),
    }, scored


def bits_per_byte(engine: "Engine", texts: Sequence[str], scored: Sequence[ScoredTokens]) -> Values:
    """Give each text's cost in a unit that two models share, although their tokens may differ."""
    spelt = (known_part(engine, text, tokens) for text, tokens in zip(texts, scored, strict=True))
    return np.array([-own.logprobs.sum() / math.log(2) / size if size else math.nan for own, size in spelt])


def draw_contexts(texts: Sequence[str], seed: int) -> list[str]:
    """For each text, draw a different one of the same set; an empty one if there is none."""
    distinct, draw = list(dict.fromkeys(filter(None, texts))), random.Random(seed)
    places = {text: place for place, text in enumerate(distinct)}
    if len(distinct) < 2:
        return [""] * len(texts)
    others = [draw.randrange(len(distinct) - 1) for _ in texts]
    return [distinct[other + (other >= places.get(text, 0))] for text, other in zip(texts, others, strict=True)]


def context_drops(
    engine: "Engine", texts: Sequence[str], alone: Sequence[ScoredTokens], contexts: Sequence[str]
) -> Values:
    """Give how far each text's mean log-probability falls when another stands before it (CoDeC)."""
    encoder = engine.encoder
    usable = [n for n, tokens in enumerate(alone) if len(tokens.ids) >= _FEWEST_TOKENS and contexts[n]]
    tails = [alone[number].ids[_SKIPPED_TOKENS:] for number in usable]

    def joined(number: int, whole: Ids, tail: Ids) -> Ids:
        if common_length(whole[::-1], tail[::-1]) < len(tail):  # the join changed the text's own tokens
            whole = np.concatenate(encoder.encode([contexts[number] + "\n\n", texts[number]]))
        return encoder.framed(whole)

    wholes = map(joined, usable, encoder.encode([f"{contexts[n]}\n\n{texts[n]}" for n in usable]), tails)
    groups = [list(encoder.windows(ids, len(ids) - len(tail))) for ids, tail in zip(wholes, tails, strict=True)]
    drops = np.full(len(texts), math.nan)
    with progress("In context", len(groups), "texts") as advance:
        scored = read_groups(engine, groups, advance=lambda share: advance(share * len(groups)))
    for number, after in zip(usable, scored, strict=True):
        drops[number] = alone[number].logprobs[_SKIPPED_TOKENS:].mean() - after.logprobs.mean()
    return drops


def check_shards(items: int, shards: int) -> int:
    """Return how many shards the order test can have."""
    if items < 6:
        raise ContamError(f"--exchangeability needs 6 items or more, and there are {items}. Leave it out.")
    return min(shards, items // 2)


def order_gains(engine: "Engine", texts: Sequence[str], shards: int, permutations: int, seed: int) -> Values:
    """For each shard, give the log-probability of its texts in their own order, less the mean over shuffles."""
    draw, gains = random.Random(seed), []
    with progress("Orders", shards, "shards") as advance:
        for rows in np.array_split(np.arange(len(texts)), shards):
            own = [texts[row] for row in rows]
            orders = [own, *(draw.sample(own, len(own)) for _ in range(permutations))]
            first, *others = (t.logprobs.sum() for t in score_texts(engine, ["\n".join(order) for order in orders]))
            gains.append(first - np.mean(others))
            advance(1)
    # Orders that are all alike differ only by rounding.
    return np.array(gains).round(2)


def _lowest(values: Values, share: float) -> float:
    return float(np.sort(values)[: max(1, int(share * len(values) + 1e-9))].mean()) if len(values) else math.nan
