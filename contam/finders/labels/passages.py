"""Group paired tags into passages, count what speaks for and against each, and write out those that are kept."""

import numpy as np

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.judge import Passage
from contam.finders.labels.shapes import CLOSERS, Record, Records, marks
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import kernel, leaf

PASSAGE = np.dtype([(name, np.int32) for name in Passage._fields])

_FORMS = len(s.NOTATIONS)
_APART = 120  # atoms between two passages; ten times as many for spans and texts
_FEW, _ECHO = 3, 80  # pairs that may be attested, and atoms to look back for their words
_SHORTEST_ECHO, _LONGEST_ECHO = 4, 60  # bytes
_BOXES, _STOPS, _BORDERS = marks("]>"), marks(".,;:!?"), marks('"|+\\')
_NEUTRAL, _EXPLAINED, _ODD, _SOUND = range(4)  # _NEUTRAL: the word is a tag, a number or punctuation


@kernel
def gather(data: Bytes, atoms: Records, tags: Integers, kinds: int, unit: int, passages: Records) -> int:
    """Fill `passages`, which is zeroed, set `passage` and `follows` of the tags, and return how many there are."""
    seen = np.full((_FORMS, kinds), -1, np.int64)
    lasts, keys, runs = np.zeros(_FORMS, np.int64), np.zeros(_FORMS, np.int64), np.zeros(_FORMS, np.int64)
    count = 0
    for i in tags:
        atom, form = atoms[i], atoms[i].form
        before = atoms[lasts[form]]
        atom.passage, atom.follows = -1, False
        row = atoms[lasts[s.COLUMN]]
        if form <= s.UNTIED or (row.gap == s.TAB and i <= row.last and form != s.COLUMN):
            continue  # the latter is in a row's features, as in ExtPos=ADV
        if atom.region != before.region or i - lasts[form] > (_APART if unit == s.TOKEN else 10 * _APART):
            atom.passage, keys[form], count = count, -1, count + 1
        elif atom.word_first == before.word_first != 0 and atom.offset_start == before.offset_start:
            continue  # a second column with the same word's tag
        else:
            atom.passage, atom.follows = before.passage, _follows(atoms, before, atom)
        passage = passages[atom.passage]
        is_bare = unit == s.SPAN and not atom.role & (s.PREFIXED | s.OUTSIDE)
        worth, key = _worth(data, atoms, atom, is_bare, unit)
        runs[form] = 0 if worth == _EXPLAINED else runs[form] + 1 if atom.follows else 1
        passage.form, passage.streak = form, max(passage.streak, runs[form])
        passage.ordered += not passage.pairs or data[atom.start] >= data[before.start]
        passage.pairs += 1
        if passage.pairs <= _FEW and worth == _SOUND and key != keys[form] and atom.word_first:
            passage.attested += _is_attested(data, atoms, atom, is_bare)
        passage.sound += worth == _SOUND
        passage.varied += worth == _SOUND and key != keys[form]
        passage.explained += worth == _EXPLAINED
        passage.odd += worth == _ODD
        passage.kinds += seen[form, atom.tag] != atom.passage
        passage.anchors += atom.role & s.ANCHOR != 0 and (worth == _SOUND or not is_bare)
        passage.loose += atom.role & s.LOOSE != 0
        passage.outside += atom.role & s.OUTSIDE != 0
        passage.bare += is_bare
        passage.quoted += atom.flags & s.QUOTED != 0
        passage.lower += s.LOWER[data[atom.start]]
        passage.squared += _BOXES[atoms[atom.last].kind]
        passage.enclosed += atom.flags & s.QUOTED and (
            CLOSERS[atoms[atom.last].kind] or CLOSERS[atoms[atom.last + 1].kind]
        )
        passage.placed += atom.offset_start >= 0 and form != s.PARALLEL
        lasts[form], seen[form, atom.tag], keys[form] = i, atom.passage, key if worth == _SOUND else keys[form]
    return count


@kernel
def write_out(atoms: Records, tags: Integers, regions: Records, kept: Flags, out: Records) -> int:
    """Fill `out` with the annotations of the passages that are kept, and return how many there are."""
    count, last = 0, -1
    for i in tags:
        atom, row = atoms[i], out[count]
        if atom.passage < 0 or not kept[atom.passage]:
            continue
        row.document, row.tag, row.start, row.end = regions[atom.region].document, atom.tag, atom.start, atom.end
        row.form, row.follows = atom.form, atom.follows and atom.passage == last
        row.word_start, row.word_end = _words(atoms, atom)
        has_offsets = atom.form != s.PARALLEL
        row.offset_start, row.offset_end = (atom.offset_start, atom.offset_end) if has_offsets else (-1, -1)
        row.markup_start, row.markup_end = atoms[atom.first].start, atoms[atom.last].end
        if atoms[atom.last + 1].flags & s.CLOSED:
            row.markup_end = atoms[atom.last + 1].start
        count, last = count + 1, atom.passage
    return count


@leaf
def _words(atoms: Records, atom: Record) -> tuple[int, int]:
    if atom.form == s.PARALLEL and atom.offset_start >= 0:
        return atom.offset_start, atom.offset_end
    if not atom.word_first:
        return atom.start, atom.start
    return atoms[atom.word_first].start, atoms[atom.word_last].end


