"""Keep the text around a match, as its evidence."""

from contam.finders.answers.page import Span
from contam.store.rows import Row

MARGIN = 160  # characters on each side
_LONGEST = 3000
_BEFORE_ENDING, _AFTER_ENDING = 600, 500


def evidence_columns(text: str, start: int, end: int, answer: Span | None) -> Row:
    """Return the columns that say where a match and its answer are, and what stands there."""
    answer_start, answer_end = answer or (None, None)
    opening = start if answer is None else min(start, max(answer[0], start - _LONGEST // 3))
    first = max(0, opening - MARGIN)
    return {
        "start": start,
        "end": end,
        "answer_found": answer is not None,
        "answer_start": answer_start,
        "answer_end": answer_end,
        "excerpt": text[first : min(max(end, answer_end or 0) + MARGIN, first + _LONGEST)],
        "excerpt_start": first,
        **_ending_columns(text, first + _LONGEST, end, answer),
    }


def _ending_columns(text: str, excerpt_end: int, end: int, answer: Span | None) -> Row:
    """Keep the end of a copy, or its answer, that lies beyond the excerpt. They are null if it reaches far enough."""
    focus, last = (max(end, answer[0]), max(end, answer[1])) if answer else (end, end)
    if min(last, focus + _AFTER_ENDING) <= excerpt_end:
        return {"ending": None, "ending_start": None}
    start = max(excerpt_end, focus - _BEFORE_ENDING)
    return {"ending": text[start : focus + _AFTER_ENDING], "ending_start": start}
