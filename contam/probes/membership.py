"""The membership probe: look for signs that a model was trained on a benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from contam.benchmarks.item import Benchmark, Item
from contam.errors import ContamError
from contam.models.queries import Values
from contam.models.scoring import ScoredTokens, score_texts
from contam.models.settings import Model
from contam.probes.data import Data, text_of, without_blanks, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.membership_scores import (
    bits_per_byte,
    context_drops,
    draw_contexts,
    item_scores,
    order_gains,
    usable_shards,
)
from contam.probes.membership_verdict import context_table, controlled_order_p, order_table, weigh
from contam.probes.results import Findings, Table, by_item, capitalised

if TYPE_CHECKING:
    from contam.models.engine import Engine


def run_membership(
    job: ProbeJob,
    *,
    control: str | Path | None,
    reference: str | Model | None,
    with_answers: bool,
    min_k: float,
    exchangeability: bool,
    shards: int,
    permutations: int,
) -> Findings:
    benchmark, whole = job.load_benchmark()
    control_items = _load_control(job.data, control, whole)
    members = [_text(item, with_answers) for item in benchmark.items]
    controls = [_text(item, with_answers) for item in control_items]
    if exchangeability:
        shards = usable_shards(len(members), shards)
    seed = job.data.seed

    engine = job.load_engine("causal")
    reference_engine = None
    if reference:
        reference_engine = job.load_reference(_reference_model(reference, job.model))
    scores, tokens = item_scores(engine, members + controls, min_k)
    tables = []
    if reference_engine:
        reference_scores, table = _compare_with_reference(engine, reference_engine, members, controls, tokens, seed)
        scores |= reference_scores
        tables.append(table)
    order_p = None
    if exchangeability:
        order_p, table = _test_order(engine, reference_engine, members, shards, permutations, seed)
        tables.append(table)

    weighing = weigh(scores, members, controls, order_p, seed)
    findings = Findings(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(
            control=control,
            with_answers=with_answers,
            min_k=min_k,
            shards=shards if exchangeability else 0,
            permutations=permutations if exchangeability else 0,
        ),
        headline=f"{capitalised(weighing.reason)}.",
        verdict=weighing.verdict,
        tables=[*weighing.tables, *tables],
        charts=weighing.charts,
        scores={name: by_item(benchmark.items, values[: len(members)]) for name, values in scores.items()},
    )
    job.store(findings)
    return findings


def _load_control(data: Data, control: str | Path | None, tested: Benchmark) -> list[Item]:
    if control is None:
        return []
    loaded = without_blanks(data.beside(control).load())
    return data.select(without_overlap(loaded, tested, "control"))


def _text(item: Item, with_answers: bool) -> str:
    if not with_answers:
        return text_of(item)
    if not item.answers:
        raise ContamError(f"--with-answers: item {item.id} has no answer. Name its column with --answer-field.")
    return f"{text_of(item)}\n{item.answers[0]}"


def _reference_model(reference: str | Model, model: Model) -> Model:
    """A reference given by name runs as the model does, but with its own start token and context, and no chat."""
    if isinstance(reference, Model):
        return reference
    return replace(
        model, name=reference, revision=None, start_token="auto", window=None, stride=None, chat_template=False
    )


def _reference_label(reference: "Engine") -> str:
    return f"{reference.model.label} (reference)"


def _compare_with_reference(
    engine: "Engine",
    reference: "Engine",
    members: list[str],
    controls: list[str],
    tokens: Sequence[ScoredTokens],
    seed: int,
) -> tuple[Mapping[str, Values], Table]:
    """Give the scores that need a second model, and the in-context table of both. `tokens` are the first model's."""
    texts = members + controls
    reference_tokens = score_texts(reference, texts, "Reference")
    contexts = draw_contexts(members, seed) + draw_contexts(controls, seed)
    drops = context_drops(engine, texts, tokens, contexts)
    reference_drops = context_drops(reference, texts, reference_tokens, contexts)
    scores = {
        "reference": bits_per_byte(reference, texts, reference_tokens) - bits_per_byte(engine, texts, tokens),
        "in_context": drops,
    }
    drops_by_model = {engine.model.label: drops, _reference_label(reference): reference_drops}
    return scores, context_table(drops_by_model, len(members))


def _test_order(
    engine: "Engine", reference: "Engine | None", texts: Sequence[str], shards: int, permutations: int, seed: int
) -> tuple[float | None, Table]:
    """Give the order test's p, if it counts, and its table."""
    gains = order_gains(engine, texts, shards, permutations, seed)
    gains_by_model = {engine.model.label: gains}
    reference_gains = None
    if reference:
        reference_gains = order_gains(reference, texts, shards, permutations, seed)
        gains_by_model[_reference_label(reference)] = reference_gains
    order_p = controlled_order_p(gains, reference_gains)
    return order_p, order_table(gains_by_model, order_p)
