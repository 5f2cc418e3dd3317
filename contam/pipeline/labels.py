"""The search for text that is annotated with a task's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import msgspec
import pyarrow as pa

from contam.errors import ContamError
from contam.finders.labels.finder import LabelFinder
from contam.finders.labels.kinds import DATASET, EXAMPLE, MENTION
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.tables import LABEL_TAGS
from contam.finders.labels.tagsets import TagSet
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.pipeline import Pipeline
from contam.runs.kinds.labels import (
    LABEL_SOURCES,
    LabelsResult,
    LabelTotals,
    PatternCount,
    PatternWords,
    SourceLabels,
    TagCount,
)
from contam.runs.result_folder import Tables
from contam.store.columns import COUNT, TEXT
from contam.store.json_files import digest
from contam.store.sums import summed
from contam.store.tables import having

_SOURCES_KEPT, _WORDS_KEPT = 20, 20  # in the totals; the tables have all
_BY_TAG = pa.schema({"tag": TEXT, "raw": COUNT, "annotated": COUNT})
_BY_WORDS = pa.schema({"words": TEXT, "tags": TEXT, "occurrences": COUNT})


@dataclass(frozen=True, slots=True)
class LabelTask:
    tag_set: TagSet
    arguments: list[str]  # those that ask for it on the command line


class LabelSearch:
    kind = LabelsResult

    def __init__(self, tasks: Sequence[LabelTask], patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._tag_sets: dict[str, TagSet] = {}
        self.settings: dict[str, dict[str, Any]] = {}
        for task in tasks:
            tag_set = task.tag_set
            if self._tag_sets.setdefault(tag_set.name, tag_set) != tag_set:
                raise ContamError(f'Two tag sets are called {tag_set.name}. Give one a line such as name = "other".')
            self.settings[tag_set.name] = {
                "arguments": task.arguments,
                "fingerprint": digest(asdict(tag_set) | {"anchors": sorted(tag_set.anchors)}),
                "patterns": [pattern.text for pattern in patterns if not pattern.foreign_tag(tag_set)],
            }

    def pipeline(self, names: Sequence[str]) -> Pipeline:
        return Pipeline("labels", [LabelFinder([self._tag_sets[name] for name in names], self._patterns)])

    def conclude(self, name: str, found: ChunkResults) -> tuple[dict[str, Any], Tables]:
        patterns = self.settings[name]["patterns"]
        tags = summed(found.pieces("label_tags", name), LABEL_TAGS, ["task", "tag", "source"])
        by_tag = summed([tags], _BY_TAG, ["tag"]).sort_by([("annotated", "descending"), ("raw", "descending")])
        sources = _sources(name, found)
        totals = LabelTotals(
            dataset=sum(source.dataset for source in sources),
            example=sum(source.example for source in sources),
            mention=sum(source.mention for source in sources),
            annotated_tokens=sum(source.annotated_tokens for source in sources),
            sources=sources[:_SOURCES_KEPT],
            tags=[TagCount(**row) for row in by_tag.to_pylist()],
            patterns=[_pattern_count(name, pattern, found) for pattern in patterns],
        )
        source_rows = [{"task": name, **msgspec.structs.asdict(source)} for source in sources]
        tables = {
            "labels": found.pieces("labels", name),
            "label_tags": tags,
            "label_sources": pa.Table.from_pylist(source_rows, LABEL_SOURCES),
        }
        if patterns:
            tables["label_patterns"] = found.pieces("label_patterns", name)
        return msgspec.to_builtins(totals), tables


def _sources(task: str, found: ChunkResults) -> list[SourceLabels]:
    """Return the counts of each source that has a row, beside its size, with the most annotated text first."""
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    tokens = Counter[str]()
    for piece in found.pieces("labels", task, ["source", "kind", "annotated_tokens"]):
        for source, kind, annotated in zip(*piece.to_pydict().values(), strict=True):
            kinds[source][kind] += 1
            tokens[source] += annotated
    sources = []
    for size in (row for piece in found.sources().to_batches(8192) for row in piece.to_pylist()):
        if counts := kinds.get(size["source"]):
            sources.append(
                SourceLabels(
                    **size,
                    dataset=counts[DATASET],
                    example=counts[EXAMPLE],
                    mention=counts[MENTION],
                    annotated_tokens=tokens[size["source"]],
                    per_gb=(counts[DATASET] + counts[EXAMPLE]) * 1e9 / size["bytes"],
                )
            )
    return sorted(
        sources, key=lambda source: (-source.annotated_tokens, -source.dataset - source.example, -source.mention)
    )


def _pattern_count(task: str, pattern: str, found: ChunkResults) -> PatternCount:
    documents, previous = 0, None

    def counted() -> Iterator[pa.Table]:
        nonlocal documents, previous
        for piece in found.pieces("label_patterns", task):
            piece = having(piece, "pattern", pattern)
            for document in zip(piece["shard"].to_pylist(), piece["line"].to_pylist(), strict=True):
                if document != previous:  # a document's rows stand together
                    documents += 1
                    previous = document
            yield piece.append_column("occurrences", pa.repeat(1, len(piece)))

    words = summed(counted(), _BY_WORDS, ["words", "tags"])
    commonest = words.sort_by([("occurrences", "descending")]).slice(0, _WORDS_KEPT)
    occurrences = sum(words["occurrences"].to_pylist())
    return PatternCount(pattern, documents, occurrences, [PatternWords(**row) for row in commonest.to_pylist()])
