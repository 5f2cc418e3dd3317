"""Count many terms or phrases in a corpus, and the pairs of them that stand close together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from contam.commands.options import CorpusOptions, check_keywords, execution_of
from contam.commands.sources import Corpus, open_source, sort_out
from contam.errors import ContamError
from contam.finders.terms.term_list import load_terms
from contam.pipeline.count import Frequencies, count_in

_WIDEST_WINDOW = 1000


def count_terms(
    corpus: Corpus, terms: str | Path | Sequence[str], *, window: int | None = None, **options: Unpack[CorpusOptions]
) -> Frequencies:
    """Count `terms`, which are a list or a file with one on each line, in shards, an index or memory, in one pass.

    With `window`, also count each pair of different terms that have fewer than that many steps from one to the other:
    a window of 2 finds neighbours.
    """
    check_keywords(options, CorpusOptions)
    if window is not None and not 2 <= window <= _WIDEST_WINDOW:
        raise ContamError(f"A window of {window} is out of range. Give from 2 tokens, for neighbours, to 1,000.")
    execution = execution_of(options)
    if execution.slice:
        raise ContamError("A count has no run in which slices could be merged. Count each share of the shards apart.")
    loaded = load_terms(terms)
    return count_in(open_source(sort_out(corpus), options), loaded, window, execution)
