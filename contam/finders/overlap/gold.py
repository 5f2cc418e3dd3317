"""Find the sentences of tagging benchmarks inside annotated text: take the annotation out, match, and compare tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from contam.benchmarks.item import Benchmark, Item
from contam.corpus.batch import Batch, pack
from contam.finders.answers.page import Span
from contam.finders.labels.reader import AnnotationReader, TagReading
from contam.finders.labels.stripped import strip
from contam.finders.labels.tagsets import TagSet, gold_tag_set, load_tag_set
from contam.finders.overlap.copies import Copy
from contam.finders.overlap.gold_tags import Gold
from contam.finders.overlap.matcher import Matcher
from contam.progress import log
from contam.shipped import shipped
from contam.text.arrays import Integers
from contam.text.characters import Characters
from contam.text.tokens import Tokens, tokenise

_ANNOTATED = 18  # the information that tags lend a sentence: enough for five words, unless all are the commonest


@dataclass(frozen=True, slots=True)
class _TaggedTokens:
    """The tokens of a document with its annotation taken out. Starts and ends are characters of the original."""

    first: int  # the number of its first token in the batch
    starts: Integers
    ends: Integers
    types: NDArray[np.object_]  # of each token's tag, or None
    tag_starts: Integers
    tag_ends: Integers

    def run(self, token: int, length: int) -> slice:
        """Return where some tokens of the batch are in these arrays."""
        return slice(token - self.first, token - self.first + length)

    def spans(self, copy: Copy) -> list[int]:
        """Return the starts and ends of a copy's runs."""
        edges = []
        for _, token, length in copy.runs:
            run = self.run(token, length)
            edges += [self.starts.item(run.start), self.ends.item(run.stop - 1)]
        return sorted(edges)  # the words of parallel lists can stand in another order than their tags

    def types_by_word(self, copy: Copy, token_words: list[int]) -> dict[int, str | None]:
        """Return the type that a copy gives each word of its item."""
        types: dict[int, str | None] = {}
        for item_token, token, length in copy.runs:
            words = token_words[item_token : item_token + length]
            types.update(zip(words, self.types[self.run(token, length)].tolist(), strict=True))
        return types

    def tags_span(self, copy: Copy) -> Span:
        """Return the characters from a copy's first tag to its last."""
        spans = []
        for _, token, length in copy.runs:
            run = self.run(token, length)
            tags = zip(
                self.types[run].tolist(), self.tag_starts[run].tolist(), self.tag_ends[run].tolist(), strict=True
            )
            spans += [(start, end) for tag_type, start, end in tags if tag_type]
        return min(spans)[0], max(spans)[1]


class _TaggedWords:
    """The words of a batch with its annotation taken out, and the way back to their places and tags."""

    def __init__(self, batch: Batch, reading: TagReading) -> None:
        self._original = batch
        self._annotations = reading.annotations
        self._stripped = strip(batch, reading)
        self.batch = self._stripped.batch
        # By annotation, and then None, which is where the -1 of a word with no tag leads.
        bare_tags = [reading.tag_set.bare(tag) for tag in reading.tag_set.tags]
        self._types = np.array([*bare_tags, None], object)[np.append(reading.annotations["tag"], -1)]

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenise(self.batch.data, self.batch.offsets)

    def document(self, place: int) -> int:
        """Return the document of the original batch that is at a place of this one."""
        return self.batch.lines.item(place)

    def tokens(self, place: int) -> _TaggedTokens:
        first, end = self._tokens.bounds[place : place + 2].tolist()
        starts, ends = _characters(self.batch, place).places(self._tokens.spans(place, first, end)).T
        origins, owners = self._stripped.origins, self._stripped.owners[starts]
        in_bytes = [
            origins[starts],
            origins[ends - 1] + 1,  # by the last byte, since the next may come from elsewhere
            self._annotations["start"][owners],
            self._annotations["end"][owners],
        ]
        starts, ends, tag_starts, tag_ends = _characters(self._original, self.document(place)).at(np.array(in_bytes))
        return _TaggedTokens(first, starts, ends, self._types[owners], tag_starts, tag_ends)


