"""Count many terms or phrases in a corpus, and the pairs of them that stand close together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from contam.commands.corpora import Estimate, estimate, first_problems, open_corpus
from contam.commands.options import CorpusOptions, execution_of
from contam.corpus.batch import pack
from contam.corpus.problem import Problem
from contam.corpus.shards import Inputs, first_difference
from contam.errors import ContamError
from contam.finders.terms.finder import COUNTS, MOST_TERMS, TermFinder
from contam.progress import log
from contam.runs.summary import Read
from contam.store.sums import summed
from contam.text.arrays import Hashes
from contam.text.tokens import tokenise
from contam.user_files import decode, split_lines
from contam.wording import some

_LONGEST_TERM, _WIDEST_WINDOW, _LARGEST_FILE = 200, 1000, 1 << 28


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


def count_terms(
    corpus: Inputs, terms: str | Path | Sequence[str], *, window: int | None = None, **options: Unpack[CorpusOptions]
) -> Frequencies:
    """Count `terms`, which are a list or a file with one on each line, in shards or an index, in one pass.

    With `window`, also count each pair of different terms that have fewer than that many steps from one to the other:
    a window of 2 finds neighbours.
    """
    if window is not None and not 2 <= window <= _WIDEST_WINDOW:
        raise ContamError(f"A window of {window} is out of range. Give from 2 tokens, for neighbours, to 1,000.")
    execution = execution_of(options)
    if execution.slice:
        raise ContamError("A count has no run in which slices could be merged. Count each share of the shards apart.")
    numbers, finder = _finder(dict(_lines(terms)), window)
    opened = open_corpus(corpus, options)
    # A cluster's nodes share no temporary folder.
    with TemporaryDirectory(prefix=".contam-count-", dir=Path.cwd() if execution.executor == "ray" else None) as folder:
        found = opened.run("count", [finder], Path(folder), execution)
        assert found
        table = summed(found.pieces("counts"), COUNTS, ["term", "other", "source"])
        problems = first_problems(found.problems())
        guess = estimate(found.units, opened.sample.share) if opened.sample else None
        present = set(table["source"].unique().to_pylist())
        sources = {name: row for row in found.sources().to_pylist() if (name := row.pop("source")) in present}
    counts: dict[tuple[int, int], dict[str, Count]] = defaultdict(dict)
    for term, other, source, documents, occurrences in zip(*table.to_pydict().values(), strict=True):
        counts[term, other][source] = Count(documents, occurrences)
    spellings = defaultdict(list)
    for spelling, number in numbers.items():
        spellings[number].append(spelling)
    pairs = [
        PairCount(pair, *_totals(by_source))
        for (a, b), by_source in counts.items()
        for pair in product(spellings[a], spellings.get(b, ()))
    ]
    gaps = found.read.gaps
    if opened.manifest and not gaps:
        known = {shard.location: shard.fingerprint for shard in opened.manifest.shards}
        if newer := first_difference(opened.manifest.roots, known):
            gaps.append(f"{newer} was added or changed since the index was built: run contam index again.")
    singles = [TermCount(term, *_totals(counts.get((number, -1), {}))) for term, number in numbers.items()]
    return Frequencies(singles, pairs, window, sources, found.read, not gaps, gaps, problems, guess)


def _totals(by_source: dict[str, Count]) -> tuple[int, int, dict[str, Count]]:
    counts = by_source.values()
    return sum(count.documents for count in counts), sum(count.occurrences for count in counts), by_source


def _lines(terms: str | Path | Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each term with its place."""
    if isinstance(terms, str | Path):
        if not Path(terms).exists():
            raise ContamError(f"{terms}: no such file. Give a file with a term on each line or, in Python, a list.")
        with Path(terms).open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise ContamError(f"{terms}: a file of terms may have 256 MB. Split it.")
        text = decode(terms, data)
        if "\0" in text:
            raise ContamError(f"{terms}:1: not UTF-8 text. Save it as UTF-8, with a term on each line.")
        where, terms = f"{terms}:", split_lines(text)
    else:
        where = "Term "
    if not any(map(str.strip, terms)):
        raise ContamError(f"{where}1: there is no term. Give a term or phrase on each line.")
    yield from ((term.strip(), f"{where}{line}") for line, term in enumerate(terms, 1) if term.strip())


def _finder(places: dict[str, str], window: int | None) -> tuple[dict[str, int], TermFinder]:
    """Number the terms, so that those with the same tokens share a number, and make their finder."""
    if len(places) > MOST_TERMS:
        raise ContamError(f"One count holds up to {MOST_TERMS:,} terms. Count fewer at a time.")
    tokens = tokenise(*pack(list(places)))
    bounds = tokens.bounds.tolist()
    numbers, known, hashes = {}, dict[tuple[str, ...], int](), list[Hashes]()
    for (term, place), first, last in zip(places.items(), bounds, bounds[1:], strict=False):
        if not 0 < last - first <= _LONGEST_TERM:
            cause = (
                f"has over {_LONGEST_TERM} tokens"
                if last > first
                else "has no letter or digit, so nothing can match it"
            )
            raise ContamError(f"{place}: {term[:40]!r} {cause}. Remove or change the line.")
        numbers[term] = known.setdefault(tuple(map(bytes.decode, tokens.words(first, last))), len(known))
        if len(known) > len(hashes):
            hashes.append(tokens.hashes[first:last])
    if symbolic := [term for term in places if term[0] in "#$@+-" or term[-1] in "#%+"]:
        log.warning(f"Symbols are no part of a token, so these are counted without them: {some(symbolic, 10)}")
    return numbers, TermFinder(hashes, list(known), window or 0)
