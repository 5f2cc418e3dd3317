"""Clean a chunk of a corpus, as a task: some whole files, or a stretch of one large file of lines."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from contam.clean.files import FileCleaner, copy_file, rewrite_records
from contam.clean.records import CleanJob, RecordCleaner
from contam.clean.removals import LogEntry
from contam.corpus.blocks import cause_of
from contam.corpus.compression import DAMAGE
from contam.corpus.opened import UnreadableError, open_shard
from contam.corpus.shard import WHOLE
from contam.errors import ContamError
from contam.execution.chunks import ChunkStats, seal
from contam.execution.shard_tasks import ShardStream, ShardTask
from contam.progress import Advance
from contam.store.atomic import building

LOG, COUNTS = "log", "counts"  # in each chunk, beside its pieces

_NO_COUNTS = ChunkStats(documents=0, bytes=0, problems=0)  # the scan has counted the documents


def piece_name(place: int) -> str:
    """Name what a chunk holds of the shard at this place in its group. A file that is dropped has no piece."""
    return f"{place}.piece"


@dataclass(frozen=True, slots=True)
class CleanTask(ShardTask):
    only_copied: Container[str] = ()  # the names of the files that hold no text

    def run(self, job: Any, advance: Advance) -> None:
        if self.group.chunk_bytes == WHOLE:
            self._clean_whole_files(job)
            advance(self.size)
        else:
            self._clean_stretches(job, advance)

    def _clean_whole_files(self, job: CleanJob) -> None:
        cleaner = RecordCleaner(job)
        with building(self.workspace.chunk_folder(self.group, 0), shared=True) as draft:
            draft.mkdir()
            for place, shard in enumerate(self.group.shards):
                try:
                    if shard.name in self.only_copied:
                        copy_file(shard, draft / piece_name(place))
                    else:
                        FileCleaner(shard, job, cleaner, draft).write(draft / piece_name(place))
                except DAMAGE as error:
                    if isinstance(error, OSError) and error.errno and not isinstance(error, UnreadableError):
                        raise  # such as a full disk
                    raise ContamError(
                        f"{shard.location}: {cause_of(error)}. Then run the same command again."
                    ) from error
            _write_log(cleaner.log, draft)
            seal(draft, _NO_COUNTS)

    def _clean_stretches(self, job: CleanJob, advance: Advance) -> None:
        (shard,) = self.group.shards
        stream = ShardStream(self, advance, whole_records=True)
        for folder, blocks in stream.chunks():
            cleaner = RecordCleaner(job)
            with building(folder, shared=True) as draft:
                draft.mkdir()
                with open_shard(shard) as original, (draft / piece_name(0)).open("wb") as piece:
                    rewrite_records(original, (block for _, block in blocks), cleaner, piece)
                _write_log(cleaner.log, draft)
                seal(draft, stream.completed(_NO_COUNTS))


def _write_log(entries: Sequence[LogEntry], folder: Path) -> None:
    (folder / LOG).write_bytes(msgspec.json.Encoder().encode_lines(entries))
    (folder / COUNTS).write_bytes(msgspec.json.encode(Counter(entry.action for entry in entries)))
