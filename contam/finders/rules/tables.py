"""The table that the published rules write."""

import pyarrow as pa

from contam.store.columns import DOCUMENT, SPANS, TEXT

RULE_HITS = pa.schema({"benchmark": TEXT, "item": TEXT, "rule": TEXT, **DOCUMENT, "grams": SPANS})

TABLES = {"rule_hits": RULE_HITS}
