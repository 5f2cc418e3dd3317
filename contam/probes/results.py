"""What every probe returns: a headline, tables and charts that anything can show, and scores by item."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from contam.benchmarks.item import Item

ProbeVerdict = Literal["evidence", "no evidence", "inconclusive"]
ScoresByMetric = dict[str, dict[str, float | None]]  # by metric, then by item


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]  # text, numbers and None


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    y: float
    x: float | None = None
    error: float | None = None  # a standard error


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    kind: Literal["bars", "scatter"]
    x_label: str
    y_label: str
    points: Sequence[Point]


@dataclass(frozen=True, kw_only=True)
class Findings:
    probe: str
    model: str
    benchmark: str
    headline: str
    verdict: ProbeVerdict | None = None
    label_task: str | None = None
    settings: dict[str, Any]
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    scores: ScoresByMetric = field(default_factory=dict, repr=False)
    problems: Sequence[str] = ()  # input that could not be read


def by_item(items: Sequence[Item], values: Iterable[float]) -> dict[str, float | None]:
    """Pair items with numbers. NaN becomes None."""
    return {item.id: None if math.isnan(value) else float(value) for item, value in zip(items, values, strict=True)}


def capitalised(text: str) -> str:
    """Begin with a capital, and unlike `str.capitalize` leave the rest as it is."""
    return text[:1].upper() + text[1:]
