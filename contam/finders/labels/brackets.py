"""A tag that opens a bracket around its words: (NN ferry), [NP the ferry], PER(["Marta", "Lind"])."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import EDGE, LINE_GAP, NO_ATOM, QUOTED, SPACE_GAP, TAB_GAP, TAG
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import ANCHOR, OUTSIDE, SPAN, TOKEN
from contam.finders.labels.signs import (
    CLOSE_CURLY,
    CLOSERS,
    COLON,
    COMMA,
    DOLLAR,
    DOT,
    OPEN_ROUND,
    OPEN_SQUARE,
    OPENERS,
    UNDERSCORE,
)
from contam.text.jit import leaf

_REACH = 40  # atoms that the words may take


def _needs(passage: Passage) -> Needs:
    return Needs(varied=2, different=1 if passage.is_bare else 2, streak=1)


NOTATION = Notation(forms.BRACKETED, "brackets", _needs, in_text=True, is_markup=True)


@leaf
def pair_bracketed(atoms: Records, tag: int, unit: int) -> bool:
    opener, first = _around_tag(atoms, tag)
    if not OPENERS[atoms[opener].kind] or not _is_spaced_as_label(atoms, tag, first, unit):
        return False
    closer = _find_closer(atoms, first, unit)
    if not closer:
        return False
    if closer == first + 1 and atoms[first].kind == TAG:
        atoms[first].form = forms.UNTIED
    tie(atoms[tag], forms.BRACKETED, words=(first, closer - 1), markup=(opener, closer))
    return True


@leaf
def pair_call(atoms: Records, tag: int) -> bool:
    """Pair a tag that is written as a function with the list of its words."""
    first = tag + 3
    if atoms[tag + 1].kind != OPEN_ROUND or atoms[tag + 2].kind != OPEN_SQUARE or not atoms[first].flags & QUOTED:
        return False
    last = first
    while last - tag < _REACH and (atoms[last + 1].flags & QUOTED or atoms[last + 1].kind == COMMA):
        last += 1
    tie(atoms[tag], forms.BRACKETED, words=(first, last), markup=(tag, last))
    return True


@leaf
def _around_tag(atoms: Records, tag: int) -> tuple[int, int]:
    """Return where the opening bracket and the first word would be, past the tag's decoration."""
    opener, first = tag - 1, tag + 1
    if atoms[tag - 2].kind == UNDERSCORE and atoms[tag + 1].kind == CLOSE_CURLY:  # LaTeX: [$_{NP}$ the dog]
        opener = tag - 4 if atoms[tag - 3].kind == DOLLAR else tag - 3
        first = tag + 3 if atoms[tag + 2].kind == DOLLAR else tag + 2
    elif atoms[tag + 1].kind == COLON and not atoms[tag + 1].gap:
        first = tag + 2
    if atoms[opener].kind == DOT:  # [.NN dog ]
        opener -= 1
    return opener, first


@leaf
def _is_spaced_as_label(atoms: Records, tag: int, first: int, unit: int) -> bool:
    """Say whether a tag is close to its bracket, and apart from its first word without being another cell."""
    tag_gap, word = atoms[tag].gap, atoms[first]
    if tag_gap > SPACE_GAP or word.gap == TAB_GAP:
        return False
    if tag_gap and unit == TOKEN and word.gap >= LINE_GAP:
        return False
    is_decorated = first > tag + 1
    return bool(word.gap or (is_decorated and unit == SPAN and not word.flags & QUOTED))


@leaf
def _find_closer(atoms: Records, first: int, unit: int) -> int:
    for at in range(first, first + _REACH):
        atom = atoms[at]
        if CLOSERS[atom.kind] and at > first:
            return at
        if OPENERS[atom.kind] or atom.kind == EDGE:
            break
        if unit == TOKEN and at > first and atom.gap:
            break  # a second word
        if unit != TOKEN and atom.kind == TAG and atom.role & (ANCHOR | OUTSIDE):
            break
    return NO_ATOM
