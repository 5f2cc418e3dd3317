"""A finished chunk: the folder that a job wrote for one stretch of a corpus, sealed with counts and checksums."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from contam.errors import ContamError
from contam.resources import usable_cores
from contam.store.checksums import Checksums, checksums_of, damaged_files
from contam.store.json_files import digest, read_if_sound

_SEAL = "unit.json"


class ChunkStats(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    documents: int
    bytes: int
    problems: int
    last: bool = True  # of its group
    damaged: bool = False  # a shard could not be read to its end, so the chunk is tried again next time
    seconds: float = 0.0  # for a sample: what its shards would take in full
    checksums: Checksums = {}
    own_digest: str | None = None  # of all the rest; not every stored index has it

    def digested(self) -> str:
        return digest(msgspec.structs.replace(self, own_digest=None))


@dataclass(frozen=True, slots=True)
class Chunk:
    folder: Path
    stats: ChunkStats

    @classmethod
    def open(cls, folder: Path) -> Self | None:
        """Return None if the chunk is not finished."""
        stats = read_if_sound(folder / _SEAL, ChunkStats)
        if stats is None or stats.own_digest not in (None, stats.digested()):
            return None
        return cls(folder, stats)

    @classmethod
    def finished(cls, folder: Path) -> Self:
        chunk = cls.open(folder)
        if chunk is None:
            raise ContamError(f"{folder / _SEAL}: lost or damaged. Run the same command again.")
        return chunk

    def table_files(self, table: str) -> list[Path]:
        """Go by the seal and not by the folder, so that a lost file is an error and never a table with no rows."""
        name = f"{table}.parquet"
        return [self.folder / name] if name in self.stats.checksums else []


def seal(folder: Path, stats: ChunkStats) -> None:
    stats = msgspec.structs.replace(stats, checksums=checksums_of(folder))
    sealed = msgspec.structs.replace(stats, own_digest=stats.digested())
    (folder / _SEAL).write_bytes(msgspec.json.encode(sealed))


def unseal(folder: Path) -> None:
    """Have a chunk done again. Its files stay until it is, since for an index they may be the only copy."""
    (folder / _SEAL).unlink(missing_ok=True)


def damage_in(folder: Path, among: Sequence[str] = ("",)) -> list[str]:
    """Name the chunk's files that are lost or changed, among those whose names begin as one of `among` does."""
    chunk = Chunk.open(folder)
    if chunk is None:
        return [_SEAL]
    checked = {name: value for name, value in chunk.stats.checksums.items() if name.startswith(tuple(among))}
    return damaged_files(folder, checked)


def lost_files(folder: Path) -> list[str]:
    """Name the chunk's files that are gone or empty, without reading any."""
    chunk = Chunk.open(folder)
    if chunk is None:
        return [_SEAL]
    files = (folder / name for name in chunk.stats.checksums)
    return [file.relative_to(folder).as_posix() for file in files if not file.is_file() or not file.stat().st_size]


def damaged_chunks(folders: Iterable[Path]) -> dict[Path, list[str]]:
    """Check many chunks, and return the damaged files of each that has any."""
    from concurrent.futures import ThreadPoolExecutor

    folders = list(folders)
    with ThreadPoolExecutor(usable_cores()) as pool:
        damage = zip(folders, pool.map(damage_in, folders), strict=True)
        return {folder: files for folder, files in damage if files}


@dataclass(frozen=True, slots=True)
class Estimate:
    """What the whole corpus would take, judging by a sample."""

    text_bytes: int
    core_seconds: float
    disk_bytes: int


def estimate(chunks: Sequence[Chunk], share: float) -> Estimate:
    text = sum(chunk.stats.bytes for chunk in chunks)
    seconds = sum(chunk.stats.seconds for chunk in chunks)
    disk = sum(path.stat().st_size for chunk in chunks for path in chunk.folder.rglob("*") if path.is_file())
    return Estimate(round(text / share), seconds, round(disk / share))
