"""Measure how well a model predicts texts."""

from pathlib import Path

from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.perplexity import Perplexities, run_perplexity
from contam.probes.texts import Form


def probe_perplexity(
    texts: str | Path | Data,
    model: str | Model,
    *,
    read_as: Form = "auto",
    text_field: str | None = None,
    source_field: str | None = None,
    per_token: bool = False,
    whole_words: bool = False,
    out: str | Path | None = None,
) -> Perplexities:
    """Score each line of a text file, input of a benchmark or document of a corpus.

    A masked model gives pseudo-log-likelihood; with `whole_words`, a word's later pieces are masked too.
    """
    with ProbeJob("perplexity", texts, model, out, ["whole words"] if whole_words else []) as job:
        return run_perplexity(
            job,
            read_as=read_as,
            text_field=text_field,
            source_field=source_field,
            per_token=per_token,
            whole_words=whole_words,
        )
