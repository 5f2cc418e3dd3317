"""Write a corpus without the leaks that a scan found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from contam.clean.output import CleanFolder
from contam.clean.removals import Action, removals_of
from contam.clean.tasks import CleanJob, CleanTask, Cutter
from contam.corpus.formats.known import format_of
from contam.corpus.layouts import Layout, ReadOptions
from contam.corpus.opened import open_shard
from contam.corpus.shard import WHOLE, Shard
from contam.corpus.shards import Inputs, find_shards
from contam.errors import ContamError
from contam.execution.executors import Execution
from contam.execution.plan import ShardGroup, plan
from contam.progress import log
from contam.runs.kinds.scan import ScanResult
from contam.runs.run import Run
from contam.runs.summary import CorpusRecord
from contam.store.json_files import digest
from contam.store.locks import sole_writer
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


@dataclass(frozen=True, slots=True)
class Cleaning:
    """What is to be removed, and how."""

    scans: Sequence[ScanResult]
    threshold: float
    cuts: bool  # spans, and not whole documents


def write_clean_corpus(
    run: Run, cleaning: Cleaning, out: Path, given: Inputs, execution: Execution
) -> CleanCorpus | None:
    """`given` stands in for the run's own record of where its shards are. A slice returns None."""
    corpus, scans = _vouched_corpus(run, cleaning.scans), cleaning.scans
    options = _read_options(run, scans)
    removals = removals_of(run, scans, cleaning.threshold)
    shards = _unchanged_shards(corpus, given)
    settings = digest([cleaning.cuts, cleaning.threshold, [(scan.name, scan.settings, scan.read) for scan in scans]])
    folder = CleanFolder(out, corpus, settings, options)
    folder.check_free()
    if corpus.passed_over:
        log.warning(f"Not shards, so neither scanned nor copied: {some(corpus.passed_over, 20)}")
    job = CleanJob(removals, options, _cutter(scans) if cleaning.cuts else None)
    groups = [group if _is_joinable(group) else replace(group, chunk_bytes=WHOLE) for group in plan(shards)]
    tasks = [CleanTask(folder.workspace, group) for group in groups]
    if execution.slice:
        with sole_writer(folder.own, wait=True):
            folder.claim()
        execution.run("clean", job, execution.share_of(tasks))  # without the lock, which the other slices need
        return None
    with sole_writer(folder.own):
        folder.claim()
        for group in groups:
            folder.discard_unsound(group)
        execution.run("clean", job, tasks)
        counts = folder.assemble(groups)
    return CleanCorpus(
        out=out,
        log=folder.log,
        read=counts.total(),
        kept=counts[Action.KEPT] + counts[Action.CUT],
        removed=counts[Action.DROPPED],
        unreadable=counts[Action.UNREADABLE],
        cut=counts[Action.CUT],
    )


def _vouched_corpus(run: Run, scans: Sequence[ScanResult]) -> CorpusRecord:
    """Lines that could not be read can be left out, but only if every shard was visited as it is now."""
    corpus = run.corpus
    for scan in scans:
        if not (corpus and scan.read and scan.read.is_whole_pass and scan.read.state == corpus.state):
            raise ContamError(f"{run.path}: cannot vouch for the corpus with {scan.name}. {' '.join(scan.gaps)}")
    assert corpus
    return corpus


def _read_options(run: Run, scans: Sequence[ScanResult]) -> ReadOptions:
    ways = {ReadOptions(Layout(scan.settings["text_field"]), scan.settings["max_record_mb"]) for scan in scans}
    if len(ways) > 1:
        raise ContamError(f"{run.path}: its scans differ in --text-field or --max-record-mb. Choose by --benchmark.")
    return ways.pop()


def _unchanged_shards(corpus: CorpusRecord, given: Inputs) -> list[Shard]:
    scanned = {shard.location: shard for shard in corpus.shards}
    names = {location: shard.name for location, shard in scanned.items()}
    current = find_shards(given or corpus.roots, names).shards
    for shard in current:
        old = scanned.pop(shard.location, None)
        if old is None or old.fingerprint != shard.fingerprint:
            raise ContamError(f"{shard.location}: {'changed' if old else 'added'} since the scan. Scan again first.")
    if scanned:
        raise ContamError(f"{min(scanned)}: gone since the scan. Put it back, or scan again.")
    return current


def _is_joinable(group: ShardGroup) -> bool:
    with open_shard(group.shards[0]) as file:
        return format_of(file).joinable


def _cutter(scans: Sequence[ScanResult]) -> Cutter:
    from contam.benchmarks.load import check_unchanged, reload_benchmark
    from contam.finders.overlap.cutting import cut
    from contam.finders.overlap.finder import matcher_of

    benchmarks = [reload_benchmark(scan.origin) for scan in scans]
    for benchmark, scan in zip(benchmarks, scans, strict=True):
        check_unchanged(benchmark, scan.fingerprint)
    return partial(cut, matcher_of(benchmarks))
