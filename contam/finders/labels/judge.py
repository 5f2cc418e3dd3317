"""Tell annotation from talk about tags, by what a passage of paired tags adds up to."""

from typing import NamedTuple

from contam.finders.labels import shapes as s


class Passage(NamedTuple):
    """Nearby tags that are tied to their words in the same way. All but `form` count pairs."""

    form: int
    pairs: int
    sound: int  # with a word that could be annotated
    varied: int  # sound, and with another word than the one before
    explained: int  # with a word that explains tags, such as "noun"
    odd: int  # with code, with a description, or with no name where the tag calls for one
    kinds: int  # with a tag that is new to the passage
    streak: int  # the most that follow one another, none of them explained
    ordered: int  # with a tag that sorts after the one before
    anchors: int
    loose: int
    outside: int
    bare: int  # with a span's tag that has no prefix
    quoted: int
    lower: int  # with a tag in lower case
    squared: int  # inside square or angle brackets of their own
    enclosed: int  # quoted, and inside brackets
    placed: int  # with offsets
    attested: int  # among the first three, with a word that leaves little doubt


# The least `varied`, `kinds` and `streak`; then the same for bare spans, which lie apart.
# The more often prose or code ties words together in some way, the more is asked of that way.
_NEEDS = {
    s.SLASHED: ((2, 1, 1), (2, 1, 1)),
    s.UNDERSCORED: ((2, 2, 2), (2, 1, 1)),
    s.JOINED: ((3, 3, 4), (3, 2, 1)),
    s.BRACKETED: ((2, 2, 1), (2, 1, 1)),
    s.RELATION: ((2, 1, 1), (3, 2, 2)),
    s.APPENDED: ((3, 2, 2), (2, 2, 1)),
    **dict.fromkeys((s.ELEMENT, s.RECORD, s.OFFSETS, s.TUPLE, s.PARALLEL), ((2, 1, 1), (2, 1, 1))),
    s.MAPPED: ((3, 2, 3), (2, 2, 2)),
    **dict.fromkeys((s.COLUMN, s.CELL), ((2, 2, 3), (2, 2, 2))),
    s.LEADING: ((4, 2, 4), (3, 2, 2)),
    s.RUNNING: ((4, 2, 5), (3, 2, 1)),
    s.CLASSED: ((2, 2, 1), (2, 2, 1)),
}
_IN_ROWS = (s.MAPPED, s.COLUMN, s.CELL, s.LEADING, s.RUNNING)
LEAST_VARIED = min(need[0] for needs in _NEEDS.values() for need in needs)


def is_annotation(passage: Passage) -> bool:
    return _is_enough(passage) and _is_anchored(passage) and not _is_inventory(passage) and not _is_talk(passage)


def might_be_annotation(p: Passage) -> bool:
    """Rule out only the common words of a sentence that were taken for tags, such as "group"."""
    return p.bare < p.pairs or p.anchors > 0 or p.form not in _IN_ROWS


def _is_enough(p: Passage) -> bool:
    is_bare, form = p.bare == p.pairs, p.form
    if form == s.UNDERSCORED and p.lower:  # as in next_obj
        form = s.JOINED
    elif form == s.TUPLE and not p.quoted:  # as in a list of authors, unless as in [John | PER]
        form = s.APPENDED if is_bare and p.squared else s.MAPPED
    varied, kinds, streak = _NEEDS[form][is_bare]
    if p.attested >= 2 and p.kinds >= 2:
        return True
    if p.enclosed and (form == s.LEADING or (form == s.MAPPED and is_bare)):  # {"PER": ["John"]}, Name("John", "PER")
        varied, streak = varied - (form == s.LEADING), 1
    elif form == s.APPENDED and p.squared and not p.bare:  # blanks to fill, as in "the [NOUN]", stand apart
        streak = max(streak, min(p.pairs, 4))
    varied += p.kinds == 1 and form in (s.SLASHED, s.UNDERSCORED)
    return p.varied >= varied and 2 * p.varied > p.sound and p.kinds >= kinds and p.streak >= streak


def _is_anchored(p: Passage) -> bool:
    """Say whether enough of the tags are seldom anything else, or the structure leaves no doubt of common ones."""
    one_in = 8 if p.quoted or p.bare < p.pairs else 3 if p.form == s.LEADING else 4
    if p.anchors and one_in * p.anchors >= p.pairs - p.outside:
        return True
    is_marked_up = p.form in (s.ELEMENT, s.BRACKETED) or p.placed == p.pairs
    return p.loose > 0 and (p.outside >= 3 or (is_marked_up and p.kinds > 1))


def _is_inventory(p: Passage) -> bool:
    """An inventory names each tag once, and often in order. A sentence soon repeats one."""
    leads = p.form == s.LEADING and p.pairs >= (5 if p.bare or p.enclosed else 0)
    is_listed = leads or p.ordered == p.pairs >= 5
    return p.kinds == p.pairs and (is_listed or p.pairs > (9 if p.form in _IN_ROWS else 14))


def _is_talk(p: Passage) -> bool:
    if p.form == s.APPENDED and p.squared and 4 * p.odd >= p.pairs:  # blanks after any word, as in "to [ORG]"
        return True
    # A glossary explains the outside tag once, and a tutorial may give its glossary and an example in one form.
    has_sentence = (p.outside >= 3 and p.explained < p.outside) or (p.streak >= 6 and p.sound >= max(6, 2 * p.odd))
    return 2 * (p.explained + p.odd) > p.sound and not has_sentence
