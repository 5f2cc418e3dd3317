"""Say how well a series would do as the words for a series of tags.

Throughout, `repeats` says that some tag occurs twice, as it does in a sentence and not in a list of a model's labels.
"""

from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import CAPITAL, LINE_GAP, MARK, QUOTED, WORD_KEY
from contam.finders.labels.roles import IN_SCHEME, PREFIXED
from contam.finders.labels.series import ENDS_HEADING, LIST, RULED, SPACED, STRING
from contam.finders.labels.signs import CLOSERS, GREATER, OPEN_ROUND, OPENERS, PUNCTUATION, SPACE, one_of
from contam.text.arrays import Bytes
from contam.text.jit import leaf

NO_FIT = 1000
# What counts against a series, on the scale where each series between the two counts 1.
_UNNAMED_COST = 6  # nothing such as "tokens" names it
_UNLIKE_COST = 4  # it is written in another style than the tags
_UNEVEN_COST = 4  # it has as many words only once its punctuation is split off
_SHOUTED_COST = 20  # it is all in capitals
_ODD_CELL_COST = 2
_MOST_ODD_COST = 6

# Atoms between the two. The less that speaks for their belonging together, the closer they must stand.
FARTHEST = 1500
_FAR = 300
_NEAR = 60
_CLOSE = 10
_ADJACENT = 4
_PER_RULED_CELL = 6
_FOR_SAME_STYLE = 8
_NOWHERE = -(1 << 31)  # series may overlap, so even 0 is within reach of some

# Tags of a series that is too long to be chance.
_SHORT_SERIES = 4
_MEDIUM_SERIES = 5
_LONG_SERIES = 6

_ONE_ODD_IN = 6  # cells may look like code
_ONE_ODD_IN_DELIMITED = 3  # where they are quoted or ruled
_MOST_WORDS_LIKE_TAGS = 2  # unless there are more other words
_DETACHABLE = one_of(".,;:!?'-)")
_ENDS_SENTENCE = one_of(".!?")
_COMMENTS = one_of("#>%")


@leaf
def misfit(data: Bytes, atoms: Records, tags: Record, words: Record, repeats: bool) -> int:
    """Return what counts against `words`, or `NO_FIT`."""
    if not _has_words(atoms, tags, words, repeats):
        return NO_FIT
    size, word_count = tags.length - tags.heading, words.length - words.heading
    is_even = size == word_count or (tags.length == words.length and tags.style == words.style)
    if not is_even and not 0 < size - word_count <= _count_detachable(data, atoms, words):
        return NO_FIT
    if _is_code(atoms, words) or not _stands_alone(atoms, tags) or not _stands_alone(atoms, words):
        return NO_FIT
    is_named = _is_named(atoms, words)
    is_alike = words.style == tags.style and atoms[words.first].flags & QUOTED == atoms[tags.first].flags & QUOTED
    if not repeats and _could_be_inventory(atoms, tags, words, is_named):
        return NO_FIT
    if _is_sentence_like(atoms, words):
        reach = _sentence_reach(data, atoms, tags, words, repeats, is_named, is_alike)
    else:
        reach = _list_reach(atoms, tags, words, repeats, is_named, is_alike)
    if max(words.first - tags.last, tags.first - words.last) > reach:
        return NO_FIT
    return _cost(words, is_named, is_alike, is_even)


@leaf
def _cost(words: Record, is_named: bool, is_alike: bool, is_even: bool) -> int:
    cost: int = min(_ODD_CELL_COST * words.odd, _MOST_ODD_COST)
    if not is_named:
        cost += _UNNAMED_COST
    if not is_alike:
        cost += _UNLIKE_COST
    if not is_even:
        cost += _UNEVEN_COST
    if not words.words:
        cost += _SHOUTED_COST
    return cost


@leaf
def _has_words(atoms: Records, tags: Record, words: Record, repeats: bool) -> bool:
    if words.is_taken or words.length - words.heading < 2 or words.tags > max(_MOST_WORDS_LIKE_TAGS, words.words):
        return False
    # Capitals could be the tags of another set, so they pass only for a headline under a span scheme.
    is_headline = words.shouted >= _MEDIUM_SERIES and repeats and atoms[tags.last].role & IN_SCHEME
    return bool(words.words or is_headline)


@leaf
def _count_detachable(data: Bytes, atoms: Records, words: Record) -> int:
    """Count the marks that a tokeniser might split from the words of a sentence."""
    first, last = atoms[words.first], atoms[words.last]
    is_sentence = words.style == SPACED and first.flags & CAPITAL and _ENDS_SENTENCE[last.kind]
    if not is_sentence and words.style != STRING:
        return 0
    count = 0
    for at in range(first.start + 1, last.end):
        is_mark = PUNCTUATION[data[at]] if is_sentence else _DETACHABLE[data[at]]
        if is_mark and data[at - 1] != SPACE:
            count += 1
    return count


