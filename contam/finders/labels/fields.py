"""Pair the tags that are fields of a record: {"word": "dog", "pos": "NN"}, ("dog", "NN"), (0, 4, "PER")."""

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.shapes import CLOSERS, OPENERS, VALUES, Records, marks, tie
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_ASSIGNS, _SEPARATES = marks(":=>"), marks(",;:|=>-")
_BEFORE_FIELD, _ARROWS = marks(",;:|"), marks("=-")
_DEEPENS = OPENERS.astype(int) - CLOSERS
_RECORD, _TUPLE = 60, 16  # atoms to either side of a tag
_LONGEST_SPAN = 10  # words


@kernel
def pair_records(atoms: Records, tags: Integers) -> None:
    """Pair tags that are named fields with the field that has the word, or with those that have its offsets."""
    claimed = 0
    for i in tags:
        key = _key_of(atoms, i)
        if atoms[i].form != s.UNPAIRED or not key:
            continue
        word = start = end = 0
        is_nested = (
            atoms[key - 1].kind == c.OPEN_CURLY and atoms[key - 2].kind == c.COLON and atoms[key - 3].flags & s.TAG_KEY
        )
        key -= 3 if is_nested else 0  # as in "partOfSpeech": {"tag": "NOUN"}
        first, last = key, i
        for step in (-1, 1):
            at, depth = key if step < 0 else i, 1 if is_nested and step > 0 else 0
            while abs(at - i) < _RECORD:
                at += step
                atom = atoms[at]
                depth += step * _DEEPENS[atom.kind]
                in_attributes = atoms[i - 1].kind == c.EQUALS and (atom.kind == c.LESS or atom.kind == c.GREATER)
                if depth < 0 or in_attributes or atoms[at + (step < 0)].gap == s.BLANK:
                    break
                if not _ASSIGNS[atoms[at + 1].kind] or not VALUES[atom.kind]:
                    continue
                value = at + (3 if atoms[at + 2].kind == c.GREATER else 5 if atoms[at + 2].kind == c.OPEN_CURLY else 2)
                value += atoms[value].kind == c.DOLLAR
                if atom.key == atoms[key].key or value == claimed:
                    break  # the next record, or the last
                if depth or not VALUES[atoms[value].kind]:
                    continue
                if atom.flags & s.WORD_KEY and not word and atoms[value].words <= _LONGEST_SPAN:
                    word = value
                elif atom.flags & s.START_KEY and not start and atoms[value].kind == s.NUMBER:
                    start = value
                elif atom.flags & s.END_KEY and not end and atoms[value].kind == s.NUMBER:
                    end = value
                else:
                    continue
                first, last = min(first, at), max(last, value)
        if word and (atoms[word].kind != s.TAG or atoms[word].form == s.UNPAIRED):
            claimed = word_last = word
            while not atoms[word].flags & s.QUOTED and _goes_on(atoms, word_last + 1) and word_last - word < 8:
                word_last += 1
            if atoms[word].kind == s.TAG:
                atoms[word].form = s.UNTIED
            tie(atoms, i, s.RECORD, word, word_last, first, max(last, word_last))
        elif start and end:
            tie(atoms, i, s.OFFSETS, 0, 0, first, last)
        else:
            continue
        atoms[key].form = s.UNTIED
        if start and end:
            atoms[i].offset_start, atoms[i].offset_end = atoms[start].key, atoms[end].key


@leaf
def _key_of(atoms: Records, i: int) -> int:
    at = i - 1 - (atoms[i - 1].kind == c.OPEN_SQUARE and atoms[i + 1].kind == c.CLOSE_SQUARE)  # as in "labels": ["PER"]
    key = at - 1 - (atoms[at].kind == c.GREATER and atoms[at - 1].kind == c.EQUALS)
    if not _ASSIGNS[atoms[at].kind] or not s.TAG <= atoms[key].kind <= s.CAPS:
        return 0
    is_word = atoms[key].flags & s.WORD_KEY and not atoms[i].role & s.ANCHOR
    return 0 if is_word else key


@leaf
def _goes_on(atoms: Records, at: int) -> bool:
    """Say whether an unquoted value takes in one more atom."""
    is_word = s.WORD <= atoms[at].kind <= s.NUMBER and not _ASSIGNS[atoms[at + 1].kind]
    is_word |= atoms[at].kind == c.DOT and not atoms[at].gap and atoms[at + 1].kind == c.COMMA  # as in Inc.
    return bool(is_word and atoms[at].gap <= s.SPACE and not atoms[at].flags & s.CLOSED)


