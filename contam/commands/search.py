"""Search an index for phrases."""

from collections.abc import Sequence
from pathlib import Path
from threading import Event

from contam.index.index import Index
from contam.index.search import SearchResult


def search(
    index: str | Path,
    query: str | Sequence[str] = (),
    *,
    any_of: str | Sequence[str] = (),
    none_of: str | Sequence[str] = (),
    sources: str | Sequence[str] = (),
    limit: int = 10,
    offset: int = 0,
    cancel: Event | None = None,
) -> SearchResult:
    """Count the documents that hold every phrase of `query`, one of `any_of` and none of `none_of`.

    Phrases are literal, but case, punctuation and markup do not matter. After the first `offset` documents, the next
    `limit` give snippets, in the index's order. Setting `cancel` from another thread raises `CancelledError`.
    """
    opened = Index.open(index)
    opened.tell_of_age()
    return opened.search(
        query, any_of=any_of, none_of=none_of, sources=sources, limit=limit, offset=offset, cancel=cancel
    )
