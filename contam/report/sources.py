"""Set what was found in each source beside that source's size."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from contam.runs.result import Result
from contam.runs.run import Run
from contam.store.sums import sum_by

_MOST_LISTED = 1000  # there may be a million web domains
_SIZES = ["documents", "bytes"]


@dataclass(frozen=True, slots=True)
class SourceFindings:
    name: str
    documents: int
    bytes: int
    hits: int  # matches, or documents with labels
    found: dict[str, int]  # items by their strongest verdict here, or documents by kind
    leaked: int  # of those, the ones that count as leaks
    annotated_tokens: int | None  # None for a scan


@dataclass(frozen=True, slots=True)
class BySource:
    listed: list[SourceFindings]  # those with the most found, then the largest
    count: int
    with_hits: int
    hits: int
    with_leaks: int


def by_source(
    run: Run,
    result: Result,
    found: pa.Table,
    grades: Sequence[str],
    leaks: Sequence[str],
    annotated: pa.Table | None = None,
) -> BySource:
    """Sum up rows of `source`, `rank` (in `grades`), `found` and `hits`. `leaks` are the first grades.

    `annotated` has each source's `annotated_tokens`, which then decide the order.
    """
    columns = {grade: pc.if_else(pc.equal(found["rank"], i), found["found"], 0) for i, grade in enumerate(grades)}
    columns |= {"hits": found["hits"], "leaked": pc.if_else(pc.less(found["rank"], len(leaks)), found["found"], 0)}
    tables = [pa.table({"source": found["source"], **columns})]
    tables.append(run.table(result, "sources", ["source", *_SIZES]))
    leading = []
    if annotated is not None:
        tables.append(annotated)
        leading.append("annotated_tokens")
    sums = sum_by(pa.concat_tables(tables, promote_options="default"), ["source"], [*leading, *columns, *_SIZES])
    order = [*((name, "descending") for name in (*leading, "leaked", *grades, "bytes")), ("source", "ascending")]
    top = sums.take(pc.select_k_unstable(sums, _MOST_LISTED, order)).to_pylist() if len(sums) else []
    listed = [
        SourceFindings(
            name=source["source"],
            documents=source["documents"],
            bytes=source["bytes"],
            hits=source["hits"],
            found={grade: source[grade] for grade in grades},
            leaked=source["leaked"],
            annotated_tokens=source.get("annotated_tokens"),
        )
        for source in top
    ]
    hits, leaked = sums["hits"].to_numpy(), sums["leaked"].to_numpy()
    return BySource(listed, len(sums), int((hits > 0).sum()), int(hits.sum()), int((leaked > 0).sum()))
