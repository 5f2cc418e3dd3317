"""Write benchmarks without the items that a scan found."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from contam.benchmarks.export import Contents, files_without
from contam.benchmarks.load import check_unchanged, read_benchmark, spec_of
from contam.errors import ContamError
from contam.progress import log
from contam.runs.folder import Run
from contam.runs.summary import Result
from contam.runs.thresholds import rejudge_items
from contam.store.atomic import building
from contam.terminal import inert
from contam.verdicts import INPUT_COVERAGE, LEAKED, Verdict

LOG = "removed-items.log"
_REMOVED = ["item", "row", "subset", "verdict", "coverage", "documents"]


@dataclass(frozen=True, slots=True)
class Removal:
    item: str
    row: int
    subset: str
    verdict: str
    coverage: float
    documents: int


@dataclass(frozen=True, slots=True)
class CleanBenchmark:
    name: str
    items: int
    kept: int
    kept_too_short: int  # could not be judged, so not known to be clean
    removed: list[Removal]
    files: list[Path]


@dataclass(frozen=True, slots=True)
class CleanBenchmarks:
    out: Path
    log: Path
    threshold: float
    benchmarks: list[CleanBenchmark]


def clean_benchmark(
    run: str | Path,
    out: str | Path | None = None,
    *,
    benchmarks: str | Sequence[str] = (),
    threshold: float = INPUT_COVERAGE,
    drop_too_short: bool = False,
) -> CleanBenchmarks:
    """Write a run's benchmarks, or the ones named, in their own formats, less each `input` or `with-answer` item."""
    opened = Run.open(run)
    out = Path(out) if out else Path("reports", f"{opened.path.resolve().name}-clean-benchmarks")
    exports = [_export(opened, result, threshold, drop_too_short) for result in _chosen(opened, benchmarks)]
    uses = Counter(name for _, files, _ in exports for name in files)
    contents: dict[Path, Contents] = {}
    cleaned = []
    for one, files, _ in exports:
        # Benchmarks share the folder only as far as they can be told apart in it.
        is_folder = len({name.suffix for name in files}) < len(files)
        apart = len(exports) > 1 and (is_folder or any(uses[name] > 1 for name in files))
        folder = out / opened.folder("scan", one.name).name if apart else out
        contents |= {folder / name: data for name, data in files.items()}
        cleaned.append(replace(one, files=[folder / name for name in files]))
    _check_free(opened, out, list(contents), [path for _, _, paths in exports for path in paths])
    # No file gets its name until all are written.
    with ExitStack() as drafts:
        for path, data in (contents | {out / LOG: Contents(_log(cleaned))}).items():
            data.write(drafts.enter_context(building(path)))
    for one in cleaned:
        if short := one.kept_too_short:
            log.warning(f"{one.name}: kept {short:,} too short to judge. --drop-too-short removes such items too.")
    return CleanBenchmarks(out, out / LOG, threshold, cleaned)


def _export(
    run: Run, result: Result, threshold: float, drop_too_short: bool
) -> tuple[CleanBenchmark, dict[Path, Contents], list[Path]]:
    """Return what is removed from one benchmark, its new files by name, and the files that they came from."""
    spec = spec_of(result.settings["origin"])
    benchmark, parts = read_benchmark(spec)
    check_unchanged(benchmark, result.settings["fingerprint"])
    rows = rejudge_items(run.table(result, "items"), threshold).select(_REMOVED).to_pylist()
    dropped = (*LEAKED, Verdict.TOO_SHORT) if drop_too_short else LEAKED
    removed = [Removal(**row) for row in rows if row["verdict"] in dropped]
    unjudged = 0 if drop_too_short else sum(row["verdict"] == Verdict.TOO_SHORT for row in rows)
    return (
        CleanBenchmark(result.name, len(rows), len(rows) - len(removed), unjudged, removed, []),
        dict(files_without(spec, parts, {removal.item for removal in removed})),
        [table.path for part in parts for table in (part.table, part.table.beside) if table and spec.path],
    )


def _chosen(run: Run, names: str | Sequence[str]) -> list[Result]:
    results = run.scans(names)
    if gapped := next((result for result in results if result.gaps), None):
        raise ContamError(
            f"{run.path}: the scan for {gapped.name} is not complete, so its items cannot be called clean. "
            f"{' '.join(gapped.gaps)} Mend what problems.parquet lists, if anything, and scan the whole corpus."
        )
    return results


def _check_free(run: Run, out: Path, targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Let nothing be replaced but an earlier export, and let no export be read back as part of its input."""
    places = [result.settings["origin"].get("path") for result in run.results("scan")]
    places += [shard.location for shard in run.corpus.shards] if run.corpus else []
    sources = {Path(path).resolve() for path in (*inputs, *places) if path}
    for target in targets:
        if taken := sources.intersection((target.resolve(), *target.resolve().parents)):
            raise ContamError(f"{target}: would be written over or into the input {min(taken)}. Choose another --out.")
        if target.is_dir() or (target.exists() and not (out / LOG).is_file()):
            raise ContamError(f"{target}: already exists. Remove it, or choose another --out.")


def _log(cleaned: Sequence[CleanBenchmark]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(["benchmark", *_REMOVED])
    for one in cleaned:
        writer.writerows([one.name, *(getattr(removal, name) for name in _REMOVED)] for removal in one.removed)
    return inert(text.getvalue()).encode()
