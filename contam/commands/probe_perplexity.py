"""Measure how well a model predicts texts."""

from pathlib import Path

import pyarrow as pa

from contam.corpus.layouts import Layout
from contam.models.scoring import score_texts
from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.perplexity import Perplexities, by_source, pooled, text_score
from contam.probes.texts import Form, read_texts

_METRICS = ("logprob", "tokens", "perplexity", "bits_per_byte")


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
    job = ProbeJob("perplexity", texts, model, out)
    name, found = read_texts(job, read_as, Layout(text_field, source_field))
    engine = job.engine("causal", "masked")
    tokens = score_texts(engine, [text.text for text in found], "Scoring", whole_words=whole_words)
    rows = [text_score(engine, text, own, per_token) for text, own in zip(found, tokens, strict=True)]
    scored, pseudo = [row for row in rows if row.tokens], "pseudo-" * (engine.kind == "masked")
    headline = f"None of the {len(rows):,} texts has anything to score."
    if scored:
        count, perplexity, bits = pooled(scored)
        headline = (
            f"{pseudo}perplexity {perplexity:,.2f} and {bits:.3f} bits per byte, over the {count:,} tokens of "
            f"{len(scored):,} of {len(rows):,} texts. A low value is a hint, not proof: easy text scores low too."
        )
    if unknown := sum(row.unknown_tokens for row in rows):
        headline += f" Tokens unknown to the vocabulary are left out: {unknown:,}."
    tables, charts = by_source(scored, f"{pseudo}perplexity")
    method = f"{pseudo}log-likelihood" + " with whole words masked" * bool(pseudo and whole_words)
    findings = Perplexities(
        **job.about(name, method=method, averaging="per token, natural logarithms"),
        headline=headline[0].upper() + headline[1:],
        tables=tables,
        charts=charts,
        scores={
            pseudo.replace("-", "_") * (metric != "tokens") + metric: {row.item: getattr(row, metric) for row in rows}
            for metric in _METRICS
        },
        problems=[f"{text.item} could not be read: {text.problem}." for text in found if text.problem],
        method=method,
        texts=rows,
    )
    listed = [{"item": row.item, "token": t, "logprob": value} for row in rows for t, value in row.by_token or ()]
    return job.finish(findings, **({"tokens": pa.Table.from_pylist(listed)} if listed else {}))
