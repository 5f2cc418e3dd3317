"""Build an index of shards, or bring one up to date."""

from pathlib import Path
from typing import Unpack

from contam.arguments import as_list
from contam.commands.options import (
    CorpusOptions,
    check_keywords,
    execution_of,
    out_or_default,
    read_options_of,
    sample_of,
)
from contam.commands.sources import check_as_built
from contam.corpus.links import Inputs, roots_of
from contam.errors import ContamError
from contam.index.build import Built, build, rebuild
from contam.index.index import Index


def build_index(shards: Inputs, *, out: str | Path | None = None, **options: Unpack[CorpusOptions]) -> Built:
    """Index `shards` in the folder `out`. Only what is missing, changed or damaged is built, and other shards stay.

    Given an index in place of shards, rebuild its postings from its own text, if an earlier contam built them.
    """
    check_keywords(options, CorpusOptions)
    given = as_list(shards)
    if len(given) == 1 and Index.exists(given[0]) and Path(out or given[0]).resolve() == Path(given[0]).resolve():
        check_as_built(Index.open(given[0]), options)
        return rebuild(Path(given[0]), execution_of(options))
    path = out_or_default(out, "indexes", shards)
    old = Index.open(path).manifest if Index.exists(path) else None
    if not out and old and old.roots and set(old.roots).isdisjoint(roots_of(shards)):
        raise ContamError(f"{path}: indexes other shards. To add these to it, give --out {path}; else another --out.")
    read_options = read_options_of(options, old.reading if old else None)
    return build(shards, path, read_options, sample_of(options), execution_of(options))
