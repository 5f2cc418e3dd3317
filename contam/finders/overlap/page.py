"""A document that has a hit: its words, and what stands between them."""

import re
from collections.abc import Iterator

from contam.text.plain import unwrapped
from contam.text.tokens import Tokens

Span = tuple[int, int]  # a start and an end

_CELL_BREAK = re.compile(r"""[\n\t|<"\]}]|',""")


class HitPage:
    """Tokens `low` up to `high` of one text, by their positions among the batch's tokens."""

    def __init__(self, tokens: Tokens, document: int, low: int, high: int) -> None:
        self.tokens = tokens
        self.low = max(low, tokens.bounds.item(document))
        self.high = min(high, tokens.bounds.item(document + 1))
        self.text = tokens.data[tokens.offsets.item(document) : tokens.offsets.item(document + 1)].decode()
        self._spans = tokens.spans(document, self.low, self.high)

    def words(self, first: int, last: int) -> list[bytes]:
        first, last = max(first, self.low), min(last, self.high)
        return self.tokens.words(first, last) if first < last else []

    def find(self, part: list[bytes], first: int, last: int) -> Iterator[int]:
        """Yield each token at which `part` begins, if it lies within tokens `first` up to `last`."""
        first, last = max(first, self.low), min(last, self.high)
        # Most windows lack it, and need not be cut into words.
        if part and first < last and b" %s " % part[0] in b" " + self.tokens.spelt(first, last):
            yield from (first + at for at in places(self.tokens.words(first, last), part))

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Return the characters that tokens `first` up to `last` take."""
        return self._spans.item(first - self.low, 0), self._spans.item(last - 1 - self.low, 1)

    def gap(self, token: int) -> str:
        """Return the punctuation and space before a token, unwrapped. The text begins and ends with a line break."""
        if token <= self.low:
            return "\n"
        start = self._spans.item(min(token, self.high) - 1 - self.low, 1)
        if token < self.high:
            gap = self.text[start : self._spans.item(token - self.low, 0)]
        else:
            gap = self.text[start : start + 8] + "\n"
        return unwrapped(gap) if "\\" in gap or "&" in gap else gap

    def breaks(self, token: int) -> bool:
        """Say whether a new line, cell or field begins at a token."""
        return _CELL_BREAK.search(self.gap(token)) is not None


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
