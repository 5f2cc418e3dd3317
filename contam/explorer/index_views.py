"""The views of an index: a search, a tag pattern, a trace and a whole document."""

import re
from dataclasses import replace
from typing import Any

from contam.errors import ContamError
from contam.explorer import asking
from contam.explorer.asking import BrowserLeft, Paging
from contam.explorer.cards import passage
from contam.explorer.given import NotGivenError
from contam.explorer.pages import View
from contam.explorer.tag_patterns import find_pattern, pattern_marks
from contam.index.index import Index
from contam.index.trace import Trace
from contam.wording import clip

_SNIPPETS = 10  # as on the command line
_EXAMPLES, _MOST_EXAMPLES = 3, 100
_PAGE_CHARACTERS = 100_000


def search() -> View:
    index = _index()
    if not asking.texts("q") and not asking.texts("any") and not asking.wants_json():
        return View("search.html", None)
    limit, offset = asking.limit_and_offset(_SNIPPETS)
    found = index.search(
        asking.texts("q"),
        any_of=asking.texts("any"),
        none_of=asking.texts("none"),
        sources=asking.texts("source"),
        limit=limit,
        offset=offset,
        cancel=BrowserLeft(),
    )
    return View("search.html", found, lambda: {"paging": Paging(found.documents, offset, limit)})


def patterns() -> View:
    index, pattern, cancel = _index(), asking.text("pattern").strip(), BrowserLeft()
    if not pattern and not asking.wants_json():
        return View("patterns.html", None)
    listing = asking.given().pattern_hits.get((index, pattern), lambda: find_pattern(index, pattern, cancel))
    selection = listing.select(asking.query("source"), cancel)
    rows, paging = asking.page_of(selection)
    data = {
        "total": paging.total,
        "offset": paging.offset,
        "occurrences": int(listing.held["occurrences"].to_numpy()[selection.rows].sum()),
        "counts": {"source": selection.counts("source")},
        "hits": listing.store.take(rows).to_pylist(),
        "gaps": index.manifest.gaps,
    }
    return View("patterns.html", data, lambda: {"paging": paging})


def trace() -> View:
    index, text = _index(), asking.text("text")
    if not text.strip() and not asking.wants_json():
        return View("trace.html", None)
    traced = index.trace(text, examples=asking.number("examples", _EXAMPLES, most=_MOST_EXAMPLES), cancel=BrowserLeft())
    return View("trace.html", traced, lambda: {"pieces": _pieces(text, traced)})


def document() -> View:
    shard, line = asking.text("shard"), asking.number("line", 1, least=1)
    found = _index().marked(shard, line, asking.texts("q"))
    if found is None:
        raise NotGivenError(f"{clip(shard)}:{line}: the index has no document there.")
    tagged = pattern_marks(found.document.text, asking.text("pattern")) if asking.text("pattern") else []
    found = replace(found, marks=sorted([*found.marks, *tagged, *map(_mark, asking.texts("mark"))]))
    text, marks = found.document.text, found.marks

    def shown() -> dict[str, Any]:
        first_marked = min(marks[0][0], len(text)) // _PAGE_CHARACTERS if marks else 0
        offset = (asking.number("page", first_marked + 1, least=1) - 1) * _PAGE_CHARACTERS
        marked = passage(text[offset : offset + _PAGE_CHARACTERS], marks, offset)
        return {"marked": marked, "paging": Paging(len(text), offset, _PAGE_CHARACTERS)}

    return View("document.html", found, shown)


def _index() -> Index:
    return asking.given().index(asking.text("index"))


def _mark(spelt: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,12})-([0-9]{1,12})", spelt)
    if not found:
        raise ContamError(f"{clip(spelt, 30)!r} is no mark. Write START-END, in characters.")
    return int(found[1]), int(found[2])


def _pieces(text: str, traced: Trace) -> list[tuple[str, int | None]]:
    """Divide a text into pieces, each with the number of the span that it ends, if any."""
    pieces: list[tuple[str, int | None]] = []
    done = 0
    for number, span in enumerate(traced.spans):
        start = max(done, span.start)
        pieces += [(text[done:start], None), (text[start : span.end], number)]
        done = span.end
    return [(piece.replace("\r\n", "\n"), number) for piece, number in [*pieces, (text[done:], None)]]
