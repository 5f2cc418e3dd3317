"""Say whether the tags that a document gives a sentence are its gold tags."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from contam.benchmarks.item import Item
from contam.finders.answers.page import Span
from contam.finders.labels.arrays import Records
from contam.finders.labels.reader import TagReading
from contam.finders.labels.tagsets import TagSet

_AGREEMENT = 0.9  # releases of one treebank differ in a few tags
_LEAST_LISTED = 2
_NEAR = 300  # bytes from a sentence to its tags
_NEAR_PER_WORD = 120
_WORD_SLACK = 20  # characters of an input that may come between two of its words
_CONTINUES_SPAN = ("I-", "E-", "L-")
_ENDS_LIST = re.compile(rb"[A-Za-z0-9\])}]|^[^,]*\n")

# A span's type, with its offsets or its letters.
_Claim = tuple[str, Span | str]


class _Hit(NamedTuple):
    start: int
    end: int
    tag: int


class Gold:
    """One sentence's words and tags. Spans are compared by type, since BIO, IOB1 and BIOES spell them differently."""

    def __init__(self, item: Item, tag_set: TagSet) -> None:
        self._item = item
        self._tag_set = tag_set
        self.types = [tag_set.bare(tag) for tag in item.tags]
        self._known = {kind for kind in set(self.types) if kind in tag_set.tags}  # punctuation is not sought
        self.starts = [0, *accumulate(len(word) + 1 for word in item.words)]  # among the words joined by spaces
        self.places: list[Span] = []  # in the item's input
        self.token_words: list[int] = []  # the word of each token, once a matcher has said
        at = 0
        for word in item.words:
            found = item.input.find(word, at, at + len(word) + _WORD_SLACK)
            self.places.append((at, at) if found < 0 else (found, found + len(word)))
            at = self.places[-1][1]

    def word_at(self, place: int) -> int:
        """Return the word at a character of the words joined by spaces."""
        return bisect_right(self.starts, place) - 1

    def in_input(self, spans: list[int]) -> list[int]:
        """Turn flat starts and ends among the words joined by spaces into places in the item's input."""
        moved = []
        for start, end in zip(spans[0::2], spans[1::2], strict=True):
            input_start, _ = self.places[self.word_at(start)]
            _, input_end = self.places[self.word_at(end - 1)]
            moved += [input_start, input_end]
        return moved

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
        start, end = sentence
        reach = _NEAR + _NEAR_PER_WORD * len(self.types)
        hits, annotations = reading.between(document, start - reach, end + reach)
        return self._stated(data, annotations, base, end) or self._listed(data, hits, sentence)

    def _stated(self, data: bytes, annotations: Records, base: int, sentence_end: int) -> Span | None:
        """Return the bytes of the stand-off annotation that states the gold spans."""
        claims = self._claims(data, annotations, sentence_end)
        if not claims:
            return None
        for gold_claims in self._gold_claims(base):
            if _mostly([claim in claims for claim in gold_claims]):
                edges = [edge for claim in gold_claims for edge in claims.get(claim, ())]
                return min(edges), max(edges)
        return None

    def _claims(self, data: bytes, annotations: Records, sentence_end: int) -> dict[_Claim, Span]:
        """Return what some annotations claim, each with the bytes of the tag nearest to the sentence."""
        rows = annotations[["start", "end", "tag", "word_start", "word_end", "offset_start", "offset_end"]].tolist()
        farthest_first = sorted(rows, key=lambda row: -abs(row[0] - sentence_end))
        claims: dict[_Claim, Span] = {}
        for start, end, tag_id, word_start, word_end, offset_start, offset_end in farthest_first:
            tag = self._tag_set.tags[tag_id]
            tag_type = self._tag_set.bare(tag)
            text = data[word_start:word_end].decode()
            if not text or offset_end - offset_start >= len(text):
                claims[tag_type, (offset_start, offset_end)] = start, end
            if text and self._tag_set.unit == "span" and tag_type == tag:
                claims[tag_type, _letters(text)] = start, end
        return claims

    def _gold_claims(self, base: int) -> Iterator[list[_Claim]]:
        """Yield the gold spans in each way that stand-off annotation counts or quotes them."""
        item, spans = self._item, self._word_spans()
        lead = next((at for at, character in enumerate(item.input) if character.isalnum()), 0)
        shift = base - lead
        numbers = range(len(item.words))
        ways_to_count = (
            self.places,  # characters of the input
            [(start, after - 1) for start, after in pairwise(self.starts)],  # of the words joined by spaces
            [(start + shift, end + shift) for start, end in self.places],  # of the document
            [(word, word + 1) for word in numbers],  # words
            [(word, word) for word in numbers],  # words, with the last one included
            [(word + 1, word + 1) for word in numbers],  # and counted from 1
        )
        for places in ways_to_count:
            yield [(self.types[first], (places[first][0], places[last][1])) for first, last in spans]
        yield [(self.types[first], _letters("".join(item.words[first : last + 1]))) for first, last in spans]

    def _word_spans(self) -> list[tuple[int, int]]:
        """Return the first and last word of each gold span."""
        spans: list[tuple[int, int]] = []
        for word, (tag, tag_type) in enumerate(zip(self._item.tags, self.types, strict=True)):
            if spans and tag.startswith(_CONTINUES_SPAN) and self.types[word - 1] == tag_type:
                first, _ = spans.pop()
                spans.append((first, word))
            elif tag_type != self._tag_set.outside and tag_type in self._known:
                spans.append((word, word))
        return spans

    def _listed(self, data: bytes, hits: Records, sentence: Span) -> Span | None:
        """Compare the list of tags just before the sentence, and the one just after it, with the gold ones."""
        start, end = sentence
        gold = [tag_type for tag_type in self.types if tag_type in self._known]
        lists = _tag_lists(data, hits)
        before = [listed for listed in lists if listed[-1].end <= start]
        after = [listed for listed in lists if listed[0].start >= end]
        for listed in before[-1:] + after[:1]:
            if [self._tag_set.bare(self._tag_set.tags[hit.tag]) for hit in listed] == gold:
                return listed[0].start, listed[-1].end
        return None


def _tag_lists(data: bytes, hits: Records) -> list[list[_Hit]]:
    """Group the hits that only punctuation separates."""
    lists: list[list[_Hit]] = []
    previous_end = 0
    for hit in map(_Hit._make, hits[list(_Hit._fields)].tolist()):
        if not lists or _ENDS_LIST.search(data[previous_end : hit.start].replace(b"\\t", b" ")):
            lists.append([])
        lists[-1].append(hit)
        previous_end = hit.end
    return [listed for listed in lists if len(listed) >= _LEAST_LISTED]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)) or text


def _mostly(agreed: list[bool]) -> bool:
    return bool(agreed) and sum(agreed) >= _AGREEMENT * len(agreed)
