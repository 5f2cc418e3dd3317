"""Probe results are stored directly here, so that these tests need no model."""

import pyarrow as pa
import pytest

import contam as api
from contam.runs.kinds.probe import SCORES, ProbeResult
from contam.runs.run import Run

BARS = [{"label": "original", "y": 0.8, "error": 0.05}, {"label": "<i>shuffled</i>", "y": -0.2}]
TOTALS = {
    **{"probe": "tagging", "benchmark": "quiz", "headline": "Shuffled labels cost much.", "verdict": "evidence"},
    "tables": [{"title": "Label sets", "header": ["set", "accuracy"], "rows": [["original", 0.8], ["none", None]]}],
    "charts": [
        {"title": "By label set", "kind": "bars", "x_label": "set", "y_label": "accuracy", "points": BARS},
        {"title": "Flat", "kind": "scatter", "x_label": "x", "y_label": "y", "points": [{"label": "", "x": 0, "y": 0}]},
    ],
    "label_task": "ud-pos",
}


def probe(model):
    shared = {"benchmark": "quiz", "model": model, "probe": "tagging"}
    rows = [
        {**shared, "item": str(n), "metric": metric, "value": float(n < 30)}
        for metric in ("loss", "accuracy/original", "accuracy/shuffled")
        for n in range(201)
    ]
    with Run.writing("run") as run:
        result = ProbeResult(f"tagging/{model}", {"seed": 0}, {**TOTALS, "model": model})
        run.put(result, {"scores": pa.Table.from_pylist(rows, SCORES)})


def test_a_probe_stands_beside_the_scan_and_the_labels(quiz):
    probe("tiny")

    overview, benchmark, task = (file.read_text() for file in api.write_report("run").files)

    assert "Shuffled labels cost much." in overview
    assert "Tagging probe of tiny: evidence" in benchmark and "<circle" in benchmark and "<i>shuffled" not in benchmark
    assert "1.000 (30)" in benchmark and "0.000 (154)" in benchmark and "<dt>tiny, loss</dt>" in benchmark
    assert "By label set: tiny" in task


@pytest.mark.parametrize("form", ["html", "md", "json", "csv", "tex"])
def test_a_run_with_no_scan_is_reported(contam, form):
    probe("tiny")

    reports = [file.read_text() for file in api.write_report("run", format=form).files]

    assert all("tiny" in report for report in reports)
    assert form in ("json", "csv") or "No corpus was read" in reports[0]


def test_impact_uses_a_probes_accuracy_when_given_no_scores(contam, quiz):
    assert "Give --scores" in contam("impact", "run", status=1).stderr
    probe("tiny")
    found = api.impact("run")
    probe("large")

    assert (found.model, found.metric, found.contaminated.score) == ("tiny", "accuracy/original", 30 / 41)
    assert "Choose one with --model" in contam("impact", "run", status=1).stderr
    assert api.impact("run", model="large", metric="accuracy/shuffled").metric == "accuracy/shuffled"
