"""What a command must offer to have a corpus searched on behalf of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeVar

from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.pipeline import Pipeline
from contam.runs.result import Result
from contam.runs.result_folder import Tables

R_co = TypeVar("R_co", bound=Result, covariant=True)


class Search(Protocol[R_co]):
    """Several benchmarks or tasks that are sought in one pass. Each gets a result of its own."""

    @property
    def kind(self) -> type[R_co]: ...

    @property
    def settings(self) -> Mapping[str, Mapping[str, Any]]:
        """For each name, all that decides its rows besides the corpus."""

    def pipeline(self, names: Sequence[str]) -> Pipeline:
        """Prepare to look for some of the names."""

    def conclude(self, name: str, found: ChunkResults) -> tuple[dict[str, Any], Tables]:
        """Return the totals and the tables of one of the names that the last pipeline looked for."""
