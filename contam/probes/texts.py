"""Read the texts whose perplexity is wanted: lines, a benchmark's inputs or a corpus's documents."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from contam.corpus import field_names
from contam.corpus.batch import Batch
from contam.corpus.formats import json_lines, parquet, plain_text
from contam.corpus.formats.known import is_in
from contam.corpus.layouts import Layout, ReadOptions
from contam.corpus.preview import check_layout
from contam.corpus.problem import Problem
from contam.corpus.reader import read_shard
from contam.corpus.shard import Shard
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


def read_texts(
    job: ProbeJob, form: Form, text_field: str | None = None, source_field: str | None = None
) -> tuple[str, list[Text]]:
    """Return the data's name and its texts, in order."""
    data = job.data
    layout = Layout(text_field, source_field)
    # Lines, named input fields and what the run has scanned are items for certain.
    may_be_corpus = form == "auto" and not (data.is_lines or data.input_field or job.is_scanned)
    if form == "corpus" or (may_be_corpus and _is_corpus(data, layout)):
        return job.name_corpus(), _select_documents(data, layout)
    try:
        benchmark, _ = job.load_benchmark(structured=form == "benchmark", keep_blanks=True)
    except ContamError:
        # A benchmark with one bad record is refused, but plain texts keep their rows, each with its reason.
        if may_be_corpus and _first_source(data, layout) is not None:
            return job.name_corpus(), _select_documents(data, layout)
        raise
    return benchmark.name, [Text(item.id, text_of(item), item.subset) for item in benchmark.items]


def _is_corpus(data: Data, layout: Layout) -> bool:
    if layout != Layout():
        return True
    source = _first_source(data, layout)
    if source is None:
        return False
    return not Path(data.source).is_file() or source != Path(data.source).name


def _select_documents(data: Data, layout: Layout) -> list[Text]:
    """Read a corpus, keeping no more than `limit` or `sample` documents of each source."""
    kept: dict[str, list[tuple[int, Text]]] = defaultdict(list)  # by source, each with its place in the corpus
    seen = Counter[str]()
    draw = random.Random(data.seed)
    characters = 0
    for place, text in enumerate(_read_documents(data, layout)):
        of_source = kept[text.source]
        seen[text.source] += 1
        if text.problem:
            of_source.append((place, text))
        elif data.limit and seen[text.source] > data.limit:
            continue
        elif not data.sample or len(of_source) < data.sample:
            of_source.append((place, text))
            characters += len(text.text)
            if characters > _MOST_CHARACTERS:
                raise ContamError(f"{data.source}: over 1 GB of text. Score part of it, with --sample or --max-words.")
        else:
            # Reservoir sampling: every document so far has the same chance to be kept.
            slot = draw.randrange(seen[text.source])
            if slot < data.sample:
                of_source[slot] = (place, text)
    if not kept:
        raise ContamError(f"{data.source}: has no texts. Check the file.")
    in_order = sorted(pair for of_source in kept.values() for pair in of_source)
    return [text for _, text in in_order]


def _first_source(data: Data, layout: Layout) -> str | None:
    """Return the source of the first document, if the data begins as a corpus does."""
    try:
        shard = next(_usual_shards(find_shards(data.source).shards))
    except (ContamError, StopIteration):
        return None
    reading = ReadOptions(replace(layout, text_field=layout.text_field or "text,raw_content"))
    for piece in read_shard(shard, reading):
        if not isinstance(piece, Problem):
            return piece.sources[0]
    return None


def _usual_shards(shards: Sequence[Shard]) -> Iterator[Shard]:
    """Yield those in the formats of published corpora, and so not their README or a benchmark's CSV."""
    return (shard for shard in shards if is_in(shard, (json_lines.FORMAT, parquet.FORMAT)))


def _own_text(batch: Batch, document: int) -> str:
    """Return a document's text without the other fields, such as a title, that were joined to it."""
    first, *others = batch.segments.get(document) or [batch.segment_at(document, 0)]
    has_more_than_its_text = others and first.field in field_names.TEXT and not first.turn
    return batch.text(document)[: others[0].start - 2] if has_more_than_its_text else batch.text(document)


def _read_documents(data: Data, layout: Layout) -> Iterator[Text]:
    """Yield every document, and every record that cannot be read, in the order of their lines."""
    listed = find_shards(data.source).shards
    # Beside such shards, plain files only describe them.
    has_usual = any(_usual_shards(listed))
    shards = [shard for shard in listed if not (has_usual and is_in(shard, [plain_text.FORMAT]))]
    reading = ReadOptions(layout)
    check_layout(shards, reading)
    for shard in shards:
        found: list[tuple[int, Text]] = []
        for piece in read_shard(shard, reading):
            if isinstance(piece, Problem):
                found.append((piece.line or 0, Text(f"{piece.shard}:{piece.line or 1}", "", problem=piece.cause)))
                continue
            for row, line in enumerate(piece.lines.tolist()):
                text = data.cut(_own_text(piece, row))
                found.append((line, Text(f"{piece.shards[row]}:{line}", text, piece.sources[row])))
            # A block's problems come before its documents.
            yield from (text for _, text in sorted(found, key=lambda pair: pair[0]))
            found = []
        yield from (text for _, text in found)
