"""Search an index's annotated text for a sequence of tags, as `contam labels --pattern` does, with no run."""

from collections.abc import Iterator
from operator import itemgetter
from threading import Event

import numpy as np
import pyarrow as pa

from contam.corpus.batch import Batch
from contam.explorer.listing import Facet, Listing
from contam.finders.labels.finder import LabelFinder
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.tagsets import load_tag_set
from contam.index.cancelling import stop_if_set
from contam.index.index import Index
from contam.shipped import shipped
from contam.store.columns import COUNT, DOCUMENT, EVIDENCE, TEXT
from contam.store.rows import Row

_MARKS = pa.list_(pa.list_(COUNT))  # each a start and an end, in the excerpt
_HITS = pa.schema({**DOCUMENT, "occurrences": COUNT, "words": TEXT, "tags": TEXT, **EVIDENCE, "marks": _MARKS})
_LEAD_IN, _EXCERPT = 120, 600  # characters
_place_of = itemgetter("shard", "line")

Matches = dict[tuple[int, int], Row]  # of one document, by their start and end


def find_pattern(index: Index, pattern: str, cancel: Event) -> Listing:
    """Return a row for each document in which the pattern stands, with the words and tags of its first match."""
    listing = Listing(_pieces(index, _finder(pattern), cancel), ["source", "occurrences"], "excerpt")
    listing.facets = {"source": Facet.of(listing.held["source"])}
    listing.orders = {"most": listing.sorted_by("-occurrences"), "corpus": np.arange(len(listing.held))}
    return listing


def pattern_marks(text: str, pattern: str) -> list[tuple[int, int]]:
    return [span for matches in _by_document(_finder(pattern), Batch.of([text])).values() for span in matches]


def _finder(text: str) -> LabelFinder:
    """Only the built-in tasks are used: another would be a file that the explorer was not given."""
    pattern = Pattern(text)
    tag_sets = [load_tag_set(name) for name in shipped("labels")]
    pattern.check(tag_sets)
    return LabelFinder([tag_set for tag_set in tag_sets if not pattern.foreign_tag(tag_set)], [pattern])


def _pieces(index: Index, finder: LabelFinder, cancel: Event) -> Iterator[pa.Table]:
    yield _HITS.empty_table()
    lookup = finder.lookup() if index.manifest.has_current_postings else None
    for part in index.parts:
        stop_if_set(cancel)
        for batch in part.batches(part.candidates(lookup) if lookup else None):
            stop_if_set(cancel)
            if found := _by_document(finder, batch):
                places = (_place_of(batch.place(number)) for number in range(len(batch)))
                hits = [_hit(batch.text(n), found[place]) for n, place in enumerate(places) if place in found]
                yield pa.Table.from_pylist(hits, _HITS)


def _by_document(finder: LabelFinder, batch: Batch) -> dict[tuple[str, int], Matches]:
    """A match counts once, even if several tasks have its tags."""
    found: dict[tuple[str, int], Matches] = {}
    for table, rows in finder.find(batch):
        for row in rows if table == "label_patterns" else ():
            found.setdefault(_place_of(row), {})[row["start"], row["end"]] = row
    return found


def _hit(text: str, matches: Matches) -> Row:
    spans = sorted(matches)
    first = max(0, spans[0][0] - _LEAD_IN)
    return matches[spans[0]] | {
        "occurrences": len(spans),
        "excerpt": text[first : first + _EXCERPT],
        "excerpt_start": first,
        "marks": [(start - first, end - first) for start, end in spans if start < first + _EXCERPT],
    }
