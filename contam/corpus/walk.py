"""Find the files under a local folder, a glob or a URL, and say which of them their names already rule out."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from contam.corpus.file_kinds import Reason, reason_by_name
from contam.corpus.own_outputs import CLEAN_WORK, REMOVAL_LOG, is_scratch, outputs_in
from contam.corpus.selection import Selection
from contam.corpus.storage import filesystem, remote_errors, without_credentials
from contam.errors import ContamError


class FoundFile(NamedTuple):
    name: str  # below the folder given
    path: str  # as it was reached, through links
    address: str  # where it really is
    is_given: bool = False  # named by the user, so read whatever it is
    reason: Reason | None = None  # why it is passed over; then it may be a folder
    is_outside: bool = False  # a link led out of the folder to it


def local_files(given: str, selection: Selection) -> Iterator[FoundFile]:
    path = Path(given).expanduser().absolute()
    if path.is_dir():
        yield from _Walk(path, selection).below(path, "", os.path.realpath(path))
    elif path.is_file():
        yield FoundFile(path.name, str(path), os.path.realpath(path), is_given=True)
    elif path.exists():
        raise ContamError(f"{path}: a pipe or device cannot be read twice. Give the file itself; it may be compressed.")
    else:
        yield from _matching(given, selection)


def _matching(pattern: str, selection: Selection) -> Iterator[FoundFile]:
    matches = sorted(glob.glob(str(Path(pattern).expanduser()), recursive=True))  # noqa: PTH207
    if not matches:
        raise ContamError(f"{pattern}: no such file or folder, and no file matches it as a pattern. Check the path.")
    root = Path(_fixed_folder(pattern)).expanduser().absolute()
    walk = _Walk(root, selection)
    for match in (Path(match).absolute() for match in matches):
        yield from walk.matched(match, match.relative_to(root).as_posix().removeprefix(".") if match == root else None)


def _fixed_folder(pattern: str) -> str:
    return re.split(r"[*?\[]", pattern)[0].rpartition("/")[0] or ("/" if pattern.startswith("/") else "")


class _Walk:
    def __init__(self, root: Path, selection: Selection) -> None:
        self._root = root
        self._inside = os.path.join(os.path.realpath(root), "")  # noqa: PTH118
        self._selection = selection
        self._seen: set[str] = set()

    def matched(self, path: Path, name: str | None) -> Iterator[FoundFile]:
        """Yield what a glob's match stands for."""
        if name == "":
            yield from self.below(path, "", os.path.realpath(path))
        elif not any(
            is_scratch(one.parent, one.name) for one in (path, *path.parents) if one.is_relative_to(self._root)
        ):
            name = path.relative_to(self._root).as_posix()
            is_own = any(
                one.name in outputs_in(one.parent, [one.name, "summary.json", "manifest.json", "results"])
                for one in (path, *path.parents)
                if one != self._root and one.is_relative_to(self._root)
            )
            yield from self._entry(str(path), name, os.path.realpath(path), path.is_dir(), is_own, is_regular=None)

    def below(self, folder: Path, prefix: str, real: str) -> Iterator[FoundFile]:
        self._seen.add(real)
        with os.scandir(folder) as listed:
            # Real files before links, so that a file reached both ways keeps its own name.
            entries = sorted(listed, key=lambda entry: (entry.is_symlink(), entry.name))
        own = outputs_in(folder, {entry.name for entry in entries})
        for entry in entries:
            if is_scratch(folder, entry.name):
                continue
            address = os.path.realpath(entry.path) if entry.is_symlink() else f"{real.rstrip('/')}/{entry.name}"
            is_own = entry.name in own
            yield from self._entry(entry.path, prefix + entry.name, address, entry.is_dir(), is_own, entry.is_file())

    def _entry(
        self, path: str, name: str, address: str, is_folder: bool, is_own: bool, is_regular: bool | None
    ) -> Iterator[FoundFile]:
        if is_own:
            yield FoundFile(name, path, address, reason=Reason.OWN_OUTPUT)
        elif not is_folder:
            yield self._file(path, name, address, Path(path).is_file() if is_regular is None else is_regular)
        elif reason := self._folder_reason(Path(path), name, address):
            yield FoundFile(name, path, address, reason=reason)
        else:
            yield from self.below(Path(path), f"{name}/", address)

    def _file(self, path: str, name: str, address: str, is_regular: bool) -> FoundFile:
        is_outside = not address.startswith(self._inside) and not _is_cached_blob(path, address)
        reason = reason_by_name(name) or (reason_by_name(address) if is_outside else None)
        if not reason and not self._selection.admits(name):
            reason = Reason.EXCLUDED
        if not reason and not is_regular and Path(path).exists():  # a pipe, a socket or a device
            reason = Reason.NOT_TRAINING_DATA
        return FoundFile(name, path, address, False, reason, is_outside and not self._selection.names(name))

    def _folder_reason(self, path: Path, name: str, address: str) -> Reason | None:
        if reason := reason_by_name(f"{name}/"):
            return reason
        if self._selection.excludes(name):
            return Reason.EXCLUDED
        is_attributes = path.name == "attributes" and _is_dolma(path)
        is_bare_repository = (path / "HEAD").is_file() and (path / "objects").is_dir() and (path / "refs").is_dir()
        if is_attributes or is_bare_repository:
            return Reason.NOT_TRAINING_DATA
        return Reason.TWICE if address in self._seen else None


def _is_dolma(attributes: Path) -> bool:
    """Dolma's attributes lie beside its documents, and hold only scores."""
    return attributes.with_name("documents").is_dir()


def _is_cached_blob(path: str, address: str) -> bool:
    """A download cache links `snapshots/REVISION/FILE` to its own `blobs/HASH`."""
    blobs = Path(address).parent
    return blobs.name == "blobs" and Path(os.path.realpath(Path(path).parent)).is_relative_to(
        blobs.with_name("snapshots")
    )


def remote_files(url: str, selection: Selection) -> list[FoundFile]:
    on_web = url.startswith("http")
    try:
        with remote_errors():
            system, path = filesystem(url)
            if "*" in path.partition("?")[0] or (not on_web and glob.has_magic(path) and not system.exists(path)):
                root, listed = _fixed_folder(path), system.glob(path, detail=True)
            elif path.endswith("/") if on_web else system.isdir(path):
                root, listed = path.rstrip("/"), system.find(path, detail=True)
            else:
                system.info(path)
                return [FoundFile(PurePosixPath(without_credentials(url)).name, url, url, is_given=True)]
    except OSError as error:
        raise ContamError(f"{without_credentials(url)}: {error}. Check the URL and your credentials.") from None
    names = {path: path.removeprefix(root + "/") for path, info in sorted(listed.items()) if info["type"] == "file"}
    if not names:
        raise ContamError(f"{without_credentials(url)}: no file there. Check the URL.")
    has_documents = any(name.startswith("documents/") for name in names.values())
    files = []
    for path, name in names.items():
        address = system.unstrip_protocol(path)
        files.append(FoundFile(name, address, address, reason=_remote_reason(name, has_documents, selection)))
    return files


def _remote_reason(name: str, has_documents: bool, selection: Selection) -> Reason | None:
    parts = name.split("/")
    if parts[-1] == REMOVAL_LOG or CLEAN_WORK in parts:
        return Reason.OWN_OUTPUT
    if has_documents and parts[0] == "attributes":
        return Reason.NOT_TRAINING_DATA
    return reason_by_name(name) or (None if selection.admits(name) else Reason.EXCLUDED)
