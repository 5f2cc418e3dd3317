"""The scan, as a function from documents to rows."""

from collections.abc import Iterable, Iterator, Sequence

from contam.benchmarks.item import Benchmark
from contam.benchmarks.parts import Part
from contam.corpus.batch import Batch
from contam.finders.finder import Found, Lookup
from contam.finders.overlap.copies import Copy, strongest
from contam.finders.overlap.ending import ending_columns
from contam.finders.overlap.matcher import Matcher
from contam.finders.overlap.tables import TABLES
from contam.store.rows import Row

_MARGIN, _EXCERPT = 160, 3000  # characters around the evidence, and in all


def matcher_of(benchmarks: Sequence[Benchmark]) -> Matcher:
    """Return the plain matcher or, if a benchmark has tagged sentences, the one that reads annotation too."""
    if not any(item.tags for benchmark in benchmarks for item in benchmark.items):
        return Matcher([benchmark.items for benchmark in benchmarks])
    from contam.finders.overlap.gold import TaggedMatcher

    return TaggedMatcher(benchmarks)


class ItemFinder:
    tables = TABLES

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self.names = [benchmark.name for benchmark in benchmarks]
        self.matcher = matcher_of(benchmarks)

    def lookup(self) -> Lookup | None:
        return self.matcher.lookup()

    def find(self, batch: Batch) -> Iterator[Found]:
        rows: dict[str, list[Row]] = {"matches": [], "contexts": []}
        for document, text, copies in self.matcher.copies(batch):
            for copy in strongest(copies):
                table = "contexts" if copy.is_context else "matches"
                rows[table].append(self._row(batch, document, text, copy))
        for table, found in rows.items():
            if found:
                yield table, found

    def flush(self) -> Iterable[Found]:
        return ()

    def _row(self, batch: Batch, document: int, text: str, copy: Copy) -> Row:
        start, end = copy.document_spans[0], copy.document_spans[-1]
        answer_start, answer_end = copy.answer or (None, None)
        first = max(
            0, min(start, max(start if answer_start is None else answer_start, start - _EXCERPT // 3)) - _MARGIN
        )
        segment = batch.segment_at(document, start)
        return {
            "benchmark": self.names[copy.benchmark],
            "item": self.matcher.patterns[copy.benchmark].items[copy.item].id,
            **batch.place(document),
            "verdict": copy.verdict(),
            "coverage": copy.coverage,
            "aligned_tokens": copy.aligned_tokens,
            "answer_found": copy.answer is not None,
            "start": start,
            "end": end,
            "excerpt": text[first : min(max(end, answer_end or 0) + _MARGIN, first + _EXCERPT)],
            "excerpt_start": first,
            **ending_columns(text, first + _EXCERPT, end, copy.answer),
            "parts": [part.value for part in Part if part in copy.parts],
            "own_answer": copy.is_own_answer if copy.answer else None,
            "eligible": copy.eligible,
            "item_spans": copy.item_spans,
            "document_spans": copy.document_spans,
            "answer_start": answer_start,
            "answer_end": answer_end,
            "turn": segment.turn,
            "field": segment.field,
            "method": "copy",
            "score": copy.coverage,
        }
