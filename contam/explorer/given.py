"""The indexes and runs that the explorer was given. A request can name only these, and never a path."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from contam.corpus.shard import owner_of
from contam.corpus.shards import free_name
from contam.errors import ContamError
from contam.explorer.listing import Listing
from contam.explorer.open_run import OpenRun
from contam.explorer.recent import Recent
from contam.index.index import Index
from contam.runs.run import Run
from contam.verdicts import Criteria
from contam.wording import clip

T = TypeVar("T")


class NotGivenError(ContamError):
    pass


class Given:
    def __init__(self, paths: Sequence[str], criteria: Criteria) -> None:
        if not paths:
            raise ContamError("There is nothing to explore. Give an index or a run.")
        self.indexes: dict[str, Path] = {}
        self.runs: dict[str, OpenRun] = {}
        self.pattern_hits = Recent[tuple[Index, str], Listing]()
        for path in dict.fromkeys(Path(path).resolve() for path in paths):
            if Index.exists(path):
                Index.open(path).tell_of_age()
                self.indexes[free_name(path.name, str(path), set(self.indexes))] = path
            elif Run.exists(path):
                Run.open(path).review_files.read()  # what is wrong with it is said now, and not in the browser
                self.runs[free_name(path.name, str(path), set(self.runs))] = OpenRun(path, criteria)
            else:
                raise ContamError(f"{path}: neither an index nor a run. Give the folder that was --out.")

    def index(self, name: str | None) -> Index:
        return Index.open(_named(self.indexes, name, "index"))

    def run(self, name: str | None) -> OpenRun:
        return _named(self.runs, name, "run")

    def copy_of(self, run: Run, shard: str) -> tuple[str, str] | None:
        """Return an index that holds a run's shard as it was scanned, and what that index calls it."""
        scanned = {record.name: record for record in run.corpus.shards} if run.corpus else {}
        owner = owner_of(shard, scanned)
        for name in self.indexes if owner in scanned else ():
            wanted = scanned[owner].location, scanned[owner].fingerprint
            for indexed in self.index(name).manifest.shards:
                if (indexed.location, indexed.fingerprint) == wanted:
                    return name, indexed.name + shard.removeprefix(owner)
        return None


def _named(given: Mapping[str, T], name: str | None, kind: str) -> T:
    if not given:
        raise NotGivenError(f"The explorer was given no {kind}. Start contam serve again with one.")
    if name and name not in given:
        raise NotGivenError(f"The explorer was given no {kind} {clip(name)!r}. It has {', '.join(given)}.")
    return given[name or next(iter(given))]
