"""A run's `summary.json`, which is written last. Reading it needs none of the heavy libraries."""

from pathlib import Path
from typing import Any

import msgspec

from contam.errors import ContamError
from contam.store.atomic import building
from contam.store.json_files import load_versioned, write_json

FORMAT = 1
SUMMARY = "summary.json"
RESULTS = "results"


class ShardRecord(msgspec.Struct, frozen=True):
    name: str
    location: str
    fingerprint: str


class CorpusRecord(msgspec.Struct, frozen=True):
    """The run's corpus, as the latest command found it."""

    inputs: list[str]  # what to give `contam show`: the index, or the shards' folders and files
    roots: list[str]  # where the shards were looked for
    state: str
    shards: list[ShardRecord]
    passed_over: list[str] = []  # files among the shards that are not shards


class Summary(msgspec.Struct, frozen=True):
    format: int
    version: str
    complete: bool
    results: list[dict[str, Any]]  # as in each `result.json`, with the gaps at the time
    corpus: CorpusRecord | None = None
    tables: list[str] = []  # the Parquet files that its results call for


def is_run(path: str | Path) -> bool:
    return Path(path, SUMMARY).is_file()


def has_results(path: str | Path) -> bool:
    return is_run(path) and Path(path, RESULTS).is_dir()


def load_summary(run: Path) -> Summary:
    if not is_run(run):
        raise ContamError(f"{run}: not a run: it has no {SUMMARY}. Make one with contam scan, labels or probe.")
    return load_versioned(run / SUMMARY, Summary, FORMAT)


def write_summary(run: Path, summary: Summary) -> None:
    with building(run / SUMMARY) as draft:
        write_json(draft, summary)
