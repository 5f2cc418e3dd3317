"""Hold the seeds of all benchmarks in one table, and align texts against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from contam.errors import ContamError
from contam.finders.overlap import align
from contam.finders.overlap.align import GRAM, POSITION_BITS, align_hits, doubts, probe, seed_filter, seeds_at
from contam.finders.overlap.patterns import Patterns
from contam.finders.overlap.templates import inner_template
from contam.text.arrays import Integers
from contam.text.tokens import Tokens

_BLOOM_SEEDS = 3  # to each 64-bit word


@dataclass(slots=True)
class Alignment:
    benchmark: int
    pattern: int  # among its benchmark's
    weight: int
    runs: list[list[int]]  # in order: position in the pattern, position among the batch's tokens, length


class SeedTable:
    def __init__(self, benchmarks: Sequence[Patterns]) -> None:
        def joined(name: str) -> np.ndarray:
            arrays = [getattr(patterns, name) for patterns in benchmarks]
            return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

        self._benchmarks = benchmarks
        self._hashes = joined("hashes")
        self._weights = joined("weights")
        if len(self._hashes) >= 1 << POSITION_BITS:
            raise ContamError(f"One scan holds up to {1 << POSITION_BITS:,} tokens of items. Scan fewer at a time.")
        lengths = np.concatenate([np.diff(patterns.bounds) for patterns in benchmarks])
        starts = np.concatenate([[0], np.cumsum(lengths)])
        templates = [inner_template(patterns.weights, patterns.bounds) for patterns in benchmarks]
        self._limits = np.zeros((len(starts), align.LIMIT_COLUMNS), np.int64)
        self._limits[:, align.START] = starts
        self._limits[:-1, align.NEED] = joined("needs")
        self._limits[:-1, align.TOTAL] = joined("totals")
        self._limits[:-1, align.TEMPLATE] = np.concatenate(templates)
        self._limits[:-1, align.DOUBT] = doubts(self._hashes, starts)
        self._owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self._first_patterns = np.cumsum([0, *(len(patterns.needs) for patterns in benchmarks)])
        self._seeds = seeds_at(self._hashes, joined("seeded"))
        self._seeds.sort()
        self._bloom = np.zeros(len(self._seeds) // _BLOOM_SEEDS + 1024, np.uint64)
        self._directory = np.empty(len(self._seeds) // 2 + 2, np.uint32)
        seed_filter(self._seeds, self._bloom, self._directory)
        self._scratch: tuple[np.ndarray, np.ndarray] | None = None
        self._clock = 1
        self._room = 1024  # for alignments in one batch

    def __len__(self) -> int:
        return len(self._seeds)

    def __getstate__(self) -> object:
        return self.__dict__ | {"_scratch": None}  # Ray would hand it back read-only

    def phrases(self) -> Iterator[list[str]]:
        """Yield each seed's tokens. A text that holds none of them gives no alignment."""
        for patterns in self._benchmarks:
            for at in np.flatnonzero(patterns.seeded).tolist():
                yield [word.decode() for word in patterns.words(at, at + GRAM)]

    def align(self, tokens: Tokens, copies: int) -> dict[int, list[Alignment]]:
        """Return the alignments in each text that has any, with at most `copies` alike of one pattern."""
        found, runs = self._alignment_rows(tokens, copies)
        if len(found) == 0:
            return {}
        # The kernel counts patterns and their tokens across all benchmarks.
        patterns = found[:, align.PATTERN]
        benchmarks = np.searchsorted(self._first_patterns, patterns, "right") - 1
        runs = runs[: found[-1, align.FIRST_RUN] + found[-1, align.RUNS]]
        runs[:, align.IN_PATTERN] -= np.repeat(self._limits[patterns, align.START], found[:, align.RUNS])
        found[:, align.PATTERN] -= self._first_patterns[benchmarks]

        all_runs = runs.tolist()
        by_text: dict[int, list[Alignment]] = {}
        for benchmark, row in zip(benchmarks.tolist(), found.tolist(), strict=True):
            text, pattern, weight, first_run, run_count = row
            own_runs = sorted(all_runs[first_run : first_run + run_count])
            by_text.setdefault(text, []).append(Alignment(benchmark, pattern, weight, own_runs))
        return by_text

    def _alignment_rows(self, tokens: Tokens, copies: int) -> tuple[Integers, Integers]:
        """Return the kernel's `found` and `runs`, giving it more room until they fit."""
        hits = np.empty(len(tokens.hashes), np.int64)
        hits = hits[: probe(tokens.hashes, self._bloom, hits)]
        if self._scratch is None:
            seen = np.zeros(len(self._hashes), np.int64)
            state = np.zeros((len(self._limits), align.STATE_COLUMNS), np.int64)
            self._scratch = seen, state
        table = (self._hashes, self._weights, self._owners, self._limits, self._seeds, self._directory)
        while True:
            found = np.empty((self._room, align.FOUND_COLUMNS), np.int64)
            runs = np.empty((4 * self._room, align.RUN_COLUMNS), np.int64)
            count = align_hits(
                tokens.hashes, tokens.bounds, hits, table, self._scratch, self._clock, copies, found, runs
            )
            self._clock += len(tokens.hashes) + 1
            if count >= 0:
                return found[:count], runs
            self._room *= 4
