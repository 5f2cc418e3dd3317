"""What a probe saw of one model on one benchmark."""

from typing import ClassVar

import pyarrow as pa

from contam.runs.result import Result
from contam.store.columns import NUMBER, TEXT

SCORES = pa.schema(
    {"benchmark": TEXT, "item": TEXT, "model": TEXT, "probe": TEXT, "metric": TEXT, "value": NUMBER, "variant": TEXT}
)


class ProbeResult(Result, frozen=True, tag="probe"):
    """Its `totals` has the probe's headline, verdict, tables and charts."""

    SCHEMAS: ClassVar = {"scores": SCORES}

    @property
    def benchmark(self) -> str | None:
        return self.totals.get("benchmark")

    @property
    def scorer(self) -> str:
        """Name the model, the probe and its variant: no other result on this benchmark has the same three."""
        how = ", ".join(filter(None, [self.totals.get("probe"), self.totals.get("variant")]))
        return with_variant(self.totals.get("model", self.name), how)


def with_variant(model: str, variant: str | None) -> str:
    return f"{model} ({variant})" if variant else model


def is_accuracy(metric: str) -> bool:
    """Say whether a probe's metric is one that `contam impact` takes from the run."""
    return metric.partition("/")[0] == "accuracy"
