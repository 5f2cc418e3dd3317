"""Sum up a run's count of languages, with the scores that were set against it."""

from dataclasses import dataclass

from contam.effects.languages import LanguageImpact, relate
from contam.report.findings import CorpusFindings, corpus_fields
from contam.report.sources import BySource
from contam.runs.kinds.languages import LanguageScoresResult, LanguagesResult, LanguageTotals
from contam.runs.run import Run

LANGUAGE_METHOD = (
    "Languages are counted line by line. A line is first sorted by its shape: code, tables, lists of names and lines "
    "under four words are set aside, and a line with enough common English words is English. An identifier names the "
    "language of each other line, leaning to the languages of the rest of its document, or sets it aside as unclear. A "
    "few foreign words in an English line are counted as English."
)


@dataclass(frozen=True, slots=True)
class LanguageFindings(CorpusFindings):
    """Its `counts` are the tokens of each language."""

    totals: LanguageTotals
    impacts: list[LanguageImpact]


def language_findings(run: Run, count: LanguagesResult) -> LanguageFindings:
    totals = count.found
    foreign_lines = sum(amount.lines for amount in totals.foreign)
    # `totals` lists the sources.
    sources = BySource([], run.length(count, "sources"), totals.foreign_sources, foreign_lines, with_leaks=0)
    scores = [] if count.awaits_slices else run.results(LanguageScoresResult)
    return LanguageFindings(
        **corpus_fields(run, count),
        counts={amount.label: amount.tokens for amount in totals.languages},
        sources=sources,
        totals=totals,
        impacts=[relate(count, result.scored) for result in scores],
    )
