"""The types of column that contam's tables use."""

import pyarrow as pa

TEXT = pa.string()
TEXTS = pa.list_(pa.string())
COUNT = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
SPANS = pa.list_(pa.int32())  # starts and ends in turn, in characters

DOCUMENT = {"shard": TEXT, "line": COUNT, "source": TEXT, "id": TEXT}
EVIDENCE = {"start": COUNT, "end": COUNT, "excerpt": TEXT, "excerpt_start": COUNT}
