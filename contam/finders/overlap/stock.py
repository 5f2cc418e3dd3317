"""Tell a stock question, which ordinary text asks too, from one that only its benchmark would."""

from collections.abc import Sequence

_FEW_WORDS = 6
_ENOUGH_WORDS = 9
_RARE_LETTERS = 11  # a word this long says as much as two

# Function words, and the words in which quizzes frame their questions. In other languages, length decides.
_COMMON = frozenset(
    b"""
    a about above after all also an and any are as at be because been before being below best between both but by can
    could d did do does doing don each for from had has have he her here him his how i if in into is it its just ll m
    may me might more most much must my no not of on one only or other our re s she should so some such t than that the
    their them then there these they this those to true us ve was we were what when where which who whom whose why will
    with would yes you your
    according accurate answer apply author choice choose closest conclusion correct correctly define defined describe
    describes description example except explain explains explanation false following follows given happen happened
    happens idea incorrect inferred known least likely main mean meaning means next option options paragraph passage
    point probably problem purpose question reason result right select sentence shown statement statements story
    summary text think title topic value way word wrong
    """.split()
)


def is_stock(words: Sequence[bytes], length: float, has_choices: bool) -> bool:
    """Judge a short input of `length` words. With choices it says less, so more of them count as stock."""
    particular = sum(2 if len(word) >= _RARE_LETTERS else 1 for word in words if word not in _COMMON)
    if has_choices:
        return length <= _FEW_WORDS or particular <= 2
    return particular == 0 and length < _ENOUGH_WORDS
