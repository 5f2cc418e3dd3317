"""Read the texts whose perplexity is wanted: lines, a benchmark's inputs or a corpus's documents."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from contam.corpus.layouts import UNKNOWN_SOURCE, Layout, Reading
from contam.corpus.problem import Problem
from contam.corpus.reader import check_layout, read_shard
from contam.corpus.shards import find_shards
from contam.errors import ContamError
from contam.probes.data import Data, text_of
from contam.probes.job import ProbeJob

Form = Literal["auto", "benchmark", "corpus"]

_MOST_CHARACTERS = 1 << 30


@dataclass(frozen=True, slots=True)
class Text:
    item: str
    text: str
    source: str = ""
    problem: str | None = None  # why it could not be read


def read_texts(job: ProbeJob, form: Form, layout: Layout) -> tuple[str, list[Text]]:
    """Return the data's name and its texts, in order."""
    data = job.data
    if form == "corpus" or (form == "auto" and not (data.is_lines or job.is_scanned) and _is_corpus(data, layout)):
        return job.corpus_name(), _documents(data, layout)
    try:
        benchmark, _ = job.benchmark(structured=form == "benchmark", blanks=True)
    except ContamError:
        # A benchmark with one bad record is refused, but plain texts keep their rows, each with its reason.
        plain = not (data.is_lines or data.input_field or job.is_scanned)
        if form == "auto" and plain and _first_source(data, layout) is not None:
            return read_texts(job, "corpus", layout)
        raise
    return benchmark.name, [Text(item.id, text_of(item), item.subset) for item in benchmark.items]


def _is_corpus(data: Data, layout: Layout) -> bool:
    if layout != Layout() or data.input_field:
        return not data.input_field
    source = _first_source(data, layout)
    return source is not None and (source != UNKNOWN_SOURCE or not Path(data.source).is_file())


def _first_source(data: Data, layout: Layout) -> str | None:
    """Return the source of the first document, if the data begins as a corpus does."""
    try:
        shard = find_shards(data.source).shards[0]
    except ContamError:
        return None
    reading = Reading(replace(layout, text_field=layout.text_field or "text,raw_content"))
    return next((piece.sources[0] for piece in read_shard(shard, reading) if not isinstance(piece, Problem)), None)


def _documents(data: Data, layout: Layout) -> list[Text]:
    """Read a corpus, keeping no more than `limit` or `sample` documents of each source."""
    kept, counts = defaultdict[str, list[tuple[int, Text]]](list), defaultdict[str, int](int)
    draw, characters = random.Random(data.seed), 0
    for number, text in enumerate(_stream(data, layout)):
        own = kept[text.source]
        counts[text.source] += 1
        if text.problem:
            own.append((number, text))
        elif data.limit and counts[text.source] > data.limit:
            continue
        elif not data.sample or len(own) < data.sample:
            own.append((number, text))
            if (characters := characters + len(text.text)) > _MOST_CHARACTERS:
                raise ContamError(f"{data.source}: over 1 GB of text. Score part of it, with --sample or --max-words.")
        elif (slot := draw.randrange(counts[text.source])) < data.sample:
            own[slot] = number, text
    if not kept:
        raise ContamError(f"{data.source}: has no texts. Check the file.")
    return [text for _, text in sorted(pair for own in kept.values() for pair in own)]


def _stream(data: Data, layout: Layout) -> Iterator[Text]:
    shards, reading = find_shards(data.source).shards, Reading(layout)
    check_layout(shards, reading)
    for shard in shards:
        found: list[tuple[int, Text]] = []
        for piece in read_shard(shard, reading):
            if isinstance(piece, Problem):
                found.append((piece.line or 0, Text(f"{shard.name}:{piece.line or 1}", "", problem=piece.cause)))
                continue
            for row, line in enumerate(piece.lines.tolist()):
                found.append((line, Text(f"{shard.name}:{line}", data.cut(piece.text(row)), piece.sources[row])))
            # A block's problems come before its documents.
            yield from (text for _, text in sorted(found, key=lambda pair: pair[0]))
            found = []
        yield from (text for _, text in found)
