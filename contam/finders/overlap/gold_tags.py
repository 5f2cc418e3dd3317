"""Say whether the tags that a document gives a sentence are its gold tags."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate

from contam.benchmarks.item import Item
from contam.finders.labels.reader import TagReading
from contam.finders.labels.tagsets import TagSet
from contam.finders.overlap.page import Span

_AGREEMENT = 0.9  # releases of one treebank differ in a few tags
_LEAST_LISTED = 2
_NEAR, _NEAR_EACH = 300, 120  # bytes from a sentence to its tags, and more for each word
_ENDS_LIST = re.compile(rb"[A-Za-z0-9\])}]|^[^,]*\n")


class Gold:
    """One sentence's words and tags. Spans are compared by type, since BIO, IOB1 and BIOES spell them differently."""

    def __init__(self, item: Item, tag_set: TagSet) -> None:
        self._item, self._tag_set = item, tag_set
        self.types = [tag_set.bare(tag) for tag in item.tags]
        self._known = {kind for kind in set(self.types) if kind in tag_set.tags}  # punctuation is not sought
        self.starts = [0, *accumulate(len(word) + 1 for word in item.words)]  # among the words joined by spaces
        self.places: list[Span] = []  # in the item's input
        self.token_words: list[int] = []  # the word of each token, once a matcher has said
        at = 0
        for word in item.words:
            found = item.input.find(word, at, at + len(word) + 20)
            self.places.append((at, at) if found < 0 else (found, found + len(word)))
            at = self.places[-1][1]

    def word_at(self, place: int) -> int:
        """Return the word at a character of the words joined by spaces."""
        return bisect_right(self.starts, place) - 1

    def agrees(self, found: Mapping[int, str | None]) -> bool:
        """Judge the type, or None, that some words were given. Words that are in no span are too many to count."""
        outside, known = self._tag_set.outside, self._known
        pairs = [(self.types[word], tag) for word, tag in found.items()]
        telling = [(gold, tag) for gold, tag in pairs if gold != outside or tag not in (outside, None)]
        return _mostly([gold == tag for gold, tag in telling or pairs if gold in known])

    def beside(self, data: bytes, reading: TagReading, document: int, base: int, sentence: Span) -> Span | None:
        """Return the bytes near a plain copy that hold its tags, as a list or by offsets.

        `base` is the character of its document at which the copy begins.
        """
        reach = _NEAR + _NEAR_EACH * len(self.types)
        hits, near = reading.between(document, sentence[0] - reach, sentence[1] + reach)
        names = ("tag", "start", "end", "word_start", "word_end", "offset_start", "offset_end")
        stated: dict[tuple[str, object], Span] = {}
        rows = near[list(names)].tolist()
        for tag, start, end, word_start, word_end, *offsets in sorted(rows, key=lambda row: -abs(row[1] - sentence[1])):
            name, text = self._tag_set.tags[tag], data[word_start:word_end].decode()
            if not text or offsets[1] - offsets[0] >= len(text):
                stated[self._tag_set.bare(name), tuple(offsets)] = start, end
            if text and self._tag_set.unit == "span" and self._tag_set.bare(name) == name:
                stated[name, _letters(text)] = start, end
        for spans in self._spans(base) if stated else ():
            if _mostly([span in stated for span in spans]):
                edges = [edge for span in spans for edge in stated.get(span, ())]
                return min(edges), max(edges)
        return self._listed(data, hits[["start", "end", "tag"]].tolist(), sentence)

    def _spans(self, base: int) -> Iterator[list[tuple[str, object]]]:
        """Yield the gold spans in each way that stand-off annotation counts or quotes them."""
        item, runs = self._item, list[list[int]]()
        for word, (tag, kind) in enumerate(zip(item.tags, self.types, strict=True)):
            if tag[:2] in ("I-", "E-", "L-") and word and self.types[word - 1] == kind and runs:
                runs[-1][1] = word
            elif kind != self._tag_set.outside and kind in self._known:
                runs.append([word, word])
        joined = [(start, after - 1) for start, after in zip(self.starts, self.starts[1:], strict=False)]
        lead = next((at for at, character in enumerate(item.input) if character.isalnum()), 0)
        for places, shift in (self.places, 0), (joined, 0), (self.places, base - lead):
            yield [(self.types[a], (places[a][0] + shift, places[b][1] + shift)) for a, b in runs]
        for first, last in (0, 1), (0, 0), (1, 1):
            yield [(self.types[a], (a + first, b + last)) for a, b in runs]
        yield [(self.types[a], _letters("".join(item.words[a : b + 1]))) for a, b in runs]

    def _listed(self, data: bytes, hits: list[list[int]], sentence: Span) -> Span | None:
        """Compare the list of tags just before the sentence, and those after it, with the gold ones."""
        gold = [kind for kind in self.types if kind in self._known]
        lists: list[list[list[int]]] = []
        for hit in hits:
            if not lists or _ENDS_LIST.search(data[lists[-1][-1][1] : hit[0]].replace(b"\\t", b" ")):
                lists.append([])
            lists[-1].append(hit)
        lists = [some for some in lists if len(some) >= _LEAST_LISTED]
        before = [some for some in lists if some[-1][1] <= sentence[0]][-1:]
        for some in before + [some for some in lists if some[0][0] >= sentence[1]][:1]:
            if [self._tag_set.bare(self._tag_set.tags[tag]) for _, _, tag in some] == gold:
                return some[0][0], some[-1][1]
        return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)) or text


def _mostly(agreed: list[bool]) -> bool:
    return bool(agreed) and sum(agreed) >= _AGREEMENT * len(agreed)