class TaggedMatcher(Matcher):
    """Adds the copies that tags break up. A copy's answer is its tags, where they agree with the gold ones."""

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._tagged = [number for number, one in enumerate(benchmarks) if any(item.tags for item in one.items)]
        spelt_out = [_spelt_out(benchmarks[number]) for number in self._tagged]
        # A treebank writes "gon na" for "gonna", so such sentences are sought in both spellings.
        self._respelt: list[tuple[int, int]] = []  # the benchmark and item of each extra item
        extra_items = []
        for number, items in zip(self._tagged, spelt_out, strict=True):
            for item in _differing(benchmarks[number].items, items):
                self._respelt.append((number, item))
                extra_items.append(items[item])
        item_lists = [one.items for one in benchmarks]
        super().__init__([*item_lists, extra_items] if extra_items else item_lists)
        self._extra_benchmark = len(benchmarks)
        self._word_matcher = Matcher(spelt_out, given=_ANNOTATED)
        self._golds: dict[tuple[int, int], Gold] = {}

        self._tag_sets = {number: _sought(benchmarks[number]) for number in self._tagged}
        own = [tag_set for tag_set in self._tag_sets.values() if tag_set.tags]
        self._own_reader = AnnotationReader(own, lenient=True)
        # Tags of another task break a sentence up just as well.
        self._other_reader = AnnotationReader(_other_tag_sets([benchmarks[number] for number in self._tagged]))

    def lookup(self) -> None:
        """Tags break up the phrases that an index could look for."""

    def copies(self, batch: Batch, every: bool = False) -> Iterator[tuple[int, str, list[Copy]]]:
        plain = {
            document: [self._as_spelt_in_input(copy) for copy in copies]
            for document, _, copies in super().copies(batch, every)
        }
        found = {document: list(copies) for document, copies in plain.items()}
        own = list(self._own_reader.read(batch))
        for reading in chain(own, self._other_reader.read(batch, own)):
            for document, copy in self._among_words(batch, reading, every):
                found.setdefault(document, []).append(copy)
            for document in plain.keys() & reading.regions["document"].tolist():
                self._add_answers(batch, reading, document, _unanswered(plain[document], found[document]))
        for document in sorted(found):
            yield document, batch.text(document), found[document]

    def _gold(self, benchmark: int, item: int) -> Gold:
        if (benchmark, item) not in self._golds:
            self._golds[benchmark, item] = Gold(self.patterns[benchmark].items[item], self._tag_sets[benchmark])
        return self._golds[benchmark, item]

    def _as_spelt_in_input(self, copy: Copy) -> Copy:
        if copy.benchmark != self._extra_benchmark:
            return copy
        benchmark, item = self._respelt[copy.item]
        return self._of_input(copy, benchmark, item)

    def _of_input(self, copy: Copy, benchmark: int, item: int) -> Copy:
        """Turn a copy of an item's words into one of its input."""
        copy.benchmark = benchmark
        copy.item = item
        copy.item_spans = self._gold(benchmark, item).in_input(copy.item_spans)
        return copy

    def _add_answers(self, batch: Batch, reading: TagReading, document: int, copies: list[Copy]) -> None:
        """Give plain copies the tags that stand beside them."""
        copies = [
            copy for copy in copies if self._tag_sets.get(copy.benchmark) is reading.tag_set and not copy.is_context
        ]
        if not copies:
            return
        characters = _characters(batch, document)
        places = characters.places(np.array([(copy.document_spans[0], copy.document_spans[-1]) for copy in copies]))
        for copy, (start, end) in zip(copies, places.tolist(), strict=True):
            gold = self._gold(copy.benchmark, copy.item)
            if answer := gold.beside(batch.data, reading, document, copy.document_spans[0], (start, end)):
                copy.answer = tuple(characters.at(np.array(answer)).tolist())

    def _among_words(self, batch: Batch, reading: TagReading, every: bool) -> Iterator[tuple[int, Copy]]:
        """Yield the copies that show once the annotation is taken out, each with its document."""
        if not len(reading.annotations):
            return
        words = _TaggedWords(batch, reading)
        for place, _, copies in self._word_matcher.copies(words.batch, every):
            tokens = words.tokens(place)
            for copy in copies:
                benchmark = self._tagged[copy.benchmark]
                copy.document_spans = tokens.spans(copy)
                if self._tag_sets[benchmark] is reading.tag_set:
                    types = tokens.types_by_word(copy, self._token_words(copy.benchmark, copy.item))
                    if self._gold(benchmark, copy.item).agrees(types):
                        copy.answer = tokens.tags_span(copy)
                yield words.document(place), self._of_input(copy, benchmark, copy.item)

    def _token_words(self, tagged: int, item: int) -> list[int]:
        """Return the word that each token of a sentence is in."""
        gold = self._gold(self._tagged[tagged], item)
        if not gold.token_words:
            gold.token_words = list(map(gold.word_at, self._word_matcher.patterns[tagged].spans(item)[:, 0].tolist()))
        return gold.token_words


def _spelt_out(benchmark: Benchmark) -> list[Item]:
    """Return a benchmark's items with a space between every two words."""
    return [Item(item.id, item.row, " ".join(item.words)) for item in benchmark.items]


def _other_tag_sets(tagged: Sequence[Benchmark]) -> list[TagSet]:
    own_tasks = {benchmark.label_task for benchmark in tagged}
    return [load_tag_set(name) for name in shipped("labels") if name not in own_tasks]


def _unanswered(copies: list[Copy], found: list[Copy]) -> list[Copy]:
    """Return the copies of items that have not been `found` whole and with their answer."""
    answered = {(copy.benchmark, copy.item) for copy in found if copy.answer and copy.coverage == 1}
    return [copy for copy in copies if (copy.benchmark, copy.item) not in answered]


def _sought(benchmark: Benchmark) -> TagSet:
    """Return the tags of a benchmark that can be sought, and warn of the copies that may be missed."""
    tag_set = gold_tag_set(benchmark)
    lost = {tag for item in benchmark.items for tag in item.tags}.difference(tag_set.tags)
    if named := sorted(tag for tag in lost if not tag_set.tags or any(map(str.isalnum, tag))):
        log.warning(
            f"{benchmark.name}: {len(named):,} of its tags, such as {named[0][:20]!r}, have no letter or are too long "
            "or too many to search for. Sentences are found as plain text, but may be missed where these tags break "
            "them up, and these tags are not compared."
        )
    elif not tag_set.anchors:
        log.warning(
            f"{benchmark.name}: none of its tags is distinctive. Sentences are found as plain text, but annotated "
            "copies may be missed, or be reported without their answer."
        )
    return tag_set


def _differing(items: Sequence[Item], others: Sequence[Item]) -> list[int]:
    """Return the places at which two lists of items have inputs with different tokens."""
    tokens = tokenise(*pack([item.input for item in (*items, *others)]))
    words = [tokens.words(first, last) for first, last in pairwise(tokens.bounds)]
    return [n for n, other in enumerate(words[len(items) :]) if other and other != words[n]]


def _characters(batch: Batch, document: int) -> Characters:
    return Characters(batch.data, batch.offsets.item(document), batch.offsets.item(document + 1))