@leaf
def _is_code(atoms: Records, words: Record) -> bool:
    is_quoted = atoms[words.first].flags & QUOTED
    if words.style == LIST and not is_quoted and atoms[words.first - 1].kind == OPEN_ROUND:
        return True  # the arguments of a call
    one_in = _ONE_ODD_IN_DELIMITED if is_quoted or words.style == RULED else _ONE_ODD_IN
    return bool(one_in * words.odd > words.length - words.heading)


@leaf
def _stands_alone(atoms: Records, series: Record) -> bool:
    """Say whether a list is no mere run of words in a sentence, or of entries in a map."""
    if series.style != LIST or series.is_stacked:
        return True
    before, after = atoms[series.first - 1], atoms[series.last + 1]
    opens = OPENERS[before.kind] or ENDS_HEADING[before.kind] or atoms[series.first].gap >= LINE_GAP
    closes = CLOSERS[after.kind] or after.gap >= LINE_GAP
    return bool(opens and closes)


@leaf
def _is_named(atoms: Records, words: Record) -> bool:
    """Say whether a name such as "tokens" stands before a series, or heads it."""
    first = atoms[words.first]
    if (atoms[words.first - 3].flags | atoms[words.first - 2].flags) & WORD_KEY and first.gap < LINE_GAP:
        return True
    return bool(first.flags & WORD_KEY and (words.heading or words.style == RULED))


@leaf
def _could_be_inventory(atoms: Records, tags: Record, words: Record, is_named: bool) -> bool:
    """Say whether the layout alone is too weak to tell different tags from a list of all that there are."""
    first = atoms[words.first]
    if words.style == STRING and first.words == 1:
        return True
    if tags.style == RULED and words.style == SPACED and first.gap < LINE_GAP:
        return True
    is_clear = tags.length - tags.heading >= _SHORT_SERIES and (is_named or first.flags & QUOTED)
    return bool(tags.is_stacked and not is_clear)


@leaf
def _is_sentence_like(atoms: Records, words: Record) -> bool:
    return bool(words.style == STRING or (words.style == SPACED and not atoms[words.first].flags & QUOTED))


@leaf
def _sentence_reach(
    data: Bytes, atoms: Records, tags: Record, words: Record, repeats: bool, is_named: bool, is_alike: bool
) -> int:
    if _is_remark(data, atoms, tags, words):
        return _NOWHERE
    size = tags.length - tags.heading
    if _is_sentence_before(atoms, tags, words):
        is_input = words.style == STRING and _ENDS_SENTENCE[data[atoms[words.last].end - 1]]
        return _FAR if is_input and repeats and size >= _LONG_SERIES else _NEAR  # a program's output comes later
    if is_named:
        return _NEAR
    if repeats:
        return _CLOSE
    has_arrow = atoms[words.last + 1].kind == GREATER or atoms[words.last + 2].kind == GREATER
    return _ADJACENT if is_alike or has_arrow or size >= _SHORT_SERIES else 0


@leaf
def _is_remark(data: Bytes, atoms: Records, tags: Record, words: Record) -> bool:
    first = atoms[words.first]
    is_comment = _COMMENTS[data[first.start]] and first.kind != atoms[tags.first].kind
    is_docstring = atoms[words.first - 1].kind == MARK and not first.gap
    return bool(is_comment or is_docstring)


@leaf
def _is_sentence_before(atoms: Records, tags: Record, words: Record) -> bool:
    if words.last >= tags.first or tags.length - tags.heading < _SHORT_SERIES:
        return False
    return bool(atoms[words.first].flags & CAPITAL and (words.style == STRING or PUNCTUATION[atoms[words.last].kind]))


@leaf
def _list_reach(atoms: Records, tags: Record, words: Record, repeats: bool, is_named: bool, is_alike: bool) -> int:
    size = tags.length - tags.heading
    if repeats:
        return FARTHEST if is_named or (is_alike and size >= _MEDIUM_SERIES) else _NEAR
    # With no tag twice, it may be a choice of labels.
    if is_named or (is_alike and size >= _SHORT_SERIES):
        return _NEAR
    if size == 2 and not atoms[tags.first].role & PREFIXED:
        return _NOWHERE
    reach = _PER_RULED_CELL * size if words.style == RULED else 0
    return reach + _FOR_SAME_STYLE if is_alike else reach
