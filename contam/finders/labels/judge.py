"""Tell annotation from talk about tags, by what a passage of paired tags adds up to."""

from collections.abc import Callable
from dataclasses import dataclass

from contam.finders.labels.passages import Passage

LEAST_VARIED = 2  # in any notation: one annotated word alone is at most a mention
_LEAST_ATTESTED = 2  # pairs, with as many different tags, that are enough in any notation
_ONE_ANCHOR_IN = 8  # tags, where they are quoted, have prefixes or are given to tokens
_LEAST_OUTSIDE = 3  # outside tags that show a sentence
_SENTENCE_STREAK = 6  # pairs in a row that do
_LEAST_ORDERED = 5  # different tags in order that make an inventory
_MOST_UNREPEATED = 14  # tags of a sentence, before one repeats
_MOST_UNREPEATED_IN_ROWS = 9


@dataclass(frozen=True, slots=True)
class Needs:
    """The least that a passage must have of these counts of `Passage`."""

    varied: int
    different: int
    streak: int


@dataclass(frozen=True, slots=True)
class Notation:
    """One way to tie tags to words. The more often prose or code ties words in that way, the more it `needs`."""

    form: int
    name: str  # in the `notation` column
    needs: Callable[[Passage], Needs]
    veto: Callable[[Passage], bool] | None = None  # spots what only looks like this notation
    one_anchor_in: int = 4  # unquoted tags of bare spans
    in_rows: bool = False  # lists and glossaries are laid out like this too
    in_text: bool = False  # the text between its spans belongs to the sentence
    is_markup: bool = False  # it leaves no doubt that a common word is a tag


def minimal_needs(passage: Passage) -> Needs:
    """The needs of a notation that is seldom anything else."""
    return Needs(varied=LEAST_VARIED, different=1, streak=1)


def is_annotation(passage: Passage, notation: Notation) -> bool:
    if not _is_enough(passage, notation) or not _is_anchored(passage, notation):
        return False
    if notation.veto and notation.veto(passage):
        return False
    return not _is_inventory(passage, notation) and not _is_talk(passage)


def might_be_annotation(passage: Passage, notation: Notation) -> bool:
    """Rule out only the common words of a sentence that were taken for tags, such as "group"."""
    return not passage.is_bare or passage.anchors > 0 or not notation.in_rows


def _is_enough(passage: Passage, notation: Notation) -> bool:
    if passage.attested >= _LEAST_ATTESTED and passage.different >= _LEAST_ATTESTED:
        return True
    needs = notation.needs(passage)
    is_mostly_varied = 2 * passage.varied > passage.sound
    return (
        is_mostly_varied
        and passage.varied >= needs.varied
        and passage.different >= needs.different
        and passage.streak >= needs.streak
    )


def _is_anchored(passage: Passage, notation: Notation) -> bool:
    """Say whether enough of the tags are seldom anything else, or the structure leaves no doubt of common ones."""
    one_in = notation.one_anchor_in if passage.is_bare and not passage.quoted else _ONE_ANCHOR_IN
    if passage.anchors and one_in * passage.anchors >= passage.pairs - passage.outside:
        return True
    if not passage.loose:
        return False
    is_marked_up = notation.is_markup or passage.placed == passage.pairs
    return passage.outside >= _LEAST_OUTSIDE or (is_marked_up and passage.different > 1)


def _is_inventory(passage: Passage, notation: Notation) -> bool:
    """An inventory names each tag once, and often in order. A sentence soon repeats one."""
    if passage.different < passage.pairs:
        return False
    is_sorted = passage.ordered == passage.pairs and passage.pairs >= _LEAST_ORDERED
    return is_sorted or passage.pairs > (_MOST_UNREPEATED_IN_ROWS if notation.in_rows else _MOST_UNREPEATED)


def _is_talk(passage: Passage) -> bool:
    if passage.outside >= _LEAST_OUTSIDE and passage.explained < passage.outside:
        return False  # a glossary explains the outside tag once
    if passage.streak >= _SENTENCE_STREAK and passage.sound >= max(_SENTENCE_STREAK, 2 * passage.odd):
        return False  # a tutorial may give its glossary and an example in one notation
    return 2 * (passage.explained + passage.odd) > passage.sound
