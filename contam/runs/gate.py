"""Decide whether a corpus may be trained on, by what scans found in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from contam.runs.kinds.scan import ScanResult


@dataclass(frozen=True, slots=True)
class Gate:
    over: dict[str, float]  # the leaked share of each benchmark that is over the limit
    doubts: list[str]  # each reason why a share may be too low

    @property
    def passed(self) -> bool:
        return not self.over and not self.doubts


def gate_of(scans: Sequence[ScanResult], fail_above: float) -> Gate:
    over, doubts = {}, []
    for scan in scans:
        doubts += scan.gaps
        if scan.leaked_share is None:
            doubts.append(f"No item of {scan.name} could be judged.")
        elif scan.leaked_share > fail_above:
            over[scan.name] = scan.leaked_share
    return Gate(over, list(dict.fromkeys(doubts)))
