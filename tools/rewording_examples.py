"""The texts that rewordings are fitted on: real ones, and the same in other settings."""

import gzip
import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace

import zstandard

from contam.benchmarks.in_memory import benchmark_sources
from contam.benchmarks.load import load_benchmarks
from contam.corpus.batch import Batch

_LABELS = re.compile(r"^Question: |^(Answer|Response):.*\n?|^####.*", re.MULTILINE)


@dataclass(frozen=True)
class Text:
    group: str
    kind: str  # paraphrase, translation or other
    benchmark: str | None
    item: str | None
    text: str


def read_lines(path):
    opener = {"gz": gzip.open, "zst": zstandard.open}.get(str(path).rpartition(".")[2], open)
    with opener(path, "rt", encoding="utf-8", newline="\n") as lines:
        yield from map(json.loads, lines)


def read_set(folder):
    """Return the benchmarks and the texts of a folder with items.jsonl.gz and texts.jsonl.gz."""
    records = defaultdict(list)
    for record in read_lines(folder / "items.jsonl.gz"):
        records[record.pop("benchmark")].append(record)
    return load_benchmarks(benchmark_sources(records)), [Text(**row) for row in read_lines(folder / "texts.jsonl.gz")]


def in_other_settings(texts, benchmarks, prose):
    """Yield each text as it is, and once more: without its labels or with the item's choices, and among other text."""
    chance = random.Random(0)
    items = {(benchmark.name, item.id): item for benchmark in benchmarks for item in benchmark.items}
    for text in texts:
        yield text
        item, body = items.get((text.benchmark, text.item)), _LABELS.sub("", text.text)
        if item and item.choices and text.kind == "paraphrase" and chance.random() < 0.5:
            body = f"{body.strip()}\n{_listed(item.choices)}"
        before, after = chance.choice(prose), chance.choice(prose)
        yield replace(text, text=f"{before[:600]}\n{body}\n\n{after[:600]}")


def _listed(choices):
    return "\n".join(f"{chr(ord('A') + number)}. {choice}" for number, choice in enumerate(choices))


def halves(benchmarks):
    """Yield the benchmarks twice, each time with half of their items. The other half's texts are then near misses."""
    for half in (0, 1):
        yield [
            replace(
                benchmark, items=tuple(item for item in benchmark.items if random.Random(item.row).randrange(2) == half)
            )
            for benchmark in benchmarks
        ]


def batches(texts, size=500_000):
    """Yield the number of each batch's first text, and the batch."""
    first, waiting, length = 0, [], 0
    for text in texts:
        waiting.append(text)
        length += len(text)
        if length > size:
            yield first, Batch.of(waiting)
            first, waiting, length = first + len(waiting), [], 0
    if waiting:
        yield first, Batch.of(waiting)
