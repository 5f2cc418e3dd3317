"""A tag that comes before its words: PERSON: Marta Lind, NN/ferry, {"PER": ["Marta"]}."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import LINE_GAP, SPACE_GAP, TAG, TAG_OR_EDGE, VALUES, WORD
from contam.finders.labels.forms import tie
from contam.finders.labels.glued import JOINERS
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.lines import DELIMITERS
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import PROPER, SPAN, TOKEN
from contam.finders.labels.signs import COLON, COMMA, DASH, OPEN_SQUARE
from contam.finders.labels.standoff import note_offsets, offsets_after
from contam.text.jit import leaf

_JOINED_REACH = 40  # atoms that a word may take
_NAME_REACH = 6  # atoms of a name on the line above its tag
_LEAST_LISTED = 5  # different tags that make an inventory, where fewer could be a sentence's


def _needs(passage: Passage) -> Needs:
    if passage.enclosed:  # as in {"PER": ["John"]}
        return Needs(varied=2 if passage.is_bare else 3, different=2, streak=1)
    if passage.is_bare:
        return Needs(varied=3, different=2, streak=2)
    return Needs(varied=4, different=2, streak=4)


def _is_glossary(passage: Passage) -> bool:
    """A glossary is laid out just like this, and names each tag once."""
    if passage.different < passage.pairs:
        return False
    return passage.pairs >= _LEAST_LISTED or not (passage.bare or passage.enclosed)


NOTATION = Notation(forms.LEADING, "TAG word", _needs, veto=_is_glossary, one_anchor_in=3, in_rows=True)


@leaf
def pair_joined_word(atoms: Records, tag: int) -> bool:
    """Pair a tag with the word that a mark joins to it: NN/ferry."""
    joiner, word = atoms[tag + 1], atoms[tag + 2]
    if not atoms[tag].gap or joiner.gap or word.gap or not JOINERS[joiner.kind] or joiner.kind == DASH:
        return False
    if word.kind == TAG or (atoms[tag].role & PROPER and word.kind != WORD):
        return False
    last = tag + 2
    while not atoms[last + 1].gap and last - tag < _JOINED_REACH:
        last += 1
    tie(atoms[tag], forms.LEADING, words=(tag + 2, last), markup=(tag, last))
    return True


@leaf
def pair_listed_words(atoms: Records, tag: int) -> bool:
    """Pair a tag with the first word of its list: "PER": ["Marta", "Jon"]."""
    word = tag + 3
    if atoms[tag + 1].kind != COLON or atoms[tag + 2].kind != OPEN_SQUARE or atoms[word].kind != WORD:
        return False
    last = word
    while atoms[last + 1].kind == COMMA and VALUES[atoms[last + 2].kind]:
        last += 2
    tie(atoms[tag], forms.LEADING, words=(word, word), markup=(tag, last))
    return True


@leaf
def pair_item_head(atoms: Records, tag: int, first: int, last: int, unit: int) -> bool:
    """Pair a span's tag with the words after its colon, where a line has several: PER: Marta Lind, LOC: Oslo."""
    colon = tag + 1
    if unit != SPAN or atoms[colon].kind != COLON or atoms[colon].gap or atoms[colon + 1].gap > SPACE_GAP:
        return False
    end = colon
    while end < last and VALUES[atoms[end + 1].kind] and atoms[end + 1].kind != TAG:
        end += 1
    has_item_before = tag > first and DELIMITERS[atoms[tag - 1].kind] and not TAG_OR_EDGE[atoms[tag - 2].kind]
    has_item_after = end + 2 < last and DELIMITERS[atoms[end + 1].kind] and atoms[end + 3].kind == COLON
    if end == colon or not (has_item_before or has_item_after):
        return False
    tie(atoms[tag], forms.LEADING, words=(colon + 1, end), markup=(tag, end))
    return True


@leaf
def pair_line_head(atoms: Records, tag: int, first: int, last: int, unit: int) -> None:
    """Pair a tag that has no word before it with the words after it. Offsets between make it stand-off, as in brat."""
    low, high = offsets_after(atoms, tag)
    word = high + 1 if high else tag + 1
    while word < last and not VALUES[atoms[word].kind]:
        word += 1
    if word > last:
        if tag == last:
            _pair_line_above(atoms, tag, first)
        return
    end = word
    while end < last and atoms[end + 1].gap <= SPACE_GAP and not DELIMITERS[atoms[end + 1].kind]:
        end += 1
        if unit == TOKEN and atoms[end].gap:
            return  # a token is one word
    if high:
        tie(atoms[tag], forms.OFFSETS, words=(word, end), markup=(first, last))
        note_offsets(atoms, tag, low, high)
    else:
        tie(atoms[tag], forms.LEADING, words=(word, end), markup=(first, last))


@leaf
def _pair_line_above(atoms: Records, tag: int, first: int) -> None:
    """A tag that is alone on its line follows its word, as in `word TAG`."""
    word = tag - 1
    while atoms[tag].role & PROPER and atoms[word].gap < LINE_GAP and tag - word < _NAME_REACH:
        word -= 1
    if atoms[word].gap >= LINE_GAP and not TAG_OR_EDGE[atoms[tag - 1].kind]:
        tie(atoms[tag], forms.RUNNING, words=(word, tag - 1), markup=(min(word, first), tag))
