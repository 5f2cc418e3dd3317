"""Find copies of items in a batch of documents, and judge each one."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from contam import verdicts
from contam.benchmarks.item import Item
from contam.benchmarks.parts import Part
from contam.corpus.batch import Batch
from contam.finders.alignment.seeds import Alignment, SeedTable
from contam.finders.answers.beside import Answer, Beside
from contam.finders.answers.page import HitPage, Span
from contam.finders.answers.region import REACH, Region
from contam.finders.finder import MOST_PHRASES, Lookup
from contam.finders.overlap.clues import Role
from contam.finders.overlap.copies import Copy
from contam.finders.overlap.evidence import ENOUGH, Rivals, Support, is_leak
from contam.finders.overlap.patterns import Patterns
from contam.finders.overlap.prepared import Prepared
from contam.finders.overlap.support import has_name, support_of
from contam.finders.overlap.target import Target
from contam.text.tokens import WORD, Tokens, tokenise

_PASSAGE_REACH = 1500  # tokens between a passage and a question about it
_STOCK_REACH = 40  # and a question that is asked of other passages too
_BEHIND = 600  # tokens before a copy that are looked at


class Matcher:
    def __init__(self, benchmarks: Sequence[Sequence[Item]], given: int = 0) -> None:
        """`given` is the information that the setting lends every copy, as annotation does to a sentence."""
        self.patterns = [Patterns(items) for items in benchmarks]
        self.seeds = SeedTable([patterns.sought() for patterns in self.patterns])
        self._prepared = [Prepared(patterns) for patterns in self.patterns]
        self._given = given

    def lookup(self) -> Lookup | None:
        """Return the seeds as phrases, if they are few enough for an index to look up."""
        return Lookup(phrases=list(self.seeds.phrases())) if len(self.seeds) <= MOST_PHRASES else None

    def copies(self, batch: Batch, every: bool = False) -> Iterator[tuple[int, str, list[Copy]]]:
        """Yield each document that holds copies: its place in the batch, its text and the copies.

        Unless `every` copy is wanted, those are passed over that could not add to what is known of their item.
        """
        tokens = tokenise(batch.data, batch.offsets)
        for document, alignments in sorted(self.seeds.align(tokens).items()):
            reading = _Reading(self._prepared, tokens, document, alignments)
            if found := reading.copies(every, self._given):
                yield document, reading.page.text, found


class _Reading:
    """The judging of one document's alignments."""

    def __init__(self, benchmarks: Sequence[Prepared], tokens: Tokens, document: int, found: list[Alignment]) -> None:
        self._benchmarks = benchmarks
        low = min(one.first for one in found) - max(_BEHIND, _PASSAGE_REACH)
        self.page = HitPage(tokens, document, low, max(one.last for one in found) + 2 * REACH)
        self._alignments: list[Alignment] = []
        self._contexts: list[Copy] = []
        self._passages: dict[int, dict[int, list[Span]]] = {}  # by benchmark and item: the tokens of each copy
        for one in found:
            if one.pattern < len(benchmarks[one.benchmark].patterns.clues):
                self._alignments.append(one)
            else:
                self._add_passage(one)
        self._alignments.sort(key=lambda one: (one.pattern >= len(benchmarks[one.benchmark].patterns.items), one.first))
        self._openings = sorted((one.first, one.benchmark, one.pattern) for one in found if self._opens_an_item(one))

    def copies(self, every: bool, given: int) -> list[Copy]:
        found: list[Copy] = []
        best: dict[tuple[int, int], Copy] = {}  # by benchmark and pattern
        for one in self._alignments:
            prepared = self._benchmarks[one.benchmark]
            with_passage = self._passages.get(one.benchmark, {})
            patterns, rivals = prepared.candidates(one, self.page, with_passage)
            for pattern in patterns:
                target = prepared.target(pattern)
                known = best.get((one.benchmark, pattern))
                if known and not every and _adds_nothing(one.weight / target.total, known, target):
                    continue
                if copy := self._judged(one, target, rivals, given, every):
                    found.append(copy)
                    if known is None or (copy.has_leaked, copy.answer is not None, copy.coverage) > _rank(known):
                        best[one.benchmark, pattern] = copy
        return self._contexts + found

    def _add_passage(self, one: Alignment) -> None:
        patterns = self._benchmarks[one.benchmark].patterns
        coverage = one.weight / patterns.totals.item(one.pattern)
        aligned = sum(run[2] for run in one.runs)
        spans = list(self.page.span(one.first, one.last))
        for item in patterns.passages[one.pattern - len(patterns.clues)]:
            self._contexts.append(Copy(one.benchmark, item, coverage, aligned, [], spans, is_context=True))
            self._passages.setdefault(one.benchmark, {}).setdefault(item, []).append((one.first, one.last))
            if (pattern := patterns.tiny_questions.get(item)) is not None:  # nothing else would find it
                total = patterns.totals.item(pattern)
                words = patterns.words(pattern)
                for at in self.page.find(words, one.first - _PASSAGE_REACH, one.last + _PASSAGE_REACH):
                    self._alignments.append(Alignment(one.benchmark, patterns.first_alike(pattern), total, [[0, at, len(words)]]))

    def _opens_an_item(self, one: Alignment) -> bool:
        """Say whether an alignment is surely an item, so that what follows it answers no earlier one."""
        patterns = self._benchmarks[one.benchmark].patterns
        if one.pattern >= len(patterns.items) or one.weight < verdicts.INPUT_COVERAGE * patterns.totals.item(one.pattern):
            return False
        return bool(patterns.is_seeded[one.pattern]) and one.last - one.first >= verdicts.PARTIAL_WORDS

    def _next_item(self, one: Alignment, target: Target) -> int:
        """Return the token at which a copy of another item begins after this one."""
        patterns = self._benchmarks[one.benchmark].patterns
        own = patterns.first_alike(target.clue.item)
        at = bisect_left(self._openings, (one.last,))
        for first, benchmark, pattern in self._openings[at : at + 16]:
            if (benchmark, pattern) != (one.benchmark, own) or own in patterns.alike:
                return first
        return self.page.high

    def _has_passage(self, one: Alignment, item: int, rivals: Rivals) -> bool:
        reach = _STOCK_REACH if rivals.ask_the_same else _PASSAGE_REACH
        places = self._passages.get(one.benchmark, {}).get(item, ())
        return any(first - reach <= one.last and one.first <= last + reach for first, last in places)

    def _judged(self, one: Alignment, target: Target, rivals: Rivals, given: int, every: bool) -> Copy | None:
        page, runs, clue = self.page, one.runs, target.clue
        prepared = self._benchmarks[one.benchmark]
        next_item = self._next_item(one, target)
        if clue.role is Role.DISTINCTIVE and clue.part not in (Part.EXAMPLES, Part.CHOICES):
            beside = Beside()
            support = Support(telling=ENOUGH * has_name(target, page, (one.first, one.last)))
        else:
            answers = prepared.answers(clue.item)
            last = one.first if clue.part is Part.CHOICES else one.last
            beside = answers.beside(page, one.first, last, next_item)
            region = Region(page, one.first, one.last, next_item)
            has_passage = self._has_passage(one, clue.item, rivals)
            support = support_of(target, answers, prepared.holders, beside, region, has_passage)
        if given:
            support = Support(support.total + given, support.telling, follows_at_once=True)
        eligible = is_leak(target, runs, page, support, rivals)
        if not eligible and not _is_partial(one, target, rivals):
            return None

        spans = [edge for _, j, n in runs for edge in page.span(j, j + n)]
        answer = Answer((spans[0], spans[-1])) if clue.gives_answer else beside.answer
        parts = target.parts(runs)
        parts += [Part.CHOICES] * bool(beside.choices) + [Part.PASSAGE] * self._has_passage(one, clue.item, rivals)
        if answer is not None:
            parts.append(Part.SOLUTION if target.anatomy.is_code or clue.part is Part.SOLUTION else Part.ANSWER)
        edges = [edge for place in beside.choices.values() for edge in page.span(*place)]
        if every and answer and not clue.gives_answer:
            edges += filter(None, [prepared.answers(clue.item).last_mention(page, one.first, one.last, next_item)])
        return Copy(
            benchmark=one.benchmark,
            item=clue.item,
            coverage=one.weight / target.total,
            aligned_tokens=sum(sum(target.own[i : i + n]) for i, _, n in runs),
            item_spans=_item_spans(target, runs),
            document_spans=spans,
            eligible=eligible,
            answer=answer and answer.span,
            is_own_answer=answer is None or answer.is_own,
            parts=parts,
            beside=edges,
            runs=runs,
        )


