"""Measure what a translation keeps of an item: its numbers, its names, some spellings, and its length."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from contam.corpus.batch import pack
from contam.text.tokens import WORD, tokenise

ANCHOR_SIGNS = (
    *("numbers found", "numbers missing", "other numbers", "names found", "spelling"),
    *("longer text", "shorter text", "no task", "size", "other script"),
)

_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_SPELT_OUT = 12  # A number up to this may be a word in either language.
_ROOT = 4  # letters that kindred words share
_ASKS = re.compile("[?？؟]")


@dataclass(frozen=True, slots=True)
class _Anchors:
    numbers: frozenset[bytes]
    names: frozenset[bytes]
    roots: frozenset[bytes]
    length: float  # in words
    other_script: float  # the share of its tokens
    asks: bool


def anchor_signs(question: str, passage: str) -> list[float]:
    item, said = _anchors(question), _anchors(passage)
    found = _weight(item.numbers & said.numbers)
    missing, other = _weight(item.numbers - said.numbers), _weight(said.numbers - item.numbers)
    stretch = math.log((said.length + 3) / (item.length + 3))
    return [
        math.log1p(found),
        missing / (missing + found + 1),
        other / (other + found + 1),
        math.log1p(len(item.names & said.roots)),
        len(item.roots & said.roots) / (len(item.roots) + 1),
        max(stretch, 0),
        max(-stretch, 0),
        item.asks and not said.asks,
        math.log(item.length + 1),
        said.other_script,
    ]


def _weight(numbers: frozenset[bytes]) -> float:
    return sum(len(number) if len(number) > 2 or int(number) > _SPELT_OUT else 0.5 for number in numbers)


@lru_cache(4096)
def _anchors(text: str) -> _Anchors:
    tokens = tokenise(*pack([text, " ".join(_NAME.findall(text))]))
    size = tokens.bounds.item(1)
    words = tokens.words(0, size)
    return _Anchors(
        numbers=frozenset(word for word in words if word.isdigit() and word.strip(b"0")),
        names=frozenset(name[:_ROOT] for name in tokens.words(size, len(tokens.hashes))),
        roots=frozenset(word[:_ROOT] for word in words if word.isalpha() and len(word) >= _ROOT),
        length=int(tokens.weights()[:size].sum()) / WORD,
        other_script=sum(not word.isascii() for word in words) / max(1, size),
        asks=bool(_ASKS.search(text)),
    )
