"""A document that has a hit: its words, and what stands between them."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from contam.text.arrays import Integers
from contam.text.plain import unwrapped
from contam.text.tokens import Tokens

Span = tuple[int, int]  # a start and an end

_CELL_BREAK = re.compile(r"""[\n\t|<"\]}]|',""")
_LONGEST_GAP = 2000  # characters; of a longer one, only the two ends are read


class HitPage:
    """Tokens `low` up to `high` of one text, by their positions among the batch's tokens."""

    def __init__(self, tokens: Tokens, document: int, low: int, high: int) -> None:
        self.tokens = tokens
        self.low = max(low, tokens.bounds.item(document))
        self.high = min(high, tokens.bounds.item(document + 1))
        self._document = document

    @cached_property
    def text(self) -> str:
        offsets = self.tokens.offsets
        return self.tokens.data[offsets.item(self._document) : offsets.item(self._document + 1)].decode()

    @cached_property
    def _spans(self) -> Integers:
        return self.tokens.spans(self._document, self.low, self.high)

    @cached_property
    def _starts(self) -> Integers:
        return self._spans[:, 0].copy()

    def words(self, first: int, last: int) -> list[bytes]:
        first, last = max(first, self.low), min(last, self.high)
        return self.tokens.words(first, last) if first < last else []

    def word(self, token: int) -> bytes:
        """Return one token, or nothing beyond the page."""
        return self.tokens.spelt(token, token + 1).rstrip() if self.low <= token < self.high else b""

    def find(self, part: list[bytes], first: int, last: int) -> Iterator[int]:
        """Yield each token at which `part` begins, if it lies within tokens `first` up to `last`."""
        first, last = max(first, self.low), min(last, self.high)
        if not part or first >= last:
            return
        spelt = b" " + self.tokens.spelt(first, last)
        sought = b" %s " % part[0]
        starts = self.tokens.starts[first:last]
        offset = spelt.find(sought)
        while offset >= 0:
            at = first + int(starts.searchsorted(starts[0] + offset))
            if len(part) == 1 or (at + len(part) <= last and self.tokens.words(at, at + len(part)) == part):
                yield at
            offset = spelt.find(sought, offset + 1)

    def span(self, first: int, last: int) -> Span:
        """Return the characters that tokens `first` up to `last` take."""
        return self._spans.item(first - self.low, 0), self._spans.item(last - 1 - self.low, 1)

    def start(self, token: int) -> int:
        """Return the character at which a token starts. Past the last token, that is a little after it."""
        if token < self.high:
            return self._spans.item(max(token - self.low, 0), 0)
        return min(len(self.text), self._spans.item(-1, 1) + _LONGEST_GAP)

    def end(self, token: int) -> int:
        """Return the character at which the token before this one ends. Before the first, that is a little earlier."""
        if token > self.low:
            return self._spans.item(min(token, self.high) - 1 - self.low, 1)
        return max(0, self._spans.item(0, 0) - _LONGEST_GAP)

    def token_from(self, character: int) -> int:
        """Return the first token that starts at a character or after it."""
        return self.low + int(self._starts.searchsorted(character))

    def typed_gap(self, token: int) -> str:
        """Return what stands before a token, as it was typed. The text begins and ends with a line break."""
        gap = self.text[self.end(token) : self.start(token)]
        if len(gap) > 2 * _LONGEST_GAP:
            gap = gap[:_LONGEST_GAP] + gap[-_LONGEST_GAP:]
        if token <= self.low:
            return "\n" + gap
        return gap + "\n" if token >= self.high else gap

    def gap(self, token: int) -> str:
        """Return the punctuation and space before a token, unwrapped."""
        return read_through(self.typed_gap(token))

    def breaks(self, token: int) -> bool:
        """Say whether a new line, cell or field begins at a token."""
        return _CELL_BREAK.search(self.gap(token)) is not None


def read_through(text: str) -> str:
    """Unwrap a piece of text. Most pieces need nothing done, and most others have been seen before."""
    if text.isascii() and "\\" not in text and "&" not in text and "<" not in text:
        return text
    return _unwrapped(text) if len(text) < 40 else unwrapped(text)


_unwrapped = lru_cache(4096)(unwrapped)


def places(words: list[bytes], part: list[bytes]) -> Iterator[int]:
    """Yield each index at which `words` holds `part`."""
    at = -1
    try:
        while part:
            at = words.index(part[0], at + 1)
            if words[at : at + len(part)] == part:
                yield at
    except ValueError:
        return
