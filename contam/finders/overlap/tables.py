"""The tables that the search for copies writes."""

import pyarrow as pa

from contam.store.columns import COUNT, DOCUMENT, EVIDENCE, FLAG, NUMBER, SPANS, TEXT

MATCHES = pa.schema(
    {
        "benchmark": TEXT,
        "item": TEXT,
        **DOCUMENT,
        "verdict": TEXT,
        "coverage": NUMBER,
        "aligned_tokens": COUNT,
        "answer_found": FLAG,
        **EVIDENCE,
        "eligible": FLAG,  # false if no threshold can make it `input`, as for a short input that is not whole
        "item_spans": SPANS,  # the aligned runs, in the item's input
        "document_spans": SPANS,  # the same runs, in the document
        "answer_start": COUNT,
        "answer_end": COUNT,
        "turn": TEXT,  # in a chat record, such as "3 (user)"
        "field": TEXT,  # of the record, where the copy starts; null in a plain file
    }
)
CONTEXTS = pa.schema({"benchmark": TEXT, "item": TEXT, **DOCUMENT, "coverage": NUMBER, **EVIDENCE})

TABLES = {"matches": MATCHES, "contexts": CONTEXTS}
