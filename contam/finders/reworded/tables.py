"""The tables that the search for rewordings writes beside `matches`. They are not kept in a result."""

import pyarrow as pa

from contam.store.columns import COUNT, DOCUMENT, NUMBER, TEXT

DECOYS = pa.schema({"benchmark": TEXT, "decoy": COUNT, "score": NUMBER})
# What an encoder is to read. A passage in another language has no item, and "" for its benchmark.
PASSAGES = pa.schema(
    {
        "profile": COUNT,  # not the benchmark first, which would sort the rows by it and part a document's
        "benchmark": TEXT,
        **DOCUMENT,
        "turn": TEXT,
        "field": TEXT,
        "score": NUMBER,
        "signs": pa.list_(NUMBER),
        "text": TEXT,  # the passage, and what stands around it
        "offset": COUNT,  # of that text in its document
        "start": COUNT,  # of the passage in that text
        "end": COUNT,
    }
)
