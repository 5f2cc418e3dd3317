"""The label search, as a function from documents to rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.finder import Found, Lookup
from contam.finders.labels.arrays import Records
from contam.finders.labels.kinds import DATASET, EXAMPLE, MENTION
from contam.finders.labels.notations import NOTATION_OF_FORM
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.reader import AnnotationReader, TagReading
from contam.finders.labels.signs import INSIDE_CHARACTER
from contam.finders.labels.tables import TABLES
from contam.finders.labels.tagsets import TagSet
from contam.store.rows import Row
from contam.text.arrays import Integers
from contam.text.characters import Characters

_MARGIN = 160  # bytes of an excerpt around the evidence
_LONGEST_EXCERPT = 1500
_STRETCH_GAP = 600  # bytes between two tags of one stretch of annotation
_DATASET_ANNOTATIONS = 200
_DENSE_DATASET_ANNOTATIONS = 20  # where they fill this share of the document
_DENSE_SHARE = 0.6
_MENTION_ANCHORS = 2  # with this variety of tags, they need no cue
_MENTION_VARIETY = 3


@dataclass(slots=True)
class _TagCounts:
    """The occurrences of each tag of a set."""

    raw: Integers
    annotated: Integers


class LabelFinder:
    tables = TABLES

    def __init__(self, tag_sets: Sequence[TagSet], patterns: Sequence[Pattern] = ()) -> None:
        self.tag_sets = tag_sets
        self.patterns = patterns
        self._reader = AnnotationReader(tag_sets)
        self._counts: dict[tuple[str, str], _TagCounts] = {}  # by task and source

    def lookup(self) -> Lookup | None:
        runs: set[str] = set()
        for tag_set in self.tag_sets:
            own = tag_set.upper_runs()
            if not own:
                return None
            runs.update(own)
        return Lookup(tags=sorted(runs))

    def find(self, batch: Batch) -> Iterator[Found]:
        for reading in self._reader.read(batch):
            if rows := list(self._label_rows(batch, reading)):
                yield "labels", rows
            for pattern in self.patterns:
                if not pattern.foreign_tag(reading.tag_set) and (rows := list(_pattern_rows(batch, reading, pattern))):
                    yield "label_patterns", rows

    def flush(self) -> Iterator[Found]:
        counted, self._counts = self._counts, {}
        tags_of_task = {tag_set.name: tag_set.tags for tag_set in self.tag_sets}
        for (task, source), counts in counted.items():
            by_tag = zip(tags_of_task[task], counts.raw.tolist(), counts.annotated.tolist(), strict=True)
            rows = [
                {"task": task, "source": source, "tag": tag, "raw": raw, "annotated": annotated}
                for tag, raw, annotated in by_tag
                if raw
            ]
            yield "label_tags", rows

    def _label_rows(self, batch: Batch, reading: TagReading) -> Iterator[Row]:
        """Yield a row for each document with annotation or a mention, and count its tags."""
        tag_set = reading.tag_set
        annotated = _different(reading.annotations["document"])
        mentions = _mentions(batch, reading, annotated)
        documents = sorted(annotated | mentions.keys())
        all_hits = _by_document(reading.hits, documents)
        all_annotations = _by_document(reading.annotations, documents)
        for document, hits, annotations in zip(documents, all_hits, all_annotations, strict=True):
            self._count(tag_set, batch.sources[document], hits, annotations)
            if document in mentions:
                shown = mentions[document]
                columns = _mention_columns(batch, document, shown)
            else:
                shown = annotations
                columns = _annotation_columns(batch, document, annotations)
            tags = np.bincount(shown["tag"]).nonzero()[0].tolist()
            yield {
                "task": tag_set.name,
                **batch.place(document),
                **columns,
                "tags": sorted(tag_set.tags[tag] for tag in tags),
                "annotated_tokens": len(annotations),
            }

    def _count(self, tag_set: TagSet, source: str, hits: Records, annotations: Records) -> None:
        raw = np.bincount(hits["tag"], minlength=len(tag_set.tags))
        annotated = np.bincount(annotations["tag"], minlength=len(tag_set.tags))
        if counts := self._counts.get((tag_set.name, source)):
            counts.raw += raw
            counts.annotated += annotated
        else:
            self._counts[tag_set.name, source] = _TagCounts(raw, annotated)


def _different(documents: Integers) -> set[int]:
    """Return the different numbers among sorted ones."""
    return set(documents[np.flatnonzero(np.diff(documents, prepend=-1))].tolist())


def _by_document(records: Records, documents: list[int]) -> Iterator[Records]:
    starts = records["document"].searchsorted(documents, "left").tolist()
    ends = records["document"].searchsorted(documents, "right").tolist()
    return (records[start:end] for start, end in zip(starts, ends, strict=True))


def _mentions(batch: Batch, reading: TagReading, annotated: set[int]) -> dict[int, Records]:
    """Return, for each document that is not `annotated`, the hits of its first region that talks about tags."""
    mentions: dict[int, Records] = {}
    for document, start, end, first_hit, end_hit, anchors, variety in reading.regions.tolist():
        if not anchors or document in mentions or document in annotated:
            continue
        needs_no_cue = anchors >= _MENTION_ANCHORS and variety >= _MENTION_VARIETY
        if needs_no_cue or _has_cue(batch.data[start:end].lower(), reading.tag_set):
            mentions[document] = reading.hits[first_hit:end_hit]
    return mentions


def _has_cue(text: bytes, tag_set: TagSet) -> bool:
    return any(cue.encode() in text for cue in tag_set.cues)


def _mention_columns(batch: Batch, document: int, hits: Records) -> Row:
    evidence = _evidence_columns(batch, document, hits, hits["start"][0], hits["end"][-1])
    return {"kind": MENTION, "notation": "", **evidence}


def _annotation_columns(batch: Batch, document: int, annotations: Records) -> Row:
    starts = annotations["start"]
    gaps = starts[1:] - starts[:-1]
    share = gaps[gaps <= _STRETCH_GAP].sum() / (batch.offsets[document + 1] - batch.offsets[document])
    least = _DENSE_DATASET_ANNOTATIONS if share >= _DENSE_SHARE else _DATASET_ANNOTATIONS
    commonest_form = np.bincount(annotations["form"]).argmax()

    # The evidence is the longest stretch.
    breaks = (gaps > _STRETCH_GAP).nonzero()[0] + 1
    edges = np.array([0, *breaks, len(annotations)])
    longest = (edges[1:] - edges[:-1]).argmax()
    first, last = annotations[edges[longest]], annotations[edges[longest + 1] - 1]
    start = min(first["start"], first["word_start"])
    end = max(last["end"], last["word_end"])
    return {
        "kind": DATASET if len(annotations) >= least else EXAMPLE,
        "notation": NOTATION_OF_FORM[int(commonest_form)].name,
        **_evidence_columns(batch, document, annotations, start, end),
    }


def _evidence_columns(batch: Batch, document: int, tags: Records, start: int, end: int) -> Row:
    """Describe the bytes from `start` to `end`, with an excerpt and those of the `tags` that are in it."""
    data = batch.data
    document_start, document_end = batch.offsets.item(document), batch.offsets.item(document + 1)
    excerpt_start = max(document_start, start - _MARGIN)
    excerpt_end = min(document_end, end + _MARGIN, excerpt_start + _LONGEST_EXCERPT)
    while INSIDE_CHARACTER[data[excerpt_start]]:
        excerpt_start += 1
    while excerpt_end < document_end and INSIDE_CHARACTER[data[excerpt_end]]:
        excerpt_end -= 1
    shown = tags[tags["start"].searchsorted(excerpt_start) : tags["end"].searchsorted(excerpt_end, "right")]
    spans = np.empty(2 * len(shown), np.int64)
    spans[0::2] = shown["start"]
    spans[1::2] = shown["end"]
    in_bytes = np.concatenate([(excerpt_start, start, end), spans])
    first_shown, first, past, *tag_spans = _in_characters(batch, document, in_bytes)
    return {
        "excerpt_start": first_shown,
        "start": first,
        "end": past,
        "excerpt": data[excerpt_start:excerpt_end].decode(),
        "tag_spans": tag_spans,
    }


def _in_characters(batch: Batch, document: int, places: Integers) -> list[int]:
    """Turn places in a batch's bytes into characters of one document."""
    characters: list[int] = Characters(batch.data, batch.offsets.item(document), places.max()).at(places).tolist()
    return characters


