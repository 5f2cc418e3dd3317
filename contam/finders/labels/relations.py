"""A dependency that is written as a function of its head and its word: nsubj(leaves, ferry)."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import NO_ATOM, NUMBER, SPACE_GAP, TAB_GAP
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.passages import Passage
from contam.finders.labels.signs import CLOSE_ROUND, COMMA, DOT, LOWER_CASE, OPEN_ROUND
from contam.text.arrays import Bytes
from contam.text.jit import leaf

_REACH = 14  # atoms inside the brackets


def _needs(passage: Passage) -> Needs:
    if passage.is_bare:
        return Needs(varied=3, different=2, streak=2)
    return Needs(varied=2, different=1, streak=1)


NOTATION = Notation(forms.RELATION, "relations", _needs)


@leaf
def pair_relation(data: Bytes, atoms: Records, tag: int) -> None:
    opener = atoms[tag + 1]
    if opener.kind != OPEN_ROUND or opener.gap > SPACE_GAP or not LOWER_CASE[data[atoms[tag].start]]:
        return
    if atoms[tag - 1].kind == DOT and not atoms[tag].gap:
        return  # a method
    head = tag + 2
    if atoms[head].kind == NUMBER and atoms[head + 1].kind == COMMA and atoms[head + 3].kind == COMMA:
        head += 2  # past the sentence's number, as in Prolog
    word, closer = _second_argument(atoms, head)
    if word:
        tie(atoms[tag], forms.RELATION, words=(word, closer - 1), markup=(tag, closer))


@leaf
def _second_argument(atoms: Records, head: int) -> tuple[int, int]:
    """Return where the second of two arguments begins, and the bracket after it; or no atoms."""
    word = NO_ATOM
    for at in range(head, head + _REACH):
        kind = atoms[at].kind
        has_word = word != NO_ATOM and at > word
        if kind == CLOSE_ROUND and has_word:
            return word, at
        if kind == OPEN_ROUND or atoms[at].gap >= TAB_GAP:  # as an edge has
            break
        if kind == COMMA and has_word:
            break  # a third argument
        if kind == COMMA and not word and at > head:  # the head and the word may be commas themselves
            word = at + 1
    return NO_ATOM, NO_ATOM
