"""A tag that a mark joins to its word: ferry/NN, ferry_NOUN, Oslo|NNP|B-LOC, ferry#NN."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import NUMBER, TAG, VALUES, WORD
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.passages import Passage
from contam.finders.labels.signs import APOSTROPHE, BAR, COMMA, DOT, OPENERS, UNDERSCORE, one_of
from contam.text.jit import leaf, signed

JOINERS = one_of("/|_\\#^:=-+~@")
_SLASHES = one_of("/|")
_QUOTES_OR_OPENERS = one_of("\"'") | OPENERS
_REACH = 40  # atoms to either side of a tag


def _slashed_needs(passage: Passage) -> Needs:
    return Needs(varied=_least_varied(passage), different=1, streak=1)


def _underscored_needs(passage: Passage) -> Needs:
    if passage.lower:  # as in next_obj
        return _joined_needs(passage)
    if passage.is_bare:
        return Needs(varied=_least_varied(passage), different=1, streak=1)
    return Needs(varied=_least_varied(passage), different=2, streak=2)


def _joined_needs(passage: Passage) -> Needs:
    if passage.is_bare:
        return Needs(varied=3, different=2, streak=1)
    return Needs(varied=3, different=3, streak=4)


def _least_varied(passage: Passage) -> int:
    return 3 if passage.different == 1 else 2


SLASHED_NOTATION = Notation(forms.SLASHED, "word/TAG", _slashed_needs, in_text=True)
UNDERSCORED_NOTATION = Notation(forms.UNDERSCORED, "word_TAG", _underscored_needs, in_text=True)
JOINED_NOTATION = Notation(forms.JOINED, "word-TAG", _joined_needs, in_text=True)


@leaf
def pair_glued(atoms: Records, tag: int) -> bool:
    joiner = signed(atoms[tag - 1].kind)
    if atoms[tag].gap or not JOINERS[joiner] or atoms[tag - 1].gap:
        return False
    dot, extension = atoms[tag + 1], atoms[tag + 2]
    if dot.kind == DOT and not dot.gap and extension.kind == WORD and not extension.gap:
        return False  # a file name
    first = _word_first(atoms, tag)
    if atoms[first].kind == TAG:
        atoms[first].form = forms.UNTIED
    word_last, last = _pass_other_tags(atoms, tag, first, joiner)
    if _SLASHES[joiner]:
        form = forms.SLASHED
    elif joiner == UNDERSCORE:
        form = forms.UNDERSCORED
    else:
        form = forms.JOINED
    tie(atoms[tag], form, words=(first, word_last), markup=(first, last))
    return True


@leaf
def _word_first(atoms: Records, tag: int) -> int:
    """Go back over the atoms that touch, as far as an opening quote or bracket, or the previous pair."""
    first = tag - 2
    has_value = VALUES[atoms[first].kind]
    while not atoms[first].gap and tag - first < _REACH:
        before = atoms[first - 1]
        is_clitic = before.kind == APOSTROPHE and before.gap  # as in 's/POS
        if has_value and _QUOTES_OR_OPENERS[before.kind] and not is_clitic:
            break
        if before.kind == COMMA and atoms[first - 2].kind == TAG:
            break
        first -= 1
        has_value |= VALUES[before.kind]
    return first


@leaf
def _pass_other_tags(atoms: Records, tag: int, first: int, joiner: int) -> tuple[int, int]:
    """Return the last atom of the word and of the whole, since other tags may be joined on at either side."""
    word_last = tag - 2
    while word_last - 2 >= first and atoms[word_last - 1].kind == joiner:
        if joiner != BAR and (atoms[word_last].kind == WORD or atoms[word_last].kind == NUMBER):
            break
        word_last -= 2
    last = tag
    while last - tag < _REACH and atoms[last + 1].kind == joiner:
        if atoms[last + 1].gap or atoms[last + 2].gap:
            break
        last += 2
    return word_last, last