def _pattern_rows(batch: Batch, reading: TagReading, pattern: Pattern) -> Iterator[Row]:
    annotations, tag_set = reading.annotations, reading.tag_set
    matches = pattern.find(tag_set, annotations)
    firsts, lasts = annotations[matches[:, 0]], annotations[matches[:, 1]]
    starts = np.minimum(firsts["start"], firsts["word_start"])
    ends = np.maximum(lasts["end"], lasts["word_end"])
    spans = np.stack([starts, ends], axis=1)
    tags = annotations["tag"].tolist()
    word_starts, word_ends = annotations["word_start"].tolist(), annotations["word_end"].tolist()
    document_edges = np.flatnonzero(np.diff(firsts["document"], prepend=-1, append=-1)).tolist()
    for low, high in pairwise(document_edges):
        document = firsts["document"].item(low)
        shared = {"task": tag_set.name, "pattern": pattern.text, **batch.place(document)}
        places = _in_characters(batch, document, spans[low:high].ravel())
        for (first, last), start, end in zip(matches[low:high].tolist(), places[0::2], places[1::2], strict=True):
            words = b" ".join(batch.data[word_starts[at] : word_ends[at]] for at in range(first, last + 1))
            yield {
                **shared,
                "start": start,
                "end": end,
                "words": words.decode(errors="replace").strip(),
                "tags": " ".join(tag_set.tags[tag] for tag in tags[first : last + 1]),
            }
