"""Turn sentences into vectors: the hidden state at a prompt's mask (PromptBERT)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from contam.errors import ContamError
from contam.models.settings import Model
from contam.probes.data import Data, name_of, text_of
from contam.probes.job import ProbeJob
from contam.probes.prompter import Example, Prompter
from contam.probes.results import Findings, Table
from contam.probes.tasks import load_task
from contam.store.atomic import building

TEMPLATE = 'The sentence "{input}" means {answer}.'
_COMPARED = 20  # texts whose nearest neighbours are listed


@dataclass(frozen=True, kw_only=True)
class Embeddings(Findings):
    vectors: dict[str, list[float] | None]  # by item; None for an empty text


def probe_embed(
    texts: str | Path | Data,
    model: str | Model,
    *,
    template: str = TEMPLATE,
    save: str | Path | None = None,
    out: str | Path | None = None,
) -> Embeddings:
    """Embed each text. `save` is a .npy file that gets a row for each, in order; an empty text's row is NaN."""
    job, task = ProbeJob("embed", texts, model, out), load_task(None, [template])
    if save and Path(save).suffix != ".npy":
        raise ContamError(f"{save}: vectors are saved as a NumPy array. Give --save a name that ends in .npy.")
    data, _ = job.benchmark(blanks=True)
    items = [item for item in data.items if text_of(item).strip()]
    if not items:
        raise ContamError(f"{job.data.source}: every text is empty. Check the file.")
    names, prompter = [name_of(data, item) for item in items], Prompter(task, next(iter(task.templates.values())))
    blanks = [prompter.blank(Example(item, name, (), ())) for item, name in zip(items, names, strict=True)]
    engine = job.engine("masked")
    from contam.models.masks import mask_vectors

    found = mask_vectors(engine, [engine.encoder.gap(blank.before, blank.after) for blank in blanks], names)
    vectors = dict.fromkeys(item.id for item in data.items) | dict(
        zip((i.id for i in items), found.tolist(), strict=True)
    )
    if save:
        with building(Path(save)) as draft, draft.open("wb") as file:
            np.save(file, np.array([row or [np.nan] * found.shape[1] for row in vectors.values()], np.float32))
    units = found / np.linalg.norm(found, axis=1, keepdims=True)
    cosines = units[:_COMPARED] @ units.T
    np.fill_diagonal(cosines, -np.inf)
    rows = [(item.id, items[row.argmax()].id, float(row.max())) for item, row in zip(items, cosines, strict=False)]
    findings = Embeddings(
        **job.about(data.name, template=template),
        headline=f"{len(items):,} vectors of {found.shape[1]:,} numbers{f', saved as {save}' if save else ''}.",
        tables=[Table("Nearest neighbours of the first texts", ["Item", "Nearest", "Cosine"], rows)] * (len(items) > 1),
        vectors=vectors,
    )
    column = pa.array(vectors.values(), pa.list_(pa.float32()))
    return job.finish(findings, vectors=pa.table({"item": list(vectors), "vector": column}))
