"""Copy a chunk of a corpus without its leaks, as a task. Only the records to be cut are parsed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from contam.clean.removals import Action, LogEntry, Spans
from contam.corpus.blocks import Block
from contam.corpus.formats.format import Records, Replacement
from contam.corpus.formats.known import format_of
from contam.corpus.layouts import ReadOptions
from contam.corpus.opened import open_shard
from contam.corpus.shard import Shard
from contam.errors import ContamError
from contam.execution.chunks import ChunkStats, seal
from contam.execution.shard_tasks import ShardBlocks, ShardStream, ShardTask
from contam.progress import Advance
from contam.store.atomic import building

Cutter = Callable[[str], tuple[str, Spans] | None]  # returns what is left of a text, and what was cut

LOG, COUNTS = "log", "counts"  # in each chunk, beside its pieces


def piece_name(place: int) -> str:
    """Name what a chunk holds of the shard at this place in its group."""
    return f"{place}.piece"


@dataclass(frozen=True, slots=True)
class CleanJob:
    removals: Mapping[str, Sequence[LogEntry]]  # by shard, in the order of their lines
    options: ReadOptions
    cut: Cutter | None  # None drops whole documents


@dataclass(frozen=True, slots=True)
class CleanTask(ShardTask):
    def run(self, job: Any, advance: Advance) -> None:
        stream = ShardStream(self, advance, whole_records=True)
        for folder, blocks in stream.chunks():
            with building(folder, shared=True) as draft:
                draft.mkdir()
                self._write(job, blocks, draft)
                seal(draft, stream.completed(ChunkStats(documents=0, bytes=0, problems=0)))

    def _write(self, job: CleanJob, blocks: ShardBlocks, folder: Path) -> None:
        places = {shard: place for place, shard in enumerate(self.group.shards)}
        with (folder / LOG).open("wb") as log:
            cleaner = _Cleaner(job, log)
            for shard, own in groupby(blocks, itemgetter(0)):
                kept = cleaner.kept(shard, (block for _, block in own))
                with (
                    open_shard(shard) as original,
                    (folder / piece_name(places[shard])).open("wb") as piece,
                    original.compression.pack(piece) as target,
                ):
                    format_of(original).rewrite(original, kept, target)
        (folder / COUNTS).write_bytes(msgspec.json.encode(cleaner.counts))


class _Cleaner:
    """Takes the leaks out of records, and logs and counts what it does."""

    def __init__(self, job: CleanJob, log: BinaryIO) -> None:
        self._job = job
        self._log = log
        self.counts = Counter[str]()

    def kept(self, shard: Shard, blocks: Iterable[Block]) -> Iterator[Records]:
        removals = self._job.removals.get(shard.name, ())
        for block in blocks:
            if block.last and block.cause:
                raise ContamError(f"{shard.location}: {block.cause}. Then run the same command again.")
            first = bisect_left(removals, block.line, key=attrgetter("line"))
            last = bisect_left(removals, block.end, key=attrgetter("line"))
            entries = {entry.line - block.line: entry for entry in removals[first:last]}
            if block.records is not None:
                self.counts[Action.KEPT] += len(block.records) - block.records.count_blank() - len(entries)
                yield self._cleaned(block.records, entries) if entries else block.records
            self.counts.update(entry.action for entry in entries.values())
            self._log.write(msgspec.json.Encoder().encode_lines(entries.values()))

    def _cleaned(self, records: Records, entries: dict[int, LogEntry]) -> Records:
        """Cut or drop the record at each place in `entries`. The entry of one that is cut is changed to say so."""
        keep = np.ones(len(records), np.bool_)
        replacements = {}
        for place, entry in entries.items():
            if entry.action == Action.DROPPED and (cut := self._try_cut(records, place)):
                replacements[place], spans = cut
                entries[place] = msgspec.structs.replace(entry, action=Action.CUT, spans=spans)
            else:
                keep[place] = False
        return records.edited(replacements).select(keep)

    def _try_cut(self, records: Records, place: int) -> tuple[Replacement, Spans] | None:
        if self._job.cut is None:
            return None
        record = records.select(np.arange(len(records)) == place)
        text = self._plain_text(record)
        result = self._job.cut(text) if text else None
        if not text or not result or not result[1]:
            return None
        left, spans = result
        replacement = Replacement(text, left)
        # Not every format can change every field.
        return (replacement, spans) if self._plain_text(record.edited({0: replacement})) == left else None

    def _plain_text(self, record: Records) -> str | None:
        """Return the text of one record, unless it has turns: a conversation with a hole in it teaches nonsense."""
        (parsed,) = record.parsed(self._job.options)
        found = self._job.options.layout.text(parsed) if isinstance(parsed, dict) else None
        return found[0] if found and not found[1] else None
