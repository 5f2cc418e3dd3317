"""Open a corpus, which is shards or an index, and run a finder over it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import msgspec
import pyarrow as pa

from contam.arguments import as_list
from contam.commands.options import CorpusOptions, reading_of, sample_of
from contam.corpus.batch import Batch
from contam.corpus.layouts import Reading
from contam.corpus.problem import PROBLEMS_SHOWN, Problem
from contam.corpus.reader import check_layout
from contam.corpus.shards import Inputs, Listing, find_shards
from contam.errors import ContamError
from contam.execution.executors import Execution
from contam.execution.plan import Group, Sample, digest, plan, stored
from contam.execution.seals import Unit, damaged_files, read_unit
from contam.execution.tasks import ShardTask, Work
from contam.execution.units import PROBLEMS, SOURCES, FindingJob
from contam.finders.finder import Finder, find_all, joint_lookup
from contam.index.manifest import Manifest, is_index, load_manifest
from contam.progress import log
from contam.runs.summary import Read
from contam.store.atomic import building, remove
from contam.store.sums import summed
from contam.store.tables import read_pieces
from contam.wording import some


@dataclass(frozen=True, slots=True)
class Estimate:
    """What the whole corpus would take, judging by a sample."""

    text_bytes: int
    core_seconds: float
    disk_bytes: int


@dataclass(frozen=True, slots=True)
class Found:
    """The rows of a finished pass, still in the folders of its chunks."""

    read: Read
    units: Mapping[Path, Unit]
    accounts: Sequence[Path]  # folders that say what was read, and what could not be
    inherited: Sequence[Path] = ()  # parts of an index, whose problems are the run's too
    names: Mapping[str, str] | None = None  # what the run calls the index's shards

    def pieces(self, table: str, owner: str | None = None, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yield a table's rows in a fixed order; with `owner`, only those of that benchmark or task."""
        paths = (path for unit in self.units if (path := unit / f"{table}.parquet").exists())
        return read_pieces(paths, columns, owner)

    def sources(self) -> pa.Table:
        """Return the documents and bytes of each source."""
        return summed(
            read_pieces(folder / "sources.parquet" for folder in self.accounts), SOURCES.remove(0), ["source"]
        )

    def problems(self) -> Iterator[pa.Table]:
        for piece in read_pieces(folder / "problems.parquet" for folder in self.inherited):
            shards = [(self.names or {})[name] for name in piece["shard"].to_pylist()]
            yield piece.set_column(0, PROBLEMS.field(0), pa.array(shards))
        yield from read_pieces(folder / "problems.parquet" for folder, unit in self.units.items() if unit.problems)


def first_problems(pieces: Iterable[pa.Table]) -> list[Problem]:
    rows = (row for piece in pieces for row in piece.select(PROBLEMS.names).to_pylist())
    return [Problem(**row) for row in islice(rows, PROBLEMS_SHOWN)]


def estimate(units: Mapping[Path, Unit], share: float) -> Estimate:
    disk = sum(path.stat().st_size for folder in units for path in folder.rglob("*") if path.is_file())
    text = sum(unit.bytes for unit in units.values())
    return Estimate(round(text / share), sum(unit.seconds for unit in units.values()), round(disk / share))


def warn_of_passed_over(passed_over: Sequence[str]) -> None:
    if passed_over:
        log.warning(f"Passed over, as not shards: {some(passed_over, 20)}")


