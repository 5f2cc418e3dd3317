"""Judge texts and records in memory, one at a time or as a stream."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from contam.benchmarks.in_memory import Benchmarks, benchmark_sources
from contam.benchmarks.load import load_benchmarks
from contam.commands.options import read_options_of
from contam.corpus.memory.containers import InMemory
from contam.corpus.vocabulary import load_vocabulary
from contam.errors import ContamError
from contam.pipeline.checking import Checking, Match
from contam.pipeline.rewording import Rewording, bars_of
from contam.progress import log
from contam.verdicts import INPUT_COVERAGE, check_threshold


class Checker:
    """Loads benchmarks once, and gives texts and records the verdicts that `scan` would.

    It can be pickled, with its items, and shared between threads. What it cannot read raises `ContamError`.
    """

    def __init__(
        self,
        benchmarks: Benchmarks,
        *,
        threshold: float = INPUT_COVERAGE,
        reworded: bool = True,
        bar: float | Mapping[str, float] | None = None,
        input_field: str | None = None,
        answer_field: str | None = None,
        choices_field: str | None = None,
        text_field: str | None = None,
        source_field: str | None = None,
        tokenizer: str | Path | None = None,
        max_record_mb: float | None = None,
    ) -> None:
        """An item has leaked when `threshold` of it or more aligns. The other arguments are those of `scan`.

        A checker has no corpus by which to raise the `bar`. For a large one, give it the bars of a scan.
        """
        check_threshold(threshold)
        options = read_options_of(
            {
                "text_field": text_field,
                "source_field": source_field,
                "tokenizer": tokenizer,
                "max_record_mb": max_record_mb,
            }
        )
        if options.tokenizer:
            load_vocabulary(options.tokenizer)
        loaded = load_benchmarks(
            benchmark_sources(benchmarks),
            input_field=input_field,
            answer_field=answer_field,
            choices_field=choices_field,
        )
        rewording = Rewording(bars_of(bar, loaded)) if reworded else None
        self._checking = Checking(loaded, options, float(threshold), rewording)
        for benchmark in loaded:
            _tell_of_short_items(benchmark.name, len(self.too_short[benchmark.name]), len(benchmark.items))

    def __repr__(self) -> str:
        return f"Checker({[benchmark.name for benchmark in self._checking.benchmarks]})"

    @property
    def too_short(self) -> dict[str, list[str]]:
        """For each benchmark, the ids of the items that no text could match."""
        return self._checking.too_short

    def check(self, text_or_record: str | Mapping[str, Any]) -> list[Match]:
        """Return a match for each item that the text or record holds, in whole or in part."""
        return self._checking.check(text_or_record)

    def check_many(self, texts_or_records: InMemory) -> Iterator[list[Match]]:
        """Yield the matches of each, in order. It reads ahead by about half a megabyte, and is quicker than `check`."""
        return self._checking.check_many(texts_or_records)

    def has_leaked(self, text_or_record: str | Mapping[str, Any]) -> bool:
        """Say whether any match has leaked, so that `clean corpus` would drop the document."""
        return any(match.leaked for match in self.check(text_or_record))


def _tell_of_short_items(name: str, too_short: int, items: int) -> None:
    if too_short == items:
        raise ContamError(f"{name}: no item is long enough to judge, so every text would pass. Check its input_field.")
    if too_short:
        log.warning(f"{name}: {too_short:,} of {items:,} items are too short to judge. Checker.too_short lists them.")
