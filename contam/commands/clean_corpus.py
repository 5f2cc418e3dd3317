"""Write a corpus without the leaks that a scan found."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Unpack

import msgspec

from contam.commands.options import WorkOptions, execution_of
from contam.corpus.layouts import Layout, Reading
from contam.corpus.shard import WHOLE, Shard
from contam.corpus.shards import REMOVAL_LOG, Inputs, find_shards
from contam.corpus.writing import join_pieces, shard_format
from contam.errors import ContamError
from contam.execution.cleaning import CUT, DROPPED, KEPT, UNREADABLE, CleanJob, CleanTask, Cutter, Removal
from contam.execution.plan import Group, digest, plan
from contam.execution.stores import sole_writer
from contam.execution.tasks import Work
from contam.progress import log
from contam.runs.folder import Run
from contam.runs.summary import CorpusRecord, Result
from contam.store.atomic import building, remove, remove_drafts
from contam.store.tables import read_pieces
from contam.verdicts import BY_COVERAGE, INPUT_COVERAGE, LEAKED, check_threshold, judge
from contam.wording import some


@dataclass(frozen=True, slots=True)
class CleanCorpus:
    """Documents are counted so that read = kept + removed + unreadable."""

    out: Path
    log: Path
    read: int
    kept: int
    removed: int
    unreadable: int
    cut: int  # of those kept


def clean_corpus(
    run: str | Path,
    out: str | Path | None = None,
    *,
    mode: str = "drop",
    benchmarks: str | Sequence[str] = (),
    threshold: float = INPUT_COVERAGE,
    shards: Inputs = (),
    **options: Unpack[WorkOptions],
) -> CleanCorpus | None:
    """Copy a run's shards to `out`, without the documents that are `input` or `with-answer`. A slice returns None.

    With `mode="cut"`, such a document keeps its place and loses each copy. `shards` is needed only for URLs with
    credentials in them, which a run does not keep.
    """
    if mode not in ("drop", "cut"):
        raise ContamError(f"There is no mode {mode!r}. Choose drop or cut.")
    check_threshold(threshold)
    opened, execution = Run.open(run), execution_of(options)
    out = (Path(out) if out else Path("reports", f"{opened.path.resolve().name}-clean-corpus")).absolute()
    results = opened.scans(benchmarks)
    reading, removals = _reading(opened, results), _removals(opened, results, threshold)
    assert opened.corpus
    current = _unchanged_shards(opened.corpus, shards)
    _check_apart(out, opened.corpus)
    if others := opened.corpus.passed_over:
        log.warning(f"Not shards, so neither scanned nor copied: {some(others, 20)}")
    key = digest([mode, threshold, [(r.name, r.settings, r.read) for r in results]])
    work = Work(out / ".contam" / key, "", reading)
    # Parquet files cannot be joined end to end.
    groups = [replace(g, chunk_bytes=WHOLE) if shard_format(g.shards[0]) == "parquet" else g for g in plan(current)]
    job = CleanJob(removals, reading.layout, _cutter(results) if mode == "cut" else None)
    tasks = [CleanTask(work, group) for group in groups]
    with sole_writer(out / ".contam", wait=bool(execution.slice)):
        for other in set(work.folder.parent.glob("[!.]*")) - {work.folder}:
            remove(out / REMOVAL_LOG)
            remove(other)
        if not execution.slice:
            for group in groups:
                _forget_if_lost(work, group, out)
            execution.run("clean", job, execution.pending(tasks))
            return _assemble(work, groups, out)
    execution.run("clean", job, execution.pending(tasks))
    return None


def _reading(run: Run, results: list[Result]) -> Reading:
    for result in results:
        read = result.read
        if not read or not run.corpus or not read.finished or read.sample or read.state != run.corpus.state:
            raise ContamError(f"{run.path}: cannot vouch for the corpus with {result.name}. {' '.join(result.gaps)}")
    ways = {Reading(Layout(r.settings["text_field"]), r.settings["max_record_mb"]) for r in results}
    if len(ways) > 1:
        raise ContamError(f"{run.path}: its scans differ in --text-field or --max-record-mb. Choose by --benchmark.")
    return ways.pop()


def _removals(run: Run, results: list[Result], threshold: float) -> dict[str, list[Removal]]:
    found: dict[tuple[str, int], Removal] = {}
    columns = ["shard", "line", "item", "coverage", "eligible", "answer_found"]
    for result in results:
        folder = run.folder("scan", result.name)  # `Run.pieces` would take a lost file for one with no leaks
        for piece in read_pieces([folder / "matches.parquet"], columns):
            for shard, line, item, *facts in zip(*piece.to_pydict().values(), strict=True):
                if (judged := BY_COVERAGE[judge(*facts, threshold=threshold)]) in LEAKED:  # type: ignore[misc]
                    removal = found.setdefault((shard, line), Removal(shard, line, DROPPED))
                    removal.items.append({"benchmark": result.name, "item": item, "verdict": judged})
        for row in (row for piece in read_pieces([folder / "problems.parquet"]) for row in piece.to_pylist()):
            if row["to_end"]:
                raise ContamError(
                    f"{row['shard']}: the scan could not read all of it ({row['cause']}). Replace or remove that "
                    "shard, and scan again."
                )
            found[row["shard"], row["line"]] = Removal(row["shard"], row["line"], UNREADABLE, cause=row["cause"])
    by_shard = defaultdict(list)
    for place in sorted(found):
        by_shard[place[0]].append(found[place])
    return by_shard


def _unchanged_shards(corpus: CorpusRecord, given: Inputs) -> list[Shard]:
    scanned = {shard.location: shard for shard in corpus.shards}
    current = find_shards(given or corpus.roots, {location: shard.name for location, shard in scanned.items()}).shards
    for shard in current:
        if (old := scanned.pop(shard.location, None)) is None or old.fingerprint != shard.fingerprint:
            raise ContamError(f"{shard.location}: {'changed' if old else 'added'} since the scan. Scan again first.")
    if scanned:
        raise ContamError(f"{min(scanned)}: gone since the scan. Put it back, or scan again.")
    return current


def _check_apart(out: Path, corpus: CorpusRecord) -> None:
    real = out.resolve()
    for place in [*corpus.roots, *(shard.location for shard in corpus.shards)]:
        if real.is_relative_to(place) or Path(place).is_relative_to(real):
            raise ContamError(f"{out}: overlaps the corpus at {place}. Choose a folder apart from it.")
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not (out / ".contam").is_dir()):
        raise ContamError(f"{out}: already holds other files. Choose a new or empty folder.")
    own = {out / REMOVAL_LOG, *(out / shard.name for shard in corpus.shards)}
    for path in out.rglob("[!.]*"):
        if path not in own and path.is_file() and not path.is_relative_to(out / ".contam"):
            raise ContamError(f"{path}: not one of this corpus's shards. Remove it, or choose another folder.")


def _cutter(results: list[Result]) -> Cutter:
    from contam.benchmarks.load import check_unchanged, reload_benchmark
    from contam.finders.overlap.cutting import cut
    from contam.finders.overlap.finder import matcher_of

    benchmarks = [reload_benchmark(result.settings["origin"]) for result in results]
    for benchmark, result in zip(benchmarks, results, strict=True):
        check_unchanged(benchmark, result.settings["fingerprint"])
    return partial(cut, matcher_of(benchmarks))


def _forget_if_lost(work: Work, group: Group, out: Path) -> None:
    """Pieces are deleted once they are joined, so a shard that has gone from `out` since must be done again."""
    units = work.units(group)[0]
    for place, shard in enumerate(group.shards):
        if not (out / shard.name).exists() and not all((unit / f"{place}.piece").exists() for unit in units):
            for unit in units:
                remove(unit)


def _assemble(work: Work, groups: list[Group], out: Path) -> CleanCorpus:
    counts = Counter[str]()
    with building(out / REMOVAL_LOG) as log_draft, log_draft.open("wb") as removal_log:
        for group in groups:
            units = work.collect(group)
            for place, shard in enumerate(group.shards):
                pieces = [unit / f"{place}.piece" for unit in units]
                if all(piece.exists() for piece in pieces):
                    with building(out / shard.name) as draft:
                        join_pieces(pieces, draft)
                for piece in pieces:
                    remove(piece)
            for unit in units:
                counts.update(msgspec.json.decode((unit / "counts").read_bytes()))
                with (unit / "log").open("rb") as lines:
                    shutil.copyfileobj(lines, removal_log)
    for folder in {work.folder, *((out / shard.name).parent for group in groups for shard in group.shards)}:
        remove_drafts(folder)
    kept = counts[KEPT] + counts[CUT]
    return CleanCorpus(out, out / REMOVAL_LOG, counts.total(), kept, counts[DROPPED], counts[UNREADABLE], counts[CUT])
