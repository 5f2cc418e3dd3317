"""Where documents come from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from contam.corpus.layouts import ReadOptions
from contam.execution.chunks import Chunk
from contam.execution.plan import Sample
from contam.execution.task import Task
from contam.finders.finder import Lookup
from contam.runs.completeness import Read
from contam.runs.summary import CorpusRecord


class ChunkTask(Task, Protocol):
    """A task that shows documents to a `ChunkJob`."""

    def chunks(self) -> list[Chunk]:
        """Return what it wrote, once it has run."""


class Source(ABC):
    """A corpus that is ready to be read, in chunks."""

    corpus: CorpusRecord
    options: ReadOptions
    sample: Sample | None
    fields: str  # says which fields of its records are read
    just_listed: bool  # its shards were looked at a moment ago, so they need no second look

    @abstractmethod
    def tasks(self, folder: Path, lookup: Lookup | None) -> Sequence[ChunkTask]:
        """Divide the work. Each task writes chunks in `folder`, and may pass over what `lookup` rules out."""

    @abstractmethod
    def check_replaces(self, earlier: CorpusRecord, run: Path) -> None:
        """Refuse a run whose corpus this cannot stand for."""

    def account(self, chunks: Sequence[Chunk]) -> Read:
        """Say how much of the corpus some chunks hold."""
        return Read(
            state=self.corpus.state,
            shards=len(self.corpus.shards),
            documents=sum(chunk.stats.documents for chunk in chunks),
            bytes=sum(chunk.stats.bytes for chunk in chunks),
            problems=sum(chunk.stats.problems for chunk in chunks),
            sample=self.sample.share if self.sample else None,
        )
