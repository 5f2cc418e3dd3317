"""Score texts, and the answers that might fill a gap, with any kind of model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from contam.errors import ContamError
from contam.models.batches import within_budget
from contam.models.queries import NO_IDS, Blank, Filling, Ids, Query, Values
from contam.progress import Advance, progress

if TYPE_CHECKING:
    from contam.models.engine import Engine

_CHARACTERS_AT_ONCE = 1 << 24  # bounds the memory that queries take


@dataclass(frozen=True, slots=True)
class ScoredTokens:
    ids: Ids
    logprobs: Values
    z: Values  # each log-probability in standard deviations from its place's mean; empty unless asked for


def score_texts(
    engine: Engine, texts: Sequence[str], label: str | None = None, standardise: bool = False, whole_words: bool = False
) -> list[ScoredTokens]:
    """Score every token of each text: after those before it or, for a masked model, amid the others."""
    encoder = engine.encoder
    sizes = [_characters_read(engine, text) for text in texts]
    scored = []
    with progress(label or "", len(texts) if label else 0, "texts") as advance:
        for piece in within_budget(sizes, _CHARACTERS_AT_ONCE):
            if engine.kind == "masked":
                groups = [list(encoder.maskings(text, whole_words)) for text in texts[piece]]
            else:
                groups = [list(encoder.windows(ids)) for ids in encoder.readings(texts[piece])]
            scored += read_groups(engine, groups, standardise, partial(_in_units, advance, len(groups)))
    return scored


def _characters_read(engine: Engine, text: str) -> int:
    # A masked model reads a text once for each of its tokens.
    passes = min(len(text) // 4, engine.encoder.window) if engine.kind == "masked" else 1
    return len(text) * passes + 1


def known_part(engine: Engine, text: str, scored: ScoredTokens) -> tuple[ScoredTokens, int]:
    """Drop unknown tokens, whose probability is not that of the text, and count the bytes that the others spell."""
    known = np.not_equal(scored.ids, engine.encoder.unknown if engine.encoder.unknown is not None else -1)
    size = max(1, engine.encoder.spelt_bytes(text, not known.all())) if known.any() else 0
    return ScoredTokens(scored.ids[known], scored.logprobs[known], np.zeros(0)), size


def read_groups(
    engine: Engine, groups: Sequence[Sequence[Query]], standardise: bool = False, advance: Advance | None = None
) -> list[ScoredTokens]:
    """Answer all the queries together, and join the answers of each group."""
    answers = iter(engine.read([query for group in groups for query in group], standardise, advance))
    no_values = np.zeros((0, 2) if standardise else 0)  # so that an empty group can be joined too
    scored = []
    for group in groups:
        values = np.concatenate([no_values, *islice(answers, len(group))])
        ids = np.concatenate([NO_IDS, *(query.targets for query in group)])
        if standardise:
            scored.append(ScoredTokens(ids, logprobs=values[:, 0], z=values[:, 1]))
        else:
            scored.append(ScoredTokens(ids, logprobs=values, z=np.zeros(0)))
    return scored


def check_fillings(engine: Engine, fillings: Sequence[Filling], names: Sequence[str], reserved: int = 0) -> None:
    """Refuse prompts that would have to be cut, and answers that the model cannot spell."""
    for name, answers in zip(names, fillings, strict=True):
        for number, queries in enumerate(answers, start=1):
            targets = [target for query in queries for target in query.targets.tolist()]
            if not targets or engine.encoder.unknown in targets:
                subject = f"{name}, answer {number}," if len(answers) > 1 else name
                fault = "unknown to the vocabulary of" if targets else "empty to"
                raise ContamError(
                    f"{subject} is {fault} {engine.model.name}, "
                    "so it cannot be scored. Reword it, or use another model."
                )
            check_length(engine, queries[0].length + reserved, name)


def check_length(engine: Engine, tokens: int, name: str) -> None:
    encoder = engine.encoder
    if tokens > encoder.window:
        longer = "a larger --window" if tokens <= encoder.context else "a model with a longer context"
        raise ContamError(
            f"{name}: the prompt takes {tokens:,} tokens, and {engine.model.name} reads {encoder.window:,}. "
            f"Use fewer demonstrations, shorter text, or {longer}."
        )


def score_fillings(engine: Engine, fillings: Sequence[Filling], label: str) -> list[Values]:
    """Give the summed log-probability of each answer of each blank."""
    with progress(label, len(fillings), "prompts") as advance:
        groups = [queries for answers in fillings for queries in answers]
        scored = iter(read_groups(engine, groups, advance=partial(_in_units, advance, len(fillings))))
    return [np.array([tokens.logprobs.sum() for tokens in islice(scored, len(answers))]) for answers in fillings]


def score_blanks(engine: Engine, blanks: Sequence[Blank], names: Sequence[str], label: str = "Scoring") -> list[Values]:
    fillings = engine.encoder.fillings(blanks)
    check_fillings(engine, fillings, names)
    return score_fillings(engine, fillings, label)


def _in_units(advance: Advance, units: int, share: float) -> None:
    advance(share * units)
