"""Open the members of archives, within limits, under names that tell them apart."""

from collections import Counter
from collections.abc import Iterator

from contam.corpus.archives import tar, zip
from contam.corpus.archives.archive import Archive, Member
from contam.corpus.file_kinds import Reason, reason_by_name, why_unopenable
from contam.corpus.opened import OpenFile, UnreadableError, as_stream
from contam.corpus.selection import Selection

DEEPEST = 3  # archives inside one another
_MOST_TIMES_ITS_SIZE = 200
_LEAST_ALLOWANCE = 256 << 20

_ARCHIVES = (tar.ARCHIVE, zip.ARCHIVE)


class OverLimitError(UnreadableError):
    """It ends the whole shard, and not only the member that was being read."""


def archive_of(file: OpenFile) -> Archive | None:
    for archive in _ARCHIVES:
        if archive.recognises(file) and not why_unopenable(file.name, file.head):
            return archive
    return None


class Unpacking:
    """What one shard, with all that is inside it, may still unpack to."""

    def __init__(self, stored_bytes: int, selection: Selection) -> None:
        self._limit = max(_LEAST_ALLOWANCE, _MOST_TIMES_ITS_SIZE * stored_bytes)
        self._unpacked = Counter[int]()  # by depth, since each byte of a member passes through its archive too
        self._selection = selection
        self._names = Counter[str]()

    def enter(self, archive: OpenFile, depth: int) -> None:
        """Begin on an archive that lies inside `depth` others."""
        if depth >= DEEPEST:
            raise UnreadableError(f"an archive inside {DEEPEST} others, which is the limit. Unpack the outer ones")
        if not depth:
            archive.pieces = self._counted(archive.pieces, -1)

    def name(self, archive: OpenFile, member: Member) -> str:
        """Name a member below its archive. A name that comes again, as after `tar -r`, gets a number."""
        parts = [part for part in member.name.split("/") if part not in ("", ".")]
        name = "/".join([archive.name, *parts]).encode(errors="backslashreplace").decode()
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}~{self._names[name]}"

    def reason_by_name(self, name: str, outer: str) -> Reason | None:
        """Say why a member of the shard `outer` is passed over, whatever it holds."""
        inner = name.removeprefix(f"{outer}/")
        is_excluded = self._selection.excludes(name) or self._selection.excludes(inner)
        is_included = not self._selection.include or self._selection.names(name) or self._selection.names(inner)
        return reason_by_name(inner) or (Reason.EXCLUDED if is_excluded or not is_included else None)

    def open(self, name: str, member: Member, depth: int) -> OpenFile:
        file = OpenFile(name, as_stream(self._counted(member.pieces, 2 * depth)), is_member=True)
        if file.is_compressed:
            file.pieces = self._counted(file.pieces, 2 * depth + 1)
        return file

    def _counted(self, pieces: Iterator[bytes], layer: int) -> Iterator[bytes]:
        for piece in pieces:
            self._unpacked[layer] += len(piece)
            if self._unpacked[layer] > self._limit:
                raise OverLimitError(
                    f"an archive that unpacks to over {self._limit >> 20:,} MB, which is the limit for its size. "
                    "Unpack it, and give the folder"
                )
            yield piece
