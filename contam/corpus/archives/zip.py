"""Zip. Its list of files stands at its end, so it must be possible to seek in it."""

import copy
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from contam.corpus.archives.archive import PIECE_BYTES, Archive, Edit, Member, size_of
from contam.corpus.file_kinds import OR_EXCLUDE
from contam.corpus.opened import OpenFile, UnreadableError

if TYPE_CHECKING:
    import zipfile

_ENCRYPTED = 0x1


def _recognises(file: OpenFile) -> bool:
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))  # the second is an empty one


def _members(file: OpenFile) -> Iterator[Member]:
    with _opened(file) as archive:
        for entry in _in_order(archive):
            if not entry.is_dir():
                yield _member(archive, entry)


def _rewrite(file: OpenFile, edit: Edit, target: BinaryIO) -> None:
    import zipfile

    with _opened(file) as archive, zipfile.ZipFile(target, "w") as written:
        written.comment = archive.comment
        for entry in _in_order(archive):
            if entry.is_dir():
                written.writestr(copy.copy(entry), b"")
            elif (content := edit(_member(archive, entry))) is not None:
                resized = copy.copy(entry)
                resized.file_size = size_of(content)
                with written.open(resized, "w") as member:
                    shutil.copyfileobj(content, member, PIECE_BYTES)


@contextmanager
def _opened(file: OpenFile) -> Iterator["zipfile.ZipFile"]:
    import zipfile

    with _as_damage(), zipfile.ZipFile(file.seekable()) as archive:
        yield archive


def _in_order(archive: "zipfile.ZipFile") -> list["zipfile.ZipInfo"]:
    return sorted(archive.infolist(), key=lambda entry: entry.header_offset)


def _member(archive: "zipfile.ZipFile", entry: "zipfile.ZipInfo") -> Member:
    return Member(entry.filename, entry.header_offset, _pieces(archive, entry))


def _pieces(archive: "zipfile.ZipFile", entry: "zipfile.ZipInfo") -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise UnreadableError(f"encrypted. Unpack the archive{OR_EXCLUDE}")
    with _as_damage(), archive.open(entry) as content:
        yield from iter(partial(content.read, PIECE_BYTES), b"")


@contextmanager
def _as_damage() -> Iterator[None]:
    import zipfile

    try:
        yield
    except NotImplementedError as error:
        raise UnreadableError(f"packed in a way that contam cannot open ({error}). Unpack the archive") from error
    except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError) as error:
        raise OSError(str(error)) from error


ARCHIVE = Archive(_recognises, _members, _rewrite)
