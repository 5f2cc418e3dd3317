"""Read the annotation out of a batch of documents: hits, then regions, atoms, pairs, passages and annotations."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from contam.corpus.batch import Batch, pack
from contam.finders.labels.arrays import ANNOTATION, Records
from contam.finders.labels.atoms import TAG
from contam.finders.labels.cutting import cut
from contam.finders.labels.judge import LEAST_VARIED, is_annotation, might_be_annotation
from contam.finders.labels.lexer import Lexicon, padded
from contam.finders.labels.notations import NOTATION_OF_FORM, pair_tags
from contam.finders.labels.passages import Passage, gather_passages, write_annotations
from contam.finders.labels.regions import MEANING, find_regions, has_other_tags, own_hits
from contam.finders.labels.roles import UNITS, tag_roles
from contam.finders.labels.tagsets import TagSet
from contam.finders.labels.vocabulary import build_vocabulary
from contam.text.arrays import Bytes, Flags, Integers

_BYTES_AT_A_TIME = 1 << 18  # of regions, so that their atoms stay in the processor's cache


@dataclass(frozen=True, slots=True)
class TagReading:
    """What a batch holds of one tag set, in order. arrays.py describes the records."""

    tag_set: TagSet
    hits: Records
    regions: Records
    annotations: Records

    def between(self, document: int, start: int, end: int) -> tuple[Records, Records]:
        """Return the hits and annotations of a document that begin in some bytes."""
        return _between(self.hits, document, start, end), _between(self.annotations, document, start, end)


class AnnotationReader:
    """If `lenient`, every tag that has a word counts as annotation: for callers that have other evidence."""

    def __init__(self, tag_sets: Sequence[TagSet], lenient: bool = False) -> None:
        all_tags = list(dict.fromkeys(tag for tag_set in tag_sets for tag in tag_set.tags))
        self._lexicon = Lexicon.of(all_tags)
        self._set_readers = [_SetReader(tag_set, all_tags, lenient) for tag_set in tag_sets]

    def read(self, batch: Batch, known: Sequence[TagReading] = ()) -> Iterator[TagReading]:
        """Yield a reading for each tag set that has a region in the batch.

        Regions whose tags only add columns to the annotation that is `known` are passed over.
        """
        data = padded(batch.data)
        all_hits = self._lexicon.hits(data, batch.offsets)
        for set_reader in self._set_readers:
            if reading := set_reader.read(data, batch.offsets, all_hits, known):
                yield reading


class _SetReader:
    """The stages after the lexer, for one tag set."""

    def __init__(self, tag_set: TagSet, all_tags: Sequence[str], lenient: bool) -> None:
        self._tag_set = tag_set
        self._lenient = lenient
        self._unit = UNITS[tag_set.unit]
        self._vocabulary = build_vocabulary(tag_set.glosses)
        self._roles = tag_roles(tag_set, lenient)
        self._meanings = _meanings(tag_set, all_tags)

    def read(self, data: Bytes, offsets: Integers, all_hits: Records, known: Sequence[TagReading]) -> TagReading | None:
        hits = own_hits(all_hits, self._meanings)
        regions = find_regions(data, offsets, hits, self._roles, self._lenient)
        for other in known:
            if len(regions):
                regions = regions[has_other_tags(regions, hits, self._roles, other.annotations)]
        if not len(regions):
            return None
        rounds = np.cumsum(regions["end"] - regions["start"]) // _BYTES_AT_A_TIME
        splits = np.flatnonzero(np.diff(rounds)) + 1
        found = [self._annotations(data, hits, some) for some in np.split(regions, splits)]
        # As plain numbers, which NumPy copies many times as fast as records.
        annotations = np.concatenate([some.view(np.int32) for some in found]).view(ANNOTATION)
        return TagReading(self._tag_set, hits, regions, annotations)

    def _annotations(self, data: Bytes, hits: Records, regions: Records) -> Records:
        atoms = cut(data, regions, hits, self._roles, self._unit, self._vocabulary)
        tags = np.flatnonzero(atoms["kind"] == TAG)
        pair_tags(data, atoms, tags, len(regions), self._unit)
        passages = gather_passages(data, atoms, tags, len(self._roles), self._unit)
        return write_annotations(atoms, tags, regions, self._judge(passages))

    def _judge(self, passages: Records) -> Flags:
        """Mark the passages to keep."""
        accepts = might_be_annotation if self._lenient else is_annotation
        kept: Flags = passages["varied"] >= (0 if self._lenient else LEAST_VARIED)  # most end here, outside Python
        candidates = map(Passage._make, passages[kept].tolist())
        kept[kept] = [accepts(passage, NOTATION_OF_FORM[passage.form]) for passage in candidates]
        return kept


def _meanings(tag_set: TagSet, all_tags: Sequence[str]) -> Records:
    """The lexer reports another set's B-PER where this one has PER, so look for this set's tags inside every tag."""
    spelt, offsets = pack(all_tags)
    inside = Lexicon.of(tag_set.tags).hits(padded(spelt), offsets)
    outer, firsts = np.unique(inside["document"], return_index=True)
    inner = inside[firsts]
    meanings = np.zeros(len(all_tags), MEANING)
    meanings["tag"] = -1
    meanings["tag"][outer] = inner["tag"]
    meanings["offset"][outer] = inner["start"] - offsets[outer]
    meanings["length"][outer] = inner["end"] - inner["start"]
    return meanings


def _between(records: Records, document: int, start: int, end: int) -> Records:
    starts = records["start"]  # NumPy's own search would copy these
    near = records[bisect_left(starts, start) : bisect_left(starts, end)]
    of_document: Records = near.compress(near["document"] == document)
    return of_document
