"""Cut the text that is not in English into passages that could each be a translated item."""

import re
from collections.abc import Iterator

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.answers.page import Span
from contam.finders.languages.identifier import FIRST_LANGUAGE, label_names, label_pieces
from contam.finders.languages.kinds import ENGLISH_CODE
from contam.finders.languages.sorting import sort_lines

_LONGEST = 900  # characters; a longer line is taken apart at its questions
_LEAD = 400  # characters before such a question that may belong to it
_SENTENCE = re.compile(r"[^.!?。！？؟]+[.!?。！？؟]*")
_ASKS = re.compile(r"[?？؟]|___|(?:[:：…]|\.\.\.)\Z|か。|[\u0e00-\u0eff]")  # Thai and Lao ask with no mark
_QUESTION_MARKS = "?？؟"
_CHOICE = re.compile(r"\s*\(?[AaА1][.):．）]")
_NUMBER = re.compile(r"\d+")


def foreign_passages(batch: Batch, only_tasks: bool) -> Iterator[tuple[int, str, Span]]:
    """Yield the document, its text and the characters of each passage.

    With `only_tasks`, one must be like a task, or have choices after it. Most prose does not.
    """
    for document, text, start, end in _foreign_lines(batch):
        for span in _passages(text, start, end):
            is_line = span == (start, end)
            if not only_tasks or is_like_a_task(text[span[0] : span[1]], is_line) or _CHOICE.match(text, span[1]):
                yield document, text, span


def is_like_a_task(text: str, is_whole: bool = True) -> bool:
    """Say whether a text asks something, or is a problem with numbers in it, whatever its language."""
    return bool(_ASKS.search(text)) or (is_whole and len(_NUMBER.findall(text)) > 1 and text.endswith((".", "。", "$")))


def _foreign_lines(batch: Batch) -> Iterator[tuple[int, str, int, int]]:
    pieces = sort_lines(batch)
    labels = label_pieces(batch.data, pieces)
    is_foreign = (labels >= FIRST_LANGUAGE) & (labels != label_names().index(ENGLISH_CODE))
    is_foreign |= labels == label_names().index("unclear")  # as a short question often is
    document, text, byte, character = -1, "", 0, 0
    for piece in np.flatnonzero(is_foreign).tolist():
        start, end = pieces.starts[piece : piece + 2].tolist()
        line = batch.data[start:end].decode()
        if labels[piece] < FIRST_LANGUAGE and line.isascii() and "?" not in line:
            continue
        if pieces.documents[piece] != document:
            document = pieces.documents.item(piece)
            text, byte, character = batch.text(document), batch.offsets.item(document), 0
        character += len(batch.data[byte:start].decode())
        byte = start
        yield document, text, character + len(line) - len(line.lstrip()), character + len(line.rstrip())


def _passages(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield a line, or in a long one some sentences at a time. An answer on the same line is left off."""
    sentences = [found.span() for found in _SENTENCE.finditer(text, start, end)]
    questions = [span for span in sentences if text[span[1] - 1] in _QUESTION_MARKS]
    if end - start <= _LONGEST:
        yield start, end
        if questions and end - questions[-1][1] > (end - start) // 4:
            yield start, questions[-1][1]
        return
    for opening, closing in questions:
        lead = next(first for first, _ in sentences if first >= opening - _LEAD)
        yield from sorted({(lead, closing), (opening, closing)})
    while sentences:
        opening = sentences[0][0]
        count = max(1, sum(closing - opening <= _LEAD for _, closing in sentences))
        yield opening, sentences[count - 1][1]
        sentences = sentences[count:]
