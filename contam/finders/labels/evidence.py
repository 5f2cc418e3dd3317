"""Say what one pair of a tag and its words is worth, as evidence that its passage is annotation."""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import CAPITAL, CAPS, CODE, EDGE, GLOSS, QUOTED, TAG, WORD
from contam.finders.labels.roles import ANCHOR, PREFIXED, PROPER, TOKEN
from contam.finders.labels.signs import EQUALS, LOWER_CASE, LOWER_CASE_BIT, OPEN_SQUARE, SLASH, table_of
from contam.text.arrays import Bytes
from contam.text.jit import inlined, leaf, signed

NEUTRAL = 0  # the word is a tag, a number or punctuation
EXPLAINED = 1  # it explains the tag
ODD = 2  # it is code, a description, or no name where the tag calls for one
SOUND = 3  # it could be annotated

_MOST_TOKEN_WORDS = 2  # in the string that a token's tag is given to
_MOST_NAME_WORDS = 8
_MOST_PHRASE_WORDS = 4  # in a name that ends in lower case, or is known as one only by its quotes
_MOST_MARKED_WORDS = 10  # in a span that is marked up
_LONGEST_ACRONYM = 4  # bytes
_SPELT_OUT = 3  # letters that a gloss shares with its tag, as "personne" does with PER
_ECHO_REACH = 80  # atoms to look back for the sentence that a word is quoted from
_SHORTEST_ECHO = 4  # bytes
_LONGEST_ECHO = 60
# A job's title, as in "Jon Aas (VP)", is not written in these ways.
_NEVER_TITLES = table_of(forms.SLASHED, forms.UNDERSCORED, forms.JOINED, forms.BRACKETED, forms.RELATION, forms.ELEMENT)


@leaf
def word_bytes(atoms: Records, atom: Record) -> tuple[int, int]:
    """Return where the words of a paired tag start and end."""
    if atom.form == forms.PARALLEL and atom.offset_start >= 0:
        return atom.offset_start, atom.offset_end
    if not atom.word_first:
        return atom.start, atom.start
    return atoms[atom.word_first].start, atoms[atom.word_last].end


@inlined
def weigh_pair(data: Bytes, atoms: Records, atom: Record, is_bare: bool, unit: int) -> tuple[int, int]:
    """Return what a pair is worth, and a key that tells its word from others."""
    if not atom.word_first:
        return SOUND, atom.offset_start * 31 + atom.offset_end
    start, end = word_bytes(atoms, atom)
    if atom.form == forms.LABELLED:
        return SOUND, start  # one premise may well have several hypotheses
    first, last = atoms[atom.word_first], atoms[atom.word_last]
    flags, words, holds_word, holds_code, key = _survey_words(atoms, atom, start)
    if atom.form == forms.PARALLEL and atom.offset_start >= 0:
        is_no_name = atom.role & PROPER and LOWER_CASE[data[start]]
        return ODD if is_no_name else SOUND, key
    if _is_other_tag(atom, first, is_bare):
        return EXPLAINED, key
    if holds_word and (_is_gloss(atom, first, last, flags) or _spells_out(data, atom, start, end)):
        return EXPLAINED, key
    if holds_word and (holds_code or _is_no_token(atom, first, last, unit)):
        return ODD, key
    if atom.role & PROPER:
        return _worth_as_name(atom, first, last, flags, words, holds_word), key
    return _worth_as_word(atom, first, last, holds_word, is_bare), key


@inlined
def _survey_words(atoms: Records, atom: Record, start: int) -> tuple[int, int, bool, bool, int]:
    """Return the flags of a pair's words, their number, whether they hold a word and code, and their key."""
    flags = words = signed(0)
    holds_word = holds_code = False
    key = start - atoms[atom.word_first].start
    for at in range(atom.word_first, atom.word_last + 1):
        part = atoms[at]
        flags |= part.flags
        words += part.words
        holds_word |= part.kind == WORD
        holds_code |= part.kind == EQUALS or (part.kind == OPEN_SQUARE and at > atom.word_first)
        if atom.form == forms.SLASHED and atoms[at - 1].kind == SLASH:
            key = 0  # of a path, only the end counts
        key += part.key
    key += atoms[atom.word_last].words  # a string has the key of its last word
    return flags, words, holds_word, holds_code, key


@leaf
def _is_other_tag(atom: Record, first: Record, is_bare: bool) -> bool:
    """Say whether one tag is mapped to another."""
    return bool(first.role & ANCHOR and (is_bare or atom.form == forms.MAPPED))


