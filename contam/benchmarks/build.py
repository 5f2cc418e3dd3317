"""Make items of a table's records."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from contam.benchmarks.answer_keys import HIDDEN, TextsByRow, resolve_keys
from contam.benchmarks.choices import ChoiceList, choices_of, listed_choices
from contam.benchmarks.fields import Columns, Roles, assign_roles
from contam.benchmarks.item import Item
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import RecordTable
from contam.benchmarks.tagging import tagged
from contam.benchmarks.usual import TURNS, plain
from contam.benchmarks.values import literal, text_of, texts_of
from contam.errors import ContamError
from contam.progress import log

Texts = tuple[str, ...]


def build_items(table: RecordTable, spec: Spec, first_row: int, subset: str) -> tuple[list[Item], Roles]:
    """Return one item for each record, and the fields that they were made of."""
    columns = Columns(table)
    roles = assign_roles(columns, spec)
    words, tags = _words_and_tags(columns, roles, spec)
    choices = _choices(columns, roles.choices, spec)
    inputs = _inputs(columns, roles, words)
    if spec.input_until:
        inputs = [re.split(spec.input_until, text, maxsplit=1)[0] for text in inputs]
    if spec.choices_after and not choices:
        inputs, choices = _split_off_choices(inputs, re.compile(spec.choices_after))
    answers = _answers(columns, roles.answer, choices, spec)
    if spec.cloze:
        _move_gaps_to_answers(inputs, answers, re.compile(spec.cloze))
    ids = _joined(columns, roles.id, "/")
    contexts = _joined(columns, roles.context)
    subsets = _joined(columns, roles.subset, "/")
    turns = _turns(columns, roles.input)
    signatures = _joined(columns, roles.signature)
    tests = _joined(columns, roles.tests)

    items = []
    for position, record in enumerate(table.records):
        row = first_row + position
        item = Item(
            id=ids[position].strip() or str(row),
            row=row,
            input=inputs[position],
            choices=choices[position].texts if choices else (),
            answers=answers[position],
            context=contexts[position],
            subset=subsets[position] or subset,
            words=words[position],
            tags=tags[position],
            turns=turns[position],
            signature=signatures[position],
            tests=tests[position],
            record=record,
        )
        items.append(item)
    return items, roles


def _joined(columns: Columns, fields: Sequence[str], between: str = "\n") -> list[str]:
    """Return, for each record, the text of some fields as one."""
    if not fields:
        return [""] * len(columns.table.records)
    by_field = [list(map(text_of, columns[field])) for field in fields]
    if len(by_field) == 1:
        return by_field[0]
    return [between.join(filter(None, texts)) for texts in zip(*by_field, strict=True)]


def _inputs(columns: Columns, roles: Roles, words: Sequence[Texts]) -> list[str]:
    inputs = _joined(columns, roles.input)
    if roles.tags:
        return [text or " ".join(sentence) for text, sentence in zip(inputs, words, strict=True)]
    _check_inputs(columns, roles.input, inputs)
    return inputs


def _turns(columns: Columns, fields: Sequence[str]) -> list[Texts]:
    """Return the turns of each input that has several."""
    if len(fields) != 1 or plain(fields[0].split(".")[0]) not in TURNS:
        return [()] * len(columns.table.records)
    by_record = (texts_of(value) if isinstance(value, list) else [] for value in columns[fields[0]])
    return [tuple(turns) if len(turns) > 1 else () for turns in by_record]


def _check_inputs(columns: Columns, fields: Sequence[str], inputs: list[str]) -> None:
    """Refuse records that lack their input, and warn of those in which it is empty."""
    table = columns.table
    names = ", ".join(fields)
    if not any(map(str.strip, inputs)):
        raise ContamError(
            f"{table.path}: {names} holds no text. The fields are: {columns.listing()}. "
            "Name the right one with --input-field."
        )
    blank = [position for position, text in enumerate(inputs) if not text]
    for position in blank:
        if all(columns[field][position] != "" for field in fields):
            present = ", ".join(table.records[position])
            raise table.error(position, f"no text in {names}. It has: {present}. Repair or remove it.")
    if blank:  # They keep their rows, by which scores are joined.
        log.warning(f"{table.place(blank[0])}: {names} is empty. Such items ({len(blank):,}) cannot be judged.")


def _split_off_choices(inputs: list[str], heading: re.Pattern[str]) -> tuple[list[str], list[ChoiceList]]:
    """Separate each question from the choices that are listed in it, below a heading."""
    if not any(map(heading.search, inputs)):
        return inputs, []
    questions = []
    choices = []
    for text in inputs:
        question, *rest = heading.split(text, maxsplit=1)
        questions.append(question)
        choices.append(listed_choices(rest[-1]) if rest else ChoiceList())
    return questions, choices


def _move_gaps_to_answers(inputs: list[str], answers: list[Texts], cloze: re.Pattern[str]) -> None:
    for position, text in enumerate(inputs):
        if gap := cloze.search(text):
            inputs[position] = text[: gap.start()] + text[gap.end() :]
            answers[position] = (_captured(gap),)


def _captured(match: re.Match[str]) -> str:
    """Return the last group that matched, or the whole match if there is none."""
    return match[match.lastindex or 0]


def _split_values(columns: Columns, field: str, spec: Spec) -> list[Any]:
    """Return a field's values, cut into lists if the spec gives it a separator."""
    separator = next((mark for name, mark in spec.separators.items() if plain(name) == plain(field)), "")
    if not separator:
        return columns[field]
    return [
        [part.strip() for part in value.split(separator)] if isinstance(value, str) else value
        for value in columns[field]
    ]


