"""List the documents that a run's scans say must go."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

import msgspec

from contam.corpus.record_text import is_broken
from contam.errors import ContamError
from contam.runs.judging import JudgedScan
from contam.runs.kinds.scan import ScanResult
from contam.runs.run import Run
from contam.verdicts import Criteria

Spans = list[tuple[int, int]]

BY_REVIEW = "a reviewer decided that a partial match is a leak"


class Action(StrEnum):
    KEPT = "kept"
    CUT = "cut"
    DROPPED = "dropped"
    UNREADABLE = "unreadable"
    LEFT_OUT = "left-out"  # a whole file or folder that was not read


class LogEntry(msgspec.Struct, omit_defaults=True):
    """A line of the removal log."""

    shard: str
    line: int | None
    action: Action
    items: list[dict[str, str]] = []  # each with its benchmark, item and verdict
    spans: Spans = []  # what was cut, in characters of the original text
    cause: str | None = None


def removals_of(run: Run, scans: Sequence[ScanResult], criteria: Criteria) -> dict[str, list[LogEntry]]:
    """Return the leaks and the unreadable lines of each shard, in the order of their lines."""
    entries: dict[tuple[str, int], LogEntry] = {}
    for scan in scans:
        judged = JudgedScan(run, scan)
        reviewed = judged.reviewed_matches(criteria.threshold).to_pylist()
        raised = {(m["shard"], m["line"], m["item"]) for m in reviewed if m["verdict"] != m["scan_verdict"]}
        for piece in judged.leaks(criteria, ["shard", "line", "item", "verdict"]):
            for shard, line, item, verdict in zip(*piece.to_pydict().values(), strict=True):
                entry = entries.setdefault((shard, line), LogEntry(shard, line, Action.DROPPED))
                entry.items.append({"benchmark": scan.name, "item": item, "verdict": verdict})
                if (shard, line, item) in raised:
                    entry.cause = BY_REVIEW
        for piece in run.pieces(scan, "problems", ["shard", "line", "cause", "to_end"]):
            for shard, line, cause, to_end in zip(*piece.to_pydict().values(), strict=True):
                if to_end or not is_broken(cause):
                    raise ContamError(
                        f"{shard}: the scan could not read all of it ({cause}). Mend or remove that file, or exclude "
                        "it, and scan again."
                    )
                entries[shard, line] = LogEntry(shard, line, Action.UNREADABLE, cause=cause)
    by_shard = defaultdict(list)
    for shard, line in sorted(entries):
        by_shard[shard].append(entries[shard, line])
    return dict(by_shard)
