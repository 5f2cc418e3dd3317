"""Read files with one word a line and a blank line after each sentence: CoNLL-U, CoNLL and IOB."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from contam.benchmarks.spec import Spec
from contam.benchmarks.table import Record, RecordTable, line_cutter
from contam.benchmarks.tagging import SPAN_TAG, task_of
from contam.errors import ContamError
from contam.user_files import decode, split_lines

_CONLLU = ("index", "tokens", "lemmas", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_BY_TASK = {"ner": "ner_tags", "chunking": "chunk_tags", "ud-pos": "upos", "ptb-pos": "pos_tags"}
_NOTE = re.compile(r"#\s*(sent_id|text)\s*=\s?(.*)")
_NO_WORD = re.compile(r"\d+[-.]\d+")  # CoNLL-U's ranges and empty nodes
_SPACED_CELL = re.compile(r"[^ \t]+")
_SAMPLE_BYTES = 20_000
_SAMPLE_ROWS = 100
_MOST_ROWS = 0.7  # the share of the sample that must look right

_Block = list[tuple[int, str]]  # lines between blank ones, with their numbers


@dataclass(slots=True)
class _Sentence:
    columns: list[list[str]]
    notes: Record
    first_line: int
    last_line: int


class _Layout:
    """How a file's lines divide into cells, going by most of them."""

    def __init__(self, lines: list[str]) -> None:
        body = [line for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
        self._tabbed = sum("\t" in line for line in body) > len(body) / 2
        widths = Counter(len(self.cells(line)) for line in body)
        self.width = widths.most_common(1)[0][0] if body else 0
        self._last_cells = {self.cells(line)[-1] for line in body} | {"O"}

    def cells(self, line: str) -> list[str]:
        if self._tabbed:
            return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
        return _SPACED_CELL.findall(line)

    def is_hashtag(self, cells: list[str], inside_sentence: bool) -> bool:
        """Say whether a line that starts with "#" holds a word, and is no comment."""
        if len(cells) != self.width:
            return False
        return self._tabbed or inside_sentence or cells[-1] in self._last_cells


def looks_like_conll(data: bytes) -> bool:
    """Say whether the lines are short and alike, and end in tags or are CoNLL-U's."""
    lines = data[:_SAMPLE_BYTES].decode("utf-8-sig", "replace").splitlines()
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")][:_SAMPLE_ROWS]
    has_blank_line = not all(map(str.strip, lines))
    if len(rows) == _SAMPLE_ROWS and not has_blank_line:
        return False
    needed = _MOST_ROWS * len(rows)
    return sum(map(_has_tag, rows)) > needed and sum(map(_is_short, rows)) > needed


def _has_tag(row: list[str]) -> bool:
    return any(SPAN_TAG.fullmatch(cell) or task_of([cell]) for cell in row[1:5])


def _is_short(row: list[str]) -> bool:
    return len(row) <= 4 or (len(row) <= len(_CONLLU) and row[0].isdigit())


def read_conll(path: Path, data: bytes, spec: Spec) -> RecordTable:
    lines = split_lines(decode(path, data))
    layout = _Layout(lines)
    sentences = list(_sentences(path, lines, layout))

    names = {name: column for column, name in enumerate(spec.columns[: layout.width])}
    if not names:
        names = _guess_names(sentences, layout.width)
    names |= {str(column + 1): column for column in range(layout.width)}

    records = [
        sentence.notes | {name: sentence.columns[column] for name, column in names.items()} for sentence in sentences
    ]
    firsts = [sentence.first_line for sentence in sentences]
    lasts = [sentence.last_line for sentence in sentences]
    return RecordTable(path, records, without=line_cutter(data, firsts, lasts), lines=firsts, typed=False)


def _sentences(path: Path, lines: list[str], layout: _Layout) -> Iterator[_Sentence]:
    for block in _blocks(lines):
        rows, notes = _read_block(path, block, layout)
        if not rows:
            continue
        first_line, _ = block[0]
        last_line, _ = block[-1]
        if last_line < len(lines) and not lines[last_line].strip():
            last_line += 1  # A sentence that is cut out takes its blank line with it.
        columns = [list(column) for column in zip(*rows, strict=True)]
        yield _Sentence(columns, notes, first_line, last_line)


def _blocks(lines: list[str]) -> Iterator[_Block]:
    def is_break(numbered: tuple[int, str]) -> bool:
        _, line = numbered
        return not line.strip() or "-DOCSTART-" in line

    for breaks, block in groupby(enumerate(lines, 1), is_break):
        if not breaks:
            yield list(block)


def _read_block(path: Path, block: _Block, layout: _Layout) -> tuple[list[list[str]], Record]:
    """Return the cells of each word, and the sentence's id and text if its comments give them."""
    rows: list[list[str]] = []
    notes = {}
    for number, line in block:
        if note := _NOTE.fullmatch(line):
            notes[note[1]] = note[2].rstrip()
            continue
        cells = layout.cells(line)
        if line.startswith("#") and not layout.is_hashtag(cells, inside_sentence=bool(rows)):
            continue
        if len(cells) != layout.width:
            raise ContamError(
                f"{path}:{number}: {len(cells)} columns, where other lines have {layout.width}. Repair it."
            )
        if layout.width == len(_CONLLU) and _NO_WORD.fullmatch(cells[0]):
            continue
        rows.append(cells)
    return rows, notes


def _guess_names(sentences: list[_Sentence], width: int) -> dict[str, int]:
    """Name the columns by what they hold."""
    numbered = width > 2 and all(cell.isdigit() for sentence in sentences for cell in sentence.columns[0])
    if numbered and width == len(_CONLLU):
        return {name: column for column, name in enumerate(_CONLLU)}
    word_column = 1 if numbered else 0
    names = {"tokens": word_column}
    tag_columns = range(word_column + 1, width)
    for column in tag_columns:
        tags = {tag for sentence in sentences for tag in sentence.columns[column]}
        if task := task_of(tags):
            names.setdefault(_BY_TASK[task], column)
        elif all(map(SPAN_TAG.fullmatch, tags)):
            names.setdefault("ner_tags", column)
    if len(names) == 1 and len(tag_columns) == 1:  # of an unknown tag set
        names["tags"] = tag_columns[0]
    return names
