"""The sentences and tables of what contamination did to a score."""

from collections.abc import Iterator
from dataclasses import dataclass

from contam.effects.frequencies import ByFrequency
from contam.effects.impact import Impact
from contam.effects.statistics import EVIDENCE, INCONCLUSIVE, LEAST_FOR_INTERVAL, Difference
from contam.report.blocks import NOTHING, Cell, TableBlock, percent, row, spell, stack
from contam.verdicts import LEAKED, Verdict
from contam.wording import plural


@dataclass(frozen=True, slots=True)
class _Scale:
    """Spell scores that lie between 0 and 1 as percentages, and others as they are."""

    shares: bool
    longest: float

    def score(self, value: float | None) -> str:
        return f"{100 * value:.1f}%" if self.shares and value is not None else spell(value)

    def bar(self, value: float | None, tone: str = "plain") -> Cell:
        return stack({tone: value or 0}, self.longest, self.score(value)) if self.shares else Cell(self.score(value))

    def change(self, value: float | None) -> str:
        return _signed(None if value is None else 100 * value, ".1f") if self.shares else _signed(value, ".3g")

    def interval(self, difference: Difference) -> str:
        said = self.change(difference.value) + (" points" if self.shares else "")
        if difference.low is None:
            return said
        return f"{said} (95% interval {self.change(difference.low)} to {self.change(difference.high)})"


def impact_sentence(impact: Impact) -> str:
    scale, dirty, clean = _scale(impact), impact.contaminated, impact.clean
    kind = "clean item" if impact.complete else "other item"
    said = (
        f"{impact.model} scores {scale.score(impact.all.score)} ({impact.metric}) on {plural(impact.all.items, 'item')}"
    )
    if impact.difference.value is not None:
        said += (
            f": {scale.score(dirty.score)} on {plural(dirty.items, 'contaminated item')} and "
            f"{scale.score(clean.score)} on {plural(clean.items, kind)}, "
            f"a difference of {scale.interval(impact.difference)}"
        )
    if impact.verdict == INCONCLUSIVE:
        least, fewest = LEAST_FOR_INTERVAL[impact.difference.method], min(dirty.items, clean.items)
        return f"{said}. This is inconclusive: a comparison needs {least} items on each side, and one has {fewest}."
    return f"{said}. That is {impact.verdict} of a gain."


def impact_blocks(impact: Impact) -> Iterator[TableBlock | str]:
    scale = _scale(impact)
    yield impact_sentence(impact)
    if impact.unscored:
        yield f"Items with no score, which are left out: {impact.unscored:,}."
    yield _groups(impact, scale)
    if any(gain.flagged for gain in impact.sweep.gains):
        yield from (_four_subsets(impact, scale), _sweep(impact, scale))
    yield from (_frequencies(frequencies, scale) for frequencies in impact.frequencies)


def impact_summary(impacts: list[Impact]) -> TableBlock:
    rows = []
    for impact in impacts:
        scale, groups = _scale(impact), (impact.all, impact.clean, impact.contaminated)
        change = NOTHING if impact.difference.value is None else scale.interval(impact.difference)
        scores = (f"{scale.score(group.score)} ({group.items:,})" if group.items else NOTHING for group in groups)
        name = f"{impact.model} ({impact.metric})"
        rows.append(
            row(
                impact.benchmark,
                name,
                *scores,
                change.replace("95% interval ", "").replace(" points", ""),
                impact.verdict,
            )
        )
    clean = "Clean" if all(impact.complete for impact in impacts) else "Others"
    header = ["Benchmark", "Model", "All", clean, "Contaminated", "Difference (95% interval)", "Gain"]
    return TableBlock(
        "", header, rows, "Scores, with the number of items. The difference is contaminated less the rest."
    )


def _scale(impact: Impact) -> _Scale:
    scores = [group.score or 0 for group in impact.by_verdict.values()]
    scores += [band.score for found in impact.frequencies for band in found.bands]
    return _Scale(min(scores) >= 0 and max(scores) <= 1, max(scores))


def _signed(value: float | None, form: str) -> str:
    return NOTHING if value is None else format(value, "+z" + form).replace("-", "−")


def _groups(impact: Impact, scale: _Scale) -> TableBlock:
    of = impact.by_verdict
    groups = [
        ("All", impact.all, "plain"),
        ("Contaminated", impact.contaminated, "plain"),
        *((f"· {verdict}", of[verdict], verdict) for verdict in LEAKED if verdict in of),
        ("Clean" if impact.complete else "Others (scan incomplete)", impact.clean, "plain"),
        ("· found in part", of[Verdict.PARTIAL], Verdict.PARTIAL),
        ("· not found", of[Verdict.NOT_FOUND], Verdict.NOT_FOUND),
        ("Too short to judge", of[Verdict.TOO_SHORT], Verdict.TOO_SHORT),
    ]
    rows = [row(name, scale.bar(g.score, tone), g.items) for name, g, tone in groups if g.items or tone == "plain"]
    note = f"The interval is {impact.difference.method}'s. A difference shows no cause: leaked items may be easier."
    return TableBlock("Score by verdict", ["Items", "Score", "Count"], rows, note, half=True)


def _four_subsets(impact: Impact, scale: _Scale) -> TableBlock:
    bounds = ("under 20%", "20% or more", "under 80%", "80% or more")
    subsets = zip(impact.four_subsets.subsets, bounds, strict=True)
    rows = [row(f"Coverage {bound}", s.items, scale.score(s.score), _signed(s.z, ".2f")) for s, bound in subsets]
    note = "It finds an effect only if the first and third have Z below −2, and the other two above +2."
    title = f"Llama 2's four-subset test: {impact.four_subsets.verdict}"
    return TableBlock(title, ["Subset", "Items", "Score", "Z"], rows, note, half=True)


def _sweep(impact: Impact, scale: _Scale) -> TableBlock:
    sweep, judged = impact.sweep, impact.clean.items + impact.contaminated.items
    rows = [
        row(
            f"{g.threshold:g}",
            g.flagged,
            percent(g.flagged, judged),
            scale.score(g.clean_score),
            scale.change(g.gain),
            _signed(g.z, ".2f"),
        )
        for g in sweep.gains
    ]
    note = "Gain: the score on all judged items, less the score on the rest. "
    if sweep.best is None:
        note += "No threshold leaves enough items, with differing scores, for a test."
    else:
        note += f"The largest z is at {sweep.best.threshold:g}; allowing for that choice, p = {sweep.p_value:.2g}."
    return TableBlock(
        "Estimated gain by threshold", ["Threshold", "Flagged", "Share", "Rest", "Gain", "z"], rows, note, half=True
    )


def _frequencies(found: ByFrequency, scale: _Scale) -> TableBlock:
    rows = [
        row(f"{b.least:,.10g}" + (f" to {b.most:,.10g}" if b.most > b.least else ""), scale.bar(b.score), b.items)
        for b in found.bands
    ]
    if found.gap.value is None:
        note = "Most items share one frequency, so the gap between the top and bottom tenths is inconclusive."
    else:
        endings = {EVIDENCE: " of a gap", INCONCLUSIVE: ", with so few items"}
        verdict = found.gap.verdict + endings.get(found.gap.verdict, "")
        note = (
            f"The top tenth ({plural(found.top.items, 'item')}) less the bottom tenth ({found.bottom.items:,}): "
            f"{scale.interval(found.gap)}; {verdict}."
        )
    if found.without:
        note += f" Items with no counted {found.unit}, which are left out: {found.without:,}."
    return TableBlock(f"Score by {found.unit} frequency", ["Occurrences", "Score", "Items"], rows, note, half=True)
