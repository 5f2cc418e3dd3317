"""The count of each language's text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from contam.finders.languages.finder import LanguageFinder
from contam.finders.languages.kinds import ENGLISH_CODE, SET_ASIDE
from contam.finders.languages.names import name_of_language
from contam.finders.languages.samples import SAMPLE_LINES, lowest
from contam.finders.languages.tables import AMOUNTS, COUNTS, MIXED, SAMPLE
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.pipeline import Pipeline
from contam.runs.kinds.languages import (
    LANGUAGES,
    SET_ASIDE_LINES,
    Amount,
    LanguagePair,
    LanguagesResult,
    LanguageTotals,
    SourceLanguages,
)
from contam.runs.result_folder import Tables
from contam.store.rows import Row
from contam.store.sums import sum_by, summed
from contam.store.tables import having

_SOURCES_KEPT, _PAIRS_KEPT, _LEADING_KEPT = 20, 10, 4  # in the totals; the tables have all


class LanguageSearch:
    kind = LanguagesResult

    def __init__(self) -> None:
        self.settings = {"languages": {"identifier": f"py3langid {version('py3langid')}"}}

    def pipeline(self, names: Sequence[str]) -> Pipeline:
        return Pipeline("languages", [LanguageFinder()])

    def conclude(self, name: str, found: ChunkResults) -> tuple[dict[str, Any], Tables]:
        counts = summed(found.pieces("counts"), COUNTS, ["source", "label"])
        is_set_aside = pc.is_in(counts["label"], pa.array(list(SET_ASIDE)))
        languages, set_aside = counts.filter(pc.invert(is_set_aside)), counts.filter(is_set_aside)
        foreign = languages.filter(pc.not_equal(languages["label"], ENGLISH_CODE))
        pairs = _pairs(found.pieces("mixed", columns=["languages"]))
        totals = LanguageTotals(
            languages=_amounts(languages),
            set_aside=_amounts(set_aside),
            sources=list(_leading_sources(counts, foreign)),
            foreign_sources=len(foreign["source"].unique()),
            mixed_documents=pairs.total(),
            pairs=[LanguagePair(*pair) for pair in sorted(pairs.items(), key=lambda p: (-p[1], p[0]))[:_PAIRS_KEPT]],
        )
        return msgspec.to_builtins(totals), {
            "languages": languages.rename_columns({"label": "language"}).select(LANGUAGES.names),
            "set_aside_lines": set_aside.rename_columns({"label": "kind"}).select(SET_ASIDE_LINES.names),
            "language_samples": _samples(found.pieces("samples")),
            "mixed_documents": (piece.select(MIXED.names) for piece in found.pieces("mixed")),
        }


def _amounts(counts: pa.Table) -> list[Amount]:
    totals = _largest_first(sum_by(counts.drop_columns("source"), ["label"], AMOUNTS), "label")
    return [Amount(name=name_of_language(row["label"]), **row) for row in totals.to_pylist()]


def _leading_sources(counts: pa.Table, foreign: pa.Table) -> Iterator[SourceLanguages]:
    by_source = sum_by(foreign.select(["source", "tokens"]), ["source"], ["tokens"])
    for row in _largest_first(by_source, "source").slice(0, _SOURCES_KEPT).to_pylist():
        leading = _largest_first(having(foreign, "source", row["source"]), "label").slice(0, _LEADING_KEPT)
        yield SourceLanguages(
            source=row["source"],
            tokens=pc.sum(having(counts, "source", row["source"])["tokens"]).as_py(),
            foreign_tokens=row["tokens"],
            leading={language["label"]: language["tokens"] for language in leading.to_pylist()},
        )


def _largest_first(rows: pa.Table, name: str) -> pa.Table:
    return rows.sort_by([("tokens", "descending"), (name, "ascending")])


def _pairs(mixed: Iterable[pa.Table]) -> Counter[tuple[str, str]]:
    largest_two = (languages[:2] for piece in mixed for languages in piece["languages"].to_pylist())
    return Counter((min(pair), max(pair)) for pair in largest_two)


def _samples(pieces: Iterable[pa.Table]) -> pa.Table:
    by_label: dict[str, list[Row]] = defaultdict(list)
    for row in (row for piece in pieces for row in piece.to_pylist()):
        rows = by_label[row["label"]]
        rows.append(row)
        if len(rows) > 2 * SAMPLE_LINES:
            rows[:] = lowest(rows)
    return pa.Table.from_pylist([row for label in sorted(by_label) for row in lowest(by_label[label])], SAMPLE)
