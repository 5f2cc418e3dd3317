"""Find copies of items in a batch of documents, and judge each one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from contam import verdicts
from contam.benchmarks.item import Item
from contam.corpus.batch import Batch
from contam.finders.finder import MOST_PHRASES, Lookup
from contam.finders.overlap.answers import ItemAnswers
from contam.finders.overlap.lookalikes import Whole, is_another_sum, outdone
from contam.finders.overlap.page import HitPage, Span
from contam.finders.overlap.patterns import LEAST, SHORT, Patterns, make_patterns
from contam.finders.overlap.seeds import Alignment, SeedTable
from contam.finders.overlap.stock import is_stock
from contam.text.tokens import WORD, tokenise

COPIES = 64  # of one item in one document that are searched for its answer
_REMEMBERED = 20_000  # items whose answers stay tokenised
_WRAPPING = re.compile(r"[\n<\[({\\|]")


@dataclass(slots=True)
class Copy:
    """One copy of an item's input, or of its context, in a document. Spans are flat starts and ends, in characters."""

    benchmark: int
    item: int
    coverage: float
    aligned_tokens: int
    item_spans: list[int]
    document_spans: list[int]
    eligible: bool = True  # false if no coverage would make it a leak
    answer: Span | None = None
    is_context: bool = False
    runs: Sequence[list[int]] = ()  # as in its `Alignment`

    def verdict(self, threshold: float = verdicts.INPUT_COVERAGE) -> verdicts.Verdict:
        judged: int = verdicts.judge(self.coverage, self.eligible, self.answer is not None, threshold)
        return verdicts.BY_COVERAGE[judged]


@dataclass(frozen=True, slots=True)
class _Sought:
    answers: ItemAnswers
    spans: list[list[int]]
    own: list[bool]  # for each token of the input, whether it is not template
    stock: bool
    exact: bool


