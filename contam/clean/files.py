"""Write one whole file without its leaks, as it came: in its format, its compression and its archive."""

import io
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from contam.clean.records import CleanJob, RecordCleaner
from contam.clean.removals import Action, LogEntry
from contam.corpus.archives.archive import Archive, Member
from contam.corpus.archives.unpacking import Unpacking, archive_of
from contam.corpus.blocks import Block, file_blocks
from contam.corpus.compression import UNCOMPRESSED, lacks_checksum
from contam.corpus.file_kinds import Reason, reason_by_content
from contam.corpus.formats.format import Request
from contam.corpus.formats.known import format_of
from contam.corpus.opened import HEAD_BYTES, OpenFile, as_stream, open_shard
from contam.corpus.shard import Shard
from contam.corpus.storage import open_bytes

Opener = Callable[[], OpenFile]  # opens the same file anew

_COPY_BYTES = 1 << 20
_SPOOL_BYTES = 16 << 20  # a larger member of an archive waits on disk


def rewrite_records(original: OpenFile, blocks: Iterable[Block], cleaner: RecordCleaner, target: BinaryIO) -> None:
    format = format_of(original)
    assert format.rewrite, "such a file is refused before anything is written"
    compression = UNCOMPRESSED if format.compresses_itself else original.compression
    with compression.pack(target) as packed:
        format.rewrite(original, cleaner.kept(blocks), packed)


class FileCleaner:
    """Cleans one shard. What loses nothing is copied, so that it stays the same to the last byte."""

    def __init__(self, shard: Shard, job: CleanJob, cleaner: RecordCleaner, scratch: Path) -> None:
        self._shard = shard
        self._job = job
        self._cleaner = cleaner
        self._scratch = scratch
        self._unpacking = Unpacking(shard.size, job.options.selection)

    def write(self, path: Path) -> None:
        """Write nothing if the file was one document, and that is dropped."""
        with path.open("wb") as target:
            outcome = self._clean(partial(open_shard, self._shard), target, depth=0)
        if outcome == Action.DROPPED:
            path.unlink()
        elif outcome == Action.KEPT:
            copy_file(self._shard, path)

    def _clean(self, opener: Opener, target: BinaryIO, depth: int) -> Action:
        """Return `CUT` if `target` has the file's new content, `KEPT` if the old will do, or `DROPPED`."""
        logged = len(self._cleaner.log)
        with opener() as file:
            if archive := archive_of(file):
                self._rewrite_archive(file, archive, target, depth)
                return Action.CUT if len(self._cleaner.log) > logged else Action.KEPT
            if file.name not in self._job.removals and not (depth == 0 and needs_checksum(self._shard, file)):
                return Action.KEPT
            is_one_document = format_of(file).is_one_document
            with opener() as original:
                blocks = file_blocks(file, Request(self._job.options, whole_records=True))
                rewrite_records(original, blocks, self._cleaner, target)
        is_dropped = is_one_document and self._cleaner.log[-1].action != Action.CUT
        return Action.DROPPED if is_dropped else Action.CUT

    def _rewrite_archive(self, file: OpenFile, archive: Archive, target: BinaryIO, depth: int) -> None:
        self._unpacking.enter(file, depth)
        with self._spool() as stored, self._spool() as cleaned, file.compression.pack(target) as packed:
            archive.rewrite(file, partial(self._edit, file, depth, stored, cleaned), packed)

    def _edit(
        self, archive: OpenFile, depth: int, stored: BinaryIO, cleaned: BinaryIO, member: Member
    ) -> BinaryIO | None:
        name = self._unpacking.name(archive, member)
        if reason := self._unpacking.reason_by_name(name, self._shard.name):
            return self._leave_out(name, reason)
        for spool in stored, cleaned:
            spool.seek(0)
            spool.truncate()
        for piece in member.pieces:
            stored.write(piece)
        with _open_spool(name, stored) as file:
            reason = reason_by_content(name, file.head)
        if reason:
            return stored if reason == Reason.NO_TEXT else self._leave_out(name, reason)
        outcome = self._clean(partial(_open_spool, name, stored), cleaned, depth + 1)
        return {Action.KEPT: stored, Action.CUT: cleaned}.get(outcome)

    def _leave_out(self, name: str, reason: Reason) -> BinaryIO | None:
        self._cleaner.log.append(LogEntry(name, None, Action.LEFT_OUT, cause=reason))
        return None

    def _spool(self) -> BinaryIO:
        return cast(BinaryIO, SpooledTemporaryFile(_SPOOL_BYTES, dir=str(self._scratch)))


def copy_file(shard: Shard, path: Path) -> None:
    with open_bytes(shard.address) as original, path.open("wb") as target:
        shutil.copyfileobj(original, target, _COPY_BYTES)


def needs_checksum(shard: Shard, file: OpenFile) -> bool:
    """Say whether a shard is worth packing again although it loses nothing: a flipped bit in it would go unnoticed."""
    if not file.is_compressed or not format_of(file).joinable:
        return False
    with open_bytes(shard.address) as stored:
        return lacks_checksum(stored.read(8))


def _open_spool(name: str, spool: BinaryIO) -> OpenFile:
    """Open a spool from its start, with a place of its own, since another may be reading it too."""

    def pieces() -> Iterable[bytes]:
        position = 0
        while spool.seek(position, io.SEEK_SET) == position and (piece := spool.read(HEAD_BYTES)):
            position += len(piece)
            yield piece

    return OpenFile(name, as_stream(iter(pieces())), is_member=True)
