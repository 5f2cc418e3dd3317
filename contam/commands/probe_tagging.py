"""Test whether a model tags better with a data set's own labels than with others that mean the same."""

from collections.abc import Sequence
from pathlib import Path

from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.label_sets import LABEL_SETS, parse_label_sets
from contam.probes.tagging import Tagging, run_tagging


def probe_tagging(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    demos: str | Path | None = None,
    label_sets: Sequence[str] = LABEL_SETS,
    shots: int = 10,
    seeds: int = 5,
    delimiter: str = "_",
    mean_score: bool = False,
    tag_words: str | Path | None = None,
    out: str | Path | None = None,
) -> Tagging:
    """Tag sentences word by word, in each label set, with `seeds` draws of `shots` demonstrations from `demos`.

    A label scores the sum over its tokens and the one after it, or with `mean_score` the mean over its own.
    """
    label_sets = parse_label_sets(label_sets)
    with ProbeJob("tagging", benchmark, model, out, ["mean score"] if mean_score else []) as job:
        return run_tagging(
            job,
            demos=demos,
            label_sets=label_sets,
            shots=shots,
            seeds=seeds,
            delimiter=delimiter,
            mean_score=mean_score,
            tag_words=tag_words,
        )
