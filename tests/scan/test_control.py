"""Exempting items, and a gate at another threshold."""

import json
from pathlib import Path

import pytest

GATE = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--fail-above", "0")
MILLS = "Which of the three mills on the river ground barley during the long winter of the great flood?"
BEES = "Who kept the bees behind the chapel after the schoolmaster left for the coast in early spring?"


@pytest.fixture
def quiz(jsonl, leak):
    jsonl(
        "quiz.jsonl", [{"id": name, "question": text} for name, text in (("q/1", leak), ("q/2", MILLS), ("q/3", BEES))]
    )
    jsonl("corpus/a.jsonl", [leak, "Fine"])


@pytest.mark.parametrize(
    "listed",
    [
        "q/1",
        "# A stock phrase\r\n\r\nquiz q/1  # in every textbook\r\n",
        "\ufeffbenchmark,item,note\nquiz,q/1,seen everywhere\ngsm8k,12,\n,,\n",
        'item;why\n"q/1";"too common"',
        "Items to exempt,,\n\nNote,Item,Benchmark\nstock,q/1,quiz",
        "id\nq/1",
        "QUIZ\tq/1",
        "quiz:q/1",
        "A ferry carries 48 cars on each crossing and makes 7 crossings a day.  How many cars does it carry?",
    ],
)
def test_an_ignored_item_passes_the_gate_however_it_is_listed(contam, quiz, rows, listed):
    Path("ignore.txt").write_bytes(listed.encode())
    assert contam(*GATE, "--ignore", "ignore.txt").stdout.split()[-9:] == "quiz 3 0 0 0 0 2 0 1".split()  # noqa: SIM905
    assert rows("items", "verdict", "ignored") == [("input", True), ("not-found", False), ("not-found", False)]
    assert rows("matches") == []


def test_an_ignored_item_is_listed_and_is_neither_cleaned_away_nor_called_clean(contam, quiz, leak):
    Path("ignore.txt").write_text("q/1\n")
    Path("scores.csv").write_text("item,score\nq/1,1\nq/2,0\nq/3,0\n")
    contam(*GATE, "--ignore", "ignore.txt")
    for threshold in "0.8", "0.5":
        contam("report", "run", "--format", "md", "--threshold", threshold)
        report = Path("run/report.md").read_text()
        assert "1 more item was ignored" in report and "| q/1 | A ferry" in report.partition("Ignored items")[2]
    assert json.loads(contam("clean", "corpus", "run", "--json").stdout)["removed"] == 0
    assert json.loads(contam("clean", "benchmark", "run", "--json").stdout)["benchmarks"][0]["kept"] == 3
    impact = json.loads(contam("impact", "run", "--scores", "scores.csv", "--json").stdout)
    assert (impact["clean"]["items"], impact["contaminated"]["items"]) == (2, 0)


def test_a_changed_list_needs_no_new_pass_and_is_not_remembered(contam, quiz):
    contam(*GATE, status=4)
    chunks = {path: path.stat().st_mtime_ns for path in Path("run/.work").glob("*/*/unit.json")}
    Path("ignore.txt").write_text("q/1\n")
    contam(*GATE, "--ignore", "ignore.txt")
    contam(*GATE, status=4)
    assert chunks == {path: path.stat().st_mtime_ns for path in Path("run/.work").glob("*/*/unit.json")} != {}


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("quiz q/2\nq/9", "ignore.txt:2: no item"),
        ("q/1", "each have an item"),
        ("Details,Values\nbenchmark,item\nquiz,q/1", "Give it one header"),
    ],
)
def test_a_line_that_names_no_one_item_stops_the_scan(contam, quiz, jsonl, listed, message):
    jsonl("other.jsonl", [{"id": "q/1", "question": MILLS}])
    Path("ignore.txt").write_text(listed)
    assert message in contam(*GATE, "-b", "other.jsonl", "--ignore", "ignore.txt", status=1).stderr
    assert not Path("run").exists()


def test_the_gate_takes_a_threshold_and_the_run_keeps_its_own(contam, quiz, jsonl, rows):
    jsonl("corpus/a.jsonl", [" ".join(MILLS.split()[:12]), " ".join(BEES.split()[:-1])])
    for threshold, status, leaked in ("1", 0, 0), ("0.8", 4, 1), ("0.5", 4, 2):
        shown = json.loads(contam(*GATE, "--threshold", threshold, "--json", status=status).stdout)
        assert shown["results"][0]["totals"]["input"] == leaked
    assert rows("matches", "verdict") == [("partial",), ("input",)]
    assert "out of range" in contam(*GATE, "--threshold", "0.1", status=1).stderr
