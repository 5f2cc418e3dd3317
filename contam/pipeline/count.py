"""The count of terms, and of pairs of them. It has no run: its chunks are summed and thrown away."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from contam.corpus.problem import Problem
from contam.execution.chunks import Estimate, estimate
from contam.execution.executors import Execution
from contam.finders.terms.finder import COUNTS, NO_OTHER, TermFinder
from contam.finders.terms.term_list import TermList
from contam.pipeline.chunk_results import ChunkResults, first_problems
from contam.pipeline.pipeline import Pipeline
from contam.pipeline.source import Source
from contam.runs.completeness import CorpusWatch, Read
from contam.store.sums import summed


@dataclass(frozen=True, slots=True)
class Count:
    documents: int
    occurrences: int


@dataclass(frozen=True, slots=True)
class TermCount:
    term: str
    documents: int
    occurrences: int
    by_source: dict[str, Count]


@dataclass(frozen=True, slots=True)
class PairCount:
    terms: tuple[str, str]
    documents: int
    occurrences: int
    by_source: dict[str, Count]


@dataclass(frozen=True, slots=True)
class Frequencies:
    terms: list[TermCount]  # every one, in the order given
    pairs: list[PairCount]  # those that were found
    window: int | None
    sources: dict[str, dict[str, int]]  # the documents and bytes of each source that has a term
    read: Read
    complete: bool
    gaps: list[str]  # each reason why the counts may be too low
    problems: list[Problem]  # the first few
    estimate: Estimate | None  # if a sample was read
    fields: str  # of the records, that were read


Counts = Mapping[tuple[int, int], dict[str, Count]]  # by the numbers of two terms, and then by source


def count_in(source: Source, terms: TermList, window: int | None, execution: Execution) -> Frequencies:
    pipeline = Pipeline("count", [TermFinder(terms.hashes, terms.words, window or 0)])
    # A cluster's nodes share no temporary folder.
    parent = Path.cwd() if execution.executor == "ray" else None
    with TemporaryDirectory(prefix=".contam-count-", dir=parent) as folder:
        found = pipeline.run(source, Path(folder), execution)
        counts = _counts(found)
        read = source.account(found.chunks)
        gaps = CorpusWatch(source.corpus, source.just_listed).gaps(read, "count")
        return Frequencies(
            terms=_term_counts(terms, counts),
            pairs=_pair_counts(terms, counts),
            window=window,
            sources=_sizes(found, counts),
            read=read,
            complete=not gaps,
            gaps=gaps,
            problems=first_problems(found.problems()),
            estimate=estimate(found.chunks, source.sample.share) if source.sample else None,
            fields=source.fields,
        )


def _counts(found: ChunkResults) -> Counts:
    table = summed(found.pieces("counts"), COUNTS, ["term", "other", "source"])
    counts: dict[tuple[int, int], dict[str, Count]] = defaultdict(dict)
    for term, other, source, documents, occurrences in zip(*table.to_pydict().values(), strict=True):
        counts[term, other][source] = Count(documents, occurrences)
    return counts


def _sizes(found: ChunkResults, counts: Counts) -> dict[str, dict[str, int]]:
    with_terms = {source for by_source in counts.values() for source in by_source}
    return {
        row["source"]: {"documents": row["documents"], "bytes": row["bytes"]}
        for row in found.sources().to_pylist()
        if row["source"] in with_terms
    }


def _term_counts(terms: TermList, counts: Counts) -> list[TermCount]:
    return [TermCount(term, *_totals(counts.get((number, NO_OTHER), {}))) for term, number in terms.numbers.items()]


def _pair_counts(terms: TermList, counts: Counts) -> list[PairCount]:
    spellings = defaultdict(list)
    for spelling, number in terms.numbers.items():
        spellings[number].append(spelling)
    return [
        PairCount(pair, *_totals(by_source))
        for (term, other), by_source in counts.items()
        if other != NO_OTHER
        for pair in product(spellings[term], spellings[other])
    ]


def _totals(by_source: dict[str, Count]) -> tuple[int, int, dict[str, Count]]:
    counts = by_source.values()
    return sum(count.documents for count in counts), sum(count.occurrences for count in counts), by_source
