"""How much of a corpus is in each language, and a model's scores to set against that."""

from typing import ClassVar

import msgspec
import pyarrow as pa

from contam.finders.languages.kinds import ENGLISH_CODE
from contam.finders.languages.tables import AMOUNTS, MIXED, SAMPLE
from contam.runs.result import ACCOUNT_TABLES, Result
from contam.store.columns import COUNT, TEXT

LANGUAGES = pa.schema({"source": TEXT, "language": TEXT, **dict.fromkeys(AMOUNTS, COUNT)})
SET_ASIDE_LINES = pa.schema({"source": TEXT, "kind": TEXT, **dict.fromkeys(AMOUNTS[:-1], COUNT)})


class Amount(msgspec.Struct, frozen=True):
    """The text that has one label."""

    label: str  # a language's code, or a kind of line that is set aside
    name: str  # the language's, in English
    lines: int
    bytes: int
    tokens: int
    documents: int  # with a line of it
    mixed_documents: int  # in which it stands beside another language


class SourceLanguages(msgspec.Struct, frozen=True):
    source: str
    tokens: int  # of all its text
    foreign_tokens: int
    leading: dict[str, int]  # the tokens of its largest languages besides English


class LanguagePair(msgspec.Struct, frozen=True):
    languages: tuple[str, str]  # a document's two largest, in the order of their codes
    documents: int


class LanguageTotals(msgspec.Struct, frozen=True):
    languages: list[Amount] = []  # every one that was found, the largest first
    set_aside: list[Amount] = []
    sources: list[SourceLanguages] = []  # those with the most foreign text
    foreign_sources: int = 0  # how many have any
    mixed_documents: int = 0
    pairs: list[LanguagePair] = []  # the commonest

    @property
    def foreign(self) -> list[Amount]:
        """The languages besides English."""
        return [amount for amount in self.languages if amount.label != ENGLISH_CODE]

    @property
    def tokens(self) -> int:
        """Of all the text that was read."""
        return sum(amount.tokens for amount in self.languages + self.set_aside)


class LanguagesResult(Result, frozen=True, tag="languages"):
    """How much of a corpus is in each language."""

    SCHEMAS: ClassVar = {
        "languages": LANGUAGES,
        "set_aside_lines": SET_ASIDE_LINES,
        "language_samples": SAMPLE,
        "mixed_documents": MIXED,
        **ACCOUNT_TABLES,
    }

    @property
    def found(self) -> LanguageTotals:
        """Its `totals`, typed."""
        return msgspec.convert(self.totals, LanguageTotals)


class ScoresByLanguage(msgspec.Struct, frozen=True):
    model: str
    metric: str
    scores: dict[str, float]  # by contam's code
    unknown: list[str]  # languages that were scored, and that the identifier cannot count


class LanguageScoresResult(Result, frozen=True, tag="language-scores"):
    """It keeps only the scores, so what is made of them always rests on the run's present count."""

    @property
    def command(self) -> str:
        return "impact"

    @property
    def scored(self) -> ScoresByLanguage:
        """Its `totals`, typed."""
        return msgspec.convert(self.totals, ScoresByLanguage)

    def inputs(self) -> list[str]:
        return list(self.settings["files"])
