"""Widen a passage to whole sentences, and see whether it is put as a task.

An encyclopedia has the words of many a quiz question, but it does not ask it.
"""

import math
import re

from contam.finders.answers.code import plain_name
from contam.finders.answers.page import Span

FORM_SIGNS = ("asked alike", "not asked", "asked anew", "left open", "longer text", "shorter text", "overhang", "name")

_REACH = 240  # characters by which a passage may grow at each end
# The end of a sentence, of a line that is not just wrapped, or of a string in JSON.
_END = re.compile(r"""[.?!](?=["'”’)*]*(?:\s|\\n|\Z))|[。？！]|(?=\r?\n[ \t]*+[^a-z]|\\n|"\s*[,}\]]|\Z)""")
_START = re.compile(r"""[.?!]["'”’)*]*\s+|[。？！]|\n[ \t]*+(?![a-z])|\\n|":\s*"|\A""")
_QUESTION_MARK = re.compile(r"[?？؟]")


def whole_sentences(text: str, start: int, end: int) -> Span:
    opening = max(0, start - _REACH)
    for found in _START.finditer(text, opening, start + 1):
        opening = found.end() if found.end() <= start else opening
    closing = _END.search(text, end, end + _REACH)
    return opening, closing.end() if closing else end


def form_signs(question: str, function: str, text: str, passage: Span, sentences: Span) -> list[float]:
    """Return the `FORM_SIGNS` of a passage. `function` is the one that the item asks for, if it is code."""
    said = text[sentences[0] : sentences[1]]
    was_asked, is_asked = bool(_QUESTION_MARK.search(question)), bool(_QUESTION_MARK.search(said))
    stretch = math.log((len(said) + 20) / (len(question) + 20))
    return [
        was_asked and is_asked,
        was_asked and not is_asked,
        is_asked and not was_asked,
        said.rstrip().endswith((":", "_", "...", "…")),
        max(stretch, 0),
        max(-stretch, 0),
        math.log((len(said) + 20) / (passage[1] - passage[0] + 20)),
        _name_kept(function, text, sentences) if function else 0,
    ]


def _name_kept(function: str, text: str, sentences: Span) -> float:
    """Weigh a function's name by its length, if the text around defines or calls it, in any language's style."""
    name = plain_name(function)
    around = plain_name(text[max(0, sentences[0] - _REACH) : sentences[1] + _REACH])
    return math.log(len(name)) if f" {name}(" in around else 0
