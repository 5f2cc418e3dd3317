"""Decide whether a scan lets its corpus pass."""

from contam.errors import ContamError
from contam.pipeline.update import Outcome
from contam.runs.gate import Gate, gate_of
from contam.runs.kinds.scan import ScanResult


def check_gate(outcome: Outcome[ScanResult], fail_above: float = 0) -> Gate:
    """Pass only if no benchmark has leaked more than the share `fail_above`, and every scan could have shown it."""
    if not 0 <= fail_above <= 1:
        raise ContamError(f"A limit of {fail_above} is no share. Give one from 0 to 1.")
    return gate_of(outcome.results, fail_above)
