"""A tag that marks words inside running text.

It encloses them, as in <PER>Marta</PER> and [Oslo](LOC), or is appended, as in Oslo (GPE) and in subscripts.
"""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import (
    BLANK_GAP,
    CAPITAL,
    CLOSED,
    EDGE,
    NO_ATOM,
    OPENED,
    QUOTED,
    SPACE_GAP,
    TAB_GAP,
    TAG,
    TAG_KEY,
    VALUES,
    WIDE_GAP,
)
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation, minimal_needs
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import ANCHOR, IN_SCHEME, LOOSE, PROPER, TOKEN
from contam.finders.labels.signs import (
    CLOSE_CURLY,
    CLOSE_SQUARE,
    CLOSERS,
    COLON,
    DASH,
    DOLLAR,
    DOT,
    GREATER,
    LESS,
    OPEN_CURLY,
    OPEN_SQUARE,
    OPENERS,
    SLASH,
    one_of,
)
from contam.text.arrays import Bytes
from contam.text.jit import leaf

_REACH = 40  # atoms that the words may take
_ATTRIBUTE_REACH = 30  # atoms from a tag to the angle brackets around it
_DECORATION_REACH = 8  # atoms from a tag back to the bracket that closes its words
_NAME_REACH = 6  # atoms before the last word of a name
_BLANKS_STREAK = 4  # pairs in a row that are no blanks to fill
_ONE_ODD_IN = 4  # pairs, among blanks to fill
_DECORATION = one_of("_^${\\(<[:")
_IN_PATHS = one_of("/#.")
_BEGINS_END = one_of("eE")
_OPENS_TAG = OPENERS | one_of("<")
_CLOSES_TAG = CLOSERS | one_of(">")


def _appended_needs(passage: Passage) -> Needs:
    if passage.is_bare:
        return Needs(varied=2, different=2, streak=1)
    streak = 2
    if passage.squared and not passage.bare:  # blanks to fill, as in "the [NOUN]", stand apart
        streak = max(streak, min(passage.pairs, _BLANKS_STREAK))
    return Needs(varied=3, different=2, streak=streak)


def _are_blanks(passage: Passage) -> bool:
    """Blanks to fill come after any word, as in "to [ORG]"."""
    return passage.squared > 0 and _ONE_ODD_IN * passage.odd >= passage.pairs


ELEMENT_NOTATION = Notation(forms.ELEMENT, "inline markup", minimal_needs, in_text=True, is_markup=True)
APPENDED_NOTATION = Notation(forms.APPENDED, "inline markup", _appended_needs, veto=_are_blanks, in_text=True)


@leaf
def pair_element(data: Bytes, atoms: Records, tag: int, unit: int) -> bool:
    """Pair a tag that is an element's name or attribute with the element's text."""
    atom = atoms[tag]
    opener, closer = _angle_brackets(atoms, tag)
    if not opener:
        return False
    is_name = closer - opener == 2 or atoms[tag - 1].kind == COLON
    if not _could_label_element(atoms, tag, opener, closer, is_name, unit):
        return False
    past, has_end_mark = _text_end(data, atoms, closer + 1)
    if not past:
        return False
    last = past + 2 if has_end_mark else past - 1
    if has_end_mark:
        if atom.role & LOOSE:
            atom.role |= ANCHOR
    elif unit != TOKEN and not atom.role & IN_SCHEME:
        could_be_field = is_name or atom.role & LOOSE
        if could_be_field and not _stands_in_text(atoms, opener, last):
            atom.form = forms.UNTIED
            return True
    tie(atom, forms.ELEMENT, words=(closer + 1, past - 1), markup=(opener, last))
    return True


@leaf
def _angle_brackets(atoms: Records, tag: int) -> tuple[int, int]:
    """Return the `<` and `>` around a tag, or no atoms."""
    opener = closer = tag
    while atoms[opener].kind != LESS:
        opener -= 1
        if tag - opener > _ATTRIBUTE_REACH or atoms[opener].kind == GREATER or atoms[opener + 1].gap >= TAB_GAP:
            return NO_ATOM, NO_ATOM
    while atoms[closer].kind != GREATER:
        closer += 1
        if closer - tag > _ATTRIBUTE_REACH or atoms[closer].kind == LESS or atoms[closer].gap >= TAB_GAP:
            return NO_ATOM, NO_ATOM
    return opener, closer


@leaf
def _could_label_element(atoms: Records, tag: int, opener: int, closer: int, is_name: bool, unit: int) -> bool:
    if atoms[opener + 1].gap or atoms[closer - 1].kind == SLASH:
        return False  # a comparison, or an empty element
    if _IN_PATHS[atoms[tag - 1].kind] or atoms[tag + 1].kind == DASH:
        return False
    # A common word as any attribute, such as class="location", is not enough.
    return bool(is_name or atoms[tag].role & ANCHOR or atoms[tag - 2].flags & TAG_KEY or unit == TOKEN)


