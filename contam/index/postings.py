"""A part's Tantivy index: which documents hold a phrase, or a tag."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import tantivy
from tantivy import Occur, Query

from contam.index.layout import POSTINGS

if TYPE_CHECKING:
    from contam.finders.finder import Lookup

LONGEST_TOKEN = 16_000  # characters; Tantivy drops a token of more than 65,530 bytes
_BUCKETS = 60_000  # an aggregation fails beyond 65,000

SCHEMA = (
    tantivy.SchemaBuilder()
    # Both hold contam's own tokens, which the whitespace analyser leaves alone.
    .add_text_field("text", tokenizer_name="whitespace", index_option="position")
    .add_text_field("tags", tokenizer_name="whitespace", index_option="basic")
    .add_text_field("source", fast=True, tokenizer_name="raw", index_option="basic")
    .add_unsigned_field("row", fast=True)
    .build()
)


def phrase(words: Sequence[str]) -> Query:
    return Query.phrase_query(SCHEMA, "text", list(words)) if len(words) > 1 else term("text", words[0])


def term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "basic")


def any_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries], 1)


def query_for(lookup: "Lookup") -> Query | None:
    """Return the query for a lookup, or None if Tantivy could miss one of its documents."""
    if any(len(word) > LONGEST_TOKEN for words in lookup.phrases for word in words):
        return None
    return any_of([*map(phrase, lookup.phrases), *(term("tags", tag) for tag in lookup.tags)])


class Postings:
    def __init__(self, part: Path) -> None:
        # Tantivy writes a lock file even to read. Through links, the part may be read-only, and stays as it is.
        with tempfile.TemporaryDirectory(prefix="contam-", ignore_cleanup_errors=True) as scratch:
            private = Path(scratch, "open")
            private.mkdir()
            for file in os.scandir(part.absolute() / POSTINGS):
                if not file.name.endswith(".lock"):
                    (private / file.name).symlink_to(file.path)
            index = tantivy.Index.open(str(private))
            index.config_reader("manual")
            self._searcher = index.searcher()
            private.rename(private.with_name("closed"))  # or a last reload may write its lock as the folder is deleted

    def __len__(self) -> int:
        return self._searcher.num_docs

    def count(self, query: Query) -> int:
        return self._searcher.search(query, 1, order_by_field="row").count  # type: ignore[attr-defined,no-any-return]

    def rows(self, query: Query, most: int) -> list[int]:
        """Return the first rows that match, in order."""
        found = self._searcher.search(query, most, count=False, order_by_field="row", order=tantivy.Order.Asc)
        return [row for row, _ in found.hits]

    def by_source(self, query: Query) -> dict[str, int]:
        count = self.count(query)
        if count > _BUCKETS:
            return dict(self._searcher.terms_with_prefix("source", "", query))
        if not count:
            return {}
        request = {"sources": {"terms": {"field": "source", "size": count, "segment_size": count}}}
        return {b["key"]: b["doc_count"] for b in self._searcher.aggregate(query, request)["sources"]["buckets"]}
