"""Group paired tags into passages, count what speaks for and against each, and write out those that are kept."""

from typing import NamedTuple

import numpy as np

from contam.finders.labels import forms
from contam.finders.labels.arrays import ANNOTATION, Record, Records
from contam.finders.labels.atoms import BLANK_GAP, CLOSED, EDGE, LINE_GAP, MARK, QUOTED, TAB_GAP, WORD
from contam.finders.labels.evidence import EXPLAINED, ODD, SOUND, is_attested, weigh_pair, word_bytes
from contam.finders.labels.roles import ANCHOR, IN_SCHEME, LOOSE, OUTSIDE, SPAN, TOKEN
from contam.finders.labels.signs import BACKSLASH, CLOSE_SQUARE, CLOSERS, LOWER_CASE, OPEN_ROUND, PUNCTUATION, one_of
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import inlined, kernel, leaf


class Passage(NamedTuple):
    """Nearby tags that are tied to their words in the same way. All but `form` count pairs."""

    form: int
    pairs: int
    sound: int  # with a word that could be annotated
    varied: int  # sound, and with another word than the one before
    explained: int  # with a word that explains tags, such as "noun"
    odd: int  # with code, with a description, or with no name where the tag calls for one
    different: int  # with a tag that is new to the passage
    streak: int  # the most that follow one another, none of them explained
    ordered: int  # with a tag that sorts after the one before
    anchors: int
    loose: int
    outside: int
    bare: int  # with a span's tag that has no prefix
    quoted: int
    lower: int  # with a tag in lower case
    squared: int  # inside square or angle brackets of their own
    enclosed: int  # quoted, and inside brackets
    placed: int  # with offsets
    attested: int  # among the first few, with a word that leaves little doubt

    @property
    def is_bare(self) -> bool:
        """Bare spans lie apart, so most notations ask less of them."""
        return self.bare == self.pairs


_PASSAGE = np.dtype([(name, np.int32) for name in Passage._fields])
# How far the passage of one form has come.
_PROGRESS = np.dtype(
    [
        ("tag", np.int64),  # the atom of its latest pair
        ("word_key", np.int64),  # of its latest sound pair
        ("streak", np.int64),
    ]
)
_TOKENS_APART = 120  # atoms between two passages
_SPANS_APART = 1200
_MOST_ATTESTED = 3  # pairs at the start of a passage
_CLOSES_BOX = one_of("]>")
_BORDERS = one_of('"|+\\')


def gather_passages(data: Bytes, atoms: Records, tags: Integers, set_size: int, unit: int) -> Records:
    """Return passages, with the fields of `Passage`, and set `passage` and `follows` of the tags."""
    passages = np.zeros(len(tags), _PASSAGE)
    seen_in = np.full((forms.COUNT, set_size), -1, np.int64)  # by form and tag: the latest passage
    count = _gather(data, atoms, tags, unit, np.zeros(forms.COUNT, _PROGRESS), seen_in, passages)
    return passages[:count]


def write_annotations(atoms: Records, tags: Integers, regions: Records, kept: Flags) -> Records:
    """Return the annotations of the passages that are `kept`."""
    annotations = np.empty(len(tags), ANNOTATION)
    return annotations[: _write_annotations(atoms, tags, regions, kept, annotations)]


@kernel
def _gather(
    data: Bytes, atoms: Records, tags: Integers, unit: int, by_form: Records, seen_in: Integers, passages: Records
) -> int:
    apart = _TOKENS_APART if unit == TOKEN else _SPANS_APART
    count = 0
    for tag in tags:
        atom = atoms[tag]
        atom.passage = -1
        atom.follows = False
        if atom.form <= forms.UNTIED or _is_feature(atom, tag, atoms[by_form[forms.COLUMN].tag]):
            continue
        progress = by_form[atom.form]
        previous = atoms[progress.tag]
        if atom.region != previous.region or tag - progress.tag > apart:
            atom.passage = count
            progress.word_key = -1
            count += 1
        elif atom.word_first and atom.word_first == previous.word_first and atom.offset_start == previous.offset_start:
            continue  # a second column with the same word's tag
        else:
            atom.passage = previous.passage
            atom.follows = _follows(atoms, previous, atom)

        passage = passages[atom.passage]
        passage.form = atom.form
        passage.ordered += passage.pairs == 0 or data[atom.start] >= data[previous.start]
        passage.pairs += 1
        passage.different += seen_in[atom.form, atom.tag_id] != atom.passage
        _count_looks(data, atoms, atom, passage)
        _count_worth(data, atoms, atom, unit, progress, passage)
        seen_in[atom.form, atom.tag_id] = atom.passage
        progress.tag = tag
    return count


@leaf
def _is_feature(atom: Record, tag: int, latest_column: Record) -> bool:
    """Say whether a tag is among the features of a row with tabs, as in ExtPos=ADV."""
    return bool(atom.form != forms.COLUMN and latest_column.gap == TAB_GAP and tag <= latest_column.markup_last)


