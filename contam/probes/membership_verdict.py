"""Weigh membership scores against their controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from contam.effects.statistics import wilson
from contam.models.queries import Values
from contam.probes.results import Chart, Point, ProbeVerdict, Table
from contam.probes.statistics import ERROR_RATE, Separation, blind_scores, p_above_zero

BLIND = "blind (text alone)"
_FEWEST = 10  # texts on each side
_STYLE_AUC = 0.6  # from here on, a sure difference in style could explain any score


@dataclass(frozen=True, slots=True)
class Weighing:
    verdict: ProbeVerdict
    reason: str
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()


def weigh(
    scores: Mapping[str, Values], members: Sequence[str], controls: Sequence[str], order_p: float | None, seed: int
) -> Weighing:
    """Judge the scores of `members`, followed by those of `controls`. `order_p` is the controlled order test's."""
    is_member = np.arange(len(members) + len(controls)) < len(members)
    if not controls:
        rows = [(name, *_summary(values)) for name, values in scores.items()]
        reason = "without a control, a high score may only mean easy text. Give similar, unseen text with --control"
        return Weighing(
            "inconclusive", reason, [Table("Scores (higher suggests seen)", ["Score", "Items", "Mean"], rows)]
        )
    blind, found = blind_scores(members, controls, seed), {}
    for name, values in {**scores, BLIND: blind}.items():
        sides = [~np.isnan(values) & side for side in (is_member, ~is_member)]
        if min(side.sum() for side in sides) >= _FEWEST:
            found[name] = Separation(values[sides[0]], values[sides[1]]), Separation(blind[sides[0]], blind[sides[1]])
    if len(found) < 2:
        return Weighing("inconclusive", f"the benchmark and the control each need {_FEWEST} texts that can be scored")
    # Each score is one more chance of a false alarm, so they share the error rate.
    tests = len(found) - 1 + (order_p is not None)
    header = ["Score", "AUC", "95% low", "95% high", "Found at 5% false", "p, corrected"]
    listed = [
        (name, own.auc, *own.interval(), own.true_positives, None if name == BLIND else min(1.0, own.p * tests))
        for name, (own, _) in found.items()
    ]
    points = [Point(name, own.auc, error=own.error) for name, (own, _) in found.items()]
    chart = Chart("Benchmark against control (0.5 is chance)", "bars", "Score", "AUC", points)
    verdict, reason = _judge(found, ERROR_RATE / tests, order_p)
    return Weighing(verdict, reason, [Table("Benchmark against control", header, listed)], [chart])


def controlled_order_p(ours: Values, reference: Values | None) -> float | None:
    """The order counts only if the model prefers it, and more than a reference model does, which is indifferent."""
    if reference is None or p_above_zero(reference) < ERROR_RATE:
        return None
    return max(p_above_zero(ours), p_above_zero(ours - reference))


def order_table(gains: Mapping[str, Values], order_p: float | None) -> Table:
    rows = [(model, len(own), float(own.mean()), p_above_zero(own)) for model, own in gains.items()]
    note = "" if order_p is not None else ": not counted, because no reference model shows it to be arbitrary"
    return Table(f"Preference for the published order{note}", ["Model", "Shards", "Mean gain (nats)", "p"], rows)


def context_table(drops: Mapping[tuple[str, str], Values]) -> Table:
    rows = []
    for (model, texts), values in drops.items():
        if total := int((~np.isnan(values)).sum()):
            falls = int((values > 0).sum())
            rows.append((model, texts, total, falls / total, *wilson(falls / total, total)))
    header = ["Model", "Texts", "Items", "Share", "95% low", "95% high"]
    return Table("In-context score: the share of items that another item makes less likely", header, rows)


def _judge(
    found: Mapping[str, tuple[Separation, Separation]], level: float, order_p: float | None
) -> tuple[ProbeVerdict, str]:
    blind = found[BLIND][0]
    ranked = sorted((name for name in found if name != BLIND), key=lambda name: -found[name][0].auc)
    above_chance = [name for name in ranked if found[name][0].auc > 0.5 and found[name][0].p < level]
    above_blind = [name for name in above_chance if found[name][0].p_above(found[name][1]) < ERROR_RATE]
    best = (above_blind or ranked)[0]
    low, high = found[best][0].interval()
    figures = f"{best} has AUC {found[best][0].auc:.2f} ({low:.2f} to {high:.2f}), and the text alone {blind.auc:.2f}"
    styled = blind.auc >= _STYLE_AUC and blind.interval(0.99)[0] > 0.5
    if above_blind and not styled:
        return "evidence", f"the model tells the benchmark from the control: {figures}"
    if order_p is not None and order_p < level:
        return (
            "evidence",
            f"the model prefers the items' published order (p = {order_p:.2g}), and the reference does not",
        )
    if styled or above_chance:
        return "inconclusive", f"the control may differ in style: {figures}"
    return "no evidence", f"no score beats chance, which does not clear the model: {figures}"


def _summary(values: Values) -> tuple[int, float | None]:
    known = values[~np.isnan(values)]
    return len(known), float(known.mean()) if len(known) else None
