"""Run a finder on one part of an index, as a task."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from contam.corpus.batch import Batch
from contam.corpus.problem import Problem
from contam.execution.plan import Sample, digest
from contam.execution.seals import damaged_files, read_unit, seal
from contam.execution.units import Job, write_unit
from contam.finders.finder import Lookup
from contam.index.manifest import Part
from contam.index.postings import Postings, candidates
from contam.index.reader import DamagedPartError, using
from contam.index.texts import read_texts
from contam.progress import Advance
from contam.store.atomic import building

ACCOUNTS = ("sources.parquet", "problems.parquet")  # of what a part holds; a run takes them over


@dataclass(frozen=True, slots=True)
class PartTask:
    index: Path
    part: Part
    names: Mapping[str, str]  # what the run calls each shard of the part
    work: Path
    sample: Sample | None
    lookup: Lookup | None = None

    @property
    def label(self) -> str:
        return f"part {self.part.name}"

    @property
    def size(self) -> float:
        return self.part.bytes

    @property
    def source(self) -> Path:
        return self.index / "parts" / self.part.name

    @property
    def target(self) -> Path:
        return self.work / digest([self.part, self.names, self.sample])

    def is_done(self) -> bool:
        return (unit := read_unit(self.target)) is not None and not unit.damaged

    def split(self, ways: int) -> Sequence["PartTask"]:
        return [self]

    def run(self, job: Job, advance: Advance) -> None:
        with building(self.target, shared=True) as draft:
            unit = write_unit(job, self._read(), draft)
            seconds = unit.seconds / (self.sample.share if self.sample else 1)
            seal(draft, msgspec.structs.replace(unit, damaged=unit.problems > 0, seconds=seconds))
        advance(self.size)

    def _read(self) -> Iterator[Batch | Problem]:
        try:
            with using(self.source):
                if damaged := damaged_files(self.source, ACCOUNTS):
                    raise OSError(f"{damaged[0]} is missing or fails its checksum")
                for batch in read_texts(self.source, self._rows()):
                    yield replace(batch, shard=self.names[batch.shard])
        except DamagedPartError as error:
            yield from (Problem(name, None, str(error), True) for name in self.names.values())

    def _rows(self) -> list[int] | None:
        if self.sample:
            chance = random.Random(f"{self.sample.seed} {self.part.name}")
            count = int(self.sample.share * self.part.documents + chance.random())
            # Neighbours, which share row groups.
            first = chance.randrange(max(1, self.part.documents))
            return sorted((first + row) % self.part.documents for row in range(count))
        query = candidates(self.lookup) if self.lookup else None
        if query is None:
            return None
        postings = Postings(self.source)
        count = postings.count(query)
        return postings.rows(query, count) if count else []