@inlined
def _count_looks(data: Bytes, atoms: Records, atom: Record, passage: Record) -> None:
    is_quoted = atom.flags & QUOTED != 0
    last, after = atoms[atom.markup_last], atoms[atom.markup_last + 1]
    passage.loose += atom.role & LOOSE != 0
    passage.outside += atom.role & OUTSIDE != 0
    passage.quoted += is_quoted
    passage.lower += LOWER_CASE[data[atom.start]]
    passage.squared += _CLOSES_BOX[last.kind]
    passage.enclosed += is_quoted and (CLOSERS[last.kind] or CLOSERS[after.kind])
    passage.placed += atom.offset_start >= 0 and atom.form != forms.PARALLEL


@inlined
def _count_worth(data: Bytes, atoms: Records, atom: Record, unit: int, progress: Record, passage: Record) -> None:
    is_bare = unit == SPAN and not atom.role & IN_SCHEME
    worth, word_key = weigh_pair(data, atoms, atom, is_bare, unit)
    passage.bare += is_bare
    passage.anchors += atom.role & ANCHOR != 0 and (worth == SOUND or not is_bare)
    progress.streak = progress.streak + 1 if atom.follows else 1
    if worth == EXPLAINED:
        passage.explained += 1
        progress.streak = 0
    elif worth == ODD:
        passage.odd += 1
    elif worth == SOUND:
        passage.sound += 1
        if word_key != progress.word_key:
            passage.varied += 1
            passage.attested += passage.pairs <= _MOST_ATTESTED and is_attested(data, atoms, atom, is_bare)
        progress.word_key = word_key
    passage.streak = max(passage.streak, progress.streak)


@inlined
def _follows(atoms: Records, previous: Record, atom: Record) -> bool:
    """Say whether nothing stands between two pairs: no other word or row, and no end of a sentence."""
    if atom.column and previous.column and atom.column != previous.column:
        return False
    if atom.form != forms.RUNNING and _has_blank_line(atoms, previous, atom):
        return False
    is_record = atom.form == forms.RECORD or atom.form == forms.OFFSETS
    stops = 0
    for at in range(previous.markup_last + 1, atom.markup_first):
        if is_record:  # their other fields mean nothing, but the end of their list does
            if atoms[at].kind == CLOSE_SQUARE:
                return False
            continue
        stops += PUNCTUATION[atoms[at].kind]
        if stops > 1 or _is_untagged(atoms, at, atom):
            return False
    return True


@inlined
def _has_blank_line(atoms: Records, previous: Record, atom: Record) -> bool:
    """Say whether a blank line parts two pairs. One does not, where every row has one on both sides."""
    is_blank_above = atoms[previous.markup_first].gap == BLANK_GAP or atoms[previous.markup_first - 1].kind == EDGE
    is_double_spaced = is_blank_above and atoms[atom.markup_last + 1].gap == BLANK_GAP
    first = previous.markup_last + (2 if is_double_spaced else 1)
    for at in range(first, atom.markup_first + 1):  # noqa: SIM110 (Numba has no generator expressions)
        if atoms[at].gap == BLANK_GAP:
            return True
    return False


@leaf
def _is_untagged(atoms: Records, at: int, pair: Record) -> bool:
    """Say whether an atom between two pairs is a word, or begins a row."""
    atom, after = atoms[at], atoms[at + 1]
    is_command = atoms[at - 1].kind == BACKSLASH or (after.kind == OPEN_ROUND and not after.gap)
    if atom.kind == MARK or (atom.kind == WORD and not is_command):
        return True
    in_rows = pair.form == forms.COLUMN or pair.form == forms.TABLE
    return bool(in_rows and atom.gap == LINE_GAP and not _BORDERS[atom.kind])


@kernel
def _write_annotations(atoms: Records, tags: Integers, regions: Records, kept: Flags, annotations: Records) -> int:
    count = 0
    previous_passage = -1
    for tag in tags:
        atom = atoms[tag]
        if atom.passage < 0 or not kept[atom.passage]:
            continue
        row = annotations[count]
        row.document = regions[atom.region].document
        row.tag = atom.tag_id
        row.start = atom.start
        row.end = atom.end
        row.form = atom.form
        row.follows = atom.follows and atom.passage == previous_passage
        row.word_start, row.word_end = word_bytes(atoms, atom)
        if atom.form == forms.PARALLEL:
            row.offset_start = row.offset_end = -1
        else:
            row.offset_start = atom.offset_start
            row.offset_end = atom.offset_end
        after = atoms[atom.markup_last + 1]
        row.markup_start = atoms[atom.markup_first].start
        row.markup_end = after.start if after.flags & CLOSED else atoms[atom.markup_last].end
        previous_passage = atom.passage
        count += 1
    return count
