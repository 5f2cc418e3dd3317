"""What a scan does about rewordings: whether it seeks them, and the bar that it holds them to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from contam.benchmarks.item import Benchmark
from contam.finders.reworded.bar import LEAST_BAR, Rewordings, bar_of, expected_by_chance
from contam.pipeline.chunk_results import ChunkResults
from contam.text.arrays import Flags
from contam.verdicts import Verdict

_REWORDING = 1  # the version of the search and its weights: results of another are not reused


@dataclass(frozen=True, slots=True)
class Rewording:
    """What a user asked for."""

    least_bars: Mapping[str, float] = field(default_factory=dict)  # by the benchmark's fingerprint
    encoder: str | None = None
    device: str = "auto"

    def least_bar(self, benchmark: Benchmark) -> float:
        return self.least_bars.get(benchmark.fingerprint, LEAST_BAR)

    def settings(self, benchmark: Benchmark) -> dict[str, Any]:
        return {"version": _REWORDING, "least_bar": self.least_bar(benchmark), "encoder": self.encoder}

    def concluded(self, benchmark: Benchmark, is_sought: Flags, decoys: int, found: ChunkResults) -> Rewordings:
        """Set the bar by the decoys that were found in all of the corpus."""
        pieces = found.pieces("decoys", benchmark.name, ["score"])
        best = max((max(piece["score"].to_pylist()) for piece in pieces if len(piece)), default=None)
        bar = bar_of(best, decoys, self.least_bar(benchmark))
        sought = int(np.count_nonzero(is_sought))
        return Rewordings(
            bar=bar,
            expected=expected_by_chance(best, decoys, bar, sought),
            sought=sought,
            too_plain=len(is_sought) - sought,
            decoys=decoys,
            encoder=self.encoder,
        )


def held_to(bar: float, matches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Make `partial` of the rewordings that are below a bar."""
    for piece in matches:
        if bar > LEAST_BAR:
            scored = zip(piece["verdict"].to_pylist(), piece["score"].to_pylist(), strict=True)
            verdicts = [Verdict.PARTIAL if one == Verdict.REWORDED and score < bar else one for one, score in scored]
            piece = piece.set_column(
                piece.schema.get_field_index("verdict"), "verdict", pa.array(verdicts, pa.string())
            )
        yield piece
