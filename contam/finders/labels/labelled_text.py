"""A class label that is a field of its own, beside the sentence that it labels: The ferry is late. => neutral."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import (
    BACKWARDS,
    CLOSED,
    EDGE,
    FORWARDS,
    LINE_GAP,
    NO_ATOM,
    QUOTED,
    TAB_GAP,
    TAG,
    TAG_KEY,
    VALUES,
    WORD,
    gap_crossed,
)
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.passages import Passage
from contam.finders.labels.signs import (
    ASSIGNS,
    BAR,
    CLOSE_CURLY,
    COLON,
    COMMA,
    DASH,
    DOT,
    EQUALS,
    GREATER,
    OPEN_CURLY,
    OPEN_ROUND,
    OPENERS,
    UNDERSCORE,
    one_of,
)
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_REACH = 400  # atoms to either side of a label
_LEAST_WORDS = 3  # of a sentence
_ENDS_SENTENCE = one_of('.!?"')


def _needs(passage: Passage) -> Needs:
    return Needs(varied=2, different=2, streak=1)


NOTATION = Notation(forms.LABELLED, "labelled text", _needs)


@kernel
def pair_labels(atoms: Records, tags: Integers) -> None:
    """Pair each label that is a field with the sentence before it, or else after."""
    taken = NO_ATOM  # the last atom of the previous label or its sentence
    for tag in tags:
        if not _is_field(atoms, tag):
            continue
        is_named = ASSIGNS[atoms[tag - 1].kind]
        is_alone = atoms[tag].gap >= LINE_GAP and atoms[tag + 1].gap >= LINE_GAP
        first, last = _sentence(atoms, tag, BACKWARDS, max(taken, tag - _REACH), is_named or is_alone)
        if not first:
            first, last = _sentence(atoms, tag, FORWARDS, min(len(atoms) - 1, tag + _REACH), is_named)
        taken = max(tag, last)
        if first:
            tie(atoms[tag], forms.LABELLED, words=(first, last), markup=(min(first, tag), taken))


@leaf
def _is_field(atoms: Records, tag: int) -> bool:
    """Class labels are ordinary words, so a line break or a comma of prose is not enough to set one off."""
    atom, before, two_before = atoms[tag], atoms[tag - 1], atoms[tag - 2]
    is_quoted = atom.flags & QUOTED != 0
    ends_line, ends_cell = _what_it_ends(atoms[tag + 1], atoms[tag + 2])
    if atom.gap >= LINE_GAP:
        return bool(ends_cell or (ends_line and _ENDS_SENTENCE[before.kind]))
    if before.kind == UNDERSCORE:
        return bool(two_before.kind == UNDERSCORE)  # fastText's __label__
    if before.kind == OPEN_ROUND and not is_quoted:
        return bool(_ENDS_SENTENCE[two_before.kind] and atoms[tag + 2].gap >= LINE_GAP)
    ends_field = is_quoted or ends_line or ends_cell or atoms[tag + 1].flags & CLOSED
    return bool(ends_field and _begins_field(atom, before, two_before))


@leaf
def _what_it_ends(after: Record, two_after: Record) -> tuple[bool, bool]:
    """Say whether a label ends a line, and whether it ends a cell."""
    ends_line = after.gap >= LINE_GAP or (after.kind == DOT and two_after.gap >= LINE_GAP)
    ends_cell = after.gap == TAB_GAP or after.kind == BAR or (after.kind == COMMA and not two_after.gap)
    return ends_line, ends_cell


@leaf
def _begins_field(atom: Record, before: Record, two_before: Record) -> bool:
    if atom.gap == TAB_GAP or before.kind == BAR or before.kind == GREATER:
        return True
    if before.kind == COLON:
        return bool(VALUES[two_before.kind])
    if before.kind == EQUALS:
        return bool(VALUES[two_before.kind] and two_before.flags & (QUOTED | TAG_KEY))
    if before.kind == COMMA:
        return bool(atom.flags & QUOTED or not atom.gap)
    if before.kind == DASH:
        return bool(_ENDS_SENTENCE[two_before.kind])
    return bool(atom.flags & QUOTED and OPENERS[before.kind])


@leaf
def _sentence(atoms: Records, tag: int, step: int, limit: int, across_lines: bool) -> tuple[int, int]:
    """Return the nearest string, or run of words, that is long enough to have been labelled; or no atoms."""
    words = 0
    nearest = farthest = NO_ATOM
    for at in range(tag + step, limit, step):
        atom, gap = atoms[at], gap_crossed(atoms, at, step)
        if _ends_record(atoms, at, step) or (gap >= LINE_GAP and not across_lines):
            break
        if gap >= TAB_GAP or (atom.flags | atoms[at - step].flags) & QUOTED:  # another field
            if words >= _LEAST_WORDS:
                break
            words = 0
            nearest = NO_ATOM
        if atom.kind == WORD:
            words += atom.words
            nearest = nearest or at
            farthest = at
    if words < _LEAST_WORDS:
        return NO_ATOM, NO_ATOM
    return min(nearest, farthest), max(nearest, farthest)


@leaf
def _ends_record(atoms: Records, at: int, step: int) -> bool:
    """Say whether a walk from a label has come to its record's brace, or to another label."""
    atom = atoms[at]
    if atom.kind == TAG:
        return bool(atom.flags & QUOTED or atom.gap >= TAB_GAP or ASSIGNS[atoms[at - 1].kind])
    return bool(atom.kind == EDGE or atom.kind == (CLOSE_CURLY if step == FORWARDS else OPEN_CURLY))
