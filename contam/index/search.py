"""Count the documents of an index that hold some phrases, and show the first."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from tantivy import Occur, Query

from contam.arguments import as_list
from contam.errors import ContamError
from contam.index.bundles import Bundle
from contam.index.cancelling import stop_if_set
from contam.index.index import Index
from contam.index.layout import TRIPLE
from contam.index.postings import Found, any_of, phrase, term
from contam.text.plain import tokens
from contam.wording import some

Phrases = Sequence[Sequence[str]]  # each as its tokens

QUERY_CHARACTERS = 10_000
_SOURCES_SHOWN = 30
_FEW_PARTS = 128  # so many open sooner than Numba loads, which their filters need


@dataclass(frozen=True, slots=True)
class Snippet:
    shard: str
    line: int
    source: str
    text: str
    start: int  # of `text`, in characters of the document
    marks: list[tuple[int, int]]  # where the phrases are, in `text`
    id: str | None  # the document's own id, path or URL


@dataclass(frozen=True, slots=True)
class SearchResult:
    documents: int  # the exact total; a document counts once, however often it holds a phrase
    by_source: dict[str, int]
    snippets: list[Snippet]
    complete: bool
    gaps: list[str]  # each reason why the index may lack text of its corpus
    fields: str  # of its records, that the index holds


@dataclass(frozen=True, slots=True)
class PhraseSearch:
    all_of: Phrases
    any_of: Phrases
    none_of: Phrases
    sources: Sequence[str]  # all, if there are none


def phrases_of(texts: str | Sequence[str]) -> list[list[str]]:
    return [_words(text) for text in as_list(texts)]


def _words(text: str) -> list[str]:
    if len(text) > QUERY_CHARACTERS:
        raise ContamError(
            f"A phrase may have up to {QUERY_CHARACTERS:,} characters. For a long text, use contam trace."
        )
    words = tokens(text)
    if not words:
        raise ContamError(f"The phrase {text!r} has no letters or digits, and only those are indexed. Add a word.")
    return words


def ranked(by_source: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(by_source.items(), key=lambda pair: (-pair[1], pair[0])))


def search_index(index: Index, search: PhraseSearch, offset: int, limit: int, cancel: Event | None) -> SearchResult:
    if not search.all_of and not search.any_of:
        raise ContamError("There is nothing to search for. Give a phrase.")
    if offset < 0 or limit < 0:
        raise ContamError("A search's offset and limit cannot be negative. Give 0 or more.")
    search = replace(search, sources=[name for wanted in search.sources for name in _sources_named(index, wanted)])
    by_source = Counter[str]()
    snippets: list[Snippet] = []
    passed = 0
    is_current = index.manifest.has_current_postings
    find = partial(_in_postings, _query(search)) if is_current else partial(_in_text, search, cancel)
    for bundle in _not_ruled_out(index, search):
        stop_if_set(cancel)
        with bundle.reading():
            found, hits = find(bundle, range(max(0, offset - passed), offset + limit - passed))
        by_source.update(found)
        passed += sum(found.values())
        for part, rows in bundle.by_part(hits):
            from contam.index.snippets import excerpts_of  # totals alone should not wait for Numba

            snippets += excerpts_of(part, rows, [*search.all_of, *search.any_of])
    gaps = index.manifest.gaps
    return SearchResult(passed, ranked(by_source), snippets, not gaps, gaps, index.manifest.fields)


def _not_ruled_out(index: Index, search: PhraseSearch) -> Iterable[Bundle]:
    """Leave out the parts whose filters show that they lack a phrase."""
    if len(index.parts) <= _FEW_PARTS or not index.manifest.has_current_postings:
        return index.bundles
    if all(len(words) < TRIPLE for words in (*search.all_of, *search.any_of)):
        return index.bundles
    from contam.index.snippets import hashed
    from contam.index.triples import Filter, keys_of, may_hold

    required, optional = ([keys_of(one, TRIPLE) for one in hashed(some)] for some in (search.all_of, search.any_of))

    def passes(one: Filter | None) -> bool:
        is_held = partial(may_hold, one)
        return all(map(is_held, required)) and (not optional or any(map(is_held, optional)))

    return filter(None, (bundle.narrowed(passes) for bundle in index.bundles))


def _in_postings(query: Query, bundle: Bundle, page: range) -> Found:
    return bundle.postings().find(query, page)


def _in_text(search: PhraseSearch, cancel: Event | None, bundle: Bundle, page: range) -> Found:
    """Read a bundle's text, since postings of another tokeniser could miss a document."""
    from contam.index.snippets import holders_of

    found, hits, count = Counter[str](), list[tuple[int, int]](), 0
    for number, first_row, batch in bundle.batches(cancel):
        required, optional, excluded = holders_of(batch, [search.all_of, search.any_of, search.none_of])
        has_option = optional.any(0) if search.any_of else True
        matching: Any = required.all(0) & has_option & ~excluded.any(0)
        for document in matching.nonzero()[0].tolist():
            if not search.sources or batch.sources[document] in search.sources:
                found[batch.sources[document]] += 1
                if count in page:
                    hits.append((number, first_row + document))
                count += 1
    return found, hits


def _query(search: PhraseSearch) -> Query:
    required = [phrase(words) for words in search.all_of]
    if search.any_of:
        required.append(any_of([phrase(words) for words in search.any_of]))
    if search.sources:
        required.append(any_of([term("source", name) for name in search.sources]))
    clauses = [(Occur.Must, query) for query in required]
    clauses += [(Occur.MustNot, phrase(words)) for words in search.none_of]
    return Query.boolean_query(clauses) if len(clauses) > 1 else required[0]


def _sources_named(index: Index, wanted: str) -> list[str]:
    """Return the sources of that name, in any letter case. A misspelt one must not read as no hits."""
    if names := [name for name in index.sources if name.casefold() == wanted.casefold()]:
        return names
    raise ContamError(f"{index.path}: no source {wanted!r}. It has {some(index.sources, _SOURCES_SHOWN)}.")
