"""Decide whether a copy says enough to be a leak of its item, and of no other.

All amounts are information, as `rarity.information` gives it: about 1 for "the", 5 for "area" and 12 for "lighthouse".
"""

from dataclasses import dataclass

from contam.finders.answers.page import HitPage
from contam.finders.overlap.clues import Role
from contam.finders.overlap.patterns import PLENTY
from contam.finders.overlap.target import Fit, Runs, Target

ENOUGH = 24  # for a faithful copy that is a sentence of its own
DISTINCTIVE = 100  # for a solution or tests with nothing else, and for a question that the text answers otherwise
STATED = 8  # what any answer adds by being given as one
_IN_MID_SENTENCE = 1.5  # times as much, where a copy is only a phrase of a longer sentence
_WITHOUT_ITS_CHOICES = 1.5  # and where it lacks the choices or the passage that it leans on
_LEAST_TOKENS = 5  # of a question that stands with no support and is no formula


@dataclass(frozen=True, slots=True)
class Support:
    """What the item's other parts add to a copy: its choices, its answer, its passage or its function's name."""

    total: int = 0
    telling: int = 0  # of that, what other items do not have too
    follows_at_once: bool = False  # the choices or the answer begin where the copy ends
    is_contradicted: bool = False  # the question needs a passage, and has other choices or another answer instead


@dataclass(frozen=True, slots=True)
class Rivals:
    """What other items with the very same tokens mean for a clue."""

    differ_in_symbols: bool = False
    ask_the_same: bool = False  # of other choices or other passages


NO_RIVALS = Rivals()


def is_leak(target: Target, runs: Runs, page: HitPage, support: Support, rivals: Rivals) -> bool:
    """Say whether a copy identifies its item. Whether it holds enough of the item is for the threshold to say."""
    fit = target.fit(runs, page)
    if target.clue.role is Role.DISTINCTIVE:
        return _is_distinctive(fit, support)
    if not target.has_its_question(runs) and support.telling < ENOUGH:
        return False
    if support.is_contradicted and fit.unique < DISTINCTIVE:
        return False
    by_symbols = rivals.differ_in_symbols or target.is_made_of_symbols
    if fit.unique - fit.edits // 2 >= PLENTY and not by_symbols and (fit.is_faithful or target.clue.role is not Role.FILLED):
        return True
    if not fit.is_faithful:
        return target.clue.role is not Role.FILLED and _is_vouched_for(fit, support, by_symbols)
    if rivals.ask_the_same and fit.general < DISTINCTIVE:
        return support.telling >= ENOUGH // 2 and fit.general + support.telling >= ENOUGH
    has_symbols = target.symbol_information > 0 and target.has_its_symbols(runs, page)
    if not has_symbols and (by_symbols or target.has_other_operators(runs, page)):
        return False
    said = fit.general + support.total + has_symbols * target.symbol_information
    return said >= _bar(target, runs, page, support, has_symbols)


def _is_distinctive(fit: Fit, support: Support) -> bool:
    """Judge a solution, tests or choices. Under its function's name, a faithful copy needs to say less."""
    is_named = support.telling > 0 and fit.is_faithful
    return fit.local - fit.edits >= DISTINCTIVE or (is_named and fit.general >= PLENTY)


def _is_vouched_for(fit: Fit, support: Support, by_symbols: bool) -> bool:
    """Judge an edited copy that says little of its own: as likely as not it is another question, so it needs support."""
    if by_symbols:
        return fit.unique - 2 * fit.edits >= PLENTY or support.telling >= PLENTY
    return support.telling >= ENOUGH // 2 and fit.local + support.telling >= PLENTY


def _bar(target: Target, runs: Runs, page: HitPage, support: Support, has_symbols: bool) -> float:
    """Return how much a faithful copy must say, with its support."""
    bar: float = ENOUGH
    if not support.total:
        is_formula = has_symbols or any(map(str.isdigit, target.clue.text))
        if len(target.own) < _LEAST_TOKENS and not is_formula:
            return float("inf")
        if target.item.choices or target.has_passage or target.clue.role is not Role.INPUT:
            bar *= _WITHOUT_ITS_CHOICES
    starts, ends = target.stands_apart(runs, page)
    return bar if starts and (ends or support.follows_at_once) else bar * _IN_MID_SENTENCE
