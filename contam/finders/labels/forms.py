"""The codes by which compiled rules say how a tag is tied to its words. Each has a `Notation` in notations.py."""

from contam.finders.labels.arrays import Record
from contam.text.jit import leaf, signed

UNPAIRED = signed(0)  # no rule has taken it yet
UNTIED = signed(1)  # it is known to have no words, or to be a word itself

# Where two notations are equally common in a document, the lower code names it.
SLASHED = signed(2)
UNDERSCORED = signed(3)
JOINED = signed(4)
BRACKETED = signed(5)
RELATION = signed(6)
ELEMENT = signed(7)
APPENDED = signed(8)
RECORD = signed(9)
OFFSETS = signed(10)
TUPLE = signed(11)
MAPPED = signed(12)
COLUMN = signed(13)
TABLE = signed(14)
LEADING = signed(15)
RUNNING = signed(16)
PARALLEL = signed(17)
LABELLED = signed(18)
COUNT = 19


@leaf
def tie(atom: Record, form: int, words: tuple[int, int], markup: tuple[int, int]) -> None:
    """Pair a tag with its words. The markup is all that belongs to the pair. Both are a first and a last atom."""
    atom.form = form
    atom.word_first, atom.word_last = words
    atom.markup_first, atom.markup_last = markup
    atom.column = 0
    atom.offset_start = atom.offset_end = -1
