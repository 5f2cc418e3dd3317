"""Make stored text fit to read: marked, cut in the middle if it is long, and with its escapes read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from contam.report.blocks import Passage
from contam.text.plain import unwrapped
from contam.wording import plural

Span = tuple[int, int]
Mark = tuple[int, int, str]
Pieces = Sequence[tuple[int, str]]  # the stretches of a text that are at hand, each after its offset

CUT = "cut"  # the kind of a stretch that stands for text left out

_LONGEST = 2400  # characters that are shown with no cut
_MARGIN, _OPENING, _CLOSING, _ANSWER = 200, 900, 600, 500  # what is kept of a longer text
_LEAST_CUT, _LONGEST_WORD = 120, 30
_HEX = "[0-9a-fA-F]"
# One character, as JSON, Python or HTML escapes it.
ESCAPE = (
    rf"(?<!\\)\\++(?:u[dD][89abAB]{_HEX}{{2}}\\++u{_HEX}{{4}}|u{_HEX}{{4}}|U{_HEX}{{8}}"
    rf"|x[c-fC-F]{_HEX}(?:\\++x[89abAB]{_HEX}){{1,3}})|&#(?:[0-9]{{3,7}}|[xX]{_HEX}{{2,6}});"
)
_ESCAPE = re.compile(ESCAPE)
_BROKEN_WORD = re.compile(rf"\S{{0,{_LONGEST_WORD}}}\s")
_LAST_WORD = re.compile(r"\s\S*\Z")
_TAIL_OF_ESCAPE = re.compile(rf"u?{_HEX}{{1,4}}(?=\\+u{_HEX}{{4}})")
_HEAD_OF_ESCAPE = re.compile(rf"(?<=u{_HEX}{{4}})\\+(?:u{_HEX}{{0,3}})?\Z")
# A line that is indented, has columns, or ends or begins as code does.
_LAID_OUT = re.compile(r"^(?: {2,}\S|\s*(?:def|class|import|from|return|>>>) )|\t|\S {3,}\S|[;{}]\s*$|\|.*\|")
_TABBED = re.compile(r"^[^\t\n]{1,40}\t", re.MULTILINE)
_LINE_BREAK = re.compile(r"\n|\\n")


def marked(pieces: Pieces, marks: Iterable[Mark], focus: Span, answer: Span | None = None) -> Passage:
    """Mark a text; later marks cover earlier ones. A long one keeps both ends of `focus`, and the start of `answer`."""
    marks = list(marks)
    stretches: list[tuple[str, str]] = []
    done = 0
    for start, text in _shown(pieces, focus, answer):
        if start > done:
            stretches.append((f" … {plural(start - done, 'character')} left out … " if stretches else "… ", CUT))
        stretches += _stretches(text, start, marks)
        done = start + len(text)
    last_start, last_text = pieces[-1]
    if done < max(focus[1], answer[0] + 1 if answer else 0):
        stretches.append((" … the run does not keep the rest", CUT))
    elif done < max(last_start + len(last_text), answer[1] if answer else 0):
        stretches.append((" …", CUT))
    readable = [(unescaped(text).replace("\r\n", "\n"), kind) for text, kind in stretches]
    whole = "".join(text for text, kind in readable if kind != CUT)
    return Passage(
        readable,
        is_code=is_laid_out(whole),
        has_columns=2 * len(_TABBED.findall(whole)) > whole.count("\n") >= 2,
        was_escaped=any(unescaped(text) != text for text, _ in stretches),
    )


def unescaped(text: str) -> str:
    """Read the escapes of visible characters beyond ASCII. The others stay, since they may be what the code means."""
    return _ESCAPE.sub(_character, text) if "\\" in text or "&#" in text else text


def is_laid_out(text: str) -> bool:
    """Say whether a text is code or columns, which need a fixed font."""
    lines = [line for line in _LINE_BREAK.split(text) if line.strip()]
    laid_out = sum(_LAID_OUT.search(line) is not None for line in lines)
    return laid_out >= 2 and 3 * laid_out >= len(lines)


def _character(escape: re.Match[str]) -> str:
    character = unwrapped(escape[0])
    return character if character.isprintable() and not character.isascii() else escape[0]


def _shown(pieces: Pieces, focus: Span, answer: Span | None) -> Iterator[tuple[int, str]]:
    """Yield the stretches to show, each after its offset."""
    windows = _windows(pieces, focus, answer)
    for offset, text in pieces:
        for start, end in windows:
            first, last = max(0, start - offset), max(0, end - offset)
            part = text[first:last]
            # Neither half a word nor half an escape is worth showing, but a copy's first word is.
            if offset + first and (broken := _BROKEN_WORD.match(part) or _TAIL_OF_ESCAPE.match(part)):
                skipped = 0 if 0 <= focus[0] - offset - first < broken.end() else broken.end()
                first, part = first + skipped, part[skipped:]
            if last < len(text) or offset < pieces[-1][0]:
                part = part[:-_LONGEST_WORD] + _LAST_WORD.sub("", part[-_LONGEST_WORD:])
            if part := _HEAD_OF_ESCAPE.sub("", part):
                yield offset + first, part


def _windows(pieces: Pieces, focus: Span, answer: Span | None) -> list[Span]:
    first, last = min(*focus, *(answer or focus)) - _MARGIN, max(*focus, *(answer or focus)) + _MARGIN
    if last - first <= _LONGEST:
        start = max(pieces[0][0], min(first, pieces[-1][0] + len(pieces[-1][1]) - _LONGEST))
        return [(start, start + _LONGEST)]
    wanted = [(focus[0] - _MARGIN, focus[0] + _OPENING), (focus[1] - _CLOSING, focus[1] + _MARGIN)]
    if answer:
        wanted.append((answer[0] - _MARGIN, answer[0] + _ANSWER))
    windows: list[Span] = []
    for start, end in sorted(wanted):
        if windows and start < windows[-1][1] + _LEAST_CUT:
            windows[-1] = (windows[-1][0], max(end, windows[-1][1]))
        else:
            windows.append((start, end))
    return windows


def _stretches(text: str, offset: int, marks: Sequence[Mark]) -> Iterator[tuple[str, str]]:
    kinds = [""] * len(text)
    for start, end, kind in marks:
        start, end = max(0, start - offset), min(len(text), end - offset)
        if start < end:
            kinds[start:end] = [kind] * (end - start)
    start = 0
    for kind, run in groupby(kinds):
        end = start + len(list(run))
        yield text[start:end], kind
        start = end
