"""The embed probe: a sentence's vector is the hidden state at a prompt's mask (PromptBERT)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from contam.errors import ContamError
from contam.models.queries import Blank, Values
from contam.probes.data import name_of, text_of
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter
from contam.probes.results import Findings, Table
from contam.probes.tasks import load_task
from contam.store.atomic import building

if TYPE_CHECKING:
    from contam.models.engine import Engine

TEMPLATE = 'The sentence "{input}" means {answer}.'
_COMPARED = 20  # texts whose nearest neighbours are listed


@dataclass(frozen=True, kw_only=True)
class Embeddings(Findings):
    vectors: dict[str, list[float] | None]  # by item; None for an empty text


def run_embed(job: ProbeJob, *, template: str, save: str | Path | None) -> Embeddings:
    task = load_task(None, [template])
    benchmark, _ = job.load_benchmark(keep_blanks=True)
    items = [item for item in benchmark.items if text_of(item).strip()]
    if not items:
        raise ContamError(f"{job.data.source}: every text is empty. Check the file.")
    examples = [Example(item, name_of(benchmark, item), options=(), gold=()) for item in items]
    prompter = Prompter(task, task.templates[task.first_template])
    blanks = [prompter.blank(example) for example in examples]

    matrix = _measure(job.load_engine("masked"), examples, blanks)
    ids = [item.id for item in items]
    by_id = dict(zip(ids, matrix.tolist(), strict=True))
    vectors = {item.id: by_id.get(item.id) for item in benchmark.items}
    if save:
        _save(Path(save), vectors, width=matrix.shape[1])

    findings = Embeddings(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(template=template),
        headline=_headline(matrix, save),
        tables=[_neighbour_table(ids, matrix)] if len(ids) > 1 else [],
        vectors=vectors,
    )
    stored = pa.table({"item": list(vectors), "vector": pa.array(vectors.values(), pa.list_(pa.float32()))})
    job.store(findings, {"vectors": stored})
    return findings


def _measure(engine: "Engine", examples: Sequence[Example], blanks: Sequence[Blank]) -> Values:
    from contam.models.masks import mask_vectors

    gaps = [engine.encoder.gap(blank.before, blank.after) for blank in blanks]
    return mask_vectors(engine, gaps, [example.name for example in examples])


def _save(path: Path, vectors: Mapping[str, list[float] | None], width: int) -> None:
    missing = [np.nan] * width
    rows = [vector or missing for vector in vectors.values()]
    with building(path) as draft, draft.open("wb") as file:
        np.save(file, np.array(rows, np.float32))


def _neighbour_table(ids: Sequence[str], matrix: Values) -> Table:
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    cosines = units[:_COMPARED] @ units.T
    np.fill_diagonal(cosines, -np.inf)  # a text is not its own neighbour
    rows = [(ids[number], ids[row.argmax()], float(row.max())) for number, row in enumerate(cosines)]
    return Table("Nearest neighbours of the first texts", ["Item", "Nearest", "Cosine"], rows)


def _headline(matrix: Values, save: str | Path | None) -> str:
    count, width = matrix.shape
    saved = f", saved as {save}" if save else ""
    return f"{count:,} vectors of {width:,} numbers{saved}."
