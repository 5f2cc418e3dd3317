"""Bring an index up to date with some shards: build the missing parts, then commit."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from contam import __version__
from contam.arguments import as_list
from contam.corpus.layouts import Reading
from contam.corpus.reader import check_layout
from contam.corpus.shard import Shard
from contam.corpus.shards import Inputs, Listing, find_shards
from contam.corpus.storage import is_remote
from contam.errors import ContamError
from contam.execution.executors import Execution
from contam.execution.plan import Group, Sample, plan
from contam.execution.seals import damaged_parts
from contam.execution.stores import sole_writer, write_json
from contam.execution.tasks import ShardTask, Work
from contam.index.catalog import write_catalog
from contam.index.manifest import FORMAT, Manifest, Part, is_index, load_manifest
from contam.index.parts import PartJob, share_one_arena
from contam.progress import log
from contam.store.atomic import building, remove, remove_drafts
from contam.text.rules import TOKENISER


def build(inputs: Inputs, path: Path, reading: Reading, sample: Sample | None, execution: Execution) -> Listing:
    """Add `inputs` to the index at `path`, new if need be. Shards that it already holds stay."""
    share_one_arena()
    listing, moved = _listing(inputs, path)
    check_layout(listing.shards, reading)
    shards, sample = sample.choose(listing.shards) if sample else (listing.shards, None)
    work = Work(path / "parts", f"index {FORMAT} {TOKENISER}", reading, sample)
    empty = Manifest(FORMAT, TOKENISER, __version__, reading, sample)
    with sole_writer(path, wait=bool(execution.slice)):
        if not is_index(path):
            work.folder.mkdir(exist_ok=True)
            _commit(path, empty)
        old = load_manifest(path)
        if sample and old.parts and not old.sample:
            raise ContamError(f"{path}: a sample would replace this whole index. Give it another --out.")
        if not execution.slice:
            _discard_damaged(path, old)
        kept, lacking = _not_given(old, work, listing.shards, moved)
        held = {shard for group in kept for shard in group.shards}
        groups = plan([shard for shard in (*shards, *lacking) if shard not in held], old.groups)
        tasks = [ShardTask(work, group) for group in groups]
        if old.finished and not all(task.is_done() for task in tasks):
            _write_manifest(path, replace(old, finished=False))
        if not execution.slice:
            _run(execution, tasks)
            roots = sorted({*old.roots, *listing.roots})
            _finish(path, replace(empty, roots=roots, passed_over=listing.passed_over), work, [*kept, *groups])
    if execution.slice:  # without the lock, which the other slices need
        _run(execution, tasks)
    return listing


def _listing(inputs: Inputs, path: Path) -> tuple[Listing, set[Shard]]:
    """List the shards to add. Also return those of the index that have moved, and would otherwise be in it twice."""
    files = [*(file for file in path.glob("[!.]*") if file.name != "parts"), *path.glob("parts/*")]
    if files and not is_index(path):
        raise ContamError(f"{path}: holds other files, and is not an index. Choose a new or empty folder.")
    if indexes := [one for one in as_list(inputs) if is_index(one)]:
        raise ContamError(f"{indexes[0]}: is an index already. Give shards.")
    known = set(load_manifest(path).shards if is_index(path) else ())
    listing = find_shards(inputs, {shard.location: shard.name for shard in known})
    arrived = {shard.fingerprint for shard in set(listing.shards) - known}
    local = (shard for shard in known if shard.fingerprint in arrived and not is_remote(shard.location))
    if moved := {shard for shard in local if not Path(shard.location).exists()}:
        listing = find_shards(inputs, {shard.location: shard.name for shard in known - moved})
    return listing, moved


def _finish(path: Path, manifest: Manifest, work: Work, groups: Sequence[Group]) -> None:
    """Commit the groups' parts, and delete all others."""
    groups = sorted((group.stored() for group in groups), key=lambda group: group.shards[0].name)
    parts = [
        Part(folder.name, number, unit.documents, unit.bytes, unit.problems)
        for number, group in enumerate(groups)
        for folder, unit in work.collect(group).items()
    ]
    _commit(path, replace(manifest, groups=groups, parts=parts, finished=True))
    remove_drafts(path)
    for name in {folder.name for folder in work.folder.iterdir()} - {part.name for part in parts}:
        remove(work.folder / name)


def _run(execution: Execution, tasks: Sequence[ShardTask]) -> None:
    if pending := execution.pending(tasks):
        job = PartJob()
        job.warm_up()
        execution.run("index", job, pending)


def _discard_damaged(path: Path, manifest: Manifest) -> None:
    for name, files in damaged_parts([path / "parts" / part.name for part in manifest.parts]).items():
        log.warning(f"Part {name} is damaged ({', '.join(files)}), so it is built again.")
        # Only its record: until it is replaced, what is left of its text may be the only copy.
        remove(path / "parts" / name / "unit.json")


def _not_given(old: Manifest, work: Work, given: Sequence[Shard], moved: set[Shard]) -> tuple[list[Group], list[Shard]]:
    """Of the shards that the index holds besides `given`, return the groups that can stay, and those to read again."""
    locations, current, kept, lacking = {shard.location for shard in given}, set(given), [], []
    for group in old.groups:
        others = [shard for shard in group.shards if shard.location not in locations and shard not in moved]
        unchanged = others and all(shard in current for shard in group.shards if shard not in others)
        if unchanged and work.units(group)[1] and (len(others) == len(group.shards) or work.is_done(group)):
            kept.append(group)
        else:
            lacking += [_found_again(work.folder.parent, shard) for shard in others]
    return kept, lacking


def _found_again(path: Path, shard: Shard) -> Shard:
    with suppress(ContamError):
        return find_shards(shard.location, {shard.location: shard.name}).shards[0]
    raise ContamError(
        f"{path}: its part for {shard.name} must be built again, but {shard.location} is gone. "
        "Put that shard back, or index into a new folder."
    )


def _commit(path: Path, manifest: Manifest) -> None:
    # The catalog is only a view of the manifest, so a kill between the two is mended by the next build.
    _write_manifest(path, replace(manifest, finished=False))
    write_catalog(path, manifest)
    _write_manifest(path, manifest)


def _write_manifest(path: Path, manifest: Manifest) -> None:
    with building(path / "manifest.json") as draft:
        write_json(draft, manifest)
