"""Each folder here was written by a released contam, and is never written again."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=["1"], autouse=True)
def stored(request, tmp_path):
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path, dirs_exist_ok=True)


def test_an_index_opens_whole(contam, rows, leak):
    info = json.loads(contam("info", "index", "--verify", "--json").stdout)
    assert (info["documents"], info["damaged"], info["problems"][0]["line"]) == (4, {}, 4)
    assert json.loads(contam("search", "index", "CAFÉ do n't 今天", "--json").stdout)["by_source"] == {"Web": 1}
    assert leak in contam("show", "index", "00.jsonl:5").stdout
    assert "Forums" in contam("sql", "index", "SELECT source FROM documents").stdout
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "new", status=3)
    contam("labels", "index", "--task", "ud-pos", "--out", "new", status=3)
    assert rows("matches", "line", "verdict", "turn", run="new") == [(1, "input", None), (5, "input", "1 (user)")]
    assert rows("labels", "line", "kind", run="new") == [(2, "example")]


def test_an_index_takes_more_shards(contam, jsonl):
    contam("index", jsonl("more.jsonl", ["A second lighthouse"]), "--out", "index", status=3)
    assert json.loads(contam("search", "index", "lighthouse", "--json").stdout)["documents"] == 2


def test_a_run_opens_whole_and_takes_more_results(contam, rows, tmp_path):
    contam("labels", "index", "--task", "ner", "--out", "run", status=3)
    assert rows("items", "verdict", "documents") == [("with-answer", 2)]
    assert rows("labels", "task", "line") == [("ud-pos", 2)]
    contam("report", "run")
    assert "ferry" in (tmp_path / "run/report/benchmark-quiz.html").read_text()


def test_a_run_of_a_newer_format_is_refused(contam, summary, tmp_path):
    (tmp_path / "run/summary.json").write_text(json.dumps(summary() | {"format": 99}))
    for command in ("report", "run"), ("sql", "run", "SELECT 1"), ("labels", "index", "--out", "run"):
        assert "newer contam" in contam(*command, status=1).stderr


def test_a_report_names_the_contam_that_scanned(contam, summary, tmp_path):
    scanner = summary()["results"][0]["settings"]["contam"]
    for format in "md", "json":
        contam("report", "run", "--format", format)
    assert f"| contam | {scanner} |" in (tmp_path / "run/report.md").read_text().replace("\\", "")
    assert json.loads((tmp_path / "run/report.json").read_text())["made_with"] == [scanner]


@pytest.mark.parametrize("name", ["items.parquet", "result.json"])
def test_a_stored_result_that_has_lost_a_file_is_not_reported(contam, tmp_path, name):
    (tmp_path / "run/results/scan/quiz" / name).unlink()
    assert f"{name} is lost or damaged" in contam("report", "run", status=1).stderr
