"""What a scan found of one benchmark."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import msgspec
import pyarrow as pa

from contam.finders.overlap import tables as overlap
from contam.finders.reworded.bar import Rewordings
from contam.finders.rules import tables as rules
from contam.runs.result import ACCOUNT_TABLES, Result
from contam.store.columns import COUNT, FLAG, NUMBER, SPANS, TEXT, TEXTS
from contam.verdicts import LEAKED, VERDICTS, Verdict
from contam.wording import plural

IGNORED = "ignored"  # the setting that lists the exempt items
REWORDINGS = "rewordings"  # among the settings and the totals, if they were sought
REVIEWED = "reviewed"  # among the totals, if a person has decided on any match

ITEMS = pa.schema(
    {
        "benchmark": TEXT,
        "item": TEXT,
        "row": COUNT,
        "subset": TEXT,
        "input": TEXT,
        "choices": TEXTS,
        "answers": TEXTS,
        "verdict": TEXT,
        "coverage": NUMBER,  # the best in any one document
        "documents": COUNT,
        "context_found": FLAG,  # null without a context
        "corpus_coverage": NUMBER,  # over all its matches together
        "input_coverage": NUMBER,  # the best among eligible matches
        "answer_coverage": NUMBER,  # the best among eligible matches that have the answer
        "template_spans": SPANS,  # the stretches of the input that were discounted
        # The published rules: null unless they were asked for, and for items too short for the rule.
        "rule_13_gram": FLAG,
        "rule_8_gram_coverage": NUMBER,
        "rule_gpt4": FLAG,
        "too_plain": FLAG,  # true if it has too few telling words to be sought by them; null if no rewording was sought
        "ignored": FLAG,  # true if it is exempt: then its verdict counts nowhere, and its matches are not kept
    }
)


class Reviewed(msgspec.Struct, frozen=True):
    """What a person's decisions did to a scan."""

    matches: int = 0  # that have a decision
    changed_matches: int = 0  # whose verdict is no longer the scan's
    changed_items: int = 0

    @classmethod
    def total(cls, each: Iterable["Reviewed"]) -> "Reviewed":
        return cls(*map(sum, zip(*map(msgspec.structs.astuple, each), strict=True)))

    @property
    def sentence(self) -> str:
        return (
            f"A person reviewed {plural(self.matches, 'match', 'matches')}, and changed the verdict of "
            f"{plural(self.changed_matches, 'match', 'matches')} and {plural(self.changed_items, 'item')}."
        )


class ScanResult(Result, frozen=True, tag="scan"):
    """What a scan found of one benchmark. `totals` has `items`, a count for each verdict, and `leaked_share`."""

    SCHEMAS: ClassVar = {"items": ITEMS, **overlap.TABLES, **rules.TABLES, **ACCOUNT_TABLES}

    @property
    def items(self) -> int:
        return int(self.totals.get("items", 0))

    @property
    def counts(self) -> dict[Verdict, int]:
        """Items by verdict."""
        return {verdict: self.totals.get(verdict, 0) for verdict in VERDICTS}

    @property
    def leaked_share(self) -> float | None:
        """Of the items that could be judged; None if none could."""
        return self.totals.get("leaked_share")

    @property
    def reviewed(self) -> Reviewed:
        return msgspec.convert(self.totals.get(REVIEWED, {}), Reviewed)

    @property
    def origin(self) -> dict[str, Any]:
        """All that is needed to load its benchmark again."""
        return dict(self.settings["origin"])

    @property
    def fingerprint(self) -> str:
        """Of the items that were sought."""
        return str(self.settings["fingerprint"])

    @property
    def has_rules(self) -> bool:
        return bool(self.settings.get("rules"))

    @property
    def ignored(self) -> list[str]:
        """The ids of the items that are exempt. They are among `items`, but not among `counts`."""
        return list(self.settings.get(IGNORED, ()))

    @property
    def encoder(self) -> str | None:
        return (self.settings.get(REWORDINGS) or {}).get("encoder")

    @property
    def rewordings(self) -> Rewordings | None:
        """Their bar, and what chance would give; None if none were sought."""
        return msgspec.convert(self.totals.get(REWORDINGS), Rewordings | None)

    @property
    def notes(self) -> list[str]:
        """Sentences on what this scan could and could not find."""
        sought = self.rewordings
        if sought is None:
            return ["Rewordings and translations were not sought."]
        notes = []
        if sought.sought:
            notes.append(
                f"A rewording needed a score of {sought.bar:g}. By {plural(sought.decoys, 'decoy')}, chance alone "
                f"should flag {sought.expected:g} items in this corpus."
                if sought.decoys
                else f"A rewording needed a score of {sought.bar:g}. There are too few items to tell what chance does."
            )
        if sought.too_plain:
            were = "was" if sought.too_plain == 1 else "were"
            notes.append(f"{plural(sought.too_plain, 'item')} {were} too plain to be sought in other words.")
        if sought.encoder:
            return [*notes, f"Translations were sought in the text that is not English, with {sought.encoder}."]
        return [*notes, "Translations were not sought."]

    def tables(self) -> list[str]:
        return [name for name in self.SCHEMAS if self.has_rules or name not in rules.TABLES]


def scan_totals(items: pa.Table, leaked: Sequence[Verdict] = LEAKED) -> dict[str, Any]:
    """Count a table of items by their verdicts."""
    verdicts = zip(items["verdict"].to_pylist(), items["ignored"].to_pylist(), strict=True)
    counts = Counter(verdict for verdict, is_ignored in verdicts if not is_ignored)
    judged = counts.total() - counts[Verdict.TOO_SHORT]
    leaks = sum(counts[verdict] for verdict in leaked)
    totals: dict[str, Any] = {"items": len(items), **{verdict.value: counts[verdict] for verdict in VERDICTS}}
    if ignored := len(items) - counts.total():
        totals[IGNORED] = ignored
    return totals | {"leaked_share": leaks / judged if judged else None}
