"""Tell a short input from text with the same tokens that is another question: tokens have no symbols and no edges."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from contam.finders.overlap.page import HitPage
from contam.text.plain import unwrapped

_SPELLINGS = str.maketrans("×·÷−–", "**/--")
_OPERATOR = re.compile(r"[-+*/^]")
_SYMBOLS = "-+*/^=()[]{}"
_SUM = re.compile(r"\d[ )]* [-+*/^×·÷−] [ (]*\d")
_SETS_APART = re.compile(r"""[.?!:;。？！："“”\n\t|<]""")


class Whole(NamedTuple):
    """A copy that has all of its input, unbroken."""

    first: int  # tokens of the page
    last: int
    typed: str  # the input, from the first token that aligned to the last
    is_short: bool


def is_another_sum(text: str, spans: Sequence[list[int]], runs: Sequence[list[int]], page: HitPage) -> bool:
    """Say whether a copy has another operator between two numbers than the input `text`, whose tokens have `spans`."""
    gaps = ((i + k, j + k) for i, j, n in runs for k in range(1, n)) if _SUM.search(text) else ()
    for own, token in gaps:
        if _SUM.fullmatch(around := text[spans[own - 1][1] - 1 : spans[own][0] + 1]):
            ours, theirs = (set(_OPERATOR.findall(_plain(gap))) for gap in (around, page.gap(token)))
            if theirs and not ours & theirs:
                return True
    return False


def outdone(copies: Sequence[Whole], page: HitPage) -> Iterator[int]:
    """Yield the short ones among a benchmark's copies where the text is that of another item.

    The other has the same tokens and just the symbols that stand there, or it runs on past them in mid-sentence.
    """
    order = sorted(range(len(copies)), key=lambda n: (copies[n].first, -copies[n].last))
    widest = (0, 0)
    for (first, last), group in groupby(order, lambda n: copies[n][:2]):
        alike = list(group)
        edges = [edge for edge, beyond in ((first, widest[0] < first), (last, widest[1] > last)) if beyond]
        if last <= widest[1] and not all(_SETS_APART.search(page.gap(edge)) for edge in edges):
            yield from (n for n in alike if copies[n].is_short)
        elif len(alike) > 1:
            there = _symbols(page.text[slice(*page.span(first, last))])
            others = [n for n in alike if _symbols(copies[n].typed) != there]
            yield from (n for n in others if copies[n].is_short and len(others) < len(alike))
        widest = (first, last) if last > widest[1] else widest


def _symbols(text: str) -> list[tuple[str, int]]:
    """Return each symbol, with its place among the symbols, letters and digits."""
    kept = (character for character in _plain(text) if character.isalnum() or character in _SYMBOLS)
    return [(character, place) for place, character in enumerate(kept) if character in _SYMBOLS]


def _plain(text: str) -> str:
    return unwrapped(text).translate(_SPELLINGS)
