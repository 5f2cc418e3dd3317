"""What a kind of archive must offer: to recognise one, yield its files, and write it back with some changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from contam.corpus.opened import OpenFile

PIECE_BYTES = 1 << 18


class Member(NamedTuple):
    """A regular file in an archive. Its content can be read until the next member is asked for."""

    name: str  # as the archive spells it; never used as a path
    start: int  # in the archive's bytes
    pieces: Iterator[bytes]


# Given a member, return what is to stand in its place, at its start; or None to leave it out.
Edit = Callable[[Member], BinaryIO | None]


@dataclass(frozen=True, slots=True)
class Archive:
    recognises: Callable[[OpenFile], bool]
    members: Callable[[OpenFile], Iterator[Member]]
    rewrite: Callable[[OpenFile, Edit, BinaryIO], None]


def size_of(file: BinaryIO) -> int:
    size = file.seek(0, 2)
    file.seek(0)
    return size
