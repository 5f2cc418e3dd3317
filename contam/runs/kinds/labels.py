"""What a label search found of one task."""

from typing import ClassVar

import msgspec
import pyarrow as pa

from contam.finders.labels.kinds import KINDS
from contam.finders.labels.tables import TABLES
from contam.runs.result import ACCOUNT_TABLES, Result
from contam.store.columns import COUNT, NUMBER, TEXT

LABEL_SOURCES = pa.schema(
    {
        "task": TEXT,
        "source": TEXT,
        "documents": COUNT,
        "bytes": COUNT,
        **dict.fromkeys(KINDS, COUNT),
        "annotated_tokens": COUNT,
        "per_gb": NUMBER,  # datasets and examples in a GB of the source's text
    }
)


class SourceLabels(msgspec.Struct, frozen=True):
    source: str
    documents: int
    bytes: int
    dataset: int
    example: int
    mention: int
    annotated_tokens: int
    per_gb: float


class TagCount(msgspec.Struct, frozen=True):
    tag: str
    raw: int  # as a bare string
    annotated: int


class PatternWords(msgspec.Struct, frozen=True):
    words: str
    tags: str
    occurrences: int


class PatternCount(msgspec.Struct, frozen=True):
    pattern: str
    documents: int
    occurrences: int
    commonest: list[PatternWords]


class LabelTotals(msgspec.Struct, frozen=True):
    dataset: int = 0  # documents of each kind
    example: int = 0
    mention: int = 0
    annotated_tokens: int = 0
    sources: list[SourceLabels] = []  # the leading ones
    tags: list[TagCount] = []
    patterns: list[PatternCount] = []


class LabelsResult(Result, frozen=True, tag="labels"):
    """What a label search found of one task."""

    SCHEMAS: ClassVar = {**TABLES, "label_sources": LABEL_SOURCES, **ACCOUNT_TABLES}

    @property
    def found(self) -> LabelTotals:
        """Its `totals`, typed."""
        return msgspec.convert(self.totals, LabelTotals)

    def tables(self) -> list[str]:
        return [name for name in self.SCHEMAS if self.settings["patterns"] or name != "label_patterns"]
