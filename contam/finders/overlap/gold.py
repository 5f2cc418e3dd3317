"""Find the sentences of tagging benchmarks inside annotated text: take the annotation out, match, and compare tags."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from contam.benchmarks.item import Benchmark, Item
from contam.corpus.batch import Batch, pack
from contam.finders.labels.reader import AnnotationReader, TagReading
from contam.finders.labels.stripped import strip
from contam.finders.labels.tagsets import TagSet, gold_tag_set, load_tag_set
from contam.finders.overlap.gold_tags import Gold
from contam.finders.overlap.matcher import COPIES, Copy, Matcher
from contam.progress import log
from contam.shipped import shipped
from contam.text.characters import Characters
from contam.text.tokens import tokenise

_END = np.array([0, 1])  # of a span, which stands one after its last byte


class TaggedMatcher(Matcher):
    """Adds the copies that tags break up. A copy's answer is its tags, where they agree with the gold ones."""

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._tagged = [number for number, one in enumerate(benchmarks) if any(item.tags for item in one.items)]
        tagged = [benchmarks[number] for number in self._tagged]
        spelt_out = [[Item(item.id, item.row, " ".join(item.words)) for item in one.items] for one in tagged]
        # A treebank writes "gon na" for "gonna", so such sentences are sought in both spellings.
        self._respelt = [
            (number, n)
            for number, items in zip(self._tagged, spelt_out, strict=True)
            for n in _differing(benchmarks[number].items, items)
        ]
        extras = [spelt_out[self._tagged.index(number)][n] for number, n in self._respelt]
        super().__init__([one.items for one in benchmarks] + [extras] * bool(extras))
        self._extra, self._words = len(benchmarks), Matcher(spelt_out)
        self._tag_sets = {number: _sought(benchmarks[number]) for number in self._tagged}
        self._golds: dict[tuple[int, int], Gold] = {}
        # Tags of another task break a sentence up just as well.
        others = [load_tag_set(name) for name in shipped("labels") if name not in {one.label_task for one in tagged}]
        own = [tag_set for tag_set in self._tag_sets.values() if tag_set.tags]
        self._own_reader, self._other_reader = AnnotationReader(own, lenient=True), AnnotationReader(others)

    def lookup(self) -> None:
        """Tags break up the phrases that an index could look for."""

    def copies(self, batch: Batch, most: int = COPIES) -> Iterator[tuple[int, str, list[Copy]]]:
        found = {
            document: [self._of_input(c, *self._respelt[c.item]) if c.benchmark == self._extra else c for c in copies]
            for document, _, copies in super().copies(batch, most)
        }
        plain = {document: list(copies) for document, copies in found.items()}
        own = list(self._own_reader.read(batch))
        for reading in chain(own, self._other_reader.read(batch, own)):
            for document, copy in self._among_words(batch, reading, most) if len(reading.annotations) else ():
                found.setdefault(document, []).append(copy)
            for document in plain.keys() & reading.regions["document"].tolist():
                answered = {
                    (copy.benchmark, copy.item) for copy in found[document] if copy.answer and copy.coverage == 1
                }
                self._add_answers(
                    batch, reading, document, [c for c in plain[document] if (c.benchmark, c.item) not in answered]
                )
        yield from ((document, batch.text(document), found[document]) for document in sorted(found))

    def _gold(self, benchmark: int, item: int) -> Gold:
        if (benchmark, item) not in self._golds:
            self._golds[benchmark, item] = Gold(self.patterns[benchmark].items[item], self._tag_sets[benchmark])
        return self._golds[benchmark, item]

    def _of_input(self, copy: Copy, benchmark: int, item: int) -> Copy:
        """Turn a copy of an item's words into one of its input."""
        gold = self._gold(benchmark, item)
        spans = [gold.places[gold.word_at(edge - k % 2)][k % 2] for k, edge in enumerate(copy.item_spans)]
        copy.benchmark, copy.item, copy.item_spans = benchmark, item, spans
        return copy

    def _add_answers(self, batch: Batch, reading: TagReading, document: int, copies: list[Copy]) -> None:
        copies = [c for c in copies if self._tag_sets.get(c.benchmark) is reading.tag_set and not c.is_context]
        if not copies:
            return
        characters = _characters(batch, document)
        places = characters.places(np.array([(copy.document_spans[0], copy.document_spans[-1]) for copy in copies]))
        for copy, (start, end) in zip(copies, places.tolist(), strict=True):
            gold = self._gold(copy.benchmark, copy.item)
            if answer := gold.beside(batch.data, reading, document, copy.document_spans[0], (start, end)):
                copy.answer = tuple(characters.at(np.array(answer)).tolist())

    def _among_words(self, batch: Batch, reading: TagReading, most: int) -> Iterator[tuple[int, Copy]]:
        stripped, tag_set = strip(batch, reading), reading.tag_set
        words, tokens = stripped.batch, None
        # A word with no tag has the owner -1.
        types = np.array([*map(tag_set.bare, tag_set.tags), None], object)[np.append(reading.annotations["tag"], -1)]
        for place, _, copies in self._words.copies(words, most):
            tokens, document = tokens or tokenise(words.data, words.offsets), words.lines.item(place)
            first, last = tokens.bounds[place : place + 2].tolist()
            places = _characters(words, place).places(tokens.spans(place, first, last))
            characters, owners = _characters(batch, document), stripped.owners[places[:, 0]]
            # For each token: where its tag, and then it, start and end in the document.
            marks = np.stack([reading.annotations[edge][owners] for edge in ("start", "end")], 1)
            edges = characters.at(np.concatenate([marks, stripped.origins[places - _END] + _END], 1))
            found = types[owners]
            for copy in copies:
                benchmark, runs = self._tagged[copy.benchmark], [(i, j - first, n) for i, j, n in copy.runs]
                # Sorted, since the words of parallel lists can stand in another order than their tags.
                copy.document_spans = sorted(
                    e for _, j, n in runs for e in (edges.item(j, 2), edges.item(j + n - 1, 3))
                )
                if self._tag_sets[benchmark] is tag_set:
                    own = self._token_words(copy.benchmark, copy.item)
                    tags = {
                        word: tag
                        for i, j, n in runs
                        for word, tag in zip(own[i : i + n], found[j : j + n].tolist(), strict=True)
                    }
                    if self._gold(benchmark, copy.item).agrees(tags):
                        rows = (
                            pair
                            for _, j, n in runs
                            for pair in zip(found[j : j + n].tolist(), edges[j : j + n, :2].tolist(), strict=True)
                        )
                        tagged = [span for tag, span in rows if tag]
                        copy.answer = min(tagged)[0], max(tagged)[1]
                yield document, self._of_input(copy, benchmark, copy.item)

    def _token_words(self, tagged: int, item: int) -> list[int]:
        """Return the word that each token of a sentence is in."""
        gold = self._gold(self._tagged[tagged], item)
        if not gold.token_words:
            gold.token_words = list(map(gold.word_at, self._words.patterns[tagged].spans(item)[:, 0].tolist()))
        return gold.token_words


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
    words = [tokens.words(first, last) for first, last in zip(tokens.bounds, tokens.bounds[1:], strict=False)]
    return [n for n, other in enumerate(words[len(items) :]) if other and other != words[n]]


def _characters(batch: Batch, document: int) -> Characters:
    return Characters(batch.data, batch.offsets.item(document), batch.offsets.item(document + 1))
