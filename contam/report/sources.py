"""Set what was found in each source beside that source's size."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from contam.runs.result import Result
from contam.runs.run import Run
from contam.store.sums import sum_by

_MOST_LISTED = 1000  # there may be a million web domains


@dataclass(frozen=True, slots=True)
class SourceFindings:
    name: str
    documents: int
    bytes: int
    hits: int  # matches, or documents with labels
    found: dict[str, int]  # items by their strongest verdict here, or documents by kind


@dataclass(frozen=True, slots=True)
class BySource:
    listed: list[SourceFindings]  # those with the most found, then the largest
    count: int
    with_hits: int
    hits: int


def by_source(run: Run, result: Result, found: pa.Table, grades: Sequence[str]) -> BySource:
    """Sum up rows of `source`, `rank` (in `grades`), `found` and `hits`. The last grade only breaks ties."""
    columns = {grade: pc.if_else(pc.equal(found["rank"], i), found["found"], 0) for i, grade in enumerate(grades)}
    columns |= {"hits": found["hits"], "strong": pc.subtract(found["found"], columns[grades[-1]])}
    sizes = run.table(result, "sources", ["source", "documents", "bytes"])
    both = pa.concat_tables([pa.table({"source": found["source"], **columns}), sizes], promote_options="default")
    sums = sum_by(both, ["source"], [*columns, "documents", "bytes"])
    order = [*((name, "descending") for name in ("strong", *grades, "bytes")), ("source", "ascending")]
    top = sums.take(pc.select_k_unstable(sums, _MOST_LISTED, order)).to_pylist() if len(sums) else []
    listed = [
        SourceFindings(s["source"], s["documents"], s["bytes"], s["hits"], {g: s[g] for g in grades}) for s in top
    ]
    hits = sums["hits"].to_numpy()
    return BySource(listed, len(sums), int((hits > 0).sum()), int(hits.sum()))
