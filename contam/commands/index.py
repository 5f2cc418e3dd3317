"""Build an index of shards, or bring one up to date."""

from pathlib import Path
from typing import Unpack

from contam.commands.options import (
    CorpusOptions,
    check_keywords,
    execution_of,
    out_or_default,
    read_options_of,
    sample_of,
)
from contam.corpus.shards import Inputs, roots_of
from contam.errors import ContamError
from contam.index.build import Built, build
from contam.index.index import Index


def build_index(shards: Inputs, *, out: str | Path | None = None, **options: Unpack[CorpusOptions]) -> Built:
    """Index `shards` in the folder `out`. Only what is missing, changed or damaged is built, and other shards stay."""
    check_keywords(options, CorpusOptions)
    path = out_or_default(out, "indexes", shards)
    old = Index.open(path).manifest if Index.exists(path) else None
    if not out and old and old.roots and set(old.roots).isdisjoint(roots_of(shards)):
        raise ContamError(f"{path}: indexes other shards. To add these to it, give --out {path}; else another --out.")
    read_options = read_options_of(options, old.reading if old else None)
    return build(shards, path, read_options, sample_of(options), execution_of(options))
