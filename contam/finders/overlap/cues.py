"""The signs by which a text presents some words as an answer."""

import re

from contam.finders.overlap.page import HitPage
from contam.text.plain import tokens

CLOSE = 12  # tokens within which even a weak marker counts


def _vocabulary(words: str) -> frozenset[bytes]:
    return frozenset(word.encode() for word in tokens(words))


# These announce an answer even after some working. LaTeX's \boxed loses its "b" to the escape.
_STRONG = _vocabulary(r"answer ans answerkey \boxed respuesta antwort resposta risposta")
_STRONG |= {word.encode() for word in ("答", "re\u0301ponse", "ответ")}  # spelt as tokens, which spares loading a table
_MARKERS = _STRONG | _vocabulary(
    "answers key solution label target output result correct gold response completion assistant gpt model inst a"
)
_FILLERS = _vocabulary("is was be the therefore option choice letter text key index idx content value ist es est")
_FILLERS |= {word.encode() for word in "案是为"}
_NEXT_QUESTION = re.compile(r"""[?？]|(?:\b|\\n)(?:Q|(?i:question|problem))\W{0,2}\d*\\?["']?:|\}[\s,]*\{\s*\\?["']""")
_ASKS = (re.compile("[?？]"), 300), (re.compile(r"[\s(][Bb][.)] "), 1500)  # within so many characters
_ENUMERATES = re.compile(r"[.):][ \t]+$|[.,]$")  # "3. Next", "B) Next", and the 3 of 3.5
_TICK = re.compile(r"[✓✔✅☑*]|\[[xX]\]|<(?:b|strong|mark|u)>|\W(?i:correct)\b")


def marker_of(page: HitPage, at: int, first: int, close: int, ignored: bytes = b"") -> int | None:
    """Return the marker, from token `first` on, that points at token `at`. Past `close`, only a strong one counts."""
    if "####" in page.gap(at):
        return at
    for word in reversed(page.words(max(first, at - 5), at)):
        at -= 1
        is_marker = word in _STRONG or (word in _MARKERS and at < close and word != ignored)
        if is_marker and (word != b"a" or re.match(r"""["']?:""", page.gap(at + 1))):
            return at
        if word not in _FILLERS:
            break
    return None


def has_marker(page: HitPage, first: int, ignored: bytes = b"") -> bool:
    """Say whether an answer, right or wrong, is announced just after token `first`."""
    marked = (at for at, word in enumerate(page.words(first, first + CLOSE), first) if word in _MARKERS)
    return any(
        marker_of(page, at + 1, at, at + 1, ignored) is not None and same_question(page, first, at + 1) for at in marked
    )


def same_question(page: HitPage, first: int, last: int) -> bool:
    """Say whether no other question or record begins among tokens `first` up to `last`."""
    return first >= last or not _NEXT_QUESTION.search(page.text, *page.span(first, last))


def ends_a_question(page: HitPage, marker: int) -> bool:
    """Say whether a marker follows a question of its own, as a quiz's key does and a record's first field does not."""
    start = page.span(marker, marker + 1)[0]
    asked = (sign.search(page.text, max(0, start - back), start) for sign, back in _ASKS)
    return not page.gap(marker).endswith(('"', "'")) and any(asked)


def stands_alone(page: HitPage, at: int, words: list[bytes], inline: bool) -> bool:
    """Say whether a word next to the input is an answer, and not a list's numbering or the start of a sentence."""
    end = at + len(words)
    gap = page.gap(end)
    if page.breaks(end):
        return not gap.startswith(":")
    if len(words) == 1 and (words[0].isdigit() or len(words[0]) == 1):
        return inline and not _ENUMERATES.match(gap) and (words[0].isdigit() or gap != " ")
    return inline or gap != " " or len(b"".join(words)) > 3


def is_ticked(page: HitPage, first: int, last: int) -> bool:
    """Say whether a choice has a tick, a star or bold type right beside it, on its line."""
    start, end = page.span(first, last)
    before = page.text[max(0, start - 12) : start].rpartition("\n")[2]
    after = page.text[end : end + 12].partition("\n")[0]
    return bool(_TICK.search(before) or _TICK.search(after))


def lettered(page: HitPage, low: int, high: int) -> int | None:
    """Return the last label of a list labelled A, B and so on."""
    labels: list[int] = []
    for at, word in enumerate(page.words(low, high), low):
        if word == bytes([ord("a") + len(labels)]) and page.gap(at + 1)[:1] in ".):" and "\n" not in page.gap(at + 1):
            labels.append(at)
    return labels[-1] if len(labels) > 1 else None
