"""The sentences, charts and tables of what was found in the corpus."""

from collections.abc import Iterator, Mapping, Sequence

from contam.corpus.layouts import EVERY_FIELD
from contam.finders.labels.kinds import KINDS, MENTION
from contam.report.blocks import NOTHING, Cell, Section, TableBlock, percent, row, stack
from contam.report.findings import BenchmarkFindings, CorpusFindings, TaskFindings
from contam.verdicts import INPUT_COVERAGE, LEAKED, MATCHED, VERDICTS, Verdict
from contam.wording import clip, in_bytes, plural, some

_MOST_SOURCES, _MOST_SUBSETS, _MOST_TAGS, _MOST_IDS = 24, 200, 20, 8
_FOUND_HOW = {Verdict.INPUT: "without it", Verdict.PARTIAL: "in part"}


def benchmark_sentence(counts: Mapping[str, int], benchmarks: Sequence[BenchmarkFindings]) -> str:
    threshold, text = benchmarks[0].threshold, text_read(benchmarks)
    of = "Of" if threshold == INPUT_COVERAGE else f"At a threshold of {100 * threshold:g}%, of"
    if not any(counts.values()) and not any(found.ignored for found in benchmarks):
        return "The scan has not finished, so no item has been judged and this result is incomplete."
    ignored = sum(len(found.ignored) for found in benchmarks)
    exempt = f" {plural(ignored, 'more item was', 'more items were')} ignored." if ignored else ""
    answered = counts[Verdict.WITH_ANSWER]
    clauses = [f"{answered:,} {'was found with its' if answered == 1 else 'were found with their'} answer"]
    clauses += [f"{counts[verdict]:,} {_FOUND_HOW.get(verdict, verdict)}" for verdict in MATCHED[1:]]
    return (
        f"{of} {plural(sum(counts.values()), 'item')}, {', '.join(clauses)} and {counts[Verdict.NOT_FOUND]:,} not at "
        f"all, and {counts[Verdict.TOO_SHORT]:,} could not be judged, in {text}.{exempt}"
    )


def task_sentence(task: TaskFindings) -> str:
    datasets, examples, mentions = (task.counts[kind] for kind in KINDS)
    return (
        f"Of {plural(task.read.documents, 'document')}, {plural(datasets, 'holds', 'hold')} a dataset with these "
        f"labels, {examples:,} a few annotated examples and {mentions:,} only a mention, in {text_read([task])}."
    )


def text_read(findings: Sequence[CorpusFindings]) -> str:
    """Say how much text the findings rest on, and whether that was all."""
    least, most = min(f.read.bytes for f in findings), max(f.read.bytes for f in findings)
    size = in_bytes(most) if least == most else f"{in_bytes(least)} to {in_bytes(most)}"
    if all(found.complete for found in findings):
        others = findings[0].passed_over_count
        but = (
            f" but {plural(others, 'file or folder that was', 'files or folders that were')} passed over"
            if others
            else ""
        )
        # A result of format 1 does not say which fields it read.
        narrowed = {found.settings.get("fields") or EVERY_FIELD for found in findings} - {EVERY_FIELD}
        if narrowed:
            return f"{size} of text, with nothing left unread{but} in the fields that were read ({min(narrowed)})"
        return f"{size} of text, with nothing left unread{but}"
    return f"the {size} of text that was read; the rest was unread, so this result is incomplete"


def source_table(found: CorpusFindings, title: str = "") -> TableBlock:
    sources, tones = found.sources, MATCHED if isinstance(found, BenchmarkFindings) else KINDS
    shown = sources.listed[:_MOST_SOURCES]
    rates = [1e9 * (s.hits - s.found.get(MENTION, 0)) / s.bytes if s.bytes else 0.0 for s in shown]
    longest = max((sum(source.found.values()) for source in shown), default=0)
    rows = [
        row(
            clip(s.name, 60),
            stack(s.found, longest),
            stack({"plain": rate}, max(rates)),
            in_bytes(s.bytes),
            s.documents,
        )
        for s, rate in zip(shown, rates, strict=True)
    ]
    if tones is MATCHED:
        header = ["Source", "Items found", "Matches per GB", "Text", "Documents"]
        note = "An item counts once in each source that has all or part of it. A match is one item in one document."
    else:
        header = ["Source", "With labels", "Annotated, per GB", "Text", "Documents"]
        note = "Counts are of documents. The rate leaves out mentions."
    if rest := sources.count - len(shown):
        with_hits, hits = sources.with_hits - sum(s.hits > 0 for s in shown), sources.hits - sum(s.hits for s in shown)
        note += f" Left out: {plural(rest, 'more source')}, of which {with_hits:,} had a find ({hits:,} in all)."
    return TableBlock(title, header, rows, note, tones)


def benchmark_sections(found: BenchmarkFindings) -> Iterator[Section]:
    yield Section("By source", [source_table(found)])
    yield Section("Strength of the matches", [*_spread(found), *_rules(found), *_asides(found)])
    if found.subsets:
        yield Section("By subset", [_subsets(found)])
    if found.ignored:
        rows = [row(clip(one.item), clip(one.input, 200), one.verdict, one.documents) for one in found.ignored]
        note = "These were exempted with --ignore. They count nowhere else, and cleaning removes nothing for them."
        yield Section("Ignored items", [TableBlock("", ["Item", "Input", "Would have been", "Documents"], rows, note)])
    if found.templates:
        rows = [row(clip(text, 400), count) for text, count in found.templates.items()]
        note = (
            "Wording that many items share, such as an instruction, does not count towards a match. These are the "
            "commonest stretches, with the number of items in which exactly that stretch was discounted."
        )
        yield Section("Discounted wording", [TableBlock("", ["Wording", "Items"], rows, note)])


