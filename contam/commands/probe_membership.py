"""Look for signs that a model was trained on a benchmark."""

from pathlib import Path

from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.membership import run_membership
from contam.probes.results import Findings


def probe_membership(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    control: str | Path | None = None,
    reference: str | Model | None = None,
    with_answers: bool = False,
    min_k: float = 0.2,
    exchangeability: bool = False,
    shards: int = 50,
    permutations: int = 25,
    out: str | Path | None = None,
) -> Findings:
    """Score each item, and compare with `control`: similar text that the model cannot have seen.

    A `reference` model, which has not seen the benchmark, adds the reference and in-context scores, and is the control
    of the `exchangeability` test. A reference given by name runs on the model's device, in its precision.
    """
    with ProbeJob("membership", benchmark, model, out) as job:
        return run_membership(
            job,
            control=control,
            reference=reference,
            with_answers=with_answers,
            min_k=min_k,
            exchangeability=exchangeability,
            shards=shards,
            permutations=permutations,
        )
