"""Read and write a run: one folder per result, and the files derived from them."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from contam import __version__
from contam.arguments import as_list
from contam.corpus.shards import first_difference
from contam.errors import ContamError
from contam.execution.stores import load_versioned, sole_writer, write_json
from contam.index.manifest import is_index, load_manifest
from contam.runs.schemas import SCHEMAS
from contam.runs.summary import FORMAT, CorpusRecord, Result, Summary
from contam.store.atomic import building, remove, remove_drafts
from contam.store.tables import read_pieces, reading, write_table

Tables = Mapping[str, "pa.Table | Iterable[pa.Table]"]


class Run:
    """A run folder. `Run.open` reads one, and `Run.writing` makes or changes one."""

    def __init__(self, path: Path, corpus: CorpusRecord | None) -> None:
        self.path = path
        self.corpus = corpus

    @classmethod
    def open(cls, path: str | Path) -> Self:
        path = Path(path)
        if not (path / "summary.json").is_file():
            raise ContamError(f"{path}: not a run: it has no summary.json. Make one with contam scan, labels or probe.")
        return cls(path, load_versioned(path / "summary.json", Summary, FORMAT).corpus)

    @classmethod
    @contextmanager
    def writing(cls, path: str | Path, wait: bool = False) -> Iterator[Self]:
        """Yield the run, new if need be, to its only writer, and bring its derived files up to date afterwards."""
        path = Path(path)
        with sole_writer(path, wait):
            known = (path / "summary.json").exists()
            run = cls.open(path) if known else cls(path, None)
            if not known:
                if mine := [
                    name for name in ("manifest.json", *(f"{t}.parquet" for t in SCHEMAS)) if (path / name).exists()
                ]:
                    raise ContamError(f"{path}: holds {mine[0]}, but is not a run. Choose another folder.")
                run.write_summary()
            for folder in path, *path.glob("results/*"):
                remove_drafts(folder)
            yield run
            run.derive()

    @cached_property
    def newer(self) -> str | None:
        """A shard that was added or changed since any command last looked, on disk or in the run's index."""
        if not self.corpus:
            return None
        known = {shard.location: shard.fingerprint for shard in self.corpus.shards}
        indexed = [shard for path in self.corpus.inputs if is_index(path) for shard in load_manifest(Path(path)).shards]
        differing = (shard.location for shard in indexed if known.get(shard.location) != shard.fingerprint)
        return next(differing, None) or first_difference(self.corpus.roots, known)

    def folder(self, command: str, name: str) -> Path:
        """Where a result's own files are."""
        plain = re.sub(r"[^a-z0-9_.-]+", "_", name.lower()).lstrip(".")[:80]
        # The digest keeps apart names that a file system would not.
        digest = "" if plain == name else "-" + hashlib.sha256(name.encode()).hexdigest()[:8]
        return self.path / "results" / command / (plain + digest)

    def results(self, command: str = "*") -> list[Result]:
        """Return the results, each with the reasons, if any, why it is not complete."""
        paths = sorted(self.path.glob(f"results/{command}/[!.]*/result.json"))
        return [self._with_gaps(msgspec.json.decode(path.read_bytes(), type=Result)) for path in paths]

    def scans(self, names: str | Sequence[str] = ()) -> list[Result]:
        """Return the results of the benchmarks named, or of all."""
        names = as_list(names)
        results = {result.name: result for result in self.results("scan")}
        if not results:
            raise ContamError(f"{self.path}: holds no scan. Run contam scan with --out {self.path} first.")
        if unknown := [name for name in names if name not in results]:
            raise ContamError(
                f"{self.path}: no benchmark {unknown[0]!r}. Give --benchmark one of: {', '.join(results)}."
            )
        return [results[name] for name in dict.fromkeys(names or results)]

    def summary(self) -> Summary:
        results = self.results()
        complete = bool(results) and not any(result.gaps for result in results)
        return Summary(FORMAT, __version__, complete, results, self.corpus)

    def table(self, result: Result, table: str, columns: list[str] | None = None) -> pa.Table:
        """Read one of a result's tables whole. One that it lacks is empty."""
        for path in self._files(result, table):
            with reading(path) as file:
                return file.read(columns)
        return next(self.pieces(result, table, columns))

    def pieces(self, result: Result, table: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yield one of a result's tables in pieces, the first of them empty."""
        yield SCHEMAS[table].empty_table().select(columns or SCHEMAS[table].names)
        yield from read_pieces(self._files(result, table), columns)

    def length(self, result: Result, table: str) -> int:
        return sum(pq.read_metadata(path).num_rows for path in self._files(result, table))

    def put(self, result: Result, tables: Tables) -> None:
        """Replace a result. A table is given whole or in pieces; those in `SCHEMAS` join the run's own files."""
        self.write_summary(complete=False)
        with building(self.folder(result.command, result.name)) as draft:
            draft.mkdir()
            for name, rows in tables.items():
                if isinstance(rows, pa.Table):
                    write_table(draft / f"{name}.parquet", rows.schema, [rows])
                else:
                    write_table(draft / f"{name}.parquet", SCHEMAS[name], rows)
            write_json(draft / "result.json", result)

    def derive(self) -> None:
        """Rewrite the run's own files from its results, `summary.json` last."""
        summary = self.summary()
        for table, schema in SCHEMAS.items():
            paths = [self.folder(result.command, result.name) / f"{table}.parquet" for result in summary.results]
            if table == "problems":
                # Results that were found in one pass share their problems.
                paths = list(
                    {(r.command, r.work): path for r, path in zip(summary.results, paths, strict=True)}.values()
                )
            target, present = self.path / f"{table}.parquet", [path for path in paths if path.exists()]
            if not present and table != "problems":
                remove(target)
                continue
            with building(target) as draft:
                if len(present) == 1:
                    shutil.copyfile(present[0], draft)
                else:
                    write_table(draft, schema, read_pieces(present))
        self.write_summary()

    def write_summary(self, complete: bool = True) -> None:
        """With `complete` false, say that the run's own files cannot be relied on until they are derived again."""
        summary = self.summary()
        with building(self.path / "summary.json") as draft:
            write_json(draft, msgspec.structs.replace(summary, complete=complete and summary.complete))

    def _files(self, result: Result, table: str) -> list[Path]:
        return list(self.folder(result.command, result.name).glob(f"{table}.parquet"))

    def _with_gaps(self, result: Result) -> Result:
        if result.read is None:
            return result
        gaps = result.read.gaps
        if self.corpus and result.read.state != self.corpus.state:
            gaps.append(f"Shards were added or changed since: run contam {result.command} again.")
        elif self.corpus and self.newer and result.read.sample is None and result.read.finished:
            first = "index, and then contam " * any(map(is_index, self.corpus.inputs))
            gaps.append(f"{self.newer} was added or changed since: run contam {first}{result.command} again.")
        return msgspec.structs.replace(result, gaps=gaps)
