"""Fetch one document of a corpus."""

import re
from pathlib import Path

from contam.arguments import as_list
from contam.commands.options import read_options_of
from contam.corpus.documents import Document, read_document, shard_named
from contam.corpus.links import Inputs
from contam.corpus.shards import find_shards
from contam.errors import ContamError
from contam.index.index import Index
from contam.runs.summary import has_results


def show(
    corpus: Inputs,
    place: str,
    *,
    text_field: str | None = None,
    source_field: str | None = None,
    tokenizer: str | Path | None = None,
    max_record_mb: float | None = None,
) -> Document:
    """Return the document at `place`, which is SHARD:LINE, from shards or an index."""
    parsed = re.fullmatch(r"(?s)(.+):(\d{1,18})", place)
    if not parsed or not int(parsed[2]):
        raise ContamError(f"{place!r} is not a place. Write SHARD:LINE, such as 00.jsonl.zst:12; lines count from 1.")
    given, name, line = as_list(corpus), parsed[1], int(parsed[2])
    if len(given) == 1 and Index.exists(given[0]):
        document = Index.open(given[0]).document(name, line)
    elif len(given) == 1 and has_results(given[0]):
        raise ContamError(f"{given[0]}: a run keeps only excerpts. Give its corpus: the shards or their index.")
    else:
        options = read_options_of(
            {
                "text_field": text_field,
                "source_field": source_field,
                "tokenizer": tokenizer,
                "max_record_mb": max_record_mb,
            }
        )
        shard, name = shard_named(find_shards(given).shards, name)
        document = read_document(shard, name, line, options)
    if document is None:
        raise ContamError(f"{place}: no document there. The line is blank, unread or past the end of the shard.")
    return document
