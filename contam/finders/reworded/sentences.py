"""Widen a passage to whole sentences, and see whether it is put as a task.

An encyclopedia has the words of many a quiz question, but it does not ask it.
"""

import math
import re

from contam.finders.answers.code import plain_name
from contam.finders.answers.page import Span

FORM_SIGNS = ("no task", "longer text", "shorter text", "overhang", "name")

_REACH = 240  # characters by which a passage may grow at each end
# The end of a sentence, of a line that is not just wrapped, or of a string in JSON.
_END = re.compile(r"""[.?!](?=["'”’)*]*(?:\s|\\n|\Z))|[。？！]|(?=\r?\n[ \t]*+[^a-z]|\\n|"\s*[,}\]]|\Z)""")
_START = re.compile(r"""[.?!]["'”’)*]*\s+|[。？！]|\n[ \t]*+(?![a-z])|\\n|":\s*"|\A""")
_ORDERS = (
    "add answer calculate choose complete compose compute convert create define describe determine develop draft "
    "estimate evaluate explain express figure fill find give help identify implement list name please prove provide "
    "select show simplify solve state tell work write"
)
_TASK = re.compile(
    r"(?<![\s(,])\s?[?؟](?![\w,])|？"  # and not a question mark that stands for a lost letter
    r"|(?:\s\w+:|\.\.\.|…)\s*\Z|___"
    rf"|(?:\A|[.,:\]$]\s|\n)\s*(?:{'|'.join(_ORDERS.split())})\b",
    re.IGNORECASE,
)
_REPLY = re.compile(r"""(?:\\n|\W){0,8}(?:(?-i:A)[.):]\s|(?:answer|response|solution|options|choices)\W{0,2}:)""", re.I)
_OPERATOR = re.compile(
    r"[=+^*/<>≤≥×÷·√]|\\(?:cdot|times|div|d?frac|sqrt|[lg]eq?)\b|\b(?:plus|times|equals?|divided|product|sum)\b"
)
_FORMULA = 4  # operators


def whole_sentences(text: str, start: int, end: int) -> Span:
    opening = max(0, start - _REACH)
    for found in _START.finditer(text, opening, start + 1):
        opening = found.end() if found.end() <= start else opening
    closing = _END.search(text, end, end + _REACH)
    return opening, closing.end() if closing else end


def is_task(text: str, span: Span) -> bool:
    """Say whether some sentences ask, order or leave a blank, or have choices or an answer after them."""
    return bool(_TASK.search(text[span[0] : span[1]]) or _REPLY.match(text, span[1]))


def lacks_formulas(question: str, said: str) -> bool:
    """Say whether an item is much a matter of formulas, whose symbols are no tokens, and a passage has next to none."""
    wanted = len(_OPERATOR.findall(question))
    return wanted >= _FORMULA and _FORMULA * len(_OPERATOR.findall(said)) < wanted


def form_signs(question: str, function: str, text: str, words: Span, sentences: Span) -> list[float]:
    """Return the `FORM_SIGNS` of a passage. `function` is the one that the item asks for, if it is code."""
    length = sentences[1] - sentences[0] + 20
    stretch = math.log(length / (len(question) + 20))
    return [
        not is_task(text, sentences),
        max(stretch, 0),
        max(-stretch, 0),
        math.log(length / (words[1] - words[0] + 20)),
        _name_kept(function, text, sentences) if function else 0,
    ]


def _name_kept(function: str, text: str, sentences: Span) -> float:
    """Weigh a function's name by its length, if the text around defines or calls it, in any language's style."""
    name = plain_name(function)
    around = plain_name(text[max(0, sentences[0] - _REACH) : sentences[1] + _REACH])
    return math.log(len(name)) if f" {name}(" in around else 0
