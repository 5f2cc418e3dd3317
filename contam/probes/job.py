"""What surrounds every probe: loading its data and model, resuming, and joining a run."""

import hashlib
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

import msgspec
import pyarrow as pa

from contam import __version__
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

_STORED_FIELDS = ("probe", "model", "benchmark", "headline", "verdict", "label_task", "tables", "charts")
_STORED_PROBLEMS = 10


@dataclass(frozen=True, slots=True)
class _EarlierResults:
    """What a probe needs to know of the run that it joins."""

    locations: dict[str, str] = field(default_factory=dict)  # of the data, by the name that it has taken
    scan_origins: dict[str, dict[str, Any]] = field(default_factory=dict)  # by benchmark
    scan_fingerprints: dict[str, str] = field(default_factory=dict)  # by benchmark


class ProbeJob:
    """One probe of one model. Use it in a `with` block: transformers is quiet from `load_engine` to the block's end."""

    def __init__(self, probe: str, data: str | Path | Data, model: str | Model, out: str | Path | None) -> None:
        self.probe = probe
        self.data = Data.of(data)
        self.model = Model.of(model)
        self.label = self.model.label  # what the model is called in results
        self._out = Path(out) if out else None
        self._settings: dict[str, Any] = {}
        self._cleanup = ExitStack()
        self._earlier = _EarlierResults()
        self._journal = Journal()
        if self._out:
            self._earlier = _read_run(self._out)
            digest = hashlib.sha256(repr((self.label, str(self.data.source))).encode()).hexdigest()[:16]
            self._journal = Journal(self._out / ".work" / f"probe-{probe}-{digest}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def is_scanned(self) -> bool:
        """Whether the run holds a scan for this data as a benchmark."""
        location = self.data.origin({})["location"]
        return any(origin["location"] == location for origin in self._earlier.scan_origins.values())

    def load_benchmark(self, *, structured: bool = False, keep_blanks: bool = False) -> tuple[Benchmark, Benchmark]:
        """Load the data: the items that were asked for, and all of it."""
        whole = self.data.load(self._earlier.locations, structured)
        if self._changed_since_scan(whole):
            raise ContamError(
                f"{self.data.source}: has changed since it was scanned into {self._out}, so scores would join the "
                "wrong items. Scan it again, or give another --out."
            )
        if not keep_blanks:
            whole = without_blanks(whole)
        self._settings["origin"] = whole.origin
        self._settings["fingerprint"] = whole.fingerprint
        selected = replace(whole, items=tuple(self.data.select(whole.items)))
        return selected, whole

    def name_corpus(self) -> str:
        """Give data that is read as a corpus its name in the run."""
        origin = self.data.origin(self._earlier.locations)
        self._settings["origin"] = origin
        return origin["name"]

    def load_engine(self, *kinds: Kind) -> "Engine":
        """Load the model, which must be of one of `kinds` if any are given. Check the data first: torch is slow."""
        engine = self._load(self.model, kinds or get_args(Kind))
        self._settings |= engine.settings
        return engine

    def load_reference(self, reference: Model) -> "Engine":
        """Load a second, causal model to compare with."""
        engine = self._load(reference, ("causal",))
        self._settings["reference"] = engine.settings
        return engine

    def settings(self, **own: Any) -> dict[str, Any]:
        """Return all that is needed to repeat the probe, given the settings that are its `own`."""
        selection = {
            "limit": self.data.limit,
            "sample": self.data.sample,
            "seed": self.data.seed,
            "max_words": self.data.max_words,
        }
        settings = self._settings | selection | own | {"contam": __version__}
        recorded: dict[str, Any] = msgspec.to_builtins(settings, enc_hook=str)
        return recorded

    def store(self, findings: Findings, extra_tables: Mapping[str, pa.Table] | None = None) -> None:
        """Put the findings in the run, if there is one, and forget the work that was kept for resuming."""
        if self._out:
            _write_run(self._out, findings, extra_tables or {})
        if self._journal.folder:
            remove(self._journal.folder)

    def _changed_since_scan(self, benchmark: Benchmark) -> bool:
        scanned = self._earlier.scan_fingerprints.get(benchmark.name)
        if scanned is None or scanned == benchmark.fingerprint:
            return False
        # The scan may have named other fields, so the file is read again as the scan read it.
        return reload_benchmark(self._earlier.scan_origins[benchmark.name]).fingerprint != scanned

    def _load(self, model: Model, kinds: tuple[Kind, ...]) -> "Engine":
        with needs_extra("models"):
            import accelerate  # noqa: F401  (transformers would only ask for it once the weights are fetched)

            from contam.models.engine import Engine
            from contam.models.loading import quiet_transformers

        # Tokenising and forward passes warn too, so the quiet lasts as long as the job.
        self._cleanup.enter_context(quiet_transformers())
        return Engine.load(model, kinds, self._journal)


def _read_run(folder: Path) -> _EarlierResults:
    # Opened for writing, so that a folder that cannot serve fails now, not after the work.
    with Run.writing(folder, wait=True) as run:
        origins = [result.settings.get("origin") or {} for result in run.results()]
        scans = list(run.results("scan"))
    return _EarlierResults(
        locations={origin["name"]: origin["location"] for origin in origins if "location" in origin},
        scan_origins={scan.name: scan.settings["origin"] for scan in scans},
        scan_fingerprints={scan.name: scan.settings["fingerprint"] for scan in scans},
    )


def _write_run(folder: Path, findings: Findings, extra_tables: Mapping[str, pa.Table]) -> None:
    name = f"{findings.probe}-{findings.benchmark}-{findings.model}"
    totals = msgspec.to_builtins({stored: getattr(findings, stored) for stored in _STORED_FIELDS})
    result = Result("probe", name, findings.settings, totals, gaps=list(findings.problems[:_STORED_PROBLEMS]))
    scores = pa.Table.from_pylist(_score_rows(findings), SCHEMAS["scores"])
    with Run.writing(folder, wait=True) as run:
        run.put(result, {"scores": scores, **extra_tables})


def _score_rows(findings: Findings) -> list[dict[str, Any]]:
    return [
        {
            "benchmark": findings.benchmark,
            "model": findings.model,
            "probe": findings.probe,
            "item": item,
            "metric": metric,
            "value": value,
        }
        for metric, values in findings.scores.items()
        for item, value in values.items()
    ]