def task_sections(task: TaskFindings) -> Iterator[Section]:
    yield Section("By source", [source_table(task)])
    tables = []
    if notations := sorted(task.notations.items(), key=lambda pair: (-sum(pair[1].values()), pair[0])):
        longest = sum(notations[0][1].values())
        rows = [row(name or NOTHING, stack(kinds, longest)) for name, kinds in notations]
        tables.append(TableBlock("Notations", ["Notation", "Documents"], rows, legend=KINDS, half=True))
    if tags := sorted(task.tags.items(), key=lambda pair: (-pair[1][0], -pair[1][1], pair[0]))[:_MOST_TAGS]:
        rows = [row(clip(tag), stack({"plain": used}, tags[0][1][0]), raw) for tag, (used, raw) in tags]
        note = "A bare string often means something else, so only its use as an annotation counts."
        title = "Tags" if len(tags) == len(task.tags) else f"The {len(tags)} commonest of {len(task.tags):,} tags"
        tables.append(TableBlock(title, ["Tag", "As annotation", "As a string"], rows, note, half=True))
    for found in task.patterns:
        rows = [row(clip(words.words), clip(words.tags), words.occurrences) for words in found.commonest]
        note = f"The commonest of {found.occurrences:,}, in {plural(found.documents, 'document')}."
        tables.append(TableBlock(f"Pattern: {found.pattern}", ["Words", "Tags", "Occurrences"], rows, note, half=True))
    if tables:
        yield Section("How the labels appear", tables)


def _spread(found: BenchmarkFindings) -> Iterator[TableBlock]:
    if tallest := max(sum(counts.values()) for counts in found.spread.values()):
        rows = [
            row(f"{tens}–{tens + 9}" if tens < 100 else "100", stack(c, tallest)) for tens, c in found.spread.items()
        ]
        note = f"The share of an item's words that align in one document. The threshold is {100 * found.threshold:g}%."
        yield TableBlock(
            "Coverage of the items found", ["Coverage, %", "Items"], rows, note, MATCHED, "columns", half=True
        )


def _rules(found: BenchmarkFindings) -> Iterator[TableBlock | str]:
    if not found.rules:
        yield "To see the published rules (13-gram, 8-gram coverage, GPT-4) beside this one, scan with --rules."
        return
    own = (f"contam: {100 * found.threshold:g}% coverage", found.leaked, found.leaked, found.counts[Verdict.TOO_SHORT])
    rules = [own, *((rule.name, rule.flagged, rule.also_ours, rule.too_short) for rule in found.rules)]
    longest = max(rule[1] for rule in rules)
    rows = [row(name, stack({"plain": flagged}, longest), *rest) for name, flagged, *rest in rules]
    note = (
        "Shared: flagged by contam too. Short: too short for the rule. GPT-4's draws three pieces, with a fixed seed. "
        "Llama's counts model tokens, and is approximated in words."
    )
    yield TableBlock("Beside the published rules", ["Rule", "Flagged", "Shared", "Short"], rows, note, half=True)


def _asides(found: BenchmarkFindings) -> Iterator[str]:
    if found.pieced:
        yield f"Only over several documents together, {plural(found.pieced, 'more item')} would reach the threshold."
    if found.passages is not None:
        yield f"The reading passage of {plural(found.passages, 'item')} was found. A passage alone is not a leak."
    if short := found.ids[Verdict.TOO_SHORT]:
        listed = some((clip(item, 80) for item in short), _MOST_IDS)
        yield f"Too short to judge: {'item' if len(short) == 1 else 'items'} {listed}."


def leaked_cell(counts: Mapping[str, int], longest: float) -> Cell:
    """Return the share of items that leaked, with a bar that is full at the share `longest`."""
    total = sum(counts.values())
    leaked = {verdict.value: counts[verdict] for verdict in LEAKED}
    return stack(leaked, longest * total, percent(sum(leaked.values()), total))


def leaked_share(counts: Mapping[str, int]) -> float:
    return sum(counts[verdict] for verdict in LEAKED) / max(1, sum(counts.values()))


def verdict_table(noun: str, groups: Sequence[tuple[Cell, Mapping[str, int]]], complete: bool, note: str) -> TableBlock:
    """Tabulate verdicts, with a row for each benchmark or subset."""
    longest = max(leaked_share(counts) for _, counts in groups)
    rows = [row(name, leaked_cell(c, longest), sum(c.values()), *(c[v] for v in VERDICTS)) for name, c in groups]
    header = [noun, "Leaked", "Items", *VERDICTS]
    return TableBlock("", header, rows, f"Leaked: found with or without the answer. {note}".strip(), LEAKED)


def _subsets(found: BenchmarkFindings) -> TableBlock:
    ranked = sorted(
        found.subsets.items(), key=lambda pair: (-leaked_share(pair[1]), -pair[1][Verdict.PARTIAL], pair[0])
    )
    rest = len(ranked) - _MOST_SUBSETS
    note = f"Left out: {plural(rest, 'subset')} with no larger share." if rest > 0 else ""
    groups = [(Cell(clip(name) or NOTHING), counts) for name, counts in ranked[:_MOST_SUBSETS]]
    return verdict_table("Subset", groups, found.complete, note)
