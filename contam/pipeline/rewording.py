"""What a scan does about rewordings: whether it seeks them, and the bar that it holds them to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from contam.benchmarks.item import Benchmark
from contam.errors import ContamError
from contam.finders.reworded.bar import LEAST_BAR, Chance, Rewordings, check_bar
from contam.pipeline.chunk_results import ChunkResults
from contam.text.arrays import Flags
from contam.verdicts import Verdict

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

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
        """With an encoder, this loads it, so one that is missing stops a scan before it starts."""
        settings = {"version": _REWORDING, "least_bar": self.least_bar(benchmark), "encoder": self.encoder}
        if self.encoder:
            from contam.pipeline.semantic import load_encoder

            settings["encoder_version"] = load_encoder(self.encoder, self.device).version
        return settings

    def concluded(self, benchmark: Benchmark, is_sought: Flags, decoys: int, found: ChunkResults) -> Rewordings:
        """Set the bar by the decoys that were found in all of the corpus."""
        best: dict[int, float] = {}
        for piece in found.pieces("decoys", benchmark.name, ["decoy", "score"]):
            for decoy, score in zip(*piece.to_pydict().values(), strict=True):
                best[decoy] = max(score, best.get(decoy, score))
        chance = Chance(decoys, list(best.values()))
        bar = chance.bar(self.least_bar(benchmark))
        sought = int(np.count_nonzero(is_sought))
        return Rewordings(
            bar=bar,
            expected=float(f"{sought * chance.share_above(bar):.2g}") if decoys else None,
            sought=sought,
            too_plain=len(is_sought) - sought,
            decoys=decoys,
            encoder=self.encoder,
        )


def bars_of(bar: float | Mapping[str, float] | None, benchmarks: Sequence[Benchmark]) -> dict[str, float]:
    """Check the bar that a user gave, for all benchmarks or by name, and return it by fingerprint."""
    if bar is None:
        return {}
    fingerprints = {benchmark.name: benchmark.fingerprint for benchmark in benchmarks}
    bars = bar if isinstance(bar, Mapping) else dict.fromkeys(fingerprints, bar)
    for name, one in bars.items():
        check_bar(one)
        if name not in fingerprints:
            raise ContamError(f"There is a bar for {name!r}, but the benchmarks are {', '.join(fingerprints)}.")
    return {fingerprints[name]: float(one) for name, one in bars.items()}


def encoder_for(reworded: bool, semantic: bool | None, encoder: str | Path | None, had: str | None) -> str | None:
    """Return the encoder that a scan is to use, if any. `had` is the one that its run has used."""
    if (semantic or encoder) and (not reworded or semantic is False):
        raise ContamError("An encoder seeks rewordings, so it cannot go with --no-reworded or --no-semantic.")
    if encoder:
        return str(Path(encoder).resolve() if Path(encoder).is_dir() else encoder)
    if semantic:
        return had or ENCODER
    return had if reworded and semantic is None else None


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