def _item_spans(target: Target, runs: Sequence[list[int]]) -> list[int]:
    offset = target.clue.offset
    if offset is None:
        return []
    return [offset + edge for i, _, n in runs for edge in (target.spans[i][0], target.spans[i + n - 1][1])]


def _rank(copy: Copy) -> tuple[bool, bool, float]:
    return copy.has_leaked, copy.answer is not None, copy.coverage


def _adds_nothing(coverage: float, known: Copy, target: Target) -> bool:
    """Say whether another copy with this coverage could not give a stronger verdict than one that is known."""
    if coverage > known.coverage:
        return False
    can_be_answered = bool(target.item.answers) or target.anatomy.is_code
    is_settled = known.eligible and (known.answer is not None or not can_be_answered)
    return is_settled or (known.has_leaked and coverage < verdicts.INPUT_COVERAGE)


def _is_partial(one: Alignment, target: Target, rivals: Rivals) -> bool:
    """Say whether a copy that is no leak is still worth a row: it holds much of an input that is the item's own."""
    if target.clue.role is not Role.INPUT or rivals.differ_in_symbols or rivals.ask_the_same:
        return False
    is_large = one.weight >= verdicts.PARTIAL_WORDS * WORD
    return is_large and not target.is_made_of_symbols and target.has_its_question(one.runs)
