"""The folder of a cleaned corpus: what may be in it, and how the chunks' pieces become its files."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from contam.clean.tasks import COUNTS, LOG, piece_name
from contam.corpus.layouts import ReadOptions
from contam.corpus.shards import REMOVAL_LOG
from contam.corpus.storage import describe
from contam.errors import ContamError
from contam.execution.chunks import damage_in
from contam.execution.plan import ShardGroup
from contam.execution.shard_tasks import Workspace
from contam.runs.summary import CorpusRecord
from contam.store.atomic import building, remove, remove_drafts
from contam.store.json_files import read_if_sound, write_json

_OWN = ".contam"
_ROOTS = ".roots.json"  # of the corpus that the folder was first given to


class CleanFolder:
    def __init__(self, path: Path, corpus: CorpusRecord, settings: str, options: ReadOptions) -> None:
        """`settings` is a digest of all that decides what is removed."""
        self.path = path
        self.log = path / REMOVAL_LOG
        self.own = path / _OWN
        self.workspace = Workspace(self.own / settings, "", options)
        self._corpus = corpus

    def check_free(self) -> None:
        """Let nothing be overwritten but an earlier cleaning of the same corpus."""
        real = self.path.resolve()
        for place in [*self._corpus.roots, *(shard.location for shard in self._corpus.shards)]:
            if real.is_relative_to(place) or Path(place).is_relative_to(real):
                raise ContamError(f"{self.path}: overlaps the corpus at {place}. Choose a folder apart from it.")
        if self.path.is_file() or (self.path.is_dir() and any(self.path.iterdir()) and not self.own.is_dir()):
            raise ContamError(f"{self.path}: already holds other files. Choose a new or empty folder.")
        roots = read_if_sound(self.own / _ROOTS, list[str])
        if roots and not set(roots) <= set(self._corpus.roots):
            raise ContamError(f"{self.path}: holds another corpus, cleaned ({roots[0]}). Choose another folder.")
        expected = {self.log, *(self.path / shard.name for shard in self._corpus.shards)}
        for path in self.path.rglob("[!.]*"):
            if path not in expected and path.is_file() and not path.is_relative_to(self.own):
                raise ContamError(f"{path}: not one of this corpus's shards. Remove it, or choose another folder.")

    def claim(self) -> None:
        """Record whose folder it is, and forget any cleaning with other settings. This needs its lock."""
        with building(self.own / _ROOTS) as draft:
            write_json(draft, self._corpus.roots)
        for other in set(self.own.glob("[!.]*")) - {self.workspace.folder}:
            remove(self.log)
            remove(other)

    def discard_unsound(self, group: ShardGroup) -> None:
        """Have a group done again unless its files are as they were written, or its pieces are."""
        folders = self.workspace.chunk_folders(group)
        was_finished = self._is_joined(group) and self.workspace.has_all(group)
        if was_finished and not any(damage_in(folder, (LOG, COUNTS)) for folder in folders):
            return
        remove(self._joined_record(group))
        for folder in folders:
            if damage_in(folder):  # as is one whose pieces were joined and deleted
                remove(folder)

    def assemble(self, groups: Sequence[ShardGroup]) -> Counter[str]:
        """Join the pieces, write the log last, and return the number of documents by what was done with them."""
        counts = Counter[str]()
        with building(self.log) as draft, draft.open("wb") as log:
            for group in groups:
                folders = [chunk.folder for chunk in self.workspace.all_chunks(group)]
                if not self._is_joined(group):
                    self._join(group, folders)
                for folder in folders:
                    counts.update(msgspec.json.decode((folder / COUNTS).read_bytes()))
                    with (folder / LOG).open("rb") as entries:
                        shutil.copyfileobj(entries, log)
        written = {(self.path / shard.name).parent for group in groups for shard in group.shards}
        for folder in self.workspace.folder, *written:
            remove_drafts(folder)
        return counts

    def _join(self, group: ShardGroup, folders: Sequence[Path]) -> None:
        for place, shard in enumerate(group.shards):
            # Each compression allows one stream to follow another.
            with building(self.path / shard.name) as draft, draft.open("wb") as joined:
                for folder in folders:
                    with (folder / piece_name(place)).open("rb") as piece:
                        shutil.copyfileobj(piece, joined, 1 << 20)
        with building(self._joined_record(group)) as draft:
            write_json(draft, self._fingerprints(group))
        for folder in folders:
            for place in range(len(group.shards)):
                remove(folder / piece_name(place))

    def _joined_record(self, group: ShardGroup) -> Path:
        return self.workspace.folder / f"{self.workspace.stem(group)}.joined"

    def _is_joined(self, group: ShardGroup) -> bool:
        recorded = read_if_sound(self._joined_record(group), list[str | None])
        return recorded is not None and recorded == self._fingerprints(group)

    def _fingerprints(self, group: ShardGroup) -> list[str | None]:
        files = (self.path / shard.name for shard in group.shards)
        return [describe(str(file))[1] if file.is_file() else None for file in files]
