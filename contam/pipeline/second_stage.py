"""Costly work on the rows of the first pass, done and kept chunk by chunk, so that it resumes as that pass does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import pyarrow as pa

from contam.execution.chunks import Chunk, ChunkStats, seal
from contam.finders.finder import Found
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.first_pass import write_found
from contam.progress import Advance
from contam.store.atomic import building
from contam.store.json_files import digest


class SecondStage(Protocol):
    """It must be picklable. Its settings belong with those of the search, which name the folder of its chunks."""

    @property
    def has_own_threads(self) -> bool:
        """Whether it uses all of a machine's cores, or its GPU, from one process."""

    @property
    def tables(self) -> Mapping[str, pa.Schema]:
        """The tables that it writes. Each takes the place of the first pass's table of that name."""

    def refine(self, found: ChunkResults) -> Iterable[Found]:
        """Yield the rows that follow from those of one chunk."""


@dataclass(frozen=True, slots=True)
class StageTask:
    chunk: Chunk  # of the first pass

    @property
    def label(self) -> str:
        return f"chunk {self.chunk.folder.name}"

    @property
    def size(self) -> float:
        return self.chunk.stats.bytes

    @property
    def folder(self) -> Path:
        # Named by the chunk's content too, because one that broke off is read again under the same name.
        return self.chunk.folder.with_name(f"{self.chunk.folder.name}-refined-{digest(self.chunk.stats.checksums)}")

    def is_done(self) -> bool:
        return Chunk.open(self.folder) is not None

    def split(self, ways: int) -> Sequence[Self]:
        return [self]

    def run(self, job: SecondStage, advance: Advance) -> None:
        with building(self.folder, shared=True) as draft:
            draft.mkdir()
            write_found(job.refine(ChunkResults([self.chunk])), job.tables, draft)
            seal(draft, ChunkStats(documents=0, bytes=0, problems=0))
        advance(self.size)
