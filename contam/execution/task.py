"""What an executor needs of a piece of work."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

from contam.progress import Advance


class Task(Protocol):
    """A picklable piece of work, whose results go to disk. Running it again does only what is missing."""

    @property
    def label(self) -> str: ...

    @property
    def size(self) -> float: ...

    def is_done(self) -> bool: ...

    def split(self, ways: int) -> Sequence[Self]: ...

    def run(self, job: Any, advance: Advance) -> None:
        """Do the work. `job` is what all tasks share, and is sent to each worker once."""