@leaf
def _follows(atoms: Records, before: Record, atom: Record) -> bool:
    """Say whether nothing stands between two pairs: no other word or row, and no end of a sentence."""
    if 0 != atom.shape != before.shape != 0:
        return False
    stops, is_double_spaced = 0, atoms[before.first].gap == s.BLANK or atoms[before.first - 1].kind == s.EDGE
    is_double_spaced &= atoms[atom.last + 1].gap == s.BLANK
    for at in range(before.last + 1, atom.first + 1):
        kind, gap = atoms[at].kind, atoms[at].gap
        if gap == s.BLANK and atom.form != s.RUNNING and not (at == before.last + 1 and is_double_spaced):
            return False
        if at == atom.first:
            break
        if atom.form == s.RECORD or atom.form == s.OFFSETS:
            if kind == c.CLOSE_SQUARE:
                return False
            continue
        is_row = gap == s.LINE and (atom.form == s.COLUMN or atom.form == s.CELL) and not _BORDERS[kind]
        is_call = atoms[at - 1].kind == c.BACKSLASH or (atoms[at + 1].kind == c.OPEN_ROUND and not atoms[at + 1].gap)
        stops += _STOPS[kind]
        if (kind == s.WORD and not is_call) or kind == s.MARK or is_row or stops > 1:
            return False
    return True


@leaf
def _is_attested(data: Bytes, atoms: Records, atom: Record, is_bare: bool) -> bool:
    """Say whether a pair needs little company: its word is quoted from a sentence above, or is a name with a B- tag."""
    word = atoms[atom.word_first]
    ends_row = atom.form == s.COLUMN and atoms[atom.last].start == atom.start
    if atom.role & s.PREFIXED and (ends_row or atom.form == s.APPENDED or atom.form == s.MAPPED):
        return bool(word.flags & s.CAPITAL and word.words == 1 and atom.word_first == atom.word_last)
    size = atoms[atom.word_last].end - word.start
    is_sought = is_bare and _SHORTEST_ECHO <= size <= _LONGEST_ECHO
    for at in range(atom.first - 1, max(0, atom.first - _ECHO) if is_sought else atom.first, -1):
        sentence = atoms[at]
        if sentence.kind == s.EDGE:
            break
        for start in range(sentence.start, sentence.end - size + 1 if sentence.words > word.words + 1 else 0):
            same = 0
            while same < size and data[start + same] == data[word.start + same]:
                same += 1
            if same == size:
                return True
    return False


@leaf
def _worth(data: Bytes, atoms: Records, atom: Record, is_bare: bool, unit: int) -> tuple[int, int]:
    """Return what a pair is worth as evidence, and a key that tells its word from others."""
    if not atom.word_first:
        return _SOUND, atom.offset_start * 31 + atom.offset_end
    start, end = _words(atoms, atom)
    first, last = atoms[atom.word_first], atoms[atom.word_last]
    flags, words, key, has_word, in_code = 0, 0, start - first.start, False, False
    for at in range(atom.word_first, atom.word_last + 1):
        flags, words, has_word = flags | atoms[at].flags, words + atoms[at].words, has_word or atoms[at].kind == s.WORD
        in_code |= atoms[at].kind == c.EQUALS or (atoms[at].kind == c.OPEN_SQUARE and at > atom.word_first)
        key = atoms[at].key + key * (atoms[at - 1].kind != c.SLASH or atom.form != s.SLASHED)  # of a path, its end
    key += last.words  # a string has the key of its last word
    if atom.form == s.CLASSED:
        return _SOUND, start  # one premise may well have several hypotheses
    if atom.form == s.PARALLEL and atom.offset_start >= 0:
        return _ODD if atom.role & s.NAMES and s.LOWER[data[start]] else _SOUND, key
    spelt_out = end - start >= 3 <= atom.end - atom.start  # as PER is by "personne"
    for k in range(3 * spelt_out):
        spelt_out &= data[start + k] | 32 == data[atom.start + k] | 32
    if atom.form == s.RECORD and last.flags & s.CAPITAL and not first.flags & s.GLOSS:
        flags &= ~s.GLOSS  # a name, such as Mexico City
    if (has_word and (flags & s.GLOSS or spelt_out)) or (first.role & s.ANCHOR and (is_bare or atom.form == s.MAPPED)):
        return _EXPLAINED, key
    is_code = first.flags & last.flags & s.CODE and atom.form != s.RELATION
    if has_word and (in_code or is_code or (unit == s.TOKEN and first.words > 2)):
        return _ODD, key
    if atom.role & s.NAMES:
        is_name = flags & s.CAPITAL and words <= (8 if last.flags & s.CAPITAL else 4)
        is_marked = atom.form == s.ELEMENT or atom.form == s.BRACKETED or atom.offset_start >= 0
        is_quoted = (atom.form == s.TUPLE or atom.form == s.RECORD) and first.flags & atom.flags & s.QUOTED
        if (is_quoted or atom.form == s.RECORD) and atom.role & s.ANCHOR:
            has_word |= first.kind == s.CAPS and end - start <= 4  # an acronym
        if is_quoted and words <= 4:
            return _SOUND if has_word and (is_name or atom.role & s.ANCHOR) else _NEUTRAL, key
        if is_marked and atom.role & s.ANCHOR and first.kind != s.TAG and words <= 10:
            return _SOUND if is_name or (has_word and atom.form != s.BRACKETED) else _NEUTRAL, key
        return _ODD if not is_name else _SOUND if has_word else _NEUTRAL, key
    is_shouted = first.kind == s.CAPS and not first.flags & s.CODE  # it could be a tag of another set
    has_word |= is_shouted and (atom.role & s.PREFIXED != 0 or end - start == 1)
    is_title = is_bare and last.flags & s.CAPITAL and atom.form >= s.APPENDED  # as in "Jon Aas (VP)"
    return _SOUND if has_word and not is_title else _NEUTRAL, key
