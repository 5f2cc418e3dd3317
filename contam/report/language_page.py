"""The page of a count of languages, and its part of the overview."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from contam.finders.languages.kinds import ENGLISH_CODE, SET_ASIDE
from contam.finders.languages.names import name_of_language
from contam.report.blocks import Cell, Page, Section, TableBlock, percent, row, stack
from contam.report.gather import RunContents
from contam.report.headlines import text_read
from contam.report.language_findings import LanguageFindings
from contam.report.language_impact import language_chart, language_impact_blocks, language_impact_sentence
from contam.report.method_section import method_section, problem_section
from contam.runs.kinds.languages import Amount, LanguagesResult, LanguageTotals
from contam.runs.run import Run
from contam.wording import clip, in_bytes, plural

LANGUAGES_FILE = "languages.html"
_IN_OVERVIEW = 5  # languages
_SAMPLES = 10  # for each label
_AMOUNTS = ["Tokens", "Share", "Lines", "Text", "Documents"]


def language_sentence(found: LanguageFindings) -> str:
    totals, text = found.totals, text_read([found])
    if not totals.foreign:
        return f"No prose in a language besides English was found, in {text}."
    tokens = sum(amount.tokens for amount in totals.foreign)
    return (
        f"Of {plural(totals.tokens, 'token')}, {tokens:,} ({percent(tokens, totals.tokens)}) are prose in "
        f"{plural(len(totals.foreign), 'language')} besides English, in {text}."
    )


def language_summary(found: LanguageFindings) -> Section:
    totals = found.totals
    foreign = totals.foreign
    shown = foreign[:_IN_OVERVIEW]
    everything = Amount(
        label="",
        name="Besides English",
        lines=sum(amount.lines for amount in foreign),
        bytes=sum(amount.bytes for amount in foreign),
        tokens=sum(amount.tokens for amount in foreign),
        documents=0,  # not shown: a document may have several languages
        mixed_documents=0,
    )
    names = [Cell(everything.name, LANGUAGES_FILE), *(Cell(f"· {amount.name}") for amount in shown)]
    rows = [
        row(name, *_cells(amount, everything.tokens, totals)[:-1])
        for name, amount in zip(names, [everything, *shown], strict=True)
    ]
    note = f"The largest {len(shown)} of {len(foreign)} languages." if len(foreign) > len(shown) else ""
    sentences = map(language_impact_sentence, found.impacts)
    return Section("Languages", [TableBlock("", ["Language", *_AMOUNTS[:-1]], rows, note), *sentences])


def language_page(contents: RunContents, found: LanguageFindings) -> Page:
    sections = [*problem_section([found]), *_sections(found)]
    method = method_section(contents, [found])
    return Page(LANGUAGES_FILE, "Corpus", "Languages", language_sentence(found), found.gaps, sections, method)


def _sections(found: LanguageFindings) -> Iterator[Section]:
    totals = found.totals
    if totals.languages:
        yield Section("By language", [_languages(totals)])
    if totals.sources:
        yield Section("By source", [_sources(totals)])
    for impact in found.impacts:
        yield Section("Scores by language", [*language_impact_blocks(impact), *language_chart(impact)])
    if totals.pairs:
        yield Section("Documents that mix languages", [_pairs(totals)])
    if totals.set_aside:
        yield Section("Set aside", [_set_aside(totals.set_aside, totals)])


def _cells(amount: Amount, longest: int, totals: LanguageTotals) -> list[object]:
    tokens = stack({"plain": amount.tokens}, longest)
    return [tokens, percent(amount.tokens, totals.tokens), amount.lines, in_bytes(amount.bytes), amount.documents]


def _languages(totals: LanguageTotals) -> TableBlock | str:
    english = sum(amount.tokens for amount in totals.languages if amount.label == ENGLISH_CODE)
    note = (
        f"English has {plural(english, 'token')} ({percent(english, totals.tokens)}). The share is of all tokens, with "
        "those set aside. A token is a word, a number, or a character of a script that has no spaces."
    )
    foreign = totals.foreign
    rows = [row(f"{one.name} ({one.label})", *_cells(one, foreign[0].tokens, totals)) for one in foreign]
    return TableBlock("", ["Language", *_AMOUNTS], rows, note) if rows else note


def _sources(totals: LanguageTotals) -> TableBlock:
    rows = [
        row(
            clip(source.source, 60),
            stack({"plain": source.foreign_tokens}, totals.sources[0].foreign_tokens),
            percent(source.foreign_tokens, source.tokens),
            ", ".join(map(name_of_language, source.leading)),
        )
        for source in totals.sources
    ]
    note = "Prose besides English. The share is of the source's own tokens."
    if rest := totals.foreign_sources - len(rows):
        note += f" Left out: {plural(rest, 'source')} with less."
    return TableBlock("", ["Source", "Foreign tokens", "Share", "Mostly"], rows, note)


def _pairs(totals: LanguageTotals) -> TableBlock:
    most = totals.pairs[0].documents
    rows = [
        row(" and ".join(map(name_of_language, pair.languages)), stack({"plain": pair.documents}, most))
        for pair in totals.pairs
    ]
    note = (
        f"{plural(totals.mixed_documents, 'document has', 'documents have')} prose in two languages or more, as "
        "translations and lessons do. These are the commonest pairs; mixed_documents.parquet lists the documents."
    )
    return TableBlock("", ["Largest two", "Documents"], rows, note)


def _set_aside(amounts: Sequence[Amount], totals: LanguageTotals) -> TableBlock:
    rows = [row(one.label, *_cells(one, amounts[0].tokens, totals), SET_ASIDE[one.label]) for one in amounts]
    note = "These lines are counted in no language, so a language may have more text than is shown above."
    return TableBlock("", ["Kind", *_AMOUNTS, "Meaning"], rows, note)


def with_language_samples(run: Run, page: Page) -> Page:
    """Add lines to read to the page of languages. Only HTML has them, as it alone has excerpts."""
    if page.file != LANGUAGES_FILE:
        return page
    (count,) = run.results(LanguagesResult)
    rows = defaultdict(list)
    for sample in run.table(count, "language_samples").to_pylist():
        rows[sample["label"]].append(row(f"{clip(sample['shard'], 60)}:{sample['line']}", sample["excerpt"]))
    totals = count.found
    names = {one.label: one.name for one in totals.foreign + totals.languages + totals.set_aside if one.label in rows}
    if not names:
        return page
    advice = (
        "Read some before you quote a count: a small one may be all errors. These are random lines, and "
        "language_samples.parquet has more."
    )
    tables = [TableBlock(names[label], ["Place", "Line"], rows[label][:_SAMPLES], shape="folded") for label in names]
    return replace(page, sections=[*page.sections, Section("Samples", [advice, *tables])])