@leaf
def _is_gloss(atom: Record, first: Record, last: Record, flags: int) -> bool:
    is_name = atom.form == forms.RECORD and last.flags & CAPITAL and not first.flags & GLOSS  # such as Mexico City
    return bool(flags & GLOSS and not is_name)


@leaf
def _spells_out(data: Bytes, atom: Record, start: int, end: int) -> bool:
    if min(end - start, atom.end - atom.start) < _SPELT_OUT:
        return False
    for letter in range(_SPELT_OUT):
        if data[start + letter] | LOWER_CASE_BIT != data[atom.start + letter] | LOWER_CASE_BIT:
            return False
    return True


@leaf
def _is_no_token(atom: Record, first: Record, last: Record, unit: int) -> bool:
    is_code = first.flags & last.flags & CODE and atom.form != forms.RELATION  # where ferry-2 is a word
    return bool(is_code or (unit == TOKEN and first.words > _MOST_TOKEN_WORDS))


@leaf
def _worth_as_name(atom: Record, first: Record, last: Record, flags: int, words: int, holds_word: bool) -> int:
    is_name = flags & CAPITAL and words <= (_MOST_NAME_WORDS if last.flags & CAPITAL else _MOST_PHRASE_WORDS)
    is_quoted = _is_quoted_field(atom, first)
    holds_word |= _is_acronym(atom, first, last, is_quoted)
    if is_quoted and words <= _MOST_PHRASE_WORDS:
        is_sound = holds_word and (is_name or atom.role & ANCHOR)
    elif _is_marked_up(atom, first) and words <= _MOST_MARKED_WORDS:
        is_sound = is_name or (holds_word and atom.form != forms.BRACKETED)
    elif is_name:
        is_sound = holds_word
    else:
        return ODD
    return SOUND if is_sound else NEUTRAL


@leaf
def _is_quoted_field(atom: Record, first: Record) -> bool:
    return bool((atom.form == forms.TUPLE or atom.form == forms.RECORD) and first.flags & atom.flags & QUOTED)


@leaf
def _is_acronym(atom: Record, first: Record, last: Record, is_quoted: bool) -> bool:
    is_clearly_paired = (is_quoted or atom.form == forms.RECORD) and atom.role & ANCHOR
    return bool(is_clearly_paired and first.kind == CAPS and last.end - first.start <= _LONGEST_ACRONYM)


@leaf
def _is_marked_up(atom: Record, first: Record) -> bool:
    has_bounds = atom.form == forms.ELEMENT or atom.form == forms.BRACKETED or atom.offset_start >= 0
    return bool(has_bounds and atom.role & ANCHOR and first.kind != TAG)


@leaf
def _worth_as_word(atom: Record, first: Record, last: Record, holds_word: bool, is_bare: bool) -> int:
    if is_bare and last.flags & CAPITAL and not _NEVER_TITLES[atom.form]:
        return NEUTRAL
    # A word in capitals could be a tag of another set, but not if it is one letter or this is a span scheme.
    is_shouted = first.kind == CAPS and not first.flags & CODE
    is_sound = holds_word or (is_shouted and (atom.role & PREFIXED or last.end - first.start == 1))
    return SOUND if is_sound else NEUTRAL


@leaf
def is_attested(data: Bytes, atoms: Records, atom: Record, is_bare: bool) -> bool:
    """Say whether a pair needs little company: its word is a name with a B- tag, or is quoted from a sentence above."""
    if not atom.word_first:
        return False
    word = atoms[atom.word_first]
    ends_row = atom.form == forms.COLUMN and atoms[atom.markup_last].start == atom.start
    if atom.role & PREFIXED and (ends_row or atom.form == forms.APPENDED or atom.form == forms.MAPPED):
        return bool(word.flags & CAPITAL and word.words == 1 and atom.word_first == atom.word_last)
    return is_bare and _is_echo(data, atoms, atom)


@inlined
def _is_echo(data: Bytes, atoms: Records, atom: Record) -> bool:
    word = atoms[atom.word_first]
    size = atoms[atom.word_last].end - word.start
    if not _SHORTEST_ECHO <= size <= _LONGEST_ECHO:
        return False
    for at in range(atom.markup_first - 1, max(0, atom.markup_first - _ECHO_REACH), -1):
        sentence = atoms[at]
        if sentence.kind == EDGE:
            break
        if sentence.words <= word.words + 1:
            continue
        for start in range(sentence.start, sentence.end - size + 1):
            same = 0
            while same < size and data[start + same] == data[word.start + same]:
                same += 1
            if same == size:
                return True
    return False
