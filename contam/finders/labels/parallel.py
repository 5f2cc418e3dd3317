"""A list of tags, and the list, table row or sentence that has their words: ["the", "ferry"], ["DT", "NN"].

series.py finds the candidates, and series_fit.py says how well two go together.
"""

import numpy as np

from contam.finders.labels import forms
from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import BACKWARDS, EDGE, FORWARDS, LINE_GAP, QUOTED, TAG, VALUES, WORD
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Notation, minimal_needs
from contam.finders.labels.lines import LONGEST_CODE_LINE
from contam.finders.labels.series import CHARACTER_BYTES, LIST, SPACED, STRING, find_series
from contam.finders.labels.series_fit import FARTHEST, NO_FIT, misfit
from contam.finders.labels.signs import CLOSE_CURLY, COMMA, DASH, OPENERS, PUNCTUATION, SPACE
from contam.finders.labels.vocabulary import key_of
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import inlined, kernel, leaf, signed

_CLOSE_TAGS = 10  # atoms from the first to the last of three tags that could be in a series
_LEAST_TAGS = 3  # of a series
_LEAST_QUOTED_TAGS = 2  # of a list that has nothing else
_ONE_STRAY_IN = 8  # cells of a series of tags may be a word, and as many may be code
_REPEAT_REACH = 60  # atoms between two tags that are the same
_NEARBY = 64  # series to either side
_BRACE_COST = 8  # for words in another record; each series between costs 1
_IN = key_of("in")

NOTATION = Notation(forms.PARALLEL, "parallel lists", minimal_needs)


def pair_lists(data: Bytes, atoms: Records, tags: Integers, region_count: int) -> None:
    listing = np.zeros(region_count, np.bool_)
    _mark_listing(atoms, tags, listing)
    if listing.any():
        series, cells = find_series(data, atoms, listing)
        is_list = series["style"] == LIST
        could_be_tags = series["tags"] >= _LEAST_QUOTED_TAGS
        # Lists first: their lines would pass for series too.
        order = np.append(np.flatnonzero(could_be_tags & is_list), np.flatnonzero(could_be_tags & ~is_list))
        _pair_series(data, atoms, series, cells, order)


@kernel
def _mark_listing(atoms: Records, tags: Integers, listing: Flags) -> None:
    """Mark the regions that could have a series of tags, since looking for series is slow."""
    for number in range(1, len(tags)):
        tag, previous = tags[number], tags[number - 1]
        follows_comma = atoms[tag - 1].kind == COMMA
        if atoms[tag].gap >= LINE_GAP and not follows_comma:
            continue
        is_listed = follows_comma and tag - previous == 2 and atoms[tag].flags & QUOTED
        if is_listed or (number > 1 and _are_in_series(atoms, tags[number - 2], previous, tag)):
            listing[atoms[tag].region] = True


@leaf
def _are_in_series(atoms: Records, first: int, second: int, third: int) -> bool:
    """Say whether three tags are stacked, or stand close on a line with no word between."""
    spacing = third - second
    if spacing == second - first and spacing <= LONGEST_CODE_LINE:
        is_bulleted = spacing == 2 and atoms[third - 1].kind == DASH
        if is_bulleted or atoms[third].flags & QUOTED:
            return True
    if third - first > _CLOSE_TAGS:
        return False
    for at in range(first + 1, third + 1):
        if atoms[at].kind == WORD or (atoms[at].gap >= LINE_GAP and atoms[at - 1].kind != COMMA):
            return False
    return True


@kernel
def _pair_series(data: Bytes, atoms: Records, series: Records, cells: Records, order: Integers) -> None:
    for number in order:
        tags = series[number]
        first = cells[tags.first_cell + tags.heading].first
        if not _is_mostly_tags(tags, atoms[first]):
            continue
        is_free, repeats = _survey_tags(atoms, first, signed(tags.last))
        if not is_free:
            continue
        is_choice = OPENERS[atoms[first - 1].kind] and atoms[first - 2].key == _IN  # as in: if tag in [...]
        best = -1 if is_choice else _best_words(data, atoms, series, number, first, repeats)
        if best >= 0:
            _tie_series(data, atoms, cells, tags, series[best])
            _claim_words(atoms, cells, series[best])
        elif not tags.is_stacked:
            _untie_series(atoms, cells, tags)


@leaf
def _is_mostly_tags(series: Record, first: Record) -> bool:
    size = series.length - series.heading
    is_pure_list = series.style == LIST and first.flags & QUOTED and series.tags == size
    if series.tags < (_LEAST_QUOTED_TAGS if is_pure_list else _LEAST_TAGS) or 2 * series.tags < size:
        return False
    strays = size // _ONE_STRAY_IN
    most_words = strays if series.style == LIST else strays + 1  # a row may begin with its name
    return bool(series.words <= most_words and series.odd <= strays + 1)


