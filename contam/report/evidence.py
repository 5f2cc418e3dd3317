"""Fetch the matches and label hits that a page is to show, and put their cards in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from contam.finders.labels.kinds import KINDS
from contam.report.blocks import PASSAGE, Card, Evidence, spell
from contam.report.cards import Row, ShowCommand, label_card, match_card
from contam.report.survey import survey, take
from contam.runs.judging import JudgedScan
from contam.runs.kinds.probe import with_variant
from contam.runs.kinds.scan import ScanResult
from contam.runs.result import Result
from contam.runs.run import Run
from contam.verdicts import MATCHED
from contam.wording import clip


def match_evidence(run: Run, scan: ScanResult, threshold: float, chosen: Sequence[int], scores: pa.Table) -> Evidence:
    """Return the chosen matches, and then the passages that were found apart from their items."""
    judged = JudgedScan(run, scan)
    taken = take(judged.matches(threshold), chosen)
    matches = taken.to_pylist()
    for match, key in zip(matches, judged.match_keys(taken), strict=True) if run.reviews else ():
        if review := run.reviews.get(key):
            match.update(decision=review.decision, note=review.note)
    graded = (
        p.append_column("grade", pa.repeat("", len(p))) for p in run.pieces(scan, "contexts", ["item", "coverage"])
    )
    counts, best = survey(graded, "item", "grade", [""], "coverage", ["item"])
    seen = {(match["item"], match["shard"], match["line"]) for match in matches}
    passages = take(run.pieces(scan, "contexts"), best[: len(counts)]).to_pylist()
    total = run.length(scan, "matches") + len(counts) - len(passages)
    passages = [found for found in passages if (found["item"], found["shard"], found["line"]) not in seen]
    wanted = pa.array([found["item"] for found in matches + passages], pa.string())
    items = {item["item"]: item for item in _rows_of(run.table(scan, "items"), wanted)}
    for item in items.values():
        item["scores"] = []
    for score in _rows_of(scores, wanted):
        measure = f"{with_variant(score['model'], score['variant'])}, {score['metric']}"
        items[score["item"]]["scores"].append((clip(measure), spell(score["value"])))
    show = ShowCommand(run, scan)
    cards = [match_card(found, items[found["item"]], show) for found in matches + passages]
    note = "Each item's strongest match is taken before any item's second; --format csv writes them all."
    return Evidence(cards, total + len(passages), note)


def label_evidence(run: Run, labels: Result, chosen: Sequence[int]) -> Evidence:
    show = ShowCommand(run, labels)
    cards = [label_card(hit, show) for hit in take(run.pieces(labels, "labels"), chosen).to_pylist()]
    note = "Each source's strongest is taken before any source's second; labels.parquet has them all."
    return Evidence(cards, run.length(labels, "labels"), note)


def in_reading_order(cards: Iterable[Card]) -> list[Card]:
    """Put the strongest verdicts first, and within a verdict an item's documents together."""
    groups: dict[tuple[str, str], list[Card]] = defaultdict(list)
    for number, card in enumerate(cards):
        groups[card.tone, card.title if card.item else str(number)].append(card)
    tones = [*MATCHED, PASSAGE, *KINDS]
    return [card for key in sorted(groups, key=lambda key: tones.index(key[0])) for card in groups[key]]


def _rows_of(table: pa.Table, items: pa.Array) -> list[Row]:
    # With a mask, since an expression would load Arrow's query engine.
    return list(table.filter(pc.is_in(table["item"], items)).to_pylist())
