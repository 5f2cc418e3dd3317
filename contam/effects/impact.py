"""Set a model's scores against a scan's verdicts, and keep the outcome in the run."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow as pa

from contam.effects import statistics
from contam.effects.frequencies import ByFrequency
from contam.effects.statistics import Difference, FourSubsets, Group, Mask, Scores, Sweep
from contam.runs.folder import Run
from contam.runs.summary import Result
from contam.runs.thresholds import rejudge_items
from contam.verdicts import LEAKED, VERDICTS, Verdict

_THRESHOLDS = [tenths / 10 for tenths in range(3, 11)]


@dataclass(frozen=True, slots=True)
class Impact:
    """What contamination did to one model's score on one benchmark."""

    benchmark: str
    model: str
    metric: str
    threshold: float
    verdict: str  # `evidence` of a gain, `no evidence` or `inconclusive`
    all: Group
    clean: Group  # not found, or only in part
    contaminated: Group  # `input` or `with-answer`
    by_verdict: dict[str, Group]
    unscored: int
    difference: Difference  # contaminated less clean
    four_subsets: FourSubsets
    sweep: Sweep
    complete: bool
    gaps: list[str]  # those of the scan
    frequencies: tuple[ByFrequency, ...] = ()


def measure(scan: Result, items: pa.Table, scores: Scores, model: str, metric: str, threshold: float) -> Impact:
    """Compare `scores`, which has one value for each of `items`: NaN if it was not scored."""
    scored = ~np.isnan(scores)
    items, scores = items.filter(scored), scores[scored]
    verdicts = _verdicts(items, threshold)
    # An item that could not have matched is never counted as clean.
    judged, leaked = verdicts != Verdict.TOO_SHORT, _leaked(items, threshold)
    difference = statistics.difference(scores[leaked], scores[judged & ~leaked])
    return Impact(
        scan.name,
        model,
        metric,
        threshold,
        difference.verdict,
        statistics.group(scores),
        statistics.group(scores[judged & ~leaked]),
        statistics.group(scores[leaked]),
        {verdict: statistics.group(scores[verdicts == verdict]) for verdict in VERDICTS},
        int((~scored).sum()),
        difference,
        statistics.four_subsets(scores[judged], items["corpus_coverage"].fill_null(0).to_numpy()[judged]),
        statistics.sweep(scores[judged], {t: _leaked(items, t)[judged] for t in sorted({*_THRESHOLDS, threshold})}),
        not scan.gaps,
        scan.gaps,
    )


def store(run: Run, scan: Result, impact: Impact, scores: Scores, inputs: dict[str, object]) -> None:
    name = f"{impact.benchmark}/{impact.model}/{impact.metric}"
    result = Result("impact", name, {"scan": _digest(scan), **inputs}, msgspec.to_builtins(impact), scan.read)
    run.put(result, {"item_scores": run.table(scan, "items", ["item"]).append_column("score", pa.array(scores))})


def stored(run: Run, scan: Result, threshold: float) -> Iterator[Impact | str]:
    """Yield the impacts of a scan at `threshold`, or for one that rests on an earlier scan, a sentence saying so."""
    for result in run.results("impact"):
        if result.totals["benchmark"] != scan.name:
            continue
        impact = msgspec.convert(result.totals, Impact)
        if result.settings["scan"] != _digest(scan):
            yield (
                f"The effect on the {impact.metric} of {impact.model} is out of date, because the scan has changed "
                "since. Run contam impact again."
            )
        elif threshold == impact.threshold:
            yield replace(impact, complete=not scan.gaps, gaps=scan.gaps)
        else:
            scores = run.table(result, "item_scores")["score"].to_numpy()
            again = measure(scan, run.table(scan, "items"), scores, impact.model, impact.metric, threshold)
            yield replace(again, frequencies=impact.frequencies)


def _digest(scan: Result) -> str:
    return hashlib.sha256(msgspec.json.encode([scan.settings, scan.totals, scan.read], order="sorted")).hexdigest()[:16]


def _verdicts(items: pa.Table, threshold: float) -> "np.typing.NDArray[np.str_]":
    return np.array(rejudge_items(items, threshold)["verdict"].to_pylist(), np.str_)


def _leaked(items: pa.Table, threshold: float) -> Mask:
    return np.isin(_verdicts(items, threshold), LEAKED)
