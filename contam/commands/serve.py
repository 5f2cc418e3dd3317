"""Start the explorer."""

from collections.abc import Sequence
from pathlib import Path

from contam.arguments import as_list
from contam.errors import ContamError
from contam.explorer.given import Given
from contam.explorer.server import Explorer
from contam.verdicts import INPUT_COVERAGE, LEAKED, Criteria

LAST_PORT = 65535


def serve(
    indexes_or_runs: str | Path | Sequence[str | Path],
    *,
    port: int = 0,
    threshold: float = INPUT_COVERAGE,
    leaked: str | Sequence[str] = LEAKED,
) -> Explorer:
    """Start a web app on this machine to search indexes and review runs, and return at once. Port 0 is any free one."""
    if not 0 <= port <= LAST_PORT:
        raise ContamError(f"There is no port {port}. Give one up to {LAST_PORT}, or 0 for any.")
    return Explorer(Given(as_list(indexes_or_runs), Criteria.of(threshold, leaked)), port)
