"""Turn files, folders, globs and URLs into named shards."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from contam.arguments import as_list
from contam.corpus.compression import UNCOMPRESSED, compression_of
from contam.corpus.formats import json_lines, parquet
from contam.corpus.shard import Shard
from contam.corpus.storage import describe, filesystem, is_remote, remote_errors, without_credentials
from contam.errors import ContamError
from contam.progress import log
from contam.wording import some

Inputs = str | Path | Sequence[str | Path]

REMOVAL_LOG = "contam-removed.log"  # it lies among cleaned shards

# Some of these cannot be read, but must not be passed over either.
_SHARD_NAME = re.compile(
    r"\.(jsonl?|ndjson|parquet|zstd?|gz|xz|bz2|arrow|feather|avro|orc|warc|tar|zip|7z|lz4|br)$", re.IGNORECASE
)
_DESCRIPTION = re.compile(r"(^|/)(dataset_infos?|dataset_dict|state|metadata|manifest|config|stats)\.json$")
_OUTPUT_SIGNS = (("summary.json", ".lock"), ("summary.json", "problems.parquet"), ("manifest.json", "catalog.duckdb"))
_OWN_FILE = re.compile(r"\..*|results|parts|report(\.\w+)?|\w+\.(parquet|json|duckdb)")  # of a run or an index
_UNREADABLE = "unreadable"  # as a fingerprint
_NOTE_BYTES = 1 << 20  # a larger file of an unknown kind may be part of the corpus, so it counts as unread


@dataclass(frozen=True, slots=True)
class Listing:
    shards: list[Shard]
    roots: list[str]  # where they were looked for
    passed_over: list[str]

    def warn_of_passed_over(self) -> None:
        if self.passed_over:
            log.warning(f"Passed over, as not shards: {some(self.passed_over, 20)}")


@dataclass(frozen=True, slots=True)
class _Found:
    name: str
    path: str  # as it was reached, through links
    role: str  # "given", "candidate" or "skipped"


def roots_of(inputs: Inputs) -> list[str]:
    return sorted(
        {
            without_credentials(one) if is_remote(one) else os.path.realpath(Path(one).expanduser())
            for one in as_list(inputs)
        }
    )


def find_shards(inputs: Inputs, known: Mapping[str, str] = {}) -> Listing:
    """List the shards of `inputs`. Those whose location is in `known` keep the name that they have there."""
    given = as_list(inputs)
    unique: dict[str, _Found] = {}
    for one in given:
        for found in _remote_files(one) if is_remote(one) else _local_files(one):
            url = found.path if is_remote(found.path) else os.path.realpath(found.path)
            if url not in unique or unique[url].role == "skipped":
                unique[url] = found
    with ThreadPoolExecutor(16 if any(map(is_remote, given)) else 1) as pool:
        examined = list(pool.map(_examine, unique, unique.values()))
    pairs = list(zip(unique.values(), examined, strict=True))
    passed_over = [without_credentials(found.path) for found, shard in pairs if shard is None]
    if len(passed_over) == len(pairs):
        seen = f" Found only {some(passed_over, 10)}." if passed_over else ""
        raise ContamError(
            f"{without_credentials(', '.join(given)) or 'No input'}: no shards.{seen} "
            "A shard is JSON Lines (plain, zstd, gzip, xz or bz2) or Parquet."
        )
    shards = _named([(shard, found.path) for found, shard in pairs if shard], known)
    return Listing(sorted(shards, key=lambda shard: shard.name), roots_of(given), passed_over)


def first_difference(roots: Sequence[str], fingerprints: Mapping[str, str]) -> str | None:
    """Return a local shard under `roots` that is new or changed, judging by `fingerprints`, by location."""
    for root in (root for root in roots if not is_remote(root)):
        with suppress(ContamError, OSError):
            for shard in find_shards(root).shards:
                if shard.fingerprint not in (fingerprints.get(shard.location), _UNREADABLE):
                    return shard.location
    return None


def _examine(url: str, found: _Found) -> Shard | None:
    if found.role == "skipped":
        return None
    location = without_credentials(url) if is_remote(url) else url
    try:
        size, fingerprint, head = describe(url)
    except OSError:  # reading it will record the cause
        return Shard(found.name, location, 0, _UNREADABLE, url)
    is_compressed = compression_of(head) is not UNCOMPRESSED
    has_records = is_compressed or head.startswith(parquet.MAGIC) or json_lines.OPENING.match(head)
    looks_like_one = (_SHARD_NAME.search(found.name) or has_records) and not _DESCRIPTION.search(found.name)
    if found.role == "given" or looks_like_one or size > _NOTE_BYTES:
        return Shard(found.name, location, size, fingerprint, url)
    return None


def _named(shards: list[tuple[Shard, str]], known: Mapping[str, str]) -> Iterator[Shard]:
    taken, locations = set(known.values()), set()
    for shard, path in shards:
        location = _printable(shard.location)
        while location in locations:  # URLs that differ only in their query
            location += "+"
        locations.add(location)
        name = known.get(location)
        if name is None:
            name, parts = _printable(shard.name), PurePosixPath(_printable(without_credentials(path))).parts[1:]
            while name in taken:
                depth = name.count("/") + 2
                name = "/".join(parts[-depth:]) if depth <= len(parts) else f"_/{name}"
            taken.add(name)
        yield replace(shard, name=name, location=location)


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _local_files(given: str) -> Iterator[_Found]:
    path = Path(given).expanduser().absolute()
    if path.exists():
        yield from _walk(path, path, set()) if path.is_dir() else [_Found(path.name, _regular(path), "given")]
        return
    matches = sorted(map(Path, glob.glob(str(Path(given).expanduser()), recursive=True)))  # noqa: PTH207
    if not matches:
        raise ContamError(f"{given}: no such file or folder, and no file matches it as a pattern. Check the path.")
    root, seen = Path(_fixed_folder(given)).expanduser().absolute(), set[Path]()
    for match in matches:
        yield from _walk(match.absolute(), root, seen)


def _regular(path: Path) -> str:
    if not path.is_file():
        raise ContamError(f"{path}: a pipe or device cannot be read twice. Give the file itself; it may be compressed.")
    return str(path)


def _fixed_folder(pattern: str) -> str:
    return re.split(r"[*?\[]", pattern)[0].rpartition("/")[0] or ("/" if pattern.startswith("/") else "")


def _walk(path: Path, root: Path, seen: set[Path]) -> Iterator[_Found]:
    name = path.relative_to(root).as_posix()
    is_output = path.is_dir() and any(all((path / own).exists() for own in signs) for signs in _OUTPUT_SIGNS)
    is_attributes = path.name == "attributes" and path.with_name("documents").is_dir()  # Dolma's hold no text
    if path != root and path.name in (REMOVAL_LOG, ".contam"):
        return
    if path != root and (path.name.startswith(".") or is_attributes):
        yield _Found(name, str(path), "skipped")
    elif not path.is_dir():
        yield _Found(name, str(path), "candidate" if path.is_file() or not path.exists() else "skipped")
    elif (real := path.resolve()) not in seen:
        seen.add(real)
        # Real files before links, so that a file reached both ways keeps its own name.
        for child in sorted(path.iterdir(), key=lambda child: (child.is_symlink(), child)):
            if not (is_output and _OWN_FILE.fullmatch(child.name)):
                yield from _walk(child, root, seen)


def _remote_files(url: str) -> list[_Found]:
    on_web = url.startswith("http")
    try:
        with remote_errors():
            system, path = filesystem(url)
            if "*" in path.partition("?")[0] or (not on_web and glob.has_magic(path) and not system.exists(path)):
                root, paths = _fixed_folder(path), system.glob(path, detail=True)
            elif path.endswith("/") if on_web else system.isdir(path):
                root, paths = path.rstrip("/"), system.find(path, detail=True)
            else:
                system.info(path)
                return [_Found(PurePosixPath(without_credentials(url)).name, url, "given")]
    except OSError as error:
        raise ContamError(f"{without_credentials(url)}: {error}. Check the URL and your credentials.") from None
    names = {path: path.removeprefix(root + "/") for path, info in sorted(paths.items()) if info["type"] == "file"}
    if not names:
        raise ContamError(f"{without_credentials(url)}: no file there. Check the URL.")
    has_documents = any(name.startswith("documents/") for name in names.values())
    skipped = re.compile(rf"(^|/)(\.|{REMOVAL_LOG}$)" + ("|^attributes/" if has_documents else ""))
    return [
        _Found(name, system.unstrip_protocol(path), "skipped" if skipped.search(name) else "candidate")
        for path, name in names.items()
    ]
