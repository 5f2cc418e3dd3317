"""Show how a model's scores go with the amount of each language."""

import math
from collections.abc import Iterator

from contam.effects.languages import LEAST_LANGUAGES, LanguageImpact, LanguageScore
from contam.effects.statistics import EVIDENCE, INCONCLUSIVE
from contam.finders.languages.kinds import ENGLISH_CODE
from contam.report.blocks import TableBlock, row
from contam.wording import plural, some


def language_impact_blocks(impact: LanguageImpact) -> Iterator[TableBlock | str]:
    yield language_impact_sentence(impact)
    rows = [row(one.name, one.tokens, one.score) for one in impact.languages]
    note = "A correlation is no cause: languages that are close to English also tend to have the most text."
    if impact.unknown:
        note += f" Left out, because they cannot be counted: {some(impact.unknown, 20)}."
    yield TableBlock(f"{impact.model}, by language", ["Language", "Tokens", impact.metric], rows, note, half=True)


def language_chart(impact: LanguageImpact) -> Iterator[TableBlock]:
    if foreign := _foreign(impact):
        points = [(math.log10(1 + one.tokens), one.score) for one in foreign]
        rows = [row(one.name, *point) for one, point in zip(foreign, points, strict=True)]
        header = ["Language", "Tokens, log 10", impact.metric]
        yield TableBlock("Score against amount", header, rows, shape="scatter", half=True, points=points)


def _foreign(impact: LanguageImpact) -> list[LanguageScore]:
    return [one for one in impact.languages if one.language != ENGLISH_CODE]


def language_impact_sentence(impact: LanguageImpact) -> str:
    compared = len(_foreign(impact))
    claim = f"the {impact.metric} of {impact.model} rises with a language's tokens in the corpus"
    over = f"{plural(compared, 'language')} besides English"
    if compared < LEAST_LANGUAGES:
        return f"It is inconclusive whether {claim}: it was scored in {over}, and {LEAST_LANGUAGES} are needed."
    if impact.verdict == INCONCLUSIVE:
        return f"It is inconclusive whether {claim}: the {over} all have the same score, or the same amount."
    evidence = "evidence" if impact.verdict == EVIDENCE else "no evidence"
    return (
        f"There is {evidence} that {claim}: Spearman's correlation is {impact.correlation:.2f} "
        f"over {over} (p = {impact.p_value:.2g})."
    )
