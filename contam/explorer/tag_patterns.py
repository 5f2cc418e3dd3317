"""Search an index's annotated text for a sequence of tags, as `contam labels --pattern` does, with no run."""

from collections.abc import Iterator, Sequence
from itertools import groupby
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
from contam.store.columns import COUNT, DOCUMENT, EVIDENCE, SPANS, TEXT
from contam.store.rows import Row

_HITS = pa.schema({"task": TEXT, **DOCUMENT, "occurrences": COUNT, "words": TEXT, **EVIDENCE, "spans": SPANS})
_LEAD_IN, _EXCERPT = 120, 600  # characters


def find_pattern(index: Index, text: str, cancel: Event) -> Listing:
    """Return a row for each document and built-in task in which the pattern stands."""
    pattern = Pattern(text)
    tag_sets = [load_tag_set(name) for name in shipped("labels")]
    pattern.check(tag_sets)
    finder = LabelFinder([tag_set for tag_set in tag_sets if not pattern.foreign_tag(tag_set)], [pattern])
    listing = Listing(_pieces(index, finder, cancel), ["task", "source", "occurrences"], "excerpt")
    listing.facets = {name: Facet.of(listing.held[name]) for name in ("task", "source")}
    listing.orders = {"most": listing.sorted_by("-occurrences"), "corpus": np.arange(len(listing.held))}
    return listing


def _pieces(index: Index, finder: LabelFinder, cancel: Event) -> Iterator[pa.Table]:
    yield _HITS.empty_table()
    lookup = finder.lookup() if index.manifest.has_current_postings else None
    for part in index.parts:
        stop_if_set(cancel)
        for batch in part.batches(part.candidates(lookup) if lookup else None):
            stop_if_set(cancel)
            for table, rows in finder.find(batch):
                if table == "label_patterns" and isinstance(rows, list):
                    yield pa.Table.from_pylist(list(_by_document(batch, rows)), _HITS)


def _by_document(batch: Batch, matches: Sequence[Row]) -> Iterator[Row]:
    place_of = itemgetter("shard", "line")
    documents = {place_of(batch.place(number)): number for number in range(len(batch))}
    for place, group in groupby(matches, place_of):
        found = list(group)
        first = max(0, found[0]["start"] - _LEAD_IN)
        shown = [match for match in found if match["start"] < first + _EXCERPT]
        yield found[0] | {
            "occurrences": len(found),
            "excerpt": batch.text(documents[place])[first : first + _EXCERPT],
            "excerpt_start": first,
            "spans": [edge for match in shown for edge in (match["start"], match["end"])],
        }
