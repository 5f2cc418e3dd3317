"""Tar, read as a stream."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from contam.corpus.archives.archive import PIECE_BYTES, Archive, Edit, Member, size_of
from contam.corpus.opened import OpenFile, UnreadableError

if TYPE_CHECKING:
    import tarfile

_BLOCK = 512
_LONGEST_HEADER = 1 << 20  # of those that hold a long name or attributes


def _recognises(file: OpenFile) -> bool:
    is_emptied = file.suffix in (".tar", ".tgz") and len(file.head) >= 2 * _BLOCK and not file.head.strip(b"\0")
    return is_emptied or (file.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.head[:257])


def _members(file: OpenFile) -> Iterator[Member]:
    return (member for _, member in _entries(file) if member)


def _rewrite(file: OpenFile, edit: Edit, target: BinaryIO) -> None:
    import tarfile

    left_out = set()
    with tarfile.open(fileobj=target, mode="w|") as written:
        for entry, member in _entries(file):
            content = edit(member) if member else None
            if content is not None:
                written.addfile(_resized(entry, size_of(content)), content)
            elif member or (entry.islnk() and entry.linkname in left_out):  # a hard link is the same file
                left_out.add(entry.name)
            else:
                written.addfile(entry)
            written.members.clear()  # type: ignore[attr-defined]


def _resized(entry: "tarfile.TarInfo", size: int) -> "tarfile.TarInfo":
    import tarfile

    resized = copy.copy(entry)
    resized.size = size
    resized.type = tarfile.REGTYPE  # a sparse file is written out in full
    resized.pax_headers = {
        key: value for key, value in entry.pax_headers.items() if key != "size" and not key.startswith("GNU.sparse")
    }
    return resized


def _entries(file: OpenFile) -> Iterator[tuple["tarfile.TarInfo", Member | None]]:
    """Yield each entry, and for a regular file the member too."""
    import tarfile

    # Zeros are passed over, since archives that were joined end to end have them in the middle.
    with _as_damage(), tarfile.open(fileobj=file.stream(), mode="r|", ignore_zeros=True, tarinfo=_strict()) as archive:
        while (entry := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with their number
            content = archive.extractfile(entry) if entry.isreg() else None
            yield entry, Member(entry.name, entry.offset, _pieces(content)) if content else None


def _pieces(content: Any) -> Iterator[bytes]:
    with _as_damage():
        yield from iter(partial(content.read, PIECE_BYTES), b"")


def _strict() -> type["tarfile.TarInfo"]:
    """Return a class of header for one archive. tarfile's own takes a cut or damaged one for the archive's end."""
    import tarfile

    class StrictHeader(tarfile.TarInfo):
        after_zeros = False

        @classmethod
        def fromtarfile(cls, archive: Any) -> Any:
            try:
                header = super().fromtarfile(archive)
            except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
                cls.after_zeros = True
                raise
            except tarfile.HeaderError as error:
                if cls.after_zeros and isinstance(error, tarfile.EmptyHeaderError):  # type: ignore[attr-defined]
                    raise
                raise EOFError(f"the archive breaks off: {error}") from error
            cls.after_zeros = False
            return header

        def _proc_member(self, archive: Any) -> Any:
            if self.type in b"LKxgX" and self.size > _LONGEST_HEADER:  # tarfile would read it whole
                raise UnreadableError("a tar header of over 1 MB. Unpack the archive")
            return super()._proc_member(archive)  # type: ignore[misc]

    return StrictHeader


@contextmanager
def _as_damage() -> Iterator[None]:
    import tarfile

    try:
        yield
    except (tarfile.TarError, ValueError, RecursionError) as error:
        raise OSError(str(error)) from error


ARCHIVE = Archive(_recognises, _members, _rewrite)