@kernel
def pair_tuples(atoms: Records, tags: Integers) -> None:
    for i in tags:
        if atoms[i].form != s.UNPAIRED:
            continue
        key = i - 2 - (atoms[i - 1].kind == c.GREATER and _ARROWS[atoms[i - 2].kind])
        heads_list = atoms[i + 1].kind == c.COMMA and atoms[i + 3].kind == atoms[key + 1].kind
        has_key = _ASSIGNS[atoms[i - 1].kind] and VALUES[atoms[key].kind]
        if has_key and atoms[key].flags & s.TAG_KEY:
            atoms[i].form = s.UNTIED if (atoms[key].flags | atoms[i].flags) & s.QUOTED else s.UNPAIRED
            _tuple(atoms, i, True)
        elif has_key and (heads_list or atoms[key - 1].kind == c.OPEN_CURLY or atoms[key - 1].kind == c.COMMA):
            tie(atoms, i, s.MAPPED, key, key, key, i)
        elif atoms[i + 1].kind == c.COLON and atoms[i + 2].kind == c.OPEN_SQUARE and atoms[i + 3].kind == s.WORD:
            last = i + 3  # as in "PER": ["John"]
            while atoms[last + 1].kind == c.COMMA and VALUES[atoms[last + 2].kind]:
                last += 2
            tie(atoms, i, s.LEADING, i + 3, i + 3, i, last)
        elif atoms[i].gap != s.TAB:
            _tuple(atoms, i, False)


@leaf
def _tuple(atoms: Records, i: int, offsets_only: bool) -> None:
    opener, closer = _bracket(atoms, i, -1), _bracket(atoms, i, 1)
    is_field = (_SEPARATES[atoms[i - 1].kind] and atoms[i - 1].kind != c.DASH) or _BEFORE_FIELD[atoms[i + 1].kind]
    if not opener or not closer or not (is_field or closer == i + 1):  # but [John PER] is a pair
        return
    word = numbers = number = 0
    for at in range(opener + 1, closer):
        atom = atoms[at]
        if atom.kind == s.NUMBER and not atom.flags & s.QUOTED and not word:
            numbers, number = numbers + 1, number or at
        elif not word:
            word = at if VALUES[atom.kind] and (at < i or atom.kind == s.WORD) else 0
        elif at < i and atom.flags & atoms[i].flags & s.QUOTED > atoms[word].flags & s.QUOTED:
            word = at
    is_call = not atoms[opener].gap and atoms[opener - 1].kind == s.WORD
    is_quoted, last = atoms[word].flags & s.QUOTED, word
    while word and last + 1 != i and not is_quoted and _goes_on(atoms, last + 1):
        last += 1
    if word and not offsets_only and not (atoms[word].flags & s.CODE and atoms[word + 2].kind == s.NUMBER):
        if word > i and (is_quoted or not atoms[i].flags & s.QUOTED):
            tie(atoms, i, s.LEADING, word, last, opener, closer)
        elif word < i and not is_call and (atoms[i].flags & s.QUOTED or (i - last < 8 > closer - i)):
            tie(atoms, i, s.TUPLE, word, last, opener, closer)
        elif word == i - 2 and is_quoted == atoms[i].flags & s.QUOTED and (is_quoted or closer == i + 1):
            tie(atoms, i, s.MAPPED, word, word, opener, closer)
    elif numbers == 1 and number < i and closer - opener == 4:
        tie(atoms, i, s.TUPLE, number, number, opener, closer)
    for at in range(opener + 1, closer - 2):
        low, high = atoms[at], atoms[at + 2]
        if low.kind == high.kind == s.NUMBER and 0 <= low.key <= high.key and _SEPARATES[atoms[at + 1].kind]:
            if atoms[i].form <= s.UNTIED and (
                numbers == 2 or word == at - 2 or (is_call and at < i and atoms[i].flags & s.QUOTED)
            ):
                tie(atoms, i, s.OFFSETS, 0, 0, opener, closer)
            atoms[i].offset_start, atoms[i].offset_end = low.key, high.key
            break


@leaf
def _bracket(atoms: Records, i: int, step: int) -> int:
    """Return the bracket on one side that encloses a tag, or 0 if none is near."""
    depth = 0
    for at in range(i + step, i + (2 * _TUPLE if step > 0 else -_TUPLE), step):
        depth += step * _DEEPENS[atoms[at].kind]
        if atoms[at].kind == s.EDGE or _is_loose_line(atoms, at + (step < 0)):
            break
        if depth < 0:
            return at
    return 0


@leaf
def _is_loose_line(atoms: Records, at: int) -> bool:
    """Say whether a line or a cell begins here that does not carry on a tuple."""
    before = atoms[at - 1].kind
    if atoms[at].gap < s.TAB:
        return False
    carries_on = before == c.COMMA or OPENERS[before] or CLOSERS[atoms[at].kind]
    has_data = (atoms[at].flags | atoms[at - 1].flags | atoms[at - 2].flags) & s.QUOTED
    has_data |= atoms[at].gap == s.LINE and (atoms[at].kind == s.NUMBER or before == s.NUMBER)
    return not (carries_on and has_data)
