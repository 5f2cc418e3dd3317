"""What surrounds every probe: loading its data and model, resuming, and joining a run."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import msgspec
import pyarrow as pa

from contam.benchmarks.item import Benchmark
from contam.benchmarks.load import reload_benchmark
from contam.errors import ContamError, needs_extra
from contam.models.journal import Journal
from contam.models.settings import Kind, Model
from contam.probes.data import Data, without_blanks
from contam.probes.results import Findings
from contam.runs.folder import Run
from contam.runs.schemas import SCHEMAS
from contam.runs.summary import Result
from contam.store.atomic import remove

if TYPE_CHECKING:
    from contam.models.engine import Engine

F = TypeVar("F", bound=Findings)

_TOTALS = ("probe", "model", "benchmark", "headline", "verdict", "label_task", "tables", "charts")


class ProbeJob:
    def __init__(self, probe: str, data: str | Path | Data, model: str | Model, out: str | Path | None) -> None:
        self.probe, self.data, self.model = probe, Data.of(data), Model.of(model)
        self.label = self.model.label  # what the model is called in results
        self._out = Path(out) if out else None
        self._settings: dict[str, Any] = {}
        self._taken: dict[str, str] = {}
        self._scans: dict[str, dict[str, Any]] = {}  # the settings of the run's scans, by benchmark
        self._journal = Journal()
        if self._out:
            with Run.writing(self._out, wait=True) as run:  # a folder that cannot serve fails now, not after the work
                origins = [result.settings.get("origin") or {} for result in run.results()]
                self._scans = {result.name: result.settings for result in run.results("scan")}
            self._taken = {origin["name"]: origin["location"] for origin in origins if "location" in origin}
            digest = hashlib.sha256(repr((self.label, str(self.data.source))).encode()).hexdigest()[:16]
            self._journal = Journal(self._out / ".work" / f"probe-{probe}-{digest}")

    @property
    def is_scanned(self) -> bool:
        """Whether the run holds a scan for this data as a benchmark."""
        location = self.data.origin({})["location"]
        return any(scan["origin"]["location"] == location for scan in self._scans.values())

    def benchmark(self, structured: bool = False, blanks: bool = False) -> tuple[Benchmark, Benchmark]:
        """Load the data: the items that were asked for, and all of it. Only with `blanks` do empty items stay."""
        whole = self.data.load(self._taken, structured)
        scan = self._scans.get(whole.name)
        # A scan may have named other fields, so the file is read again as the scan read it.
        if scan and whole.fingerprint != scan["fingerprint"] != reload_benchmark(scan["origin"]).fingerprint:
            raise ContamError(
                f"{self.data.source}: has changed since it was scanned into {self._out}, so scores would join the "
                "wrong items. Scan it again, or give another --out."
            )
        whole = whole if blanks else without_blanks(whole)
        self._settings |= {"origin": whole.origin, "fingerprint": whole.fingerprint}
        return replace(whole, items=tuple(self.data.select(whole.items))), whole

    def corpus_name(self) -> str:
        self._settings["origin"] = origin = self.data.origin(self._taken)
        return origin["name"]

    def engine(self, *kinds: Kind, reference: Model | None = None) -> "Engine":
        with needs_extra("models"):
            import accelerate  # noqa: F401  (transformers would only ask for it once the weights are fetched)

            from contam.models.engine import Engine

        engine = Engine.load(reference or self.model, kinds or get_args(Kind), self._journal)
        self._settings |= {"reference": engine.settings} if reference else engine.settings
        return engine

    def about(self, benchmark: str, **settings: Any) -> dict[str, Any]:
        """Return the fields with which findings name their probe, model, data and settings."""
        chosen = {name: getattr(self.data, name) for name in ("limit", "sample", "seed", "max_words")}
        recorded = msgspec.to_builtins(self._settings | chosen | settings, enc_hook=str)
        return {"probe": self.probe, "model": self.label, "benchmark": benchmark, "settings": recorded}

    def finish(self, findings: F, **tables: pa.Table) -> F:
        """Put the findings in the run, if there is one."""
        if self._out and self._journal.folder:
            same = {"benchmark": findings.benchmark, "model": findings.model, "probe": findings.probe}
            rows = [
                {**same, "item": item, "metric": metric, "value": value}
                for metric, values in findings.scores.items()
                for item, value in values.items()
            ]
            totals = msgspec.to_builtins({name: getattr(findings, name) for name in _TOTALS})
            name = f"{findings.probe}-{findings.benchmark}-{findings.model}"
            result = Result("probe", name, findings.settings, totals, gaps=list(findings.problems[:10]))
            with Run.writing(self._out, wait=True) as run:
                run.put(result, {"scores": pa.Table.from_pylist(rows, SCHEMAS["scores"]), **tables})
            remove(self._journal.folder)
        return findings
