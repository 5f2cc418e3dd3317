"""The tables that the label search writes."""

import pyarrow as pa

from contam.store.columns import COUNT, DOCUMENT, EVIDENCE, SPANS, TEXT, TEXTS

LABELS = pa.schema(
    {
        "task": TEXT,
        **DOCUMENT,
        "kind": TEXT,
        "notation": TEXT,
        "tags": TEXTS,  # the different tags seen
        **EVIDENCE,
        "annotated_tokens": COUNT,
        "tag_spans": SPANS,  # the tags inside the excerpt, as offsets into the document
    }
)
LABEL_TAGS = pa.schema({"task": TEXT, "tag": TEXT, "source": TEXT, "raw": COUNT, "annotated": COUNT})
# Each place where the annotation fits a --pattern.
LABEL_PATTERNS = pa.schema(
    {"task": TEXT, "pattern": TEXT, **DOCUMENT, "start": COUNT, "end": COUNT, "words": TEXT, "tags": TEXT}
)

TABLES = {"labels": LABELS, "label_tags": LABEL_TAGS, "label_patterns": LABEL_PATTERNS}
