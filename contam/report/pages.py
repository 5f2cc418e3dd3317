"""Lay out the overview, and a page for each benchmark, label task and lone probe."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from contam.finders.labels.kinds import KINDS
from contam.report.blocks import Cell, Page, Section, TableBlock, percent, row, stack, tone_name
from contam.report.corpus_sections import (
    benchmark_sections,
    benchmark_sentence,
    source_table,
    task_sections,
    task_sentence,
    text_read,
    verdict_table,
)
from contam.report.findings import BenchmarkFindings, TaskFindings
from contam.report.gather import RunContents
from contam.report.impact_sections import impact_blocks, impact_summary
from contam.report.language_page import LANGUAGES_FILE, language_page, language_sentence, language_summary
from contam.report.method_section import method_section, problem_section, settings_table
from contam.report.other_sections import OtherFindings, other_sections, totals_sentence
from contam.report.probe_sections import CAUTION, Probe, probe_charts, probe_section, probe_title, scores_by_verdict
from contam.runs.judging import JudgedScan
from contam.runs.kinds.probe import SCORES, ProbeResult
from contam.runs.run import Run
from contam.verdicts import LEAKED, VERDICTS
from contam.wording import clip, plural

OVERVIEW = "index.html"
_LEAST_HEAT_SOURCES, _HEAT_SOURCES = 6, 10


def file_of(command: str, name: str) -> str:
    if command == "languages":
        return LANGUAGES_FILE
    return f"{'benchmark' if command == 'scan' else command}-{Run.file_name(name)}.html"


def probe_scores(run: Run, benchmark: str) -> pa.Table:
    """Return what every probe scored on a benchmark's items."""
    probes = (probe for probe in run.results(ProbeResult) if probe.benchmark == benchmark)
    return pa.concat_tables([SCORES.empty_table(), *(run.table(probe, "scores") for probe in probes)])


def detail_pages(run: Run, contents: RunContents) -> Iterator[Page]:
    yield from (_benchmark_page(run, contents, found) for found in contents.benchmarks)
    yield from (_task_page(contents, task) for task in contents.labels)
    yield from (language_page(contents, found) for found in contents.languages)
    for probe in contents.probes:
        if not _is_scanned(contents, probe):  # else it stands on its benchmark's page
            yield _probe_page(contents, probe)
    yield from (_other_page(found) for found in contents.others)


def overview(run: Run, contents: RunContents) -> Page:
    benchmarks, findings = contents.benchmarks, [*contents.benchmarks, *contents.labels]
    tally = {}
    if benchmarks:
        tally = {verdict.value: sum(found.counts[verdict] for found in benchmarks) for verdict in VERDICTS}
        lead = benchmark_sentence(tally, benchmarks)
    elif findings:
        holding = sum(any(task.counts[kind] for kind in KINDS[:-1]) for task in contents.labels)
        lead = (
            f"Annotated text was found for {holding} of {plural(len(findings), 'label task')}, in "
            f"{text_read(findings)}. No benchmark was scanned for."
        )
    elif contents.languages:
        lead = f"{language_sentence(contents.languages[0])} No benchmark was scanned for."
    elif contents.others:
        lead = "No benchmark was scanned for, and no labels."
    else:
        lead = "No corpus was read: this run holds only model evidence, which cannot rule contamination out."
    findings += contents.languages
    sections = [*problem_section(findings), *_summaries(contents)]
    method = method_section(contents, findings, contents.probes)
    return Page(OVERVIEW, "Contamination report", run.name, lead, contents.gaps, sections, method, tally)


def _summaries(contents: RunContents) -> Iterator[Section]:
    if benchmarks := contents.benchmarks:
        groups = [(_linked("scan", found), found.counts) for found in benchmarks]
        note = f"The threshold is {100 * contents.threshold:g}% of an item's words."
        yield Section("Benchmarks", [verdict_table("Benchmark", groups, all(b.complete for b in benchmarks), note)])
        yield from _heat_map(benchmarks)
    if contents.labels:
        longest = max(sum(task.counts.values()) for task in contents.labels)
        rows = [row(_linked("labels", t), stack(t.counts, longest), *t.counts.values()) for t in contents.labels]
        note = "Documents that are annotated with a task's labels, or that mention them."
        yield Section(
            "Label leakage", [TableBlock("", ["Task", "Documents", *map(tone_name, KINDS)], rows, note, KINDS)]
        )
    yield from map(language_summary, contents.languages)
    outdated = [f"{name}: {sentence}" for name, sentences in contents.outdated.items() for sentence in sentences]
    if contents.impacts or outdated:
        yield Section(
            "Effect on scores", [impact_summary(contents.impacts), *outdated] if contents.impacts else outdated
        )
    if contents.probes:
        rows = [
            row(
                Cell(probe_title(p), _probe_file(contents, p)),
                p.get("benchmark"),
                p.get("verdict"),
                p.get("headline"),
            )
            for p in contents.probes
        ]
        yield Section("Model evidence", [TableBlock("", ["Probe", "Benchmark", "Verdict", "Result"], rows, CAUTION)])
    if contents.others:
        rows = [
            row(Cell(found.name, file_of(found.command, found.name)), found.command, totals_sentence(found))
            for found in contents.others
        ]
        yield Section("Other results", [TableBlock("", ["Name", "Command", "Totals"], rows)])


