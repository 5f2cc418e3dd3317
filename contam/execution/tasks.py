"""A task streams a group of shards once, and works on the unfinished chunks of its stripe."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path

import msgspec
import numpy as np

from contam.corpus.batch import Batch
from contam.corpus.blocks import Block, Columns, read_blocks
from contam.corpus.layouts import Reading
from contam.corpus.problem import Problem
from contam.corpus.reader import parse
from contam.corpus.shard import WHOLE, Shard
from contam.corpus.storage import is_remote
from contam.errors import ContamError
from contam.execution.plan import TYPICAL_RATIO, Group, Sample, digest
from contam.execution.seals import Unit, read_unit, seal
from contam.execution.units import Job, write_unit
from contam.progress import Advance
from contam.store.atomic import building


@dataclass(frozen=True, slots=True)
class Work:
    """A folder of units, and all that decides their content besides the shards."""

    folder: Path
    settings: str  # a digest of the job's
    reading: Reading
    sample: Sample | None = None

    def stem(self, group: Group) -> str:
        return digest([self.settings, self.reading, self.sample, group.stored()])

    def units(self, group: Group) -> tuple[dict[Path, Unit], bool]:
        """Return a group's units as far as the first missing one, and whether they reach its end."""
        stem, units = self.stem(group), {}
        for chunk in count():
            if (unit := read_unit(path := self.folder / f"{stem}-{chunk}")) is None:
                break
            units[path] = unit
            if unit.last:
                return units, True
        return units, False

    def is_done(self, group: Group) -> bool:
        units, whole = self.units(group)
        return whole and not any(unit.damaged for unit in units.values())

    def collect(self, group: Group) -> dict[Path, Unit]:
        units, whole = self.units(group)
        if not whole:
            raise ContamError(f"{group.shards[0].location}: reading stopped early. Run the same command again.")
        return units


@dataclass(frozen=True, slots=True)
class ShardTask:
    work: Work
    group: Group
    stripe: int = 0
    stripes: int = 1

    @property
    def label(self) -> str:
        names = [shard.name for shard in self.group.shards]
        return names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"

    @property
    def size(self) -> float:
        return self.group.size / self.stripes

    def is_done(self) -> bool:
        return self.work.is_done(self.group)

    def split(self, ways: int) -> Sequence["ShardTask"]:
        """Share the chunks among several tasks. Each must unpack the whole shard, so a remote one is not shared."""
        chunks = TYPICAL_RATIO * self.size // self.group.chunk_bytes + 2
        if self.group.chunk_bytes == WHOLE or is_remote(self.group.shards[0].location):
            return [self]
        ways = int(min(ways, chunks))
        return [replace(self, stripe=self.stripe + self.stripes * k, stripes=self.stripes * ways) for k in range(ways)]

    def run(self, job: Job, advance: Advance) -> None:
        stream = Stream(self, advance, self.work.reading.columns)
        for chunk, blocks in groupby(stream.blocks(), lambda pair: pair[1].chunk):
            if stream.wanted(chunk):
                with building(stream.path(chunk), shared=True) as draft:
                    stream.damaged, stream.waited, stream.ended = False, 0.0, 0
                    seal(draft, stream.account(write_unit(job, stream.parsed(blocks), draft)))


class Stream:
    """One pass over a task's shards."""

    def __init__(self, task: ShardTask, advance: Advance, columns: Columns) -> None:
        self._columns = columns
        self._task, self._advance, self._stem = task, advance, task.work.stem(task.group)
        self._wanted: dict[int, bool] = {}
        self.damaged, self.waited, self.ended = False, 0.0, 0

    def path(self, chunk: int) -> Path:
        return self._task.work.folder / f"{self._stem}-{chunk}"

    def wanted(self, chunk: int) -> bool:
        if chunk not in self._wanted:
            is_mine = chunk % self._task.stripes == self._task.stripe
            self._wanted[chunk] = is_mine and ((unit := read_unit(self.path(chunk))) is None or unit.damaged)
        return self._wanted[chunk]

    def blocks(self) -> Iterator[tuple[Shard, Block]]:
        work, group = self._task.work, self._task.group
        for shard in group.shards:
            position, stop = 0, work.sample.within(shard)[0] * shard.size if work.sample else shard.size
            started = time.perf_counter()
            for block in read_blocks(shard, group.chunk_bytes, work.reading.record_mb, self._columns, self.wanted):
                self.waited += time.perf_counter() - started
                if stop < shard.size and block.position > stop:
                    block = replace(block, position=shard.size, last=True)
                self._advance((block.position - position) / self._task.stripes)
                position = block.position
                yield shard, block
                if block.last:
                    break
                started = time.perf_counter()

    def parsed(self, blocks: Iterator[tuple[Shard, Block]]) -> Iterator[Batch | Problem]:
        work = self._task.work
        for shard, block in blocks:
            self.ended += block.last
            self.damaged |= block.last and block.cause is not None
            keep = None
            if work.sample and block.records is not None:
                seed = random.Random(f"{work.sample.seed} {shard.name} {block.line}").getrandbits(64)
                keep = np.random.default_rng(seed).random(block.end - block.line) < work.sample.within(shard)[1]
            yield from parse(shard.name, block, work.reading, keep)

    def account(self, unit: Unit) -> Unit:
        seconds, shards = unit.seconds, self._task.group.shards
        if sample := self._task.work.sample:
            # Every line that is streamed is unpacked, but only those kept are worked on.
            streamed, kept = sample.within(shards[0])
            seconds = (self.waited + max(0, seconds - self.waited) / kept) / streamed / sample.of_shards
        return msgspec.structs.replace(unit, last=self.ended == len(shards), damaged=self.damaged, seconds=seconds)
