"""Turn chosen matches and label hits into cards, with the matched words marked."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from contam.corpus import field_names
from contam.finders.labels.kinds import KINDS
from contam.report.blocks import Card, Evidence, Passage, percent, spell
from contam.report.survey import survey, take
from contam.runs.judging import JudgedScan
from contam.runs.kinds.scan import ScanResult
from contam.runs.result import Result
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, MATCHED
from contam.wording import clip, plural

_LONGEST, _LEAD_IN = 2400, 200  # characters of one passage, and of those the ones before its first mark
_MOST_INPUTS, _MOST_SCORES = 3, 6
Mark = tuple[int, int, str]
Row = dict[str, Any]


def match_evidence(run: Run, scan: ScanResult, threshold: float, chosen: Sequence[int], scores: pa.Table) -> Evidence:
    """Return the chosen matches, and then the passages that were found apart from their items."""
    matches = take(JudgedScan(run, scan).matches(threshold), chosen).to_pylist()
    graded = (
        p.append_column("grade", pa.repeat("", len(p))) for p in run.pieces(scan, "contexts", ["item", "coverage"])
    )
    counts, best = survey(graded, "item", "grade", [""], "coverage", ["item"])
    seen = {(match["item"], match["shard"], match["line"]) for match in matches}
    passages = take(run.pieces(scan, "contexts"), best[: len(counts)]).to_pylist()
    total = run.length(scan, "matches") + len(counts) - len(passages)
    passages = [found for found in passages if (found["item"], found["shard"], found["line"]) not in seen]
    wanted = pc.field("item").isin(pa.array([found["item"] for found in matches + passages], pa.string()))
    items = {item["item"]: item for item in run.table(scan, "items").filter(wanted).to_pylist()}
    for item in items.values():
        item["scores"] = []
    for score in scores.filter(wanted).to_pylist():
        items[score["item"]]["scores"].append((clip(f"{score['model']}, {score['metric']}"), spell(score["value"])))
    show = _Show(run, scan)
    cards = [_match_card(found, items[found["item"]], show) for found in matches + passages]
    note = "Each item's strongest match is taken before any item's second; --format csv writes them all."
    return Evidence(cards, total + len(passages), note)


def label_evidence(run: Run, labels: Result, chosen: Sequence[int]) -> Evidence:
    show = _Show(run, labels)
    cards = [
        Card(
            clip(hit["notation"] or "Tags"),
            hit["kind"],
            clip(hit["source"]),
            plural(hit["annotated_tokens"], "annotated word") if hit["annotated_tokens"] else "no annotated words",
            _place(hit),
            show.command(hit),
            _excerpt(hit, _spans(hit["tag_spans"], "match")),
        )
        for hit in take(run.pieces(labels, "labels"), chosen).to_pylist()
    ]
    note = "Each source's strongest is taken before any source's second; labels.parquet has them all."
    return Evidence(cards, run.length(labels, "labels"), note)


def in_reading_order(cards: Iterable[Card]) -> list[Card]:
    """Put the strongest verdicts first, and within a verdict an item's documents together."""
    groups: dict[tuple[str, str], list[Card]] = defaultdict(list)
    for number, card in enumerate(cards):
        groups[card.tone, card.title if card.item else str(number)].append(card)
    tones = [*MATCHED, "passage", *KINDS]
    return [card for key in sorted(groups, key=lambda key: tones.index(key[0])) for card in groups[key]]


def marked(text: str, marks: Iterable[Mark], offset: int = 0, focus: int = 0) -> Passage:
    """Mark `text`, which starts at `offset`; later marks cover earlier ones. A long text is cut around `focus`."""
    first = max(0, min(focus - offset - _LEAD_IN, len(text) - _LONGEST))
    shown, offset = text[first : first + _LONGEST], offset + first
    kinds = [""] * len(shown)
    for start, end, kind in marks:
        start, end = max(0, start - offset), min(len(shown), end - offset)
        if start < end:
            kinds[start:end] = [kind] * (end - start)
    stretches, start = [("… ", "")] if offset else [], 0
    for kind, run in groupby(kinds):
        end = start + len(list(run))
        stretches.append((shown[start:end].replace("\r\n", "\n"), kind))
        start = end
    return Passage([*stretches, (" …", "")] if first + _LONGEST < len(text) else stretches)


class _Show:
    """Spell the `contam show` command for a document."""

    def __init__(self, run: Run, result: Result) -> None:
        corpus = run.corpus
        self._inputs = corpus.inputs if corpus else []
        self._locations = {shard.name: shard.location for shard in corpus.shards} if corpus else {}
        self._options = []
        for name in "text_field", "tokenizer":
            if value := result.settings.get(name):
                self._options += [f"--{name.replace('_', '-')}", value]

    def command(self, found: Row) -> str:
        inputs, shard = self._inputs, found["shard"]
        if not inputs:  # the corpus was in memory
            return ""
        if len(inputs) > _MOST_INPUTS and shard in self._locations:
            inputs, shard = [self._locations[shard]], PurePath(self._locations[shard]).name
        divider = ["--"] if shard.startswith("-") else []
        return shlex.join(["contam", "show", *self._options, *divider, *inputs, f"{shard}:{found['line']}"])


def _match_card(found: Row, item: Row, show: _Show) -> Card:
    own = list(_aligned(found.get("item_spans")))
    if "verdict" in found:
        marks = list(_aligned(found["document_spans"]))
        if found["answer_start"] is not None:
            marks.append((found["answer_start"], found["answer_end"], "answer"))
        detail = f"{percent(found['coverage'])} coverage, {plural(found['aligned_tokens'], 'token')}"
        if not found["eligible"] and found["coverage"] >= INPUT_COVERAGE:
            detail += "; too short or too common to count as a leak"
    else:
        marks, detail = [(found["start"], found["end"], "match")], f"{percent(found['coverage'])} of its passage"
    if item["documents"] > 1:
        detail += f"; the item is in {item['documents']:,} documents"
    facts = [(name, clip(" | ".join(item[name.lower()] or ()), 600)) for name in ("Choices", "Answers")]
    return Card(
        clip(f"Item {item['item']}" + (f" · {item['subset']}" if item["subset"] else "")),
        found.get("verdict", "passage"),
        clip(found["source"]),
        detail,
        _place(found),
        show.command(found),
        _excerpt(found, marks),
        marked(item["input"], [*own, *_spans(item["template_spans"], "template")], focus=own[0][0] if own else 0),
        [fact for fact in facts if fact[1]] + item["scores"][:_MOST_SCORES],
    )


def _excerpt(found: Row, marks: Iterable[Mark]) -> Passage:
    passage = marked(found["excerpt"], marks, found["excerpt_start"], found["start"])
    cut = found["excerpt_start"] + len(found["excerpt"]) < found["end"] and len(found["excerpt"]) <= _LONGEST
    return Passage([*passage.stretches, (" …", "")]) if cut else passage


def _place(found: Row) -> str:
    place = f"{clip(found['shard'])}:{found['line']}"
    if found.get("turn"):
        place += f", turn {found['turn']}"
    elif found.get("field") not in (None, *field_names.TEXT):
        place += f", field {found['field']}"
    return clip(place, 200)


def _spans(flat: Sequence[int] | None, kind: str) -> list[Mark]:
    return [(start, end, kind) for start, end in zip((flat or ())[::2], (flat or ())[1::2], strict=True)]


def _aligned(flat: Sequence[int] | None) -> Iterator[Mark]:
    """Mark the aligned runs, and what lies between them."""
    for number, (start, end) in enumerate(pairwise(flat or ())):
        yield start, end, "gap" if number % 2 else "match"
