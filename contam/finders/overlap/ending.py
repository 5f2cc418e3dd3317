"""Keep the end of a copy, or its answer, that lies beyond a match's excerpt."""

from contam.finders.answers.page import Span
from contam.store.rows import Row

_BEFORE, _AFTER = 600, 500  # characters


def ending_columns(text: str, excerpt_end: int, end: int, answer: Span | None) -> Row:
    """Return `ending` and `ending_start`, which are null if the excerpt reaches far enough."""
    focus, last = (max(end, answer[0]), max(end, answer[1])) if answer else (end, end)
    if min(last, focus + _AFTER) <= excerpt_end:
        return {"ending": None, "ending_start": None}
    start = max(excerpt_end, focus - _BEFORE)
    return {"ending": text[start : focus + _AFTER], "ending_start": start}