class Matcher:
    def __init__(self, benchmarks: Sequence[Sequence[Item]]) -> None:
        self.patterns: list[Patterns] = [make_patterns(items) for items in benchmarks]
        self.seeds = SeedTable(self.patterns)
        self._remembered: dict[tuple[int, int], _Sought] = {}

    def lookup(self) -> Lookup | None:
        """Return the seeds as phrases, if they are few enough for an index to look up."""
        return Lookup(phrases=list(self.seeds.phrases())) if len(self.seeds) <= MOST_PHRASES else None

    def copies(self, batch: Batch, most: int = COPIES) -> Iterator[tuple[int, str, list[Copy]]]:
        """Yield each document that holds copies: its place in the batch, its text and the copies."""
        tokens = tokenise(batch.data, batch.offsets)
        for document, alignments in self.seeds.align(tokens, most).items():
            inputs = []
            passages = []
            edges: list[int] = []
            for one in alignments:
                reach = 0
                if (item := self._item(one)) is None:
                    passages.append(one)
                else:
                    sought = self._sought(one.benchmark, item)
                    inputs.append((one, item, sought))
                    reach = sought.answers.reach
                edges += one.runs[0][1] - reach, _end(one.runs) + reach
            page = HitPage(tokens, document, min(edges), max(edges))
            found = [copy for one in passages for copy in self._contexts(one, page)]
            with_context = {(copy.benchmark, copy.item) for copy in found}
            for one, item, sought in inputs:
                if copy := self._judged(one, item, sought, page, (one.benchmark, item) in with_context):
                    found.append(copy)
            if len(found) > 1:
                found = self._without_lookalikes(found, page)
            if found:
                yield document, page.text, found

    def _item(self, alignment: Alignment) -> int | None:
        """Return the item whose input was aligned, or None for a context."""
        patterns = self.patterns[alignment.benchmark]
        extra = alignment.pattern - len(patterns.items)
        if extra < 0:
            return alignment.pattern
        return patterns.joined[extra] if extra < len(patterns.joined) else None

    def _sought(self, benchmark: int, number: int) -> _Sought:
        if (sought := self._remembered.get((benchmark, number))) is None:
            patterns = self.patterns[benchmark]
            item = patterns.items[number]
            first, last = patterns.bounds[number : number + 2]
            own = (patterns.weights[first:last] > 0).tolist()
            total = patterns.totals[number]
            words = [word for word, counts in zip(patterns.words(first, last), own, strict=True) if counts]
            # Only what something could confirm is set aside: else it could never be found.
            can_confirm = bool(item.choices or item.answers or item.context)
            stock = can_confirm and total <= SHORT and is_stock(words, total / WORD, bool(item.choices))
            if len(self._remembered) >= _REMEMBERED:
                self._remembered.clear()
            sought = _Sought(
                ItemAnswers(item), patterns.spans(number).tolist(), own, stock, patterns.exact.item(number)
            )
            self._remembered[benchmark, number] = sought
        return sought

    def _without_lookalikes(self, copies: list[Copy], page: HitPage) -> list[Copy]:
        """Count a short input as no leak where the text is that of another item of its benchmark."""
        wholes: dict[int, list[Copy]] = {}
        for copy in copies:
            if copy.coverage == 1 and copy.eligible and len(copy.runs) == 1:
                wholes.setdefault(copy.benchmark, []).append(copy)
        dropped = set()
        for benchmark, own in wholes.items():
            patterns = self.patterns[benchmark]
            for number in outdone([_whole(copy, patterns) for copy in own], page):
                copy = own[number]
                copy.eligible = False
                if patterns.totals[copy.item] < verdicts.PARTIAL_WORDS * WORD:
                    dropped.add(id(copy))
        return [copy for copy in copies if id(copy) not in dropped]

    def _contexts(self, alignment: Alignment, page: HitPage) -> Iterator[Copy]:
        patterns = self.patterns[alignment.benchmark]
        runs = alignment.runs
        coverage = alignment.weight / patterns.totals.item(alignment.pattern)
        spans = list(page.span(runs[0][1], _end(runs)))
        for item in patterns.contexts[alignment.pattern - len(patterns.needs)]:
            yield Copy(alignment.benchmark, item, coverage, sum(run[2] for run in runs), [], spans, is_context=True)

    def _judged(
        self, alignment: Alignment, item: int, sought: _Sought, page: HitPage, has_context: bool
    ) -> Copy | None:
        total = self.patterns[alignment.benchmark].totals.item(item)
        length = len(sought.own)
        runs = alignment.runs
        weight = alignment.weight
        is_tiny = alignment.pattern != item
        if is_tiny:  # what follows it only showed where to look
            runs = [[i, j, min(n, length - i)] for i, j, n in runs if i < length]
            weight = total
            if sum(run[2] for run in runs) < length:
                return None
        aligned = sum(run[2] for run in runs)
        # With its template too, nearly all of the input is there.
        has_template = not all(sought.own)
        in_full = has_template and aligned >= verdicts.INPUT_COVERAGE * length
        if total < LEAST and not is_tiny and not in_full:
            return None
        if sought.exact and aligned < runs[-1][0] + runs[-1][2] - runs[0][0]:
            return None
        eligible = total > SHORT or (weight == total and _unbroken(runs, sought.own, page))
        if eligible and total <= SHORT:
            eligible = not is_another_sum(
                self.patterns[alignment.benchmark].items[item].input, sought.spans, runs, page
            )
        beside = sought.answers.beside(page, runs[0][1], _end(runs))
        if is_tiny or (sought.stock and not in_full):
            eligible = eligible and (beside.confirmed or has_context)
        if not eligible and not in_full and weight < verdicts.PARTIAL_WORDS * WORD:
            return None
        return Copy(
            benchmark=alignment.benchmark,
            item=item,
            coverage=weight / total,
            aligned_tokens=sum(sum(sought.own[i : i + n]) for i, _, n in runs) if has_template else aligned,
            item_spans=[edge for i, _, n in runs for edge in (sought.spans[i][0], sought.spans[i + n - 1][1])],
            document_spans=[edge for _, j, n in runs for edge in page.span(j, j + n)],
            eligible=eligible,
            answer=beside.answer and page.span(*beside.answer),
            runs=runs,
        )


def strongest(copies: Sequence[Copy]) -> list[Copy]:
    """Keep one copy of each item's input, and one of its context: the first of the best."""
    if len(copies) == 1:
        return list(copies)
    best: dict[tuple[int, int, bool], Copy] = {}
    for copy in copies:
        key = copy.benchmark, copy.item, copy.is_context
        if key not in best or _strength(copy) > _strength(best[key]):
            best[key] = copy
    return [best[key] for key in sorted(best)]


def _whole(copy: Copy, patterns: Patterns) -> Whole:
    typed = patterns.items[copy.item].input[copy.item_spans[0] : copy.item_spans[-1]]
    return Whole(copy.runs[0][1], _end(copy.runs), typed, patterns.totals.item(copy.item) <= SHORT)


def _strength(copy: Copy) -> tuple[int, bool, float, bool]:
    return -verdicts.VERDICTS.index(copy.verdict()), copy.eligible, copy.coverage, copy.answer is not None


def _end(runs: Sequence[list[int]]) -> int:
    return runs[-1][1] + runs[-1][2]


def _unbroken(runs: list[list[int]], own: list[bool], page: HitPage) -> bool:
    """Say whether nothing but markup or a line's prefix was put between an input's own words."""
    return all(
        not all(own[i + n - 1 : next_i + 1]) or any(_WRAPPING.search(page.gap(at)) for at in (j + n, next_j))
        for (i, j, n), (next_i, next_j, _) in pairwise(runs)
    )