@dataclass(frozen=True, slots=True)
class Corpus:
    listing: Listing
    reading: Reading
    sample: Sample | None
    index: Path | None = None
    manifest: Manifest | None = None

    @property
    def state(self) -> str:
        return digest(sorted(stored(self.listing.shards), key=lambda shard: shard.name))

    def run(self, label: str, finder: Sequence[Finder], folder: Path, execution: Execution) -> Found | None:
        """Do the chunks that `folder` lacks. A slice does its share, and returns None."""
        # Compiled once, here, and not in each worker.
        list(find_all(finder, [Batch.of(["A few words, so that the kernels are loaded."])]))
        if self.index and self.manifest:
            return self._run_parts(label, finder, folder, execution, self.index, self.manifest)
        shards, sample = self.sample.choose(self.listing.shards) if self.sample else (self.listing.shards, None)
        work, record = Work(folder, "", self.reading, sample), folder / "plan.json"
        groups = plan(shards, msgspec.json.decode(record.read_bytes(), type=list[Group]) if record.exists() else [])
        execution.run(label, FindingJob(finder), execution.pending([ShardTask(work, group) for group in groups]))
        if execution.slice:
            return None
        units = {path: unit for group in groups for path, unit in work.collect(group).items()}
        _keep_only(folder, units)
        with building(record) as draft:
            draft.write_bytes(msgspec.json.encode([group.stored() for group in groups]))
        return Found(self._read(list(units.values())), units, list(units))

    def _run_parts(
        self, label: str, finder: Sequence[Finder], folder: Path, execution: Execution, index: Path, manifest: Manifest
    ) -> Found | None:
        from contam.index.tasks import ACCOUNTS, PartTask

        names = {old.name: new.name for old, new in zip(manifest.shards, self.listing.shards, strict=True)}
        own = [{shard.name: names[shard.name] for shard in group.shards} for group in manifest.groups]
        lookup = joint_lookup(finder)
        tasks = [PartTask(index, part, own[part.group], folder, self.sample, lookup) for part in manifest.parts]
        execution.run(label, FindingJob(finder), execution.pending(tasks))
        if execution.slice:
            return None
        units = {task.target: read_unit(task.target) or Unit(0, 0, 1) for task in tasks}
        _keep_only(folder, units)
        sound = [task for task in tasks if not units[task.target].damaged and not damaged_files(task.source, ACCOUNTS)]
        # A lookup passes over most documents, having ruled them out, so the part says what was covered.
        looked_up = set() if self.sample else {task.target for task in sound}
        counted = [task.part if task.target in looked_up else units[task.target] for task in tasks]
        read = self._read([Unit(one.documents, one.bytes, 0) for one in counted])
        problems = sum(task.part.problems + units[task.target].problems for task in tasks)
        return Found(
            msgspec.structs.replace(read, problems=problems),
            units,
            [task.source if task.target in looked_up else task.target for task in tasks],
            [task.source for task in sound if task.part.problems],
            names,
        )

    def _read(self, units: Sequence[Unit]) -> Read:
        samples = [one.share for one in (self.sample, self.manifest and self.manifest.sample) if one]
        return Read(
            self.state,
            len(self.listing.shards),
            documents=sum(unit.documents for unit in units),
            bytes=sum(unit.bytes for unit in units),
            problems=sum(unit.problems for unit in units),
            sample=math.prod(samples) if samples else None,
            finished=self.manifest.finished if self.manifest else True,
        )

    def unread(self) -> Read:
        return msgspec.structs.replace(self._read([]), finished=False)


def open_corpus(inputs: Inputs, options: CorpusOptions, known: Mapping[str, str] = {}) -> Corpus:
    """Open shards, or one index. A shard whose location is in `known` keeps the name that it has there."""
    given = as_list(inputs)
    if len(given) != 1 or not is_index(given[0]):
        if indexes := [one for one in given if is_index(one)]:
            raise ContamError(f"{indexes[0]}: an index cannot be read together with other input. Give it alone.")
        listing, reading = find_shards(given, known), reading_of(options)
        check_layout(listing.shards, reading)
        warn_of_passed_over(listing.passed_over)
        return Corpus(listing, reading, sample_of(options))
    path = Path(given[0]).absolute()
    manifest = load_manifest(path)
    if reading_of(options, manifest.reading) != manifest.reading:
        raise ContamError(
            f"{path}: an index holds its text and sources as they were read when it was built. "
            "Give --text-field, --source-field and --max-record-mb to contam index, or leave them out here."
        )
    warn_of_passed_over(manifest.passed_over)
    shards, taken = [], set(known.values())
    for shard in manifest.shards:
        name = known.get(shard.location, shard.name)
        while shard.location not in known and name in taken:
            name = f"_/{name}"
        taken.add(name)
        shards.append(replace(shard, name=name))
    return Corpus(
        Listing(shards, manifest.roots, manifest.passed_over), manifest.reading, sample_of(options), path, manifest
    )


def _keep_only(folder: Path, units: Mapping[Path, Unit]) -> None:
    for path in set(folder.glob("*")) - set(units) - {folder / "plan.json"}:
        remove(path)
