"""Remove the strings of dropped rows from where Arrow keeps them on: in dictionaries, views and padding."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.compute as pc

from contam.corpus.arrow_records import holds_strings
from contam.corpus.prose import could_hold_item


def without_leftovers(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Columns inside lists and structs are left as they are."""
    batches = map(_compacted, batches)
    coded = [number for number, kind in enumerate(schema.types) if pa.types.is_dictionary(kind) and holds_strings(kind)]
    if not coded:
        yield from batches
        return
    # A file has one dictionary for all its batches, which is known only after the last.
    categories = {number: _Categories(schema.types[number]) for number in coded}
    with TemporaryFile() as spool:
        with pa.ipc.new_stream(spool, schema) as writer:
            for rows in batches:
                writer.write_batch(rows)
                for number in coded:
                    categories[number].note(rows.column(number))
        spool.seek(0)
        dictionaries = {number: categories[number].dictionary() for number in coded}
        for rows in pa.ipc.open_stream(spool):
            for number in coded:
                column = _coded_by(dictionaries[number], rows.column(number))
                rows = rows.set_column(number, schema.field(number), column)
            yield rows


class _Categories:
    """The values of a dictionary, in their order. One that no row uses stays only if it is a mere label."""

    def __init__(self, kind: pa.DictionaryType) -> None:
        self._kind = kind
        self._is_used: dict[str | None, bool] = {}
        self._latest: pa.Array | None = None

    def note(self, column: pa.DictionaryArray) -> None:
        if self._latest is None or not column.dictionary.equals(self._latest):
            self._latest = column.dictionary
            for value in column.dictionary.to_pylist():
                self._is_used.setdefault(value, False)
        used = column.indices.drop_null().unique().to_pylist()
        self._is_used.update({column.dictionary[index].as_py(): True for index in used})

    def dictionary(self) -> pa.Array:
        values = [value for value, is_used in self._is_used.items() if is_used or not could_hold_item(value or "")]
        return pa.array(values, self._kind.value_type)


def _coded_by(dictionary: pa.Array, column: pa.DictionaryArray) -> pa.DictionaryArray:
    places = pc.index_in(column.dictionary.cast(pa.large_string()), dictionary.cast(pa.large_string()))
    indices = places.take(column.indices).cast(column.type.index_type)
    return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=column.type.ordered)


def _compacted(rows: pa.RecordBatch) -> pa.RecordBatch:
    rows = pa.concat_batches([rows])  # a slice would be padded with the bytes of the rows after it
    for number, field in enumerate(rows.schema):
        if field.type in (pa.string_view(), pa.binary_view()):
            rows = rows.set_column(number, field, pa.array(rows.column(number).to_pylist(), field.type))
    return rows