def _linked(command: str, found: BenchmarkFindings | TaskFindings) -> Cell:
    return Cell(found.name + ("" if found.complete else " (incomplete)"), file_of(command, found.name))


def _heat_map(benchmarks: Sequence[BenchmarkFindings]) -> Iterator[Section]:
    benchmarks = [found for found in benchmarks if found.items]
    leaks = [
        {s.name: sum(s.found[verdict] for verdict in LEAKED) for s in found.sources.listed} for found in benchmarks
    ]
    shares: Counter[str] = Counter()
    for found, counts in zip(benchmarks, leaks, strict=True):
        shares.update({source: count / found.items for source, count in counts.items()})
    if not any(shares.values()):
        return
    sources = [s for n, (s, share) in enumerate(shares.most_common(_HEAT_SOURCES)) if share or n < _LEAST_HEAT_SOURCES]
    hottest = max(
        max(counts.values(), default=0) / found.items for found, counts in zip(benchmarks, leaks, strict=True)
    )
    rows = []
    for found, counts in zip(benchmarks, leaks, strict=True):
        # A source beyond those listed has no more than the last that is.
        bound = min(counts.values(), default=0) if found.sources.count > len(counts) else 0
        unlisted = Cell(f"≤{percent(bound, found.items)}" if bound else "0%", heat=0)
        cells = [
            Cell(percent(counts[s], found.items), heat=counts[s] / found.items / hottest) if s in counts else unlisted
            for s in sources
        ]
        rows.append([_linked("scan", found), *cells])
    note = "The share of each benchmark's items that leaked in each source."
    if (most := max(found.sources.count for found in benchmarks)) > len(sources):
        note += f" These are the {len(sources)} with the most, of {most:,}."
    yield Section(
        "Where they leaked", [TableBlock("", ["Benchmark", *(clip(s, 40) for s in sources)], rows, note, shape="heat")]
    )


def _benchmark_page(run: Run, contents: RunContents, found: BenchmarkFindings) -> Page:
    probes = [probe for probe in contents.probes if probe.get("benchmark") == found.name]
    sections = [*problem_section([found]), *benchmark_sections(found)]
    if name := found.settings.get("label_task"):
        task = next((task for task in contents.labels if task.name == name), None)
        missing = f"This benchmark's labels were not searched for. Add them with contam labels --task {name}."
        blocks: list[TableBlock | str] = (
            [task_sentence(task), *task.gaps, *_beside(task, probes)] if task else [missing]
        )
        sections.append(Section(f"Label leakage: {name}", blocks))
    impacts = [
        block for impact in contents.impacts if impact.benchmark == found.name for block in impact_blocks(impact)
    ]
    if impacts := impacts + list(contents.outdated.get(found.name, ())):
        sections.append(Section("Effect on scores", impacts))
    sections += map(probe_section, probes)
    if probes:
        (scan,) = run.scans(found.name)
        items = JudgedScan(run, scan).counted_items(found.threshold)
        if table := scores_by_verdict(probe_scores(run, found.name), items):
            sections.append(Section("Model scores beside the scan", [table]))
    lead, method = benchmark_sentence(found.counts, [found]), method_section(contents, [found], probes)
    return Page(file_of("scan", found.name), "Benchmark", found.name, lead, found.gaps, sections, method, found.counts)


def _task_page(contents: RunContents, task: TaskFindings) -> Page:
    by_source, *rest = task_sections(task)
    sections = [*problem_section([task]), replace(by_source, blocks=_beside(task, contents.probes)), *rest]
    file, method = file_of("labels", task.name), method_section(contents, [task])
    return Page(file, "Label task", task.name, task_sentence(task), task.gaps, sections, method, task.counts)


def _probe_page(contents: RunContents, probe: Probe) -> Page:
    section, lead = probe_section(probe), probe.get("headline") or ""
    section = replace(section, blocks=[block for block in section.blocks if block != lead])
    title = f"{probe.get('probe')}: {probe.get('benchmark') or probe.get('model')}"
    method = method_section(contents, [], [probe])
    return Page(_probe_file(contents, probe), "Model evidence", title, lead, probe["gaps"], [section], method)


def _other_page(found: OtherFindings) -> Page:
    return Page(
        file=file_of(found.command, found.name),
        kind=found.command.capitalize(),
        title=found.name,
        lead=totals_sentence(found),
        gaps=found.gaps,
        sections=list(other_sections(found)),
        method=Section("Method", [settings_table("", found.settings, "facts")]),
    )


def _beside(task: TaskFindings, probes: Sequence[Probe]) -> list[TableBlock]:
    """Return a task's leakage by source, and how models did with its labels and with others."""
    charts = [
        replace(chart, title=f"{chart.title}: {probe.get('model')}")
        for probe in probes
        if probe.get("label_task") == task.name
        for chart in list(probe_charts(probe))[:1]
    ]
    table = source_table(task)
    if not charts:
        return [table]
    return [
        replace(table, title="In the corpus", header=table.header[:4], rows=[r[:4] for r in table.rows], half=True),
        *charts,
    ]


def _probe_file(contents: RunContents, probe: Probe) -> str:
    return file_of("scan", probe["benchmark"]) if _is_scanned(contents, probe) else file_of("probe", probe["name"])


def _is_scanned(contents: RunContents, probe: Probe) -> bool:
    return any(found.name == probe.get("benchmark") for found in contents.benchmarks)
