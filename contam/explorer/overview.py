"""The first page: what each run found and what each index holds, as numbers that lead to their evidence."""

from itertools import islice
from typing import Any

from contam.explorer import asking
from contam.explorer.asking import BrowserLeft
from contam.explorer.listing import Listing, Query
from contam.explorer.open_run import OpenRun
from contam.explorer.pages import View
from contam.explorer.scan_listings import AsReviewed
from contam.finders.labels.kinds import KINDS
from contam.index.index import Index
from contam.verdicts import VERDICTS

_SOURCES = 10


def overview() -> View:
    given = asking.given()
    data = {
        "runs": {name: _of_run(run) for name, run in given.runs.items()},
        "indexes": {name: _of_index(given.index(name)) for name in given.indexes},
    }
    return View("overview.html", data, lambda: {"verdicts": VERDICTS, "kinds": KINDS})


def _of_run(run: OpenRun) -> dict[str, Any]:
    state = run.state(look_again=True)
    benchmarks, sources = {}, {}
    if listings := state.listings:
        reviewed = listings.as_reviewed(run.reviews())
        benchmarks = {name: _of_benchmark(name, reviewed) for name in state.scans}
        benchmarks = dict(sorted(benchmarks.items(), key=lambda pair: -_leaked_share(pair[1])))
        leaked = listings.matches.select(Query({"verdict": "leaked"}), BrowserLeft(), reviewed.matches)
        sources = dict(islice(leaked.counts("source").items(), _SOURCES))
    return {
        "path": run.path,
        "gaps": state.gaps,
        "threshold": run.criteria.threshold,
        "leaked": run.criteria.leaked,
        "benchmarks": benchmarks,
        "leaked_matches_by_source": sources,
        "tasks": {name: _of_task(name, state.labels) for name in state.tasks},
    }


def _of_benchmark(name: str, reviewed: AsReviewed) -> dict[str, Any]:
    items = reviewed.items["benchmark"].holding(name)
    matches = reviewed.matches["benchmark"].holding(name)
    return {
        "items": int(items.sum()),
        "by_verdict": reviewed.items["verdict"].counts(items),
        "matches": int(matches.sum()),
        "by_decision": reviewed.matches["decision"].counts(matches),
    }


def _leaked_share(benchmark: dict[str, Any]) -> float:
    return float(benchmark["by_verdict"]["leaked"] / max(1, benchmark["items"]))


def _of_task(name: str, labels: Listing) -> dict[str, int]:
    return labels.facets["kind"].counts(labels.facets["task"].holding(name))


def _of_index(index: Index) -> dict[str, Any]:
    parts = index.manifest.parts
    return {
        "path": index.path,
        "gaps": index.manifest.gaps,
        "documents": sum(part.documents for part in parts),
        "bytes": sum(part.bytes for part in parts),
    }
