"""Search an index for phrases."""

from collections.abc import Sequence
from pathlib import Path

from contam.arguments import as_list
from contam.errors import ContamError
from contam.index.index import Index
from contam.index.search import PhraseSearch, SearchResult, search_index
from contam.text.plain import tokens

QUERY_CHARACTERS = 10_000


def search(
    index: str | Path,
    query: str | Sequence[str] = (),
    *,
    any_of: str | Sequence[str] = (),
    none_of: str | Sequence[str] = (),
    sources: str | Sequence[str] = (),
    limit: int = 10,
) -> SearchResult:
    """Count the documents that hold every phrase of `query`, one of `any_of` and none of `none_of`.

    Phrases are literal, but case, punctuation and markup do not matter. The first `limit` documents give snippets.
    """
    opened = Index.open(index)
    sought = PhraseSearch(_phrases(query), _phrases(any_of), _phrases(none_of), as_list(sources))
    if not sought.all_of and not sought.any_of:
        raise ContamError("There is nothing to search for. Give a phrase.")
    return search_index(opened, sought, limit)


def _phrases(texts: str | Sequence[str]) -> list[list[str]]:
    return [_words(text) for text in as_list(texts)]


def _words(text: str) -> list[str]:
    if len(text) > QUERY_CHARACTERS:
        raise ContamError(f"A phrase may have up to {QUERY_CHARACTERS:,} characters. For a long text, use contam scan.")
    words = tokens(text)
    if not words:
        raise ContamError(f"The phrase {text!r} has no letters or digits, and only those are indexed. Add a word.")
    return words
