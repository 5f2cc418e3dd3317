"""Find the items in nested JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from contam.benchmarks.spec import Spec
from contam.benchmarks.table import Record
from contam.benchmarks.usual import input_names, plain
from contam.errors import ContamError

Route = tuple[str | int | None, ...]  # the keys and positions that lead to a value; None stands for every key
_RoutedRecords = Iterator[tuple[Route, Record]]

_DEEPEST = 8


class JsonWalk:
    """Finds the items of one file. Each inherits the text around it, as SQuAD's questions do their passage."""

    def __init__(self, path: Path, spec: Spec) -> None:
        self._path = path
        self._start = tuple(spec.records.split(".")) if spec.records else ()
        self._input_names = input_names(spec)
        # Passages and choices have a `text` too, so it is no sure sign of an item.
        self._sure_names = self._input_names if spec.input else self._input_names - {"text"}

    def items(self, values: list[Any], by_line: bool) -> Iterator[tuple[int, Route, Record]]:
        """Yield each item: which of `values` holds it, the route to it there, and its record."""
        spellings: set[str] = set()  # of an input's name, which spare most lines the walk
        for number, value in enumerate(values):
            if by_line and not self._start and type(value) is dict and not spellings.isdisjoint(value):
                yield number, (), value
                continue
            value = self._go_to_start(value)
            if isinstance(value, dict):
                spellings.update(key for key in value if plain(key) in self._sure_names)
            for route, record in self._in_value(value, self._start, {}, is_whole_file=not by_line):
                yield number, route, record

    def _go_to_start(self, value: Any) -> Any:
        for key in self._start:
            if not isinstance(value, dict) or key not in value:
                keys = ", ".join(value) if isinstance(value, dict) else "none"
                raise ContamError(f"{self._path}: no key {key!r}. Its keys are: {keys}. Correct the spec's `records`.")
            value = value[key]
        return value

    def _in_value(self, value: Any, route: Route, inherited: Record, is_whole_file: bool = False) -> _RoutedRecords:
        if len(route) > 2 * _DEEPEST:  # A level is a key and a position.
            raise ContamError(f"{self._path}: the items are nested over {_DEEPEST} levels deep. Flatten them.")
        if isinstance(value, list):
            yield from self._in_list(value, route, inherited)
        elif not isinstance(value, dict):
            yield route, {**inherited, "text": value}
        elif is_whole_file and self._has_input(value) and (rows := _rows_of_columns(value)):
            for row in rows:
                yield (*route, None, row), {key: column[row] for key, column in value.items()}
        elif keys := self._keys_to_items(value, is_whole_file):
            yield from self._in_container(value, keys, route, inherited)
        else:
            yield route, {**inherited, **value}

    def _in_list(self, members: list[Any], route: Route, inherited: Record) -> _RoutedRecords:
        for position, member in enumerate(members):
            if isinstance(member, list) and not all(isinstance(inner, dict) for inner in member):
                raise ContamError(f"{self._path}: item {position + 1} is a bare list. Make each item an object.")
            yield from self._in_value(member, (*route, position), inherited)

    def _in_container(self, value: Record, keys: list[str], route: Route, inherited: Record) -> _RoutedRecords:
        """Walk an object that is no item, but has items below `keys`."""
        if self._is_keyed_by_id(value, keys):
            for key, member in value.items():
                with_id = {**inherited, "id": key} if self._has_input(member) else inherited
                yield from self._in_value(member, (*route, key), with_id)
            return
        if len(keys) > 1:
            raise ContamError(
                f"{self._path}: there are items under each of: {', '.join(keys)}. "
                f'Choose one in a spec, as in: records = "{keys[-1]}".'
            )
        yield from self._in_value(value[keys[0]], (*route, keys[0]), inherited | self._texts_to_inherit(value))

    def _texts_to_inherit(self, container: Record) -> Record:
        texts = {}
        for key, value in container.items():
            name = "context" if key == "text" else key
            if isinstance(value, str) and plain(name) != "id" and plain(name) not in self._input_names:
                texts[name] = value
        return texts

    def _keys_to_items(self, value: Record, is_whole_file: bool) -> list[str]:
        """Return the keys that lead to items, or none if `value` is an item itself."""
        sure = self._sure_names
        if not is_whole_file and _has_any(value, sure):
            return []
        keys = [key for key, member in value.items() if plain(key) not in sure and _holds_any(member, sure)]
        if keys or not is_whole_file or self._has_input(value):
            return keys
        # The items must be somewhere in this file, so weaker signs will do.
        with_text = [key for key, member in value.items() if _holds_any(member, self._input_names)]
        lists = [key for key, member in value.items() if isinstance(member, list) and member]
        lists_of_objects = [key for key in lists if isinstance(value[key][0], dict)]
        return with_text or lists_of_objects or lists

    def _is_keyed_by_id(self, value: Record, keys: list[str]) -> bool:
        """Tell a map of ids, in which every value leads to items, from {"data": {...}, "info": {...}}."""
        if not all(isinstance(member, dict) for member in value.values()):
            return False
        return len(keys) > 1 or self._has_input(value[keys[0]])

    def _has_input(self, value: Record) -> bool:
        return _has_any(value, self._input_names)


def _has_any(value: Record, names: set[str]) -> bool:
    return not names.isdisjoint(map(plain, value))


def _holds_any(value: Any, names: set[str], depth: int = _DEEPEST) -> bool:
    """Say whether `value`, or an object inside it, has one of these keys."""
    if depth == 0 or not isinstance(value, dict | list):
        return False
    if isinstance(value, dict) and _has_any(value, names):
        return True
    members = value.values() if isinstance(value, dict) else value
    return any(_holds_any(member, names, depth - 1) for member in members)


def _rows_of_columns(value: Record) -> Sequence[str | int]:
    """Return the rows of a table that is stored column by column, as pandas and `datasets` do."""
    rows, *others = map(_row_keys, value.values())
    is_table = all(other == rows for other in others) and all(str(row).isdigit() for row in rows)
    return rows if is_table else []


def _row_keys(column: Any) -> Sequence[str | int]:
    if isinstance(column, dict):
        return list(column)
    if isinstance(column, list):
        return range(len(column))
    return []
