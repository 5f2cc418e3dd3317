"""Turn sentences into vectors: the hidden state at a prompt's mask (PromptBERT)."""

from pathlib import Path

from contam.errors import ContamError
from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.embed import TEMPLATE, Embeddings, run_embed
from contam.probes.job import ProbeJob


def probe_embed(
    texts: str | Path | Data,
    model: str | Model,
    *,
    template: str = TEMPLATE,
    save: str | Path | None = None,
    out: str | Path | None = None,
) -> Embeddings:
    """Embed each text. `save` is a .npy file that gets a row for each, in order; an empty text's row is NaN."""
    if save and Path(save).suffix != ".npy":
        raise ContamError(f"{save}: vectors are saved as a NumPy array. Give --save a name that ends in .npy.")
    with ProbeJob("embed", texts, model, out) as job:
        return run_embed(job, template=template, save=save)
