"""A word that is mapped to its tag: {"ferry": "NN"}, 'ferry' -> NOUN, "Oslo" is tagged as LOC."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import CAPITAL, LINK, NO_ATOM, QUOTED, SPACE_GAP, TAB_GAP, TAG, TAG_KEY, VALUES, WORD
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.lines import ARROWS, DELIMITERS, LONGEST_CODE_LINE
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import PREFIXED, PROPER
from contam.finders.labels.signs import ASSIGNS, COMMA, GREATER, OPEN_CURLY, one_of
from contam.text.jit import leaf

_LINK_REACH = 5  # atoms from a word to its tag, in prose
_LEAST_LINKS = 3  # words such as "is tagged as", between an unquoted name and a tag with no prefix
_ARROW_SHAFTS = one_of("=-")


def _needs(passage: Passage) -> Needs:
    if passage.is_bare:
        return Needs(varied=2, different=2, streak=1 if passage.enclosed else 2)  # as in Name("John", "PER")
    return Needs(varied=3, different=2, streak=3)


NOTATION = Notation(forms.MAPPED, "word: TAG", _needs, in_rows=True)


@leaf
def map_key(atoms: Records, tag: int) -> int:
    """Return the key whose value a tag is, if any."""
    is_arrow = atoms[tag - 1].kind == GREATER and _ARROW_SHAFTS[atoms[tag - 2].kind]
    key = tag - 3 if is_arrow else tag - 2
    return key if ASSIGNS[atoms[tag - 1].kind] and VALUES[atoms[key].kind] else NO_ATOM


@leaf
def has_tag_key(atoms: Records, tag: int) -> bool:
    return bool(atoms[map_key(atoms, tag)].flags & TAG_KEY)


@leaf
def pair_map_entry(atoms: Records, tag: int) -> bool:
    """Pair a tag with its key, where that is one entry of several."""
    key = map_key(atoms, tag)
    if not key:
        return False
    has_next_entry = atoms[tag + 1].kind == COMMA and atoms[tag + 3].kind == atoms[key + 1].kind
    if not (has_next_entry or atoms[key - 1].kind == OPEN_CURLY or atoms[key - 1].kind == COMMA):
        return False
    tie(atoms[tag], forms.MAPPED, words=(key, key), markup=(key, tag))
    return True


@leaf
def pair_in_prose(atoms: Records, tag: int, first: int) -> bool:
    """Pair a tag with the quoted word or the name that a sentence gives it to."""
    word = tag - 1
    while word > first and tag - word < _LINK_REACH and atoms[word].flags & LINK and atoms[word + 1].gap == SPACE_GAP:
        word -= 1
    links = tag - word - 1
    if links == 0 or atoms[word].kind != WORD:
        return False
    takes_name = atoms[tag].role & PREFIXED or (atoms[tag].role & PROPER and links >= _LEAST_LINKS)
    if not (atoms[word].flags & QUOTED or (takes_name and atoms[word].flags & CAPITAL)):
        return False
    tie(atoms[tag], forms.MAPPED, words=(word, word), markup=(word, tag))
    return True


@leaf
def pair_printed(atoms: Records, tag: int, first: int, last: int) -> bool:
    """Pair an unquoted tag with the one quoted word of its line, as programs print their results."""
    word = _only_string(atoms, first, last)
    if not word or DELIMITERS[atoms[word + 1].kind]:
        return False
    if word == first:
        is_printed = word == tag - 2 and ARROWS[atoms[tag - 1].kind]
    else:
        is_printed = (word < tag or not atoms[tag + 1].gap) and not DELIMITERS[atoms[word - 1].kind]
    if not is_printed:
        return False
    tie(atoms[tag], forms.MAPPED, words=(word, word), markup=(first, last))
    return True


@leaf
def _only_string(atoms: Records, first: int, last: int) -> int:
    """Return the string of a short line without tabs, if it has just one and that is no tag."""
    if last - first >= LONGEST_CODE_LINE:
        return NO_ATOM
    string = NO_ATOM
    for at in range(first, last + 1):
        if atoms[at].gap == TAB_GAP:
            return NO_ATOM
        if atoms[at].flags & QUOTED:
            if string or atoms[at].kind == TAG:
                return NO_ATOM
            string = at
    return string
