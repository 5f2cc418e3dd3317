"""Read the annotation out of a batch of documents, by running the compiled stages in order."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from contam.corpus.batch import Batch, pack
from contam.finders.labels import shapes as s
from contam.finders.labels.atoms import EDGES, cut, vocabulary
from contam.finders.labels.classes import pair_texts
from contam.finders.labels.fields import pair_records, pair_tuples
from contam.finders.labels.inline import pair_inline
from contam.finders.labels.judge import LEAST_VARIED, Passage, is_annotation, might_be_annotation
from contam.finders.labels.lexer import Lexicon, padded
from contam.finders.labels.parallel import mark_lists, pair_lists
from contam.finders.labels.passages import PASSAGE, gather, write_out
from contam.finders.labels.regions import find_regions, holds_more, own_hits
from contam.finders.labels.rows import pair_rows
from contam.finders.labels.series import SERIES
from contam.finders.labels.shapes import Records
from contam.finders.labels.tagsets import TagSet
from contam.text.arrays import Bytes, Integers

_UNITS = {"token": s.TOKEN, "span": s.SPAN, "text": s.TEXT}


@dataclass(frozen=True, slots=True)
class TagReading:
    """What a batch holds of one tag set, in order. Places are bytes of the batch's data."""

    tag_set: TagSet
    hits: Integers  # document, start, end and tag of every occurrence
    regions: Records
    annotations: Records

    def between(self, document: int, start: int, end: int) -> tuple[Integers, Records]:
        """Return the hits and annotations of a document that begin in some bytes."""
        places, annotated = self.hits[:, 1], self.annotations["start"]  # NumPy's own search would copy these
        hits = self.hits[bisect_left(places, start) : bisect_left(places, end)]
        annotations = self.annotations[bisect_left(annotated, start) : bisect_left(annotated, end)]
        return hits[hits[:, 0] == document], annotations[annotations["document"] == document]


class AnnotationReader:
    """If `lenient`, every tag that has a word counts as annotation: for callers that have other evidence."""

    def __init__(self, tag_sets: Sequence[TagSet], lenient: bool = False) -> None:
        symbols = list(dict.fromkeys(tag for tag_set in tag_sets for tag in tag_set.tags))
        self._lexicon = Lexicon.of(symbols)
        self._sets = [_Compiled(tag_set, symbols, lenient) for tag_set in tag_sets]

    def read(self, batch: Batch, known: Sequence[TagReading] = ()) -> Iterator[TagReading]:
        """Yield a reading for each tag set that has a region in the batch.

        Regions whose tags only add columns to the annotation that is `known` are passed over.
        """
        data = padded(batch.data)
        hits = self._lexicon.hits(data, batch.offsets)
        for compiled in self._sets:
            own = own_hits(hits, compiled.meanings)
            regions = np.empty(len(own), s.REGION)
            regions = regions[: find_regions(data, batch.offsets, own, compiled.roles, compiled.lenient, regions)]
            for other in known if len(regions) else ():
                regions = regions[holds_more(regions, own, compiled.roles, other.annotations)]
            if len(regions):
                yield TagReading(compiled.tag_set, own, regions, compiled.annotations(data, own, regions))


class _Compiled:
    def __init__(self, tag_set: TagSet, symbols: Sequence[str], lenient: bool) -> None:
        self.tag_set, self.lenient, self.unit = tag_set, lenient, _UNITS[tag_set.unit]
        self.vocabulary = vocabulary(tag_set.glosses)
        # Where an index could be asked for the anchors, nothing but an anchor may give a row.
        loose = lenient or (tag_set.unit == "span" and tag_set.upper_runs() is None)
        self.roles = np.array([_role(tag_set, tag, loose) for tag in tag_set.tags], np.int16)
        # The lexer reports another set's B-PER where this one has PER, so look for this set's tags in every symbol.
        spelt, offsets = pack(symbols)
        inside = Lexicon.of(tag_set.tags).hits(padded(spelt), offsets)[::-1]
        symbol, start, end, tag = inside.T
        self.meanings = np.full((len(symbols), 3), -1, np.int64)
        self.meanings[symbol] = np.stack([tag, start - offsets[symbol], end - start], 1)

    def annotations(self, data: Bytes, hits: Integers, regions: Records) -> Records:
        sizes = regions["end"] - regions["start"]
        pieces = np.flatnonzero(np.diff(np.cumsum(sizes) >> 18)) + 1  # a few at a time, to stay in the cache
        found = [self._annotations(data, hits, some) for some in np.split(regions, pieces)]
        # As plain numbers, which NumPy copies many times as fast as records.
        return np.concatenate([some.view(np.int32) for some in found]).view(s.ANNOTATION)

    def _annotations(self, data: Bytes, hits: Integers, regions: Records) -> Records:
        atoms = np.empty(int((regions["end"] - regions["start"]).sum()) + EDGES * (len(regions) + 2), s.ATOM)
        atoms = atoms[: cut(data, regions, hits, self.roles, self.unit, self.vocabulary, atoms)]
        tags = np.flatnonzero(atoms["kind"] == s.TAG)
        if self.unit == s.TEXT:
            pair_texts(atoms, tags)
        else:
            if mark_lists(atoms, tags, listed := np.zeros(len(regions), np.bool_)):
                series, cells = np.empty(4 * len(atoms), SERIES), np.empty((5 * len(atoms), 2), np.int64)
                pair_lists(data, atoms, listed, series, cells)
            pair_records(atoms, tags)
            pair_inline(data, atoms, tags, self.unit)
            pair_tuples(atoms, tags)
            pair_rows(atoms, tags, self.unit)
        passages, found = np.zeros(len(tags), PASSAGE), np.empty(len(tags) + 1, s.ANNOTATION)
        passages = passages[: gather(data, atoms, tags, len(self.roles), self.unit, passages)]
        kept = passages["varied"] >= (0 if self.lenient else LEAST_VARIED)
        judge = might_be_annotation if self.lenient else is_annotation
        kept[kept] = [judge(Passage(*counts)) for counts in passages[kept].tolist()]
        return found[: write_out(atoms, tags, regions, kept, found)]


def _role(tag_set: TagSet, tag: str, loose: bool) -> int:
    if tag == tag_set.outside:
        return s.OUTSIDE
    role = s.ANCHOR if tag in tag_set.anchors else s.LOOSE if loose else 0
    return role | (s.PREFIXED if tag_set.bare(tag) != tag else s.NAMES if tag_set.proper else 0)