def _choices(columns: Columns, fields: Sequence[str], spec: Spec) -> list[ChoiceList]:
    """Return each record's choices, or an empty list if no field holds any."""
    if not fields:
        return []
    if len(fields) > 1:
        return _choices_in_columns(columns, fields)
    choices = []
    for position, value in enumerate(_split_values(columns, fields[0], spec)):
        found = choices_of(literal(value))
        if found is None:
            raise columns.table.error(
                position,
                f"{fields[0]!r} is not a list of choices. Name its separator under `separators` in a spec, "
                "or load it without choices: --choices-field ''.",
            )
        choices.append(found)
    return choices


def _choices_in_columns(columns: Columns, fields: Sequence[str]) -> list[ChoiceList]:
    choices = []
    for cells in zip(*(columns[field] for field in fields), strict=True):
        texts = list(map(text_of, cells))
        while texts and not texts[-1].strip():  # a question with fewer choices
            texts.pop()
        choices.append(ChoiceList(tuple(texts)))
    return choices


def _answers(columns: Columns, fields: Sequence[str], choices: list[ChoiceList], spec: Spec) -> list[Texts]:
    """Return each record's accepted answers, from its marked choices and from every answer field."""
    sources = [_answers_in_field(columns, field, choices, spec) for field in fields]
    if any(row.right for row in choices):
        sources.insert(0, [list(row.right) for row in choices])
    if not sources:
        return [()] * len(columns.table.records)
    merged = sources[0] if len(sources) == 1 else [list(chain(*parts)) for parts in zip(*sources, strict=True)]
    if spec.short_answer:
        _add_short_answers(merged, re.compile(spec.short_answer))
    return [tuple(dict.fromkeys(row)) if len(row) > 1 else tuple(row) for row in merged]


def _answers_in_field(columns: Columns, field: str, choices: list[ChoiceList], spec: Spec) -> TextsByRow:
    table = columns.table
    values = _split_values(columns, field, spec)
    if not table.typed:
        values = [literal(value) if str(value).startswith(("['", '["')) else value for value in values]
    if choices and not spec.labels:
        return resolve_keys(table, field, values, choices, spec.answer_is)

    rows = list(map(texts_of, values))
    names = _label_names(table, field, spec)
    # -1 hides a test label, but is a fine answer to a sum, unless every row has it.
    if names or "label" in plain(field):
        names.setdefault("-1", [])
        return [_spelt_out(row, names) for row in rows]
    if len(rows) > 1 and all(row and row[0] in HIDDEN for row in rows):
        return [[] for _ in rows]
    return rows


def _add_short_answers(rows: TextsByRow, pattern: re.Pattern[str]) -> None:
    """Accept the result of a worked solution as an answer too."""
    for row in rows:
        match = pattern.search(row[0]) if row else None
        if match and _captured(match):
            row.append(_captured(match))


def _label_names(table: RecordTable, field: str, spec: Spec) -> dict[str, list[str]]:
    """Map each value that a field stores to the texts that it stands for."""
    labels = spec.labels or table.names.get(field, ())
    pairs = labels.items() if isinstance(labels, Mapping) else enumerate(labels)
    return {str(value): [names] if isinstance(names, str) else names for value, names in pairs}


def _spelt_out(labels: list[str], names: Mapping[str, list[str]]) -> list[str]:
    texts = []
    for label in labels:
        texts += names.get(label.strip().removesuffix(".0"), [label])
    return texts


def _words_and_tags(columns: Columns, roles: Roles, spec: Spec) -> tuple[list[Texts], list[Texts]]:
    table = columns.table
    if not roles.tags:
        return [()] * len(table.records), [()] * len(table.records)
    names = _label_names(table, roles.tags[0], spec)
    stored = zip(columns[roles.words[0]], columns[roles.tags[0]], strict=True)
    sentences = [
        tagged(table, position, literal(words), literal(tags), names) for position, (words, tags) in enumerate(stored)
    ]
    return [words for words, _ in sentences], [tags for _, tags in sentences]
