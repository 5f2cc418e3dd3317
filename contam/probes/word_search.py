"""Search the vocabulary for label words under which the untrained model gets the most examples right."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from contam.errors import ContamError
from contam.models.queries import Blank, Query, Values
from contam.models.scoring import check_length
from contam.probes.trainer import Prompts

if TYPE_CHECKING:
    from contam.models.encoder import Encoder
    from contam.models.engine import Engine

_WORDS_A_CLASS = 100
# All combinations number 100 to the power of the classes. So classes are added one by one, and only so many go on.
_KEPT = 1000


def search_words(engine: "Engine", lessons: Prompts, count: int) -> list[tuple[str, ...]]:
    """Give the best `count` choices of a word for each label, the best first."""
    blanks = lessons.versions[0]
    gold = np.array([example.gold[0] for example in lessons.examples])
    queries = [_for_every_token(engine.encoder, blank) for blank in blanks]
    for query, example in zip(queries, lessons.examples, strict=True):
        check_length(engine, query.length, example.name)
    logprobs = np.stack(engine.read(queries))
    space = " " if blanks[0].before.endswith(" ") and engine.kind != "encoder-decoder" else ""
    spelling: dict[int, str] = {}
    by_class = []
    for label in range(len(blanks[0].answers)):
        likeliest = np.argsort(-logprobs[gold == label].mean(0)).tolist()
        words = ((token, _whole_word(engine.encoder, token, space)) for token in likeliest)
        own = dict(islice(((token, word) for token, word in words if word), _WORDS_A_CLASS))
        spelling |= own
        by_class.append(list(own))
    choices = [tuple(spelling[token] for token in tokens) for tokens in rank_choices(logprobs, gold, by_class).tolist()]
    distinct = [words for words in choices if len({word.casefold() for word in words}) == len(words)]
    if not distinct:
        raise ContamError(f"{engine.model.name}: has too few whole words to search. Use another model.")
    return distinct[:count]


def rank_choices(logprobs: Values, gold: NDArray[np.int64], by_class: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Rank choices of a column for each class by accuracy, and equals by the right class's mean log-probability."""
    choices = np.array(by_class[0], np.int64)[:, None]
    for label, columns in enumerate(by_class[1:], start=1):
        added = np.tile(np.array(columns, np.int64), len(choices))[:, None]
        choices = np.hstack([choices.repeat(len(columns), axis=0), added])
        choices = choices[(choices[:, :-1] != added).all(1)]
        right = np.zeros(len(choices))
        fit = np.zeros(len(choices))
        for row in np.flatnonzero(gold <= label):
            scores = logprobs[row][choices]
            right += scores.argmax(1) == gold[row]
            fit += scores[:, gold[row]] - np.logaddexp.reduce(scores, axis=1)
        choices = choices[np.lexsort([-fit, -right])[:_KEPT]]
    return choices


def _for_every_token(encoder: "Encoder", blank: Blank) -> Query:
    first_answer = encoder.fillings([blank])[0][0][0]
    # A masked model gets one mask, however many tokens the task's own words have.
    gap = encoder.gap(blank.before, blank.after) if encoder.kind == "masked" else first_answer
    tokens = np.arange(len(encoder.tokenizer))
    return Query(gap.tokens, np.full(len(tokens), gap.places[0]), tokens, gap.source)


def _whole_word(encoder: "Encoder", token: int, space: str) -> str:
    """Spell a token if writing that word in the gap gives this token back, and else return nothing."""
    word: str = encoder.tokenizer.decode([token]).strip()
    return word if word.isalpha() and encoder.encode([space + word])[0].tolist() == [token] else ""
