"""Build a part again from its own stored text, for the present tokeniser. No shard is needed."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import msgspec

from contam.execution.accounts import ChunkJob, write_chunk
from contam.execution.chunks import Chunk, seal
from contam.index.manifest import PartRecord
from contam.index.part import IndexPart
from contam.progress import Advance
from contam.store.atomic import building
from contam.store.json_files import digest
from contam.text.rules import TOKENISER


@dataclass(frozen=True, slots=True)
class RefreshTask:
    part: IndexPart
    shards: Container[str]  # the names of its shards

    @property
    def label(self) -> str:
        return f"part {self.part.record.name}"

    @property
    def size(self) -> float:
        return self.part.record.bytes

    @property
    def record(self) -> PartRecord:
        """The new part. The old one stays whole until the index is committed."""
        return msgspec.structs.replace(self.part.record, name=digest([self.part.record.name, TOKENISER]))

    @property
    def folder(self) -> Path:
        return self.part.folder.with_name(self.record.name)

    def is_done(self) -> bool:
        return Chunk.open(self.folder) is not None

    def split(self, ways: int) -> Sequence[Self]:
        return [self]

    def run(self, job: ChunkJob, advance: Advance) -> None:
        with building(self.folder, shared=True) as draft:
            seal(draft, write_chunk(job, chain(self.part.problems(), self.part.batches()), draft, self.shards))
        advance(self.size)
