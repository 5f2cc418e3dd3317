"""Weigh what stands around a copy: the choices, the answer, the passage and the name of the function."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from contam.benchmarks.item import Item
from contam.finders.answers.beside import Beside, ItemAnswers, is_answered
from contam.finders.answers.code import plain_name
from contam.finders.answers.page import HitPage, Span
from contam.finders.answers.region import Region
from contam.finders.overlap.clues import Role
from contam.finders.overlap.evidence import ENOUGH, STATED, Support
from contam.finders.overlap.patterns import PLENTY
from contam.finders.overlap.target import Target

_FEW_ITEMS = 2  # a choice or an answer that more items have tells none of them from the rest
_LEAST_FOR_CHOICE = 3
_NAME_REACH = 400  # characters beyond the length of the input, on either side


class Holders:
    """How many of a benchmark's items have each choice or answer, and each set of choices."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items

    @cached_property
    def _counts(self) -> Counter[str | frozenset[str]]:
        distinct = {(item.input, item.choices or item.answers) for item in self._items}
        counts = Counter[str | frozenset[str]](text for _, texts in distinct for text in texts)
        counts.update(frozenset(texts) for _, texts in distinct)
        return counts

    def is_telling(self, text: str) -> bool:
        return self._counts[text] <= _FEW_ITEMS

    def is_only_one_with(self, choices: Sequence[str]) -> bool:
        return self._counts[frozenset(choices)] == 1


def support_of(
    target: Target, answers: ItemAnswers, holders: Holders, beside: Beside, region: Region, has_passage: bool
) -> Support:
    page = region.page
    total, telling = _choices(target.item, answers, holders, beside)
    follows_at_once = total > 0
    if beside.answer is not None and beside.answer.is_own and not total:
        spelling = beside.answer.spelling
        if spelling is not None:
            said = 0 if spelling.is_guessable else spelling.information
            total += said + STATED
            telling += said * (spelling.value is None and holders.is_telling(spelling.typed))
        follows_at_once = beside.answer.span[0] <= page.start(region.first)
    if has_passage:
        total += PLENTY
        telling += ENOUGH - 1
    if has_name(target, page, (region.copy, region.first)):
        name = PLENTY if len(plain_name(target.anatomy.function)) > 4 else ENOUGH
        total += name
        telling += name
    leans_on_passage = target.has_passage and (bool(target.item.context) or target.clue.role is Role.FOLLOW_UP)
    is_contradicted = leans_on_passage and not total and (beside.has_other_choices or is_answered(region))
    return Support(total, telling, follows_at_once, is_contradicted)


def _choices(item: Item, answers: ItemAnswers, holders: Holders, beside: Beside) -> tuple[int, int]:
    """Return what the choices beside a copy say, and how much of that is telling. Most must be there."""
    if not beside.choices or 2 * len(beside.choices) < len(item.choices):
        return 0, 0
    said = {number: max(answers.choices[number].information, _LEAST_FOR_CHOICE) for number in beside.choices}
    total = sum(said.values())
    are_all_there = len(said) == sum(bool(choice.words) for choice in answers.choices)
    if are_all_there and holders.is_only_one_with(item.choices):
        return total, total
    telling = sum(amount for number, amount in said.items() if holders.is_telling(item.choices[number]))
    return (total, telling) if are_all_there or total >= ENOUGH // 2 else (0, 0)


def has_name(target: Target, page: HitPage, copy: Span) -> bool:
    """Say whether the name of a task's function stands near a copy, as a name and not as a word of a sentence."""
    name = plain_name(target.anatomy.function)
    if not name:
        return False
    start, end = page.span(*copy)
    reach = _NAME_REACH + len(target.item.input) - (end - start) * (target.clue.role is Role.INPUT)
    near = plain_name(page.text[max(0, start - _NAME_REACH // 2) : end + max(reach, 0)])
    return any(form in near for form in (f" {name}(", f"n{name}(", f"({name} ", f"`{name}`", f" {name} (", f" {name}<"))
