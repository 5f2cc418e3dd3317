"""The views of a run: its matches, a random sample of them, its items and its labelled documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from contam.explorer import asking
from contam.explorer.asking import BrowserLeft, Paging
from contam.explorer.cards import label_entries, match_entries
from contam.explorer.listing import Selection
from contam.explorer.open_run import OpenRun, RunState
from contam.explorer.pages import View
from contam.explorer.precision import precision_of
from contam.explorer.row_store import Rows
from contam.explorer.scan_listings import AsReviewed, ScanListings
from contam.runs.judging import DECISIONS

SAMPLE_SIZE = 50
_MATCH_FACETS = ("benchmark", "verdict", "source", "method", "decision")
_SAMPLE_FACETS = ("benchmark", "verdict", "source", "method")
_ITEM_FACETS = ("benchmark", "verdict", "subset")
_LABEL_FACETS = ("task", "kind", "source", "notation")


def matches() -> View:
    state, listings, reviewed = open_run().scanned()
    selection = chosen_matches(listings, reviewed)
    rows, paging = asking.page_of(selection)
    data = _listed(state, selection, paging, _MATCH_FACETS)
    return _with_matches("matches.html", data, state, listings, reviewed, rows, paging)


def sample() -> View:
    state, listings, reviewed = open_run().scanned()
    selection, size = drawn_matches(listings)
    rows, paging = asking.page_of(selection, size)
    decisions = [DECISIONS[code] for code in reviewed.matches["decision"].codes[selection.rows[:size]].tolist()]
    data = _listed(state, selection, paging, _SAMPLE_FACETS)
    data |= {"size": size, "precision": precision_of(decisions, len(selection.rows))}
    # A decision takes no match out of a sample, so its pages are simply numbered.
    return _with_matches("sample.html", data, state, listings, reviewed, rows, replace(paging, last_row=None))


def items() -> View:
    state, listings, reviewed = open_run().scanned()
    selection = chosen_items(listings, reviewed)
    rows, paging = asking.page_of(selection)
    data = _listed(state, selection, paging, _ITEM_FACETS) | {"items": listings.item_table(rows, reviewed).to_pylist()}
    return View("items.html", data, lambda: {"paging": paging, "orders": listings.items.orders})


def labels() -> View:
    state = open_run().state()
    selection = chosen_labels(state)
    rows, paging = asking.page_of(selection)
    hits = state.labels.store.take(rows).to_pylist()
    data = _listed(state, selection, paging, _LABEL_FACETS) | {"labels": hits}
    shown = {"paging": paging, "orders": state.labels.orders}
    return View("labels.html", data, lambda: shown | {"entries": label_entries(state, hits)})


def open_run() -> OpenRun:
    return asking.given().run(asking.text("run"))


def chosen_matches(listings: ScanListings, reviewed: AsReviewed) -> Selection:
    return listings.matches.select(asking.query(*_MATCH_FACETS, "item"), BrowserLeft(), reviewed.matches)


def drawn_matches(listings: ScanListings) -> tuple[Selection, int]:
    """Return the matches in random order, by the scan's own verdicts, and how many of them make the sample."""
    asked = asking.query(*_SAMPLE_FACETS)
    query = replace(asked, filters={"verdict": "leaked", **asked.filters}, sort="random")
    return listings.matches.select(query, BrowserLeft()), asking.number("size", SAMPLE_SIZE, least=1, most=100_000)


def chosen_items(listings: ScanListings, reviewed: AsReviewed) -> Selection:
    return listings.items.select(asking.query(*_ITEM_FACETS), BrowserLeft(), reviewed.items)


def chosen_labels(state: RunState) -> Selection:
    return state.labels.select(asking.query(*_LABEL_FACETS), BrowserLeft())


def _listed(state: RunState, selection: Selection, paging: Paging, facets: Sequence[str]) -> dict[str, Any]:
    counts = {name: selection.counts(name) for name in facets}
    return {"total": paging.total, "offset": paging.offset, "counts": counts, "gaps": state.gaps}


def _with_matches(
    template: str,
    data: dict[str, Any],
    state: RunState,
    listings: ScanListings,
    reviewed: AsReviewed,
    rows: Rows,
    paging: Paging,
) -> View:
    found = listings.match_table(rows, reviewed).to_pylist()

    def shown() -> dict[str, Any]:
        entries = match_entries(state, found, listings.items_of(rows, reviewed))
        return {"entries": entries, "paging": paging, "orders": listings.matches.orders}

    return View(template, data | {"matches": found}, shown)
