"""Evidence as the explorer shows it: the report's cards, with a way to the whole document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from contam.explorer import asking
from contam.explorer.open_run import RunState
from contam.report.blocks import Card, Passage
from contam.report.cards import ShowCommand, label_card, match_card
from contam.report.passages import CUT, is_laid_out
from contam.store.rows import Row

_LOOKED_AT = 3000  # characters, to tell code from prose


@dataclass(frozen=True, slots=True)
class Entry:
    row: Row
    card: Card
    document: str | None  # its address, if an index that was given holds it


def match_entries(state: RunState, matches: Sequence[Row], items: Sequence[Row]) -> list[Entry]:
    shows = {name: ShowCommand(state.run, state.scans[name]) for name in {match["benchmark"] for match in matches}}
    entries = []
    for match, item in zip(matches, items, strict=True):
        # The card gives the scan's reasons, since the page changes the decision without drawing it again.
        as_scanned = match | {"verdict": match["scan_verdict"], "decision": None}
        card = replace(match_card(as_scanned, item, shows[match["benchmark"]]), tone=match["verdict"])
        entries.append(Entry(match, card, _document(state, match)))
    return entries


def label_entries(state: RunState, hits: Sequence[Row]) -> list[Entry]:
    shows = {name: ShowCommand(state.run, state.tasks[name]) for name in {hit["task"] for hit in hits}}
    return [Entry(hit, label_card(hit, shows[hit["task"]]), _document(state, hit)) for hit in hits]


def passage(text: str, marks: Iterable[Sequence[int]], offset: int = 0) -> Passage:
    """Mark all of a text that starts at `offset`. The marks are in order, and may overlap or lie outside it."""
    stretches, done = [], 0
    for mark in marks:
        start, end = max(done, mark[0] - offset), min(len(text), mark[1] - offset)
        if start < end:
            stretches += [(text[done:start], ""), (text[start:end], "match")]
            done = end
    stretches.append((text[done:], ""))
    return Passage([(piece.replace("\r\n", "\n"), kind) for piece, kind in stretches], is_laid_out(text[:_LOOKED_AT]))


def excerpt(text: str, marks: Iterable[Sequence[int]], start: int) -> Passage:
    """Mark a stretch of a document, whose marks count from the stretch's own start."""
    marked = passage(text, marks)
    return replace(marked, stretches=[("…", CUT), *marked.stretches]) if start else marked


def _document(state: RunState, found: Row) -> str | None:
    copy = asking.given().copy_of(state.run, found["shard"])
    if copy is None:
        return None
    marks = [(found["start"], found["end"])]
    if found.get("answer_start") is not None:
        marks.append((found["answer_start"], found["answer_end"]))
    spelt = [f"{start}-{end}" for start, end in marks]
    return asking.address("document", index=copy[0], shard=copy[1], line=found["line"], mark=spelt)