@leaf
def _text_end(data: Bytes, atoms: Records, first: int) -> tuple[int, bool]:
    """Return the atom after an element's text, if any, and whether a mark such as <END> begins there."""
    for at in range(first, first - 1 + _REACH):
        atom, name = atoms[at], atoms[at + 1]
        is_mark = atom.kind == LESS and atoms[at + 2].kind == GREATER and name.kind != TAG
        is_end_mark = is_mark and _BEGINS_END[data[name.start]]
        if at > first and (atom.flags & CLOSED or is_end_mark):
            return at, is_end_mark
        if atom.kind == LESS or atom.kind == EDGE or atom.gap == BLANK_GAP:
            break
    return NO_ATOM, False


@leaf
def _stands_in_text(atoms: Records, first: int, last: int) -> bool:
    """Say whether text adjoins an element. Fields of a data file, such as <PERSON> and <DATE>, have none between."""
    opener, after = atoms[first], atoms[last + 1]
    if opener.gap == SPACE_GAP or after.gap == SPACE_GAP or after.gap == WIDE_GAP:
        return True
    touches_before = not opener.gap and VALUES[atoms[first - 1].kind] and not opener.flags & CLOSED
    touches_after = not after.gap and after.kind != LESS
    return bool(touches_before or touches_after)


@leaf
def pair_link(atoms: Records, tag: int) -> bool:
    """Pair a tag with the bracketed words just before it: [Oslo](LOC), {Oslo}_LOC."""
    closer = _before_decoration(atoms, tag)
    opener = _link_opener(atoms, closer)
    if not opener or not _has_link_words(atoms, tag, opener, closer):
        return False
    last = tag + 1 if _CLOSES_TAG[atoms[tag + 1].kind] else tag
    tie(atoms[tag], forms.ELEMENT, words=(opener + 1, closer - 1), markup=(opener, last))
    return True


@leaf
def _before_decoration(atoms: Records, tag: int) -> int:
    at = tag - 1
    while tag - at < _DECORATION_REACH and not atoms[at + 1].gap and _DECORATION[atoms[at].kind]:
        at -= 1
    return at


@leaf
def _link_opener(atoms: Records, closer: int) -> int:
    """Return the square or curly bracket that an atom closes, if it touches what follows."""
    kind = atoms[closer].kind
    if (kind != CLOSE_SQUARE and kind != CLOSE_CURLY) or atoms[closer + 1].gap:
        return NO_ATOM
    wanted = OPEN_SQUARE if kind == CLOSE_SQUARE else OPEN_CURLY
    for at in range(closer - 1, max(closer - _REACH, 0), -1):
        if atoms[at].kind == wanted:
            return at
        if atoms[at].kind == EDGE or atoms[at].role & IN_SCHEME:
            break
    return NO_ATOM


@leaf
def _has_link_words(atoms: Records, tag: int, opener: int, closer: int) -> bool:
    both_square = atoms[opener].kind == OPEN_SQUARE and atoms[tag - 1].kind == OPEN_SQUARE
    is_index = both_square and not atoms[opener].gap  # as in counts[word][NN]
    return opener < closer - 1 and not is_index


@leaf
def pair_appended(atoms: Records, tag: int) -> bool:
    """Pair a tag that is set apart, by brackets or as a subscript, with the word or name before it."""
    opener, last = _appendage(atoms, tag)
    if not opener:
        return False
    word = opener - 1
    if atoms[word].kind == DOT and not atoms[word].gap:  # as in Inc.
        word -= 1
    if not VALUES[atoms[word].kind] or atoms[word].kind == TAG:
        return False
    first = _name_first(atoms, word, atoms[tag].role & PROPER != 0)
    tie(atoms[tag], forms.APPENDED, words=(first, opener - 1), markup=(first, last))
    return True


@leaf
def _appendage(atoms: Records, tag: int) -> tuple[int, int]:
    """Return the first and last atom of a tag with what sets it apart, or no atoms."""
    atom, before, after = atoms[tag], atoms[tag - 1], atoms[tag + 1]
    last = tag + 1 if _CLOSES_TAG[after.kind] else tag
    first = _before_decoration(atoms, tag) + 1
    if before.kind == OPEN_CURLY and first < tag - 1 and not atoms[first].gap:  # LaTeX: dog$_{NN}$
        return first, last + 1 if atoms[last + 1].kind == DOLLAR else last
    if atom.flags & OPENED and after.flags & CLOSED and atom.gap != TAB_GAP:  # dog<sub>NN</sub>
        return tag, last
    if last > tag and _OPENS_TAG[before.kind] and before.gap < TAB_GAP:
        return tag - 1, last
    return NO_ATOM, NO_ATOM


@leaf
def _name_first(atoms: Records, word: int, is_proper: bool) -> int:
    """Go back over the values that touch a word and, if it ends a name, over words with capitals."""
    first = word
    while word - first < _NAME_REACH:
        atom, before = atoms[first], atoms[first - 1]
        if atom.gap > SPACE_GAP or atom.flags & (OPENED | QUOTED):
            break
        in_name = is_proper and before.flags & CAPITAL and atom.flags & CAPITAL
        touches = not atom.gap and VALUES[before.kind] and before.kind != TAG
        if not in_name and not touches:
            break
        first -= 1
    return first
