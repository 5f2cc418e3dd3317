"""Measure what contamination did to a model's score."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from contam.arguments import as_list
from contam.effects.frequencies import by_frequency
from contam.effects.impact import Impact, measure, store
from contam.effects.item_counts import item_frequencies
from contam.effects.lineup import Lineup
from contam.effects.scores import Entry, choose, probe_entries, read_entries, score_files
from contam.effects.statistics import Scores
from contam.errors import ContamError
from contam.progress import log
from contam.runs.folder import Run
from contam.runs.summary import Result
from contam.verdicts import INPUT_COVERAGE, check_threshold
from contam.wording import some


def impact(
    run: str | Path,
    scores: str | Path | Sequence[str | Path] = (),
    *,
    benchmark: str | None = None,
    model: str | None = None,
    metric: str | None = None,
    frequencies: str | Path | None = None,
    threshold: float = INPUT_COVERAGE,
    by_text: bool = False,
) -> Impact:
    """Compare a model's scores on contaminated and clean items, and store the outcome for the run's report.

    `scores` are lm-evaluation-harness's sample logs, folders of them, or tables of item and score. Without any, the
    accuracies that a probe stored in the run are used. `frequencies` is the output of `contam count --json`.
    """
    check_threshold(threshold)
    opened = Run.open(run)
    scans, sought = [scan.name for scan in opened.scans()], opened.scans([benchmark] if benchmark else ())
    files = score_files(as_list(scores))
    entries = _read(opened, sought, files, metric) if files else probe_entries(opened)
    entries = choose(_of_benchmark(entries, scans, benchmark), model, metric)
    if model and not files and entries[0].model != model:
        raise ContamError(f"{run}: its probes scored {entries[0].model}, not {model}. Leave out --model.")
    named = benchmark or entries[0].benchmark
    with Run.writing(run) as writable:
        candidates = [scan for scan in writable.results("scan") if named not in scans or scan.name == named]
        scan, values = _line_up(writable, candidates, entries, by_text)
        items = writable.table(scan, "items")
        found = measure(scan, items, values, model or entries[0].model, entries[0].metric, threshold)
        if frequencies is not None:
            files.append(Path(frequencies))
            counted = item_frequencies(Path(frequencies), scan.name, items)
            tables = [by_frequency(unit, values, f) for unit, f in counted.items() if not np.isnan(values + f).all()]
            if not tables:
                raise ContamError(f"{frequencies}: no scored item has a frequency. Count terms that those items hold.")
            found = replace(found, frequencies=tuple(tables))
        digests = {str(file.resolve()): hashlib.sha256(file.read_bytes()).hexdigest()[:16] for file in files}
        store(writable, scan, found, values, {"files": digests})
    if found.unscored:
        log.warning("Only %s of the %s items of %s have a score.", f"{found.all.items:,}", f"{len(items):,}", scan.name)
    return found


def _read(run: Run, scans: list[Result], files: list[Path], metric: str | None) -> list[Entry]:
    """Read the files. The harness puts all its tasks' logs in one folder, so each is given to its benchmark."""
    read = {file: read_entries(file, metric) for file in files}
    if len(files) > 1 and all(entries[0].doc for entries in read.values()):
        lineups = [Lineup(scan.name, run.table(scan, "items")) for scan in scans]
        owners = {file: [lineup.name for lineup in lineups if lineup.knows(read[file])] for file in files}
        if any(owners.values()):
            if others := [file.name for file in files if not owners[file]]:
                log.warning("Left out, as logs of other benchmarks: %s", ", ".join(others))
            return [replace(entry, benchmark=name) for file in files for name in owners[file] for entry in read[file]]
    return [entry for entries in read.values() for entry in entries]


def _of_benchmark(entries: list[Entry], scanned: list[str], benchmark: str | None) -> list[Entry]:
    """Keep the scores of one benchmark, if they say which they are for."""
    named = list(dict.fromkeys(entry.benchmark for entry in entries))
    wanted = [name for name in named if name in ([benchmark] if benchmark else scanned)]
    if len(wanted) == 1:
        return [entry for entry in entries if entry.benchmark == wanted[0]]
    # A user's own table may spell the name otherwise, and --benchmark then says which it is.
    if named == [""] or (benchmark and len(named) == 1 and named[0] not in scanned):
        return entries
    if wanted:
        raise ContamError(f"There are scores for {', '.join(wanted)}. Choose one with --benchmark.")
    raise ContamError(
        f"{entries[0].place}: the scores are for {some(named, 20)}, not for {benchmark or ' or '.join(scanned)}. "
        "Scan for their benchmark or, if it is one of these under another name, give that with --benchmark."
    )


def _line_up(run: Run, scans: list[Result], entries: list[Entry], by_text: bool) -> tuple[Result, Scores]:
    """Return the one benchmark that the scores can be for, and a score for each of its items."""
    if unfinished := [scan.name for scan in scans if scan.read and not scan.read.finished and not scan.totals]:
        raise ContamError(f"{run.path}: the scan for {unfinished[0]} has not finished. Run contam scan again first.")
    fitting, causes = [], []
    for scan in scans:
        try:
            values = Lineup(scan.name, run.table(scan, "items")).values(entries, by_text)
        except ContamError as error:
            if len(scans) == 1:
                raise
            causes.append(str(error))
            continue
        # Bare row numbers fit any benchmark that is long enough.
        sure = len(scans) == 1 or entries[0].doc or not entries[0].id.isdigit() or not np.isnan(values).any()
        fitting += [(scan, values)] if sure else []
    if len(fitting) != 1:
        names = ", ".join(scan.name for scan in scans)
        message = f"{run.path}: it is not clear which benchmark the scores are for. Give --benchmark one of: {names}."
        raise ContamError("\n".join([message, *(list(dict.fromkeys(causes))[:5] if not fitting else ())]))
    return fitting[0]
