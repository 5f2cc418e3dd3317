"""Look for signs that a model was trained on a benchmark."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from contam.benchmarks.item import Item
from contam.errors import ContamError
from contam.models.scoring import score_texts
from contam.models.settings import Model
from contam.probes import membership_scores as membership
from contam.probes.data import Data, text_of, without_blanks, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.membership_verdict import context_table, controlled_order_p, order_table, weigh
from contam.probes.results import Findings, by_item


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
    job = ProbeJob("membership", benchmark, model, out)
    data, whole = job.benchmark()
    unseen = []
    if control is not None:
        unseen = job.data.select(without_overlap(without_blanks(job.data.beside(control).load()), whole, "control"))
    if with_answers and (bare := next((item for item in (*data.items, *unseen) if not item.answers), None)):
        raise ContamError(f"--with-answers: item {bare.id} has no answer. Name its column with --answer-field.")
    members, controls = ([_text(item, with_answers) for item in items] for items in (data.items, unseen))
    texts, seed = members + controls, job.data.seed
    shards = membership.check_shards(len(members), shards) if exchangeability else 0
    if isinstance(reference, str):
        reference = replace(job.model, name=reference, revision=None, start_token="auto", window=None, stride=None)

    engines = {job.label: job.engine("causal")}
    if reference:
        engines[f"{reference.label} (reference)"] = job.engine("causal", reference=reference)
    scores, tokens = membership.item_scores(engines[job.label], texts, min_k)
    tables, order_p = [], None
    if reference:
        alone = [tokens, score_texts([*engines.values()][1], texts, "Reference")]
        contexts = membership.draw_contexts(members, seed) + membership.draw_contexts(controls, seed)
        drops = [
            membership.context_drops(e, texts, own, contexts) for e, own in zip(engines.values(), alone, strict=True)
        ]
        bits = [membership.bits_per_byte(e, texts, own) for e, own in zip(engines.values(), alone, strict=True)]
        scores |= {"reference": bits[1] - bits[0], "in_context": drops[0]}
        sides = {
            (name, side): values
            for name, own in zip(engines, drops, strict=True)
            for side, values in zip(("benchmark", "control"), np.split(own, [len(members)]), strict=True)
        }
        tables.append(context_table(sides))
    if exchangeability:
        gains = {name: membership.order_gains(e, members, shards, permutations, seed) for name, e in engines.items()}
        order_p = controlled_order_p(gains[job.label], [*gains.values()][1] if reference else None)
        tables.append(order_table(gains, order_p))

    weighed = weigh(scores, members, controls, order_p, seed)
    settings = {"control": control, "with_answers": with_answers, "min_k": min_k}
    return job.finish(
        Findings(
            **job.about(data.name, **settings, shards=shards, permutations=permutations * exchangeability),
            headline=f"{weighed.reason[0].upper()}{weighed.reason[1:]}.",
            verdict=weighed.verdict,
            tables=[*weighed.tables, *tables],
            charts=weighed.charts,
            scores={name: by_item(data.items, values[: len(members)]) for name, values in scores.items()},
        )
    )


def _text(item: Item, with_answers: bool) -> str:
    return f"{text_of(item)}\n{item.answers[0]}" if with_answers else text_of(item)
