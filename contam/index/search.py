"""Count the documents of an index that hold some phrases, and show the first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tantivy import Occur, Query

from contam.errors import ContamError
from contam.index.index import Index
from contam.index.postings import any_of, phrase, term
from contam.wording import some

Phrases = Sequence[Sequence[str]]  # each as its tokens

_SOURCES_SHOWN = 30


@dataclass(frozen=True, slots=True)
class Snippet:
    shard: str
    line: int
    source: str
    text: str
    start: int  # of `text`, in characters of the document
    marks: list[tuple[int, int]]  # where the phrases are, in `text`


@dataclass(frozen=True, slots=True)
class SearchResult:
    documents: int  # the exact total; a document counts once, however often it holds a phrase
    by_source: dict[str, int]
    snippets: list[Snippet]
    complete: bool
    gaps: list[str]  # each reason why the index may lack text of its corpus


@dataclass(frozen=True, slots=True)
class PhraseSearch:
    all_of: Phrases
    any_of: Phrases
    none_of: Phrases
    sources: Sequence[str]  # all, if there are none


def search_index(index: Index, search: PhraseSearch, limit: int) -> SearchResult:
    query = _query(index, search)
    by_source = Counter[str]()
    snippets: list[Snippet] = []
    for part in index.parts:
        with part.reading():
            postings = index.postings(part)
            found = postings.by_source(query)
            by_source.update(found)
            if found and len(snippets) < limit:
                from contam.index.snippets import excerpts_of  # totals alone should not wait for Numba

                rows = postings.rows(query, min(limit - len(snippets), sum(found.values())))
                for batch, document, text, start, marks in excerpts_of(part, rows, [*search.all_of, *search.any_of]):
                    snippets.append(Snippet(**batch.place(document), text=text, start=start, marks=marks))
    gaps = index.manifest.gaps
    ranked = dict(sorted(by_source.items(), key=lambda pair: (-pair[1], pair[0])))
    return SearchResult(by_source.total(), ranked, snippets, not gaps, gaps)


def _query(index: Index, search: PhraseSearch) -> Query:
    required = [phrase(words) for words in search.all_of]
    if search.any_of:
        required.append(any_of([phrase(words) for words in search.any_of]))
    if search.sources:
        names = [name for wanted in search.sources for name in _sources_named(index, wanted)]
        required.append(any_of([term("source", name) for name in names]))
    clauses = [(Occur.Must, query) for query in required]
    clauses += [(Occur.MustNot, phrase(words)) for words in search.none_of]
    return Query.boolean_query(clauses) if len(clauses) > 1 else required[0]


def _sources_named(index: Index, wanted: str) -> list[str]:
    """Return the sources of that name, in any letter case. A misspelt one must not read as no hits."""
    if names := [name for name in index.sources if name.casefold() == wanted.casefold()]:
        return names
    raise ContamError(f"{index.path}: no source {wanted!r}. It has {some(index.sources, _SOURCES_SHOWN)}.")
