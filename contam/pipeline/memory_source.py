"""Data in memory as a source. It is read once, in this process, and known by the documents that it gave."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from contam.corpus.batch import Batch
from contam.corpus.layouts import ReadOptions
from contam.corpus.memory.containers import InMemory, blocks_of
from contam.corpus.preview import check_fields
from contam.corpus.problem import Problem
from contam.corpus.reader import parse
from contam.corpus.vocabulary import load_vocabulary
from contam.errors import ContamError
from contam.execution.accounts import ChunkJob, write_chunk
from contam.execution.chunks import Chunk, seal
from contam.finders.finder import Lookup
from contam.pipeline.shard_source import another_corpus
from contam.pipeline.source import Source
from contam.progress import Advance
from contam.runs.summary import CorpusRecord, ShardRecord
from contam.store.atomic import building
from contam.store.json_files import digest

SHARD = "memory"  # the name of data that has none of its own


class MemorySource(Source):
    """Its `corpus` has no state and no shards until it has been read."""

    just_listed = True

    def __init__(self, shards: Mapping[str, InMemory], options: ReadOptions) -> None:
        if options.tokenizer:
            load_vocabulary(options.tokenizer)
        self._shards = shards
        self.corpus = CorpusRecord(inputs=[], roots=[], state="", shards=[], in_memory=True)
        self.fields = options.layout.fields
        self.options = options
        self.sample = None

    def tasks(self, folder: Path, lookup: Lookup | None) -> list["MemoryTask"]:
        """There is one, so no worker is started: a forked copy of an iterator would leave this one unread."""
        return [MemoryTask(self._read(), set(self._shards), folder / SHARD)]

    def check_replaces(self, earlier: CorpusRecord, run: Path) -> None:
        """Before the pass, only a corpus of files can be told from this one."""
        if not earlier.in_memory:
            raise another_corpus(earlier, run)
        if self.corpus.state and self.corpus.state != earlier.state:
            raise ContamError(
                f"{run}: this run belongs to another corpus (other data in memory, or other fields of it). "
                "Choose another `out`, or leave it out."
            )

    def _read(self) -> Iterator[Batch | Problem]:
        records = []
        for name, data in self._shards.items():
            contents = _Contents()
            for found in self._read_shard(name, data):
                contents.add(found)
                yield found
            fingerprint = contents.fingerprint()
            records.append(ShardRecord(name, f"{SHARD}:{fingerprint}", fingerprint))
        self.corpus = msgspec.structs.replace(self.corpus, state=digest(records), shards=records)

    def _read_shard(self, name: str, data: InMemory) -> Iterator[Batch | Problem]:
        blocks = blocks_of(data, name, self.options.layout)
        if (first := next(blocks, None)) and first.records:
            check_fields(((name, one) for one in first.records.parsed() if isinstance(one, dict)), self.options.layout)
            yield from parse(chain([first], blocks), self.options)


@dataclass(frozen=True, slots=True)
class MemoryTask:
    read: Iterator[Batch | Problem]
    shards: set[str]
    folder: Path

    @property
    def label(self) -> str:
        return SHARD

    @property
    def size(self) -> float:
        return 0  # not known beforehand

    def is_done(self) -> bool:
        return False  # nothing says that a chunk on disk came from this data

    def split(self, ways: int) -> Sequence[Self]:
        return [self]

    def chunks(self) -> list[Chunk]:
        return [Chunk.finished(self.folder)]

    def run(self, job: ChunkJob, advance: Advance) -> None:
        with building(self.folder) as draft:
            seal(draft, write_chunk(job, self.read, draft, self.shards))


class _Contents:
    """A digest of all that a finder is shown. Each column is hashed apart, so that the batches' edges do not count."""

    def __init__(self) -> None:
        self._hashes: dict[str, Any] = defaultdict(hashlib.sha256)

    def add(self, found: Batch | Problem) -> None:
        if isinstance(found, Problem):
            self._add_values("problems", [found.line])
            return
        self._hashes["texts"].update(found.data)
        self._hashes["sizes"].update(np.diff(found.offsets).tobytes())
        self._hashes["lines"].update(found.lines.tobytes())
        self._add_values("sources", found.sources)
        self._add_values("ids", found.ids or [None] * len(found))
        self._add_values("fields", found.fields)
        self._add_values("segments", [(found.lines.item(at), own) for at, own in found.segments.items()])

    def fingerprint(self) -> str:
        return digest({column: hashed.hexdigest() for column, hashed in self._hashes.items()})

    def _add_values(self, column: str, values: Iterable[object]) -> None:
        if members := msgspec.json.encode(list(values))[1:-1]:
            self._hashes[column].update(members + b",")
