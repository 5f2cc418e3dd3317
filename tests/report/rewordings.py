"""Put rewordings into a stored scan, so that tests of the report do not depend on what a finder makes of them."""

import re

import msgspec
import pyarrow as pa

from contam.runs.kinds.scan import scan_totals
from contam.runs.run import Run
from contam.verdicts import VERDICTS


def add_rewordings(path, benchmark, rewordings):
    """Each is a match's `item`, `excerpt`, `source`, `verdict`, `method`, `score` and `answer_found`."""
    with Run.writing(path) as run:
        (scan,) = run.scans(benchmark)
        tables = {name: run.table(scan, name) for name in scan.tables()}
        items = {item["item"]: item for item in tables["items"].to_pylist()}
        rows = [_row(given, items[given["item"]], line) for line, given in enumerate(rewordings, start=1000)]
        for row in rows:
            item = items[row["item"]]
            item["verdict"] = min(item["verdict"], row["verdict"], key=VERDICTS.index)
            item["documents"] += 1
        tables["matches"] = pa.concat_tables([tables["matches"], pa.Table.from_pylist(rows, scan.SCHEMAS["matches"])])
        tables["items"] = pa.Table.from_pylist(list(items.values()), scan.SCHEMAS["items"])
        run.put(msgspec.structs.replace(scan, totals=scan_totals(tables["items"])), tables)


def _row(given, item, line):
    text = given["excerpt"]
    return {
        **{"benchmark": item["benchmark"], "shard": "web.jsonl", "line": line, "eligible": False},
        **{"coverage": 0.0, "aligned_tokens": 0, "start": 0, "end": len(text), "excerpt_start": 0},
        **{"item_spans": _shared(item["input"], text), "document_spans": _shared(text, item["input"]), **given},
    }


def _shared(text, other):
    word = r"\d+|\w{5,}"
    theirs = set(re.findall(word, other))
    return [edge for found in re.finditer(word, text) if found[0] in theirs for edge in found.span()]