@leaf
def _survey_tags(atoms: Records, first: int, last: int) -> tuple[bool, bool]:
    """Say whether most tags of a series are still free, and whether one repeats, as in no inventory."""
    tags = free = 0
    seen = 0  # a bit for each tag, shared with others, to spare most of the looking back
    repeats = False
    for at in range(first, last + 1):
        if atoms[at].kind != TAG:
            continue
        tags += 1
        free += atoms[at].form == forms.UNPAIRED
        bit = 1 << (atoms[at].tag_id % 32)
        if seen & bit and not repeats:
            for before in range(max(first, at - _REPEAT_REACH), at):
                repeats |= atoms[before].kind == TAG and atoms[before].key == atoms[at].key
        seen |= bit
    return 2 * free > tags, repeats


@inlined
def _best_words(data: Bytes, atoms: Records, series: Records, number: int, first: int, repeats: bool) -> int:
    """Return the series that is the nearest and best fit for a series of tags, or -1."""
    best = -1
    lowest = NO_FIT
    for step in (BACKWARDS, FORWARDS):
        cost = 1 if step == FORWARDS else 0  # words usually come before their tags
        at = first
        limit = min(number + _NEARBY, len(series)) if step == FORWARDS else max(number - _NEARBY, -1)
        for other in range(number + step, limit, step):
            target = series[other].first
            while at != target and cost < lowest and abs(at - first) < FARTHEST:
                at += 1 if target > at else -1
                if atoms[at].kind == EDGE:
                    cost += NO_FIT
                elif atoms[at].kind == CLOSE_CURLY:
                    cost += _BRACE_COST
            if at != target:
                break
            cost += 1
            total = cost + misfit(data, atoms, series[number], series[other], repeats)
            if total < lowest:
                best, lowest = other, total
    return best


@leaf
def _tie_series(data: Bytes, atoms: Records, cells: Records, tags: Record, words: Record) -> None:
    # Where the tags outnumber the words, the rest are for punctuation that a tokeniser split off.
    spare = (tags.length - tags.heading) - (words.length - words.heading)
    by_bytes = words.style == STRING or (words.style == SPACED and spare > 0 and tags.length != words.length)
    first_word = cells[words.first_cell + words.heading]
    by_character = words.style == STRING and atoms[first_word.first].words == 1
    at = signed(atoms[first_word.first].start)
    limit = signed(atoms[words.last].end)
    for place in range(tags.heading, tags.length):
        tag_cell = cells[tags.first_cell + place]
        if by_bytes:
            end = _token_end(data, at, min(limit, at + CHARACTER_BYTES) if by_character else limit)
            if spare and end - at > 1 and PUNCTUATION[data[end - 1]]:
                end -= 1
                spare -= 1
            _tie_cell(atoms, tags, tag_cell, first_word, at, end)
            at = end
            while at < limit and data[at] == SPACE:
                at += 1
        else:
            word_cell = cells[words.first_cell + words.length - tags.length + place]
            _tie_cell(atoms, tags, tag_cell, word_cell, signed(-1), signed(-1))


@leaf
def _token_end(data: Bytes, at: int, limit: int) -> int:
    while at < limit and data[at] != SPACE:
        at += 1
    return at


@leaf
def _tie_cell(atoms: Records, tags: Record, tag_cell: Record, word_cell: Record, start: int, end: int) -> None:
    """`start` and `end` are the bytes of a word inside a sentence, or -1."""
    for at in range(tag_cell.first, tag_cell.last + 1):
        atom = atoms[at]
        if atom.kind == TAG and atom.form <= forms.UNTIED:
            tie(atom, forms.PARALLEL, words=(word_cell.first, word_cell.last), markup=(at, at))
            atom.column = tags.first_cell + 1
            atom.offset_start = start
            atom.offset_end = end


@leaf
def _claim_words(atoms: Records, cells: Records, words: Record) -> None:
    """Keep other series of tags from these words, and other rules from those that are spelt like tags."""
    words.is_taken = True
    if words.style == STRING:
        return
    for cell in range(words.first_cell, words.first_cell + words.length):
        atom = atoms[cells[cell].first]
        if VALUES[atom.kind] and atom.form == forms.UNPAIRED:
            atom.form = forms.UNTIED


@leaf
def _untie_series(atoms: Records, cells: Records, tags: Record) -> None:
    """Keep other rules from the tags of a series with no words, unless it is so short that it could be a row."""
    if tags.tags <= (_LEAST_QUOTED_TAGS if tags.style == LIST else _LEAST_TAGS):
        return
    for cell in range(tags.first_cell + tags.heading, tags.first_cell + tags.length):
        for at in range(cells[cell].first, cells[cell].last + 1):
            if atoms[at].kind == TAG and atoms[at].form == forms.UNPAIRED:
                atoms[at].form = forms.UNTIED
