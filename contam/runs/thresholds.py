"""Judge a run's stored rows again at another coverage threshold, without a rescan."""

import pyarrow as pa
import pyarrow.compute as pc

from contam.verdicts import Verdict, check_threshold


def rejudge_matches(matches: pa.Table, threshold: float) -> pa.Table:
    """Replace `verdict`, from `coverage`, `eligible` and `answer_found`."""
    check_threshold(threshold)
    leaked = pc.and_(matches["eligible"], pc.greater_equal(matches["coverage"], threshold))
    return _with_verdict(matches, pc.and_(leaked, matches["answer_found"]), leaked, Verdict.PARTIAL)


def rejudge_items(items: pa.Table, threshold: float) -> pa.Table:
    """Replace `verdict`, from `answer_coverage`, `input_coverage` and `documents`."""
    check_threshold(threshold)
    answered, leaked = (pc.greater_equal(items[name], threshold) for name in ("answer_coverage", "input_coverage"))
    rest = pc.if_else(pc.greater(items["documents"], 0), Verdict.PARTIAL, items["verdict"])
    return _with_verdict(items, answered, leaked, rest)


def _with_verdict(table: pa.Table, answered: pa.Array, leaked: pa.Array, rest: "pa.Array | str") -> pa.Table:
    verdicts = pc.if_else(answered, Verdict.WITH_ANSWER, pc.if_else(leaked, Verdict.INPUT, rest))
    return table.set_column(table.schema.get_field_index("verdict"), "verdict", verdicts)
