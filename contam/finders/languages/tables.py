"""The tables of a count of languages. A *label* is a language's code, or a kind of line that is set aside."""

import pyarrow as pa

from contam.store.columns import COUNT, DOCUMENT, TEXT, TEXTS

AMOUNTS = ("lines", "bytes", "tokens", "documents", "mixed_documents")
SAMPLE = pa.schema({"label": TEXT, **DOCUMENT, "start": COUNT, "end": COUNT, "excerpt": TEXT, "draw": COUNT})
MIXED = pa.schema({**DOCUMENT, "languages": TEXTS, "tokens": pa.list_(COUNT)})  # the largest language first

COUNTS = pa.schema({**dict.fromkeys(AMOUNTS, COUNT), "source": TEXT, "label": TEXT})


def _led_by(column: str, schema: pa.Schema) -> pa.Schema:
    return pa.schema(sorted(schema, key=lambda field: field.name != column))


# What a chunk holds. A number leads each, because a leading string would be taken for the rows' owner.
CHUNK_TABLES = {"counts": COUNTS, "samples": _led_by("draw", SAMPLE), "mixed": _led_by("line", MIXED)}
