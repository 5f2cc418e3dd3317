"""A datatrove filter that drops the documents in which a benchmark item has leaked."""

from typing import Any

from contam.commands.checker import Checker
from contam.errors import needs_extra
from contam.pipeline.checking import Match

with needs_extra("datatrove"):
    from datatrove.data import Document
    from datatrove.pipeline.filters.base_filter import BaseFilter
    from datatrove.pipeline.writers.disk_base import DiskWriter

Decision = bool | tuple[bool, str]  # to keep a document, or else why not


class LeakFilter(BaseFilter):  # type: ignore[misc]  # datatrove ships no types
    """Drops a document with the reason `leaked_BENCHMARK`, and lists its leaks in its metadata, as `contam_leaks`.

    A document is read as one record: its text, and its metadata as further fields. One that cannot be read fails
    the task.
    """

    name = "contam"

    def __init__(self, checker: Checker, exclusion_writer: DiskWriter | None = None, batch_size: int = 256) -> None:
        if not isinstance(checker, Checker):
            raise TypeError("LeakFilter takes a checker: LeakFilter(contam.Checker(benchmarks))")
        super().__init__(exclusion_writer, batch_size)
        self.checker = checker

    def filter(self, doc: Document) -> Decision:
        return _decide(doc, self.checker.check(_record(doc)))

    def filter_batch(self, batch: list[Document]) -> list[Decision]:
        found = self.checker.check_many(map(_record, batch))
        return [_decide(doc, matches) for doc, matches in zip(batch, found, strict=True)]


def _record(doc: Document) -> dict[str, Any]:
    """datatrove's readers move a record's other fields to the metadata, where an answer may stand."""
    own = {"text": doc.text, "id": doc.id}
    others = {f"metadata.{key}" if key in own else key: value for key, value in doc.metadata.items()}
    return own | others


def _decide(doc: Document, matches: list[Match]) -> Decision:
    leaks = [match for match in matches if match.leaked]
    if not leaks:
        return True
    doc.metadata["contam_leaks"] = [
        {"benchmark": leak.benchmark, "item": leak.item, "verdict": leak.verdict.value} for leak in leaks
    ]
    return False, f"leaked_{leaks[0].benchmark}"
