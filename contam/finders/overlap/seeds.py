"""Hold the seeds of all benchmarks in one table, and align texts against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from contam.errors import ContamError
from contam.finders.overlap.align import GRAM, POSITION_BITS, align_hits, doubts, probe, seed_filter, seeds_at
from contam.finders.overlap.patterns import Patterns
from contam.finders.overlap.templates import inner_template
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
        self._hashes, self._weights = joined("hashes"), joined("weights")
        if len(self._hashes) >> POSITION_BITS:
            raise ContamError(f"One scan holds up to {1 << POSITION_BITS:,} tokens of items. Scan fewer at a time.")
        lengths = np.concatenate([np.diff(patterns.bounds) for patterns in benchmarks])
        self._limits = np.zeros((len(lengths) + 1, 5), np.int64)
        self._limits[1:, 0] = np.cumsum(lengths)
        inner = np.concatenate([inner_template(patterns.weights, patterns.bounds) for patterns in benchmarks])
        doubt = doubts(self._hashes, self._limits[:, 0].copy())
        self._limits[:-1, 1:] = np.stack([joined("needs"), joined("totals"), inner, doubt], 1)
        self._owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self._firsts = np.cumsum([0, *(len(patterns.needs) for patterns in benchmarks)])
        self._seeds = seeds_at(self._hashes, joined("seeded"))
        self._seeds.sort()
        self._bloom = np.zeros(len(self._seeds) // _BLOOM_SEEDS + 1024, np.uint64)
        self._directory = np.empty(len(self._seeds) // 2 + 2, np.uint32)
        seed_filter(self._seeds, self._bloom, self._directory)
        self._scratch: tuple[np.ndarray, np.ndarray] | None = None
        self._clock, self._room = 1, 1024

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
        hits = np.empty(len(tokens.hashes), np.int64)
        hits = hits[: probe(tokens.hashes, self._bloom, hits)]
        self._scratch = self._scratch or (
            np.zeros(len(self._hashes), np.int64),
            np.zeros((len(self._limits), 3), np.int64),
        )
        table, count = (self._hashes, self._weights, self._owners, self._limits, self._seeds, self._directory), -1
        while count < 0:
            found, runs = np.empty((self._room, 5), np.int64), np.empty((4 * self._room, 3), np.int64)
            count = align_hits(
                tokens.hashes, tokens.bounds, hits, table, self._scratch, self._clock, copies, found, runs
            )
            self._clock += len(tokens.hashes) + 1
            self._room *= 4 if count < 0 else 1
        by_text: dict[int, list[Alignment]] = {}
        if count:
            found = found[:count]
            benchmarks = np.searchsorted(self._firsts, found[:, 1], "right") - 1
            runs = runs[: found[-1, 3] + found[-1, 4]]
            runs[:, 0] -= np.repeat(self._limits[found[:, 1], 0], found[:, 4])
            found[:, 1] -= self._firsts[benchmarks]
            listed = runs.tolist()
            for benchmark, (text, pattern, weight, first, length) in zip(
                benchmarks.tolist(), found.tolist(), strict=True
            ):
                alignment = Alignment(benchmark, pattern, weight, sorted(listed[first : first + length]))
                by_text.setdefault(text, []).append(alignment)
        return by_text
