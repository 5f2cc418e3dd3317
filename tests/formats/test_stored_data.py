"""Each folder here was written by a released contam, and is never written again."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=["1", "2"], autouse=True)
def stored(request, tmp_path):
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path, dirs_exist_ok=True)
    return request.param


def test_an_index_opens_whole(contam, rows, leak):
    info = json.loads(contam("info", "index", "--verify", "--json").stdout)
    assert (info["documents"], info["damaged"], info["problems"][0]["line"]) == (4, {}, 4)
    assert json.loads(contam("search", "index", "CAFÉ do n't 今天", "--json").stdout)["by_source"] == {"Web": 1}
    assert leak in contam("show", "index", "00.jsonl:5").stdout
    assert "Forums" in contam("sql", "index", "SELECT source FROM documents").stdout
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "new", status=3)
    contam("labels", "index", "--task", "ud-pos", "--out", "new", status=3)
    assert rows("matches", "line", "verdict", "turn", run="new") == [(1, "with-answer", None), (5, "input", "1 (user)")]
    assert rows("labels", "line", "kind", run="new") == [(2, "example")]


def test_an_index_takes_more_shards(contam, jsonl):
    contam("index", jsonl("more.jsonl", ["A second lighthouse"]), "--out", "index", status=3)
    assert json.loads(contam("search", "index", "lighthouse", "--json").stdout)["documents"] == 2
    contam("info", "index", "--verify")


def test_an_index_of_an_earlier_tokeniser_is_read_from_its_text_until_it_is_rebuilt(contam, rows, stored, leak):
    def findings(run):
        Path("terms.txt").write_text("cafe\nferry carries\n")
        queries = ["cafe"], ["ferry", "--none", "homework"], ["--any", "cafe", "--any", "lighthouse", "--source", "web"]
        contam("scan", "index", "-b", "quiz.jsonl", "--out", run, status=3)
        return [
            rows("matches", run=run),
            rows("problems", run=run),
            json.loads(contam("count", "index", "--terms", "terms.txt", "--json", status=3).stdout)["terms"],
            *(json.loads(contam("search", "index", *query, "--json").stdout) for query in queries),
        ]

    manifest = Path("index/manifest.json")
    if stored != "1":  # as if a later contam had another tokeniser
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"tokeniser": "0"}))
    advice = re.search(r"run: contam (.+)", contam("search", "index", "ferry").stderr)[1]
    before = findings("before")
    assert before[2][0]["documents"] == before[3]["documents"] == 1  # tokeniser 1 told "cafe" from "café"
    contam(*shlex.split(advice), status=3)
    assert "tokeniser" not in contam("search", "index", "ferry").stderr
    assert findings("after") == before
    contam("info", "index", "--verify")


def test_results_from_an_index_say_which_fields_it_holds(contam, stored, summary, leak):
    fields = "only text or raw_content" if stored == "1" else "every field"
    for _ in "as stored", "rebuilt":
        contam("scan", "index", "-b", "quiz.jsonl", "--out", "new", status=3)
        assert summary("new")["results"][0]["settings"]["fields"].startswith(fields)
        for command in ("search", "index", "ferry"), ("info", "index"):
            assert json.loads(contam(*command, "--json").stdout)["fields"].startswith(fields)
        contam("index", "index", status=3)


def test_a_run_opens_whole_and_takes_more_results(contam, rows, tmp_path):
    contam("labels", "index", "--task", "ner", "--out", "run", status=3)
    assert rows("items", "verdict", "documents") == [("with-answer", 2)]
    assert rows("labels", "task", "line") == [("ud-pos", 2)]
    contam("report", "run")
    contam("report", "run", "--format", "csv", "--threshold", "0.5")
    assert {"id", "field"} <= rows("matches")[0].keys()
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
