"""Bring an index up to date with some shards: build the missing parts, then commit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from contam import __version__
from contam.arguments import as_list
from contam.corpus.layouts import ReadOptions
from contam.corpus.preview import check_layout
from contam.corpus.shard import Shard
from contam.corpus.shards import Inputs, Listing, find_shards
from contam.corpus.storage import is_remote
from contam.errors import ContamError
from contam.execution.chunks import Chunk, Estimate, damaged_chunks, estimate, unseal
from contam.execution.executors import Execution
from contam.execution.plan import Sample, ShardGroup, plan
from contam.execution.shard_tasks import ShardTask, Workspace
from contam.index import layout
from contam.index.catalog import write_catalog
from contam.index.index import Index
from contam.index.info import IndexInfo, describe_index
from contam.index.manifest import FORMAT, Manifest, PartRecord, load_manifest, write_manifest
from contam.index.part_job import PartJob
from contam.progress import log
from contam.store.atomic import remove, remove_drafts
from contam.store.locks import sole_writer
from contam.text.rules import TOKENISER


@dataclass(frozen=True, slots=True)
class Built:
    index: IndexInfo
    estimate: Estimate | None = None  # for a sample


def build(inputs: Inputs, path: Path, options: ReadOptions, sample: Sample | None, execution: Execution) -> Built:
    """Add `inputs` to the index at `path`, new if need be. Shards that it already holds stay."""
    _check_target(inputs, path)
    listing, moved = _list_shards(inputs, path)
    check_layout(listing.shards, options)
    listing.warn_of_passed_over()
    builder = _Builder(path.absolute(), listing, options, sample)
    if execution.slice:
        with sole_writer(builder.path, wait=True):
            builder.open()
            tasks = builder.plan(moved)
        _run(execution, tasks)  # without the lock, which the other slices need
        return Built(describe_index(path, verify=False))
    with sole_writer(builder.path):
        builder.open()
        builder.discard_damaged()
        _run(execution, builder.plan(moved))
        builder.finish()
    info = describe_index(path, verify=False)
    if not sample:
        return Built(info)
    return Built(info, estimate([Chunk.finished(part.folder) for part in Index.open(path).parts], sample.share))


def _check_target(inputs: Inputs, path: Path) -> None:
    files = [*(file for file in path.glob("[!.]*") if file.name != layout.PARTS), *path.glob(f"{layout.PARTS}/*")]
    if files and not Index.exists(path):
        raise ContamError(f"{path}: holds other files, and is not an index. Choose a new or empty folder.")
    for given in as_list(inputs):
        if Index.exists(given):
            raise ContamError(f"{given}: is an index already. Give shards.")


def _list_shards(inputs: Inputs, path: Path) -> tuple[Listing, set[Shard]]:
    """List the shards to add. Also return those of the index that have moved, and would otherwise be in it twice."""
    known = set(load_manifest(path).shards if Index.exists(path) else ())
    listing = find_shards(inputs, {shard.location: shard.name for shard in known})
    arrived = {shard.fingerprint for shard in set(listing.shards) - known}
    twins = (shard for shard in known if shard.fingerprint in arrived and not is_remote(shard.location))
    moved = {shard for shard in twins if not Path(shard.location).exists()}
    if moved:
        listing = find_shards(inputs, {shard.location: shard.name for shard in known - moved})
    return listing, moved


def _run(execution: Execution, tasks: Sequence[ShardTask]) -> None:
    pending = [task for task in execution.share_of(tasks) if not task.is_done()]
    if pending:
        job = PartJob()
        job.warm_up()
        execution.run("index", job, pending)


class _Builder:
    """The steps of a build, in their order. Each needs the index's lock."""

    def __init__(self, path: Path, listing: Listing, options: ReadOptions, sample: Sample | None) -> None:
        self.path = path
        self._listing = listing
        self._shards, sample = sample.choose(listing.shards) if sample else (listing.shards, None)
        self._workspace = Workspace(path / layout.PARTS, f"index {FORMAT} {TOKENISER}", options, sample)
        self._empty = Manifest(FORMAT, TOKENISER, __version__, options, sample)
        self._old = self._empty
        self._groups: list[ShardGroup] = []

    def open(self) -> None:
        is_new = not Index.exists(self.path)
        self._workspace.folder.mkdir(exist_ok=True)
        if is_new:
            self._commit(self._empty)
        self._old = load_manifest(self.path)
        if self._workspace.sample and self._old.parts and not self._old.sample:
            raise ContamError(f"{self.path}: a sample would replace this whole index. Give it another --out.")

    def discard_damaged(self) -> None:
        # Also the parts of a build that was stopped, which no manifest lists yet.
        folders = {*self._workspace.folder.glob("[!.]*"), *(self._workspace.folder / p.name for p in self._old.parts)}
        for folder, files in damaged_chunks(sorted(folders)).items():
            log.warning(f"Part {folder.name} is damaged ({', '.join(files)}), so it is built again.")
            unseal(folder)

    def plan(self, moved: set[Shard]) -> list[ShardTask]:
        kept, lacking = self._not_given(moved)
        held = {shard for group in kept for shard in group.shards}
        groups = plan([shard for shard in (*self._shards, *lacking) if shard not in held], self._old.groups)
        tasks = [ShardTask(self._workspace, group) for group in groups]
        if self._old.finished and not all(task.is_done() for task in tasks):
            write_manifest(self.path, replace(self._old, finished=False))
        self._groups = [*kept, *groups]
        return tasks

    def finish(self) -> None:
        """Commit the planned groups' parts, and delete all others."""
        groups = sorted((group.stored() for group in self._groups), key=lambda group: group.shards[0].name)
        parts = [
            PartRecord(chunk.folder.name, number, chunk.stats.documents, chunk.stats.bytes, chunk.stats.problems)
            for number, group in enumerate(groups)
            for chunk in self._workspace.all_chunks(group)
        ]
        manifest = replace(
            self._empty,
            roots=sorted({*self._old.roots, *self._listing.roots}),
            passed_over=self._listing.passed_over,
            groups=groups,
            parts=parts,
            finished=True,
        )
        self._commit(manifest)
        remove_drafts(self.path)
        in_use = {part.name for part in parts}
        for folder in list(self._workspace.folder.iterdir()):
            if folder.name not in in_use:
                remove(folder)

    def _not_given(self, moved: set[Shard]) -> tuple[list[ShardGroup], list[Shard]]:
        """Of the shards that only the index holds, return the groups that can stay, and the shards to read again."""
        given = set(self._listing.shards)
        locations = {shard.location for shard in given}
        kept, lacking = [], []
        for group in self._old.groups:
            others = {shard for shard in group.shards if shard.location not in locations and shard not in moved}
            if not others:
                continue
            rest = [shard for shard in group.shards if shard not in others]
            # A shard that broke off is tried again only if it was given.
            is_built = self._workspace.is_done(group) if rest else self._workspace.has_all(group)
            if is_built and given.issuperset(rest):
                kept.append(group)
            else:
                lacking += [self._found_again(shard) for shard in group.shards if shard in others]
        return kept, lacking

    def _found_again(self, shard: Shard) -> Shard:
        with suppress(ContamError):
            return find_shards(shard.location, {shard.location: shard.name}).shards[0]
        raise ContamError(
            f"{self.path}: its part for {shard.name} must be built again, but {shard.location} is gone. "
            "Put that shard back, or index into a new folder."
        )

    def _commit(self, manifest: Manifest) -> None:
        # The catalog is only a view of the manifest, so a kill between the two is mended by the next build.
        write_manifest(self.path, replace(manifest, finished=False))
        write_catalog(self.path, manifest)
        write_manifest(self.path, manifest)
