"""The label search, as a function from documents to rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.finder import Found, Lookup
from contam.finders.labels.kinds import DATASET, EXAMPLE, MENTION
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.reader import AnnotationReader, TagReading
from contam.finders.labels.shapes import NOTATIONS, Records
from contam.finders.labels.tables import TABLES
from contam.finders.labels.tagsets import TagSet
from contam.store.rows import Row
from contam.text.arrays import Integers
from contam.text.characters import Characters

_MARGIN, _EXCERPT = 160, 1500  # bytes around the evidence, and in all
_PASSAGE_GAP = 600  # bytes between two tags of one stretch of annotation
_DATASET_TOKENS, _SLICE_TOKENS, _SLICE_SHARE = 200, 20, 0.6


class LabelFinder:
    tables = TABLES

    def __init__(self, tag_sets: Sequence[TagSet], patterns: Sequence[Pattern] = ()) -> None:
        self.tag_sets, self.patterns = tag_sets, patterns
        self._reader = AnnotationReader(tag_sets)
        self._counts: dict[tuple[str, str], Any] = defaultdict(int)  # by task and source: raw and annotated, by tag

    def lookup(self) -> Lookup | None:
        runs = [tag_set.upper_runs() for tag_set in self.tag_sets]
        return Lookup(tags=sorted({run for some in runs for run in some or ()})) if all(runs) else None

    def find(self, batch: Batch) -> Iterator[Found]:
        for reading in self._reader.read(batch):
            tag_set, rows = reading.tag_set, []
            for document, tags, annotations, row in _documents(batch, reading):
                rows.append({"task": tag_set.name, **batch.place(document), **row})
                both = np.concatenate([tags, annotations["tag"] + len(tag_set.tags)])
                source = batch.sources[document]
                self._counts[tag_set.name, source] += np.bincount(both, minlength=2 * len(tag_set.tags))
            if rows:
                yield "labels", rows
            for pattern in self.patterns:
                if not pattern.stranger(tag_set) and (rows := list(_matches(batch, reading, pattern))):
                    yield "label_patterns", rows

    def flush(self) -> Iterator[Found]:
        counts, self._counts = self._counts, defaultdict(int)
        spellings = {tag_set.name: tag_set.tags for tag_set in self.tag_sets}
        for (task, source), both in counts.items():
            by_tag = zip(spellings[task], *both.reshape(2, -1).tolist(), strict=True)
            where = {"task": task, "source": source}
            yield "label_tags", [{**where, "tag": tag, "raw": raw, "annotated": n} for tag, raw, n in by_tag if raw]


def _documents(batch: Batch, reading: TagReading) -> Iterator[tuple[int, Integers, Records, Row]]:
    """Yield each document that has a row, with the tags of its hits, and its annotations."""
    annotated, talking = reading.annotations["document"], {}
    with_annotations = set(annotated[np.flatnonzero(np.diff(annotated, prepend=-1))].tolist())
    for document, start, end, first, last, anchors, kinds in reading.regions.tolist():
        if anchors and document not in talking and document not in with_annotations:
            near = b"" if anchors >= 2 and kinds >= 3 else batch.data[start:end].lower()
            if not near or any(cue.encode() in near for cue in reading.tag_set.cues):
                talking[document] = reading.hits[first:last]
    documents = np.array(sorted(with_annotations | talking.keys()), np.int64)
    edges = [column.searchsorted(documents + k).tolist() for column in (reading.hits[:, 0], annotated) for k in (0, 1)]
    for document, low, high, first, last in zip(documents.tolist(), *edges, strict=True):
        annotations = reading.annotations[first:last]
        if document in talking:
            _, starts, ends, tags = talking[document].T
            row = {"kind": MENTION, "notation": "", **_evidence(batch, document, starts, ends, starts[0], ends[-1])}
        else:
            tags, row = annotations["tag"], _annotated(batch, document, annotations)
        row["tags"] = sorted(reading.tag_set.tags[tag] for tag in np.bincount(tags).nonzero()[0].tolist())
        yield document, reading.hits[low:high, 3], annotations, {**row, "annotated_tokens": len(annotations)}


def _annotated(batch: Batch, document: int, annotations: Records) -> Row:
    starts, ends = annotations["start"], annotations["end"]
    gaps = starts[1:] - starts[:-1]
    share = gaps[gaps <= _PASSAGE_GAP].sum() / (batch.offsets[document + 1] - batch.offsets[document])
    is_dataset = len(starts) >= (_SLICE_TOKENS if share >= _SLICE_SHARE else _DATASET_TOKENS)
    # The evidence is the longest stretch.
    edges = np.array([0, *((gaps > _PASSAGE_GAP).nonzero()[0] + 1), len(starts)])
    longest = (edges[1:] - edges[:-1]).argmax()
    best = annotations[edges[longest] : edges[longest + 1]]
    start, end = min(best["start"][0], best["word_start"][0]), max(best["end"][-1], best["word_end"][-1])
    return {
        "kind": DATASET if is_dataset else EXAMPLE,
        "notation": NOTATIONS[np.bincount(annotations["form"]).argmax()],
        **_evidence(batch, document, starts, ends, start, end),
    }


def _evidence(batch: Batch, document: int, starts: Integers, ends: Integers, start: int, end: int) -> Row:
    data, low, high = batch.data, batch.offsets.item(document), batch.offsets.item(document + 1)
    first = max(low, start - _MARGIN)
    last = min(high, end + _MARGIN, first + _EXCERPT)
    while data[first] & 0xC0 == 0x80:
        first += 1
    while last < high and data[last] & 0xC0 == 0x80:
        last -= 1
    shown = slice(starts.searchsorted(first), ends.searchsorted(last, "right"))
    spans = np.empty((len(starts[shown]), 2), np.int64)
    spans[:, 0], spans[:, 1] = starts[shown], ends[shown]
    places = _characters(batch, document, np.concatenate([(first, start, end), spans.ravel()]))
    evidence = dict(zip(("excerpt_start", "start", "end"), places, strict=False))
    return {**evidence, "excerpt": data[first:last].decode(), "tag_spans": places[3:]}


def _characters(batch: Batch, document: int, places: Integers) -> list[int]:
    """Turn places in a batch's bytes into characters of one document."""
    return Characters(batch.data, batch.offsets.item(document), places.max()).at(places).tolist()  # type: ignore[no-any-return]


def _matches(batch: Batch, reading: TagReading, pattern: Pattern) -> Iterator[Row]:
    annotations, tag_set = reading.annotations, reading.tag_set
    found = pattern.find(tag_set, annotations)
    firsts, lasts = annotations[found[:, 0]], annotations[found[:, 1]]
    spans = np.stack(
        [np.minimum(firsts["start"], firsts["word_start"]), np.maximum(lasts["end"], lasts["word_end"])], 1
    )
    tags, starts, ends = (annotations[name].tolist() for name in ("tag", "word_start", "word_end"))
    for some in np.split(np.arange(len(found)), np.flatnonzero(np.diff(firsts["document"])) + 1) if len(found) else ():
        document = firsts["document"].item(some[0])
        where = {"task": tag_set.name, "pattern": pattern.text, **batch.place(document)}
        places = _characters(batch, document, spans[some].ravel())
        for (first, last), start, end in zip(found[some].tolist(), places[::2], places[1::2], strict=True):
            words = b" ".join(batch.data[starts[at] : ends[at]] for at in range(first, last + 1))
            spelt = " ".join(tag_set.tags[tag] for tag in tags[first : last + 1])
            yield {**where, "start": start, "end": end, "words": words.decode(errors="replace").strip(), "tags": spelt}
