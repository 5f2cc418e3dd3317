"""Search a corpus on behalf of a run: skip what the run already holds, find the rest, and store it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pyarrow as pa

from contam import __version__
from contam.arguments import as_list
from contam.commands.corpora import Corpus, Estimate, Found, estimate, first_problems, open_corpus
from contam.commands.options import CorpusOptions, default_out, execution_of
from contam.corpus.problem import Problem
from contam.corpus.shards import Inputs
from contam.corpus.storage import describe, is_remote, without_credentials
from contam.errors import ContamError
from contam.execution.plan import digest
from contam.finders.finder import Finder
from contam.index.manifest import is_index
from contam.progress import log
from contam.runs.folder import Run, Tables
from contam.runs.schemas import SCHEMAS
from contam.runs.summary import CorpusRecord, Result, ShardRecord
from contam.store.atomic import remove
from contam.text.rules import TOKENISER

F = TypeVar("F", bound=Sequence[Finder])


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a search of a corpus left in its run."""

    run: Path
    results: list[Result]  # one for each benchmark or task asked for
    problems: list[Problem]  # the first few; the run's problems.parquet has all
    estimate: Estimate | None = None  # if a sample was read just now
    sliced: bool = False

    @property
    def complete(self) -> bool:
        return not any(result.gaps for result in self.results)

    @property
    def unread(self) -> bool:
        """Whether input that was to be read could not be."""
        return not self.sliced and any(r.read.problems or not r.read.finished for r in self.results if r.read)


def run_path(out: str | Path | None, inputs: Inputs) -> Path:
    return Path(out) if out else default_out("reports", inputs)


def sweep(
    command: str,
    inputs: Inputs,
    path: Path,
    options: CorpusOptions,
    wanted: Mapping[str, Mapping[str, Any]],
    make_finder: Callable[[list[str]], F],
    conclude: Callable[[str, F, Found], tuple[dict[str, Any], Tables]],
    empty: Iterable[str] = (),
) -> Outcome:
    """Give the run at `path` a result for each name in `wanted`, whose values are all that decides its rows.

    `make_finder` gets the names that need a pass, and `conclude` returns the totals and tables of one of them.
    `empty` names the tables that exist, with no rows, while the slices of a job array are at work.
    """
    execution, corpus = execution_of(options), _corpus_of(path, inputs, options)
    settings, found = _settings(corpus, wanted), None

    def work_for(names: Iterable[str]) -> Path:
        return path.absolute() / ".work" / digest([command, {name: settings[name] for name in names}])

    with Run.writing(path, wait=bool(execution.slice)) as run:
        _bind(run, corpus, inputs)
        held = {result.name: result for result in run.results(command)}
        whole = [name for name in wanted if name in held and not held[name].gaps]
        if corpus.sample and whole:
            raise ContamError(f"{path}: a sample would replace its complete result for {whole[0]}. Give another --out.")
        names = [name for name in wanted if name not in whole or held[name].settings != settings[name]]
        if names and work_for(wanted).exists():  # a pass for them all was stopped, perhaps while storing its results
            names = list(wanted)
        if kept := [name for name in wanted if name not in names]:
            log.info(f"Already in {path}, with the same settings and shards: {', '.join(kept)}")
        work = work_for(names)
        if names and execution.slice:
            for name in names:
                result = Result(command, name, settings[name], {}, corpus.unread(), work=work.name)
                run.put(result, dict.fromkeys(empty, ()))
        elif names:
            run.write_summary(complete=False)
            found = corpus.run(command, finder := make_finder(names), work, execution)
            assert found
            sources = found.sources()
            for name in names:
                totals, tables = conclude(name, finder, found)
                accounts = {
                    "sources": _headed([sources], "sources", command, name),
                    "problems": _headed(found.problems(), "problems", command),
                }
                result = Result(command, name, settings[name], totals, found.read, work=work.name)
                run.put(result, {**tables, **accounts})
            for unused in {result.work for result in held.values()} - {result.work for result in run.results()}:
                remove(work.with_name(str(unused)))
    if names and execution.slice:  # without the lock, which the other slices need
        corpus.run(command, make_finder(names), work, execution)
    by_name = {result.name: result for result in run.results(command)}
    results = [by_name[name] for name in wanted]
    guess = estimate(found.units, corpus.sample.share) if found and corpus.sample else None
    return Outcome(path, results, _first_problems(run, results), guess, bool(execution.slice))


def _corpus_of(run: Path, inputs: Inputs, options: CorpusOptions) -> Corpus:
    """Open a corpus, with its shards named as the run already names them."""
    earlier = Run.open(run).corpus if (run / "summary.json").exists() else None
    corpus = open_corpus(inputs, options, {shard.location: shard.name for shard in earlier.shards} if earlier else {})
    places = {*map(Path, corpus.listing.roots), *(Path(shard.location).parent for shard in corpus.listing.shards)}
    if run.resolve() in places or is_index(run):
        raise ContamError(f"{run}: holds an index, or the corpus itself. Give the run a folder of its own.")
    return corpus


def _settings(corpus: Corpus, wanted: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return all that decides each result besides the shards, as it reads back from JSON."""
    shared = {
        "contam": __version__,
        "tokeniser": TOKENISER,
        **msgspec.to_builtins(corpus.reading.layout),
        "max_record_mb": corpus.reading.record_mb,
        "sample": corpus.sample and [corpus.sample.share, corpus.sample.seed],
    }
    return {name: msgspec.json.decode(msgspec.json.encode({**own, **shared})) for name, own in wanted.items()}


def _bind(run: Run, corpus: Corpus, inputs: Inputs) -> None:
    """Record the corpus as it is now. Results that were found in an earlier state of it become incomplete."""
    listing, old = corpus.listing, run.corpus
    shards = [ShardRecord(shard.name, shard.location, shard.fingerprint) for shard in listing.shards]
    if old:
        locations = {shard.location for shard in shards}
        if old.roots != listing.roots and any(shard.location not in locations for shard in old.shards):
            raise ContamError(
                f"{run.path}: this run belongs to another corpus ({', '.join(old.roots[:5])}). Choose another --out."
            )
        lacking = set(old.shards) - set(shards) if corpus.index else set()
        if newer := next((shard.location for shard in lacking if _is_on_disk(shard)), None):
            raise ContamError(f"{corpus.index}: older than {newer}, which {run.path} has read. Run contam index again.")
    given = [without_credentials(one) if is_remote(one) else os.path.abspath(one) for one in as_list(inputs)]  # noqa: PTH100
    run.corpus = CorpusRecord(given, listing.roots, corpus.state, shards, listing.passed_over)
    if not corpus.index:
        run.newer = None  # they were listed just now


def _is_on_disk(shard: ShardRecord) -> bool:
    return Path(shard.location).is_file() and describe(shard.location)[1] == shard.fingerprint


def _headed(pieces: Iterable[pa.Table], table: str, *values: str) -> Iterator[pa.Table]:
    """Put a table's leading columns, which have one value each, in front of its rows."""
    for piece in pieces:
        yield pa.table([*(pa.repeat(value, len(piece)) for value in values), *piece.columns], schema=SCHEMAS[table])


def _first_problems(run: Run, results: list[Result]) -> list[Problem]:
    result = next((result for result in results if result.read and result.read.problems), None)
    return first_problems(run.pieces(result, "problems")) if result else []
