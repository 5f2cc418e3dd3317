"""A unit is the folder made from one chunk: what a job wrote, and an account of what was read."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa

from contam.corpus.batch import Batch
from contam.corpus.problem import Problem
from contam.execution.seals import Unit
from contam.finders.finder import Finder, find_all
from contam.store.tables import TableWriter, write_table

SOURCES = pa.schema({"shard": pa.string(), "source": pa.string(), "documents": pa.int64(), "bytes": pa.int64()})
PROBLEMS = pa.schema({"shard": pa.string(), "line": pa.int64(), "cause": pa.string(), "to_end": pa.bool_()})


class Job(Protocol):
    """What is done with each chunk's documents. It must be picklable."""

    def write(self, batches: Iterator[Batch], folder: Path) -> None: ...


@dataclass(frozen=True, slots=True)
class FindingJob:
    """Write each of a finder's tables that has rows."""

    finders: Sequence[Finder]

    def write(self, batches: Iterator[Batch], folder: Path) -> None:
        with ExitStack() as stack:
            writers: dict[str, TableWriter] = {}
            for table, rows in find_all(self.finders, batches):
                if table not in writers:
                    schema = next(finder.tables[table] for finder in self.finders if table in finder.tables)
                    writer = TableWriter(folder / f"{table}.parquet", schema, owned=schema[0].type == pa.string())
                    writers[table] = stack.enter_context(closing(writer))
                writers[table].add(rows)


def write_unit(job: Job, read: Iterable[Batch | Problem], folder: Path) -> Unit:
    """Run a job on a chunk, in a new folder, and count what went past."""
    documents, sizes, problems = Counter[tuple[str, str]](), Counter[tuple[str, str]](), 0
    folder.mkdir()
    # Once it has freed a block this large, glibc keeps each batch's memory for the next, and pages stop faulting.
    np.empty(30 << 20, np.uint8)

    def batches(unread: TableWriter) -> Iterator[Batch]:
        nonlocal problems
        for batch in read:
            if isinstance(batch, Problem):
                unread.add([{name: getattr(batch, name) for name in PROBLEMS.names}])
                problems += 1
                continue
            names, coded = batch.coded_sources()
            counts = np.bincount(coded).tolist(), np.bincount(coded, np.diff(batch.offsets)).tolist()
            for source, count, size in zip(names, *counts, strict=True):
                documents[batch.shard, source] += count
                sizes[batch.shard, source] += int(size)
            yield batch

    started = time.perf_counter()
    with closing(TableWriter(folder / "problems.parquet", PROBLEMS)) as unread:
        job.write(batches(unread), folder)
    rows = [dict(zip(SOURCES.names, (*key, count, sizes[key]), strict=True)) for key, count in documents.items()]
    write_table(folder / "sources.parquet", SOURCES, [rows])
    return Unit(documents.total(), sizes.total(), problems, seconds=time.perf_counter() - started)
