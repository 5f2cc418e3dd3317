"""Words and tags that alternate along a line: the DET ferry NOUN."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import CAPITAL, CAPS, LETTERED, NUMBER, SPACE_GAP, TAG, WORD, has_word
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.lines import DELIMITERS, LINE_REACH
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import PROPER
from contam.finders.labels.signs import SLASH
from contam.text.jit import leaf

_NEIGHBOUR_REACH = 24  # atoms from a tag to the next pair's
_OTHER_TAGS_REACH = 4  # atoms from a tag back to its word, over tags of other sets
_NAME_REACH = 5  # atoms from a tag back to the first word of its name
_FEATURES_REACH = 24  # atoms before a numbered word that may be the rest of the previous row


def _needs(passage: Passage) -> Needs:
    if passage.is_bare:
        return Needs(varied=3, different=2, streak=1)
    return Needs(varied=4, different=2, streak=5)


NOTATION = Notation(forms.RUNNING, "word TAG", _needs, in_rows=True, in_text=True)


@leaf
def is_running(atoms: Records, tag: int, first: int, last: int) -> bool:
    """Say whether a tag's line is too long for a row, or has another word with a tag after it."""
    if tag - first == LINE_REACH:
        return True
    if tag == first or not _follows_word(atoms, tag):
        return False
    for other in range(max(first + 1, tag - _NEIGHBOUR_REACH), min(last, tag + _NEIGHBOUR_REACH) + 1):
        if atoms[other].kind != TAG or not _follows_word(atoms, other):
            continue
        if has_word(atoms, min(other, tag) + 1, max(other, tag)):
            return bool(other > tag or atoms[other].form == forms.RUNNING)
    return False


@leaf
def _follows_word(atoms: Records, tag: int) -> bool:
    return bool(atoms[tag].gap == SPACE_GAP and not DELIMITERS[atoms[tag - 1].kind])


@leaf
def pair_running(atoms: Records, tag: int, line_first: int) -> None:
    last = _word_before(atoms, tag, line_first)
    if last < line_first:
        return
    first = last
    while not atoms[first].gap and first > line_first:
        first -= 1
    markup_first = first
    if atoms[tag].role & PROPER:
        while first > line_first and tag - first < _NAME_REACH:
            if atoms[first - 1].kind != WORD or not atoms[first - 1].flags & CAPITAL:
                break
            first -= 1
        markup_first = first
    elif atoms[first - 2].kind == NUMBER and LETTERED[atoms[first - 1].kind]:  # index, word and lemma
        markup_first = max(line_first, first - _FEATURES_REACH)
        first = last = first - 1
    tie(atoms[tag], forms.RUNNING, words=(first, last), markup=(markup_first, tag))


@leaf
def _word_before(atoms: Records, tag: int, line_first: int) -> int:
    """Return the last atom of a tag's word, past a slash and past tags of other sets."""
    word = tag - 1
    if atoms[word].kind == SLASH and word > line_first and atoms[word - 1].kind != TAG:
        word -= 1
    while word > line_first and tag - word < _OTHER_TAGS_REACH:
        if atoms[word].kind != CAPS or atoms[word - 1].kind == TAG:
            break
        word -= 1
    return word
