"""A tag that is one of several values in brackets: ("dog", "NN"), ("Oslo", 21, 25, "GPE"), (21, 25, "LOC").

The order of the values may show that it is `TAG word`, `word: TAG` or stand-off annotation instead.
"""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import (
    BACKWARDS,
    CODE,
    DEEPENS,
    EDGE,
    FORWARDS,
    LINE_GAP,
    NO_ATOM,
    NUMBER,
    QUOTED,
    TAB_GAP,
    VALUES,
    WORD,
    continues_value,
)
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.mapped import map_key
from contam.finders.labels.passages import Passage
from contam.finders.labels.signs import CLOSERS, COMMA, OPENERS, one_of
from contam.finders.labels.standoff import note_offsets
from contam.text.jit import leaf

_REACH_BEFORE = 16  # atoms from a tag to the bracket
_REACH_AFTER = 32
_UNQUOTED_REACH = 8  # atoms from an unquoted tag to its word, and to the closing bracket
_BEFORE_VALUE = one_of(",;:|=>")
_AFTER_VALUE = one_of(",;:|")
_BETWEEN_OFFSETS = one_of(",;:|=>-")


def _needs(passage: Passage) -> Needs:
    if passage.quoted:
        return Needs(varied=2, different=1, streak=1)
    # Without quotes it could be a list of authors, unless it is written as in [John | PER].
    if passage.is_bare:
        return Needs(varied=2, different=2, streak=1 if passage.squared else 2)
    return Needs(varied=3, different=2, streak=3)


NOTATION = Notation(forms.TUPLE, "tuples", _needs, in_text=True)


@leaf
def pair_tuple(atoms: Records, tag: int, is_named: bool) -> None:
    """A tag that `is_named`, as in Span(0, 4, label="PER"), takes only numbers for its word."""
    if not is_named and atoms[tag].gap == TAB_GAP:
        return
    if is_named and (atoms[tag].flags | atoms[map_key(atoms, tag)].flags) & QUOTED:
        atoms[tag].form = forms.UNTIED
    opener, closer = _brackets_around(atoms, tag)
    if not opener:
        return
    word, first_number, numbers = _find_word(atoms, tag, opener, closer)
    is_identifier = atoms[word].flags & CODE and atoms[word + 2].kind == NUMBER  # as in ("T1", 0, 4, "PER")
    if word and not is_named and not is_identifier:
        _tie_word(atoms, tag, word, opener, closer)
    elif numbers == 1 and first_number < tag and closer - opener == 4:  # the number is the word: (3, "CD")
        tie(atoms[tag], forms.TUPLE, words=(first_number, first_number), markup=(opener, closer))
    _add_offsets(atoms, tag, word, numbers, opener, closer)


@leaf
def _brackets_around(atoms: Records, tag: int) -> tuple[int, int]:
    """Return the brackets of the tuple that a tag is a value of, or no atoms."""
    opener = _find_bracket(atoms, tag, tag - _REACH_BEFORE, BACKWARDS)
    if not opener:
        return NO_ATOM, NO_ATOM
    closer = _find_bracket(atoms, tag, tag + _REACH_AFTER, FORWARDS)
    is_set_off = _BEFORE_VALUE[atoms[tag - 1].kind] or _AFTER_VALUE[atoms[tag + 1].kind]
    if closer and (is_set_off or closer == tag + 1):  # [John PER] is a pair too
        return opener, closer
    return NO_ATOM, NO_ATOM


@leaf
def _find_bracket(atoms: Records, tag: int, limit: int, step: int) -> int:
    depth = 0
    for at in range(tag + step, limit, step):
        depth += step * DEEPENS[atoms[at].kind]
        after_gap = at + 1 if step == BACKWARDS else at
        if atoms[at].kind == EDGE or (atoms[after_gap].gap >= TAB_GAP and not _carries_on(atoms, after_gap)):
            break
        if depth < 0:
            return at
    return NO_ATOM


@leaf
def _carries_on(atoms: Records, at: int) -> bool:
    """Say whether the line or cell that begins here carries on a tuple."""
    atom, before = atoms[at], atoms[at - 1]
    if not (before.kind == COMMA or OPENERS[before.kind] or CLOSERS[atom.kind]):
        return False
    has_string = (atom.flags | before.flags | atoms[at - 2].flags) & QUOTED
    has_number = atom.gap == LINE_GAP and (atom.kind == NUMBER or before.kind == NUMBER)
    return bool(has_string or has_number)


@leaf
def _find_word(atoms: Records, tag: int, opener: int, closer: int) -> tuple[int, int, int]:
    """Return a tuple's word, the first of the numbers before that, and how many they are."""
    word = first_number = NO_ATOM
    numbers = 0
    for at in range(opener + 1, closer):
        atom = atoms[at]
        if word:
            is_quoted_like_tag = atom.flags & QUOTED and atoms[tag].flags & QUOTED
            if at < tag and is_quoted_like_tag and not atoms[word].flags & QUOTED:
                word = at
        elif atom.kind == NUMBER and not atom.flags & QUOTED:
            first_number = first_number or at
            numbers += 1
        elif atom.kind == WORD or (at < tag and VALUES[atom.kind]):
            word = at
    return word, first_number, numbers


@leaf
def _tie_word(atoms: Records, tag: int, word: int, opener: int, closer: int) -> None:
    word_is_quoted = atoms[word].flags & QUOTED != 0
    tag_is_quoted = atoms[tag].flags & QUOTED != 0
    last = word
    while not word_is_quoted and last + 1 != tag and continues_value(atoms, last + 1):
        last += 1
    is_close = max(tag - last, closer - tag) < _UNQUOTED_REACH
    if word > tag:
        if word_is_quoted or not tag_is_quoted:
            tie(atoms[tag], forms.LEADING, words=(word, last), markup=(opener, closer))
    elif not _is_call(atoms, opener) and (tag_is_quoted or is_close):
        tie(atoms[tag], forms.TUPLE, words=(word, last), markup=(opener, closer))
    elif word == tag - 2 and word_is_quoted == tag_is_quoted and (word_is_quoted or closer == tag + 1):
        tie(atoms[tag], forms.MAPPED, words=(word, word), markup=(opener, closer))


@leaf
def _add_offsets(atoms: Records, tag: int, word: int, numbers: int, opener: int, closer: int) -> None:
    """Note a tuple's first two numbers that could be offsets. They may be all that the tag is tied to."""
    for at in range(opener + 1, closer - 2):
        low, high = atoms[at], atoms[at + 2]
        if low.kind != NUMBER or high.kind != NUMBER or not _BETWEEN_OFFSETS[atoms[at + 1].kind]:
            continue
        if not 0 <= low.key <= high.key:
            continue
        are_arguments = _is_call(atoms, opener) and at < tag and atoms[tag].flags & QUOTED
        if atoms[tag].form <= forms.UNTIED and (numbers == 2 or word == at - 2 or are_arguments):
            tie(atoms[tag], forms.OFFSETS, words=(NO_ATOM, NO_ATOM), markup=(opener, closer))
        note_offsets(atoms, tag, at, at + 2)
        return


@leaf
def _is_call(atoms: Records, opener: int) -> bool:
    return bool(not atoms[opener].gap and atoms[opener - 1].kind == WORD)
