"""Show records to a scan's own finders, and hand back their matches, with no run."""

import io
import pickle
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pyarrow as pa
import zstandard

from contam import __version__
from contam.benchmarks.item import Benchmark
from contam.corpus.batch import Batch
from contam.corpus.blocks import Block
from contam.corpus.layouts import ReadOptions
from contam.corpus.memory.containers import InMemory, blocks_of
from contam.corpus.memory.rows import RowCopier
from contam.corpus.preview import check_fields
from contam.corpus.problem import Problem
from contam.corpus.reader import Parser, parse
from contam.errors import ContamError
from contam.finders.finder import find_all
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.memory_source import SHARD
from contam.pipeline.rewording import Rewording
from contam.pipeline.scan import ItemSearch
from contam.store.rows import Row
from contam.text.rules import TOKENISER
from contam.verdicts import BY_COVERAGE, LEAKED, Verdict, judge


@dataclass(frozen=True, slots=True)
class Match:
    """One item's best copy in one text or record: a row of a scan's `matches`."""

    benchmark: str
    item: str
    verdict: Verdict
    start: int  # in characters of the text; a record's fields are joined, its own text first
    end: int
    coverage: float
    field: str | None  # where the copy starts
    turn: str | None  # in a chat record, such as "3 (user)"
    excerpt: str
    method: str  # "copy", or "words" for a rewording
    score: float  # a copy's coverage, or the evidence for a rewording

    @property
    def leaked(self) -> bool:
        """False for `partial`."""
        return self.verdict in LEAKED


class Checking:
    """It may be shared between threads, which take turns at the finders."""

    def __init__(
        self, benchmarks: Sequence[Benchmark], options: ReadOptions, threshold: float, rewording: Rewording | None
    ) -> None:
        self.benchmarks = [replace(benchmark, origin={}) for benchmark in benchmarks]  # where they were is no matter
        self._options = options
        self._threshold = threshold
        self._rewording = rewording
        self._bars = {one.name: rewording.least_bar(one) for one in benchmarks} if rewording else {}
        self._search = ItemSearch(self.benchmarks, with_rules=(), rewording=rewording)
        self._finders = self._search.pipeline([benchmark.name for benchmark in benchmarks]).finders
        self._lock = threading.Lock()
        self._has_seen_fields = not (options.layout.text_field or options.layout.source_field)

    def __reduce__(self) -> tuple[Any, ...]:
        # The same bytes whatever has been checked, because `datasets` names its cached results by them.
        return self._unpacked, (self._packed,)

    @cached_property
    def too_short(self) -> dict[str, list[str]]:
        """The items that a scan of nothing would call too short, by benchmark."""
        found = {}
        for benchmark in self.benchmarks:
            with self._lock:
                _, tables = self._search.conclude(benchmark.name, ChunkResults([]))
            items: pa.Table = tables["items"]
            verdicts = zip(items["item"].to_pylist(), items["verdict"].to_pylist(), strict=True)
            found[benchmark.name] = [item for item, verdict in verdicts if verdict == Verdict.TOO_SHORT]
        return found

    def check(self, row: Any) -> list[Match]:
        record = RowCopier(self._options.layout).record(row)
        if not isinstance(row, str):
            self._check_fields([record])
        parser = Parser(self._options)
        matches: list[Match] = []
        for found in (*parser.add_parsed(SHARD, [1], [record]), *parser.flush()):
            if isinstance(found, Problem):
                raise ContamError(f"This cannot be checked: {found.cause}.")
            matches += map(self._match, self._rows(found))
        return matches

    def check_many(self, data: InMemory) -> Iterator[list[Match]]:
        for block in blocks_of(data, SHARD, self._options.layout):
            if block.records and not self._has_seen_fields:
                self._check_fields(block.records.parsed())
            yield from self._check_block(block)

    def _check_block(self, block: Block) -> Iterator[list[Match]]:
        """Yield each record's matches, as far as the first that cannot be read."""
        matches: list[list[Match]] = [[] for _ in range(block.line, block.end)]
        unread = None
        for found in parse([block], self._options):
            if isinstance(found, Problem):
                unread = unread or found
                continue
            for row in self._rows(found):
                matches[row["line"] - block.line].append(self._match(row))
        if unread:
            line = unread.line or block.line
            yield from matches[: line - block.line]
            raise ContamError(f"Entry {line:,} cannot be checked: {unread.cause}.")
        yield from matches

    def _check_fields(self, records: Sequence[Any]) -> None:
        """As in a scan, the first records must have every field that was named: else its name is mistyped."""
        if not self._has_seen_fields and (readable := [one for one in records if isinstance(one, dict)]):
            check_fields(((SHARD, record) for record in readable), self._options.layout)
            self._has_seen_fields = True

    def _rows(self, batch: Batch) -> list[Row]:
        with self._lock:  # the finders keep their working memory between batches
            found = [rows for table, rows in find_all(self._finders, [batch]) if table == "matches"]
        return [row for rows in found for row in (rows if isinstance(rows, list) else rows.to_pylist())]

    def _match(self, row: Row) -> Match:
        verdict = BY_COVERAGE[judge(row["coverage"], row["eligible"], row["answer_found"], self._threshold)]
        if verdict not in LEAKED and row["verdict"] not in BY_COVERAGE:
            verdict = Verdict(row["verdict"]) if row["score"] >= self._bars[row["benchmark"]] else Verdict.PARTIAL
        return Match(
            benchmark=row["benchmark"],
            item=row["item"],
            verdict=verdict,
            start=row["start"],
            end=row["end"],
            coverage=row["coverage"],
            field=row["field"],
            turn=row["turn"],
            excerpt=row["excerpt"],
            method=row["method"],
            score=row["score"],
        )

    @cached_property
    def _packed(self) -> bytes:
        # The versions are there so that `datasets` does not reuse what another contam decided.
        state = self.benchmarks, self._options, self._threshold, self._rewording, (__version__, TOKENISER)
        file = io.BytesIO()
        pickler = pickle.Pickler(file, protocol=5)
        pickler.fast = True  # else the bytes depend on which equal strings happen to be one object
        pickler.dump(state)
        return zstandard.compress(file.getvalue())

    @classmethod
    def _unpacked(cls, packed: bytes) -> Self:
        benchmarks, options, threshold, rewording, _ = pickle.loads(zstandard.decompress(packed))
        return cls(benchmarks, options, threshold, rewording)
