"""A person's decisions, and --leaked, in every command that reads verdicts."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import contam as api
from contam.runs.judging import JudgedScan
from contam.runs.reviews import ChangedMeanwhileError, Decision, Review
from contam.runs.run import Run

QUESTIONS = [
    "A ferry carries 48 cars on each crossing and makes 7 crossings a day. How many cars does it carry?",
    "Mara keeps 13 hives behind the orchard, and each gives 9 jars of heather honey. How many jars has she in autumn?",
    "The lighthouse keeper climbs 112 granite steps twice every night, carrying lamp oil, a logbook and a tin of "
    "biscuits. How many steps does he climb in a fortnight of winter storms?",
]
GATE = ["scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--workers", 1, "--json", "--fail-above", 0]


@pytest.fixture
def scanned(contam, jsonl):
    """Item 0 is on line 1 with its answer and on line 2 without, item 1 on line 3, and part of item 2 on line 4."""
    jsonl("quiz.jsonl", [{"question": question, "answer": "It carries 336 cars in all."} for question in QUESTIONS])
    part = " ".join(QUESTIONS[2].split()[:19])
    jsonl("corpus/a.jsonl", [f"{QUESTIONS[0]} It carries 336 cars in all.", QUESTIONS[0], QUESTIONS[1], part, "Rain."])
    contam(*GATE, status=4)


def review_of(line, decision, note=""):
    run = Run.open("run")
    judged = JudgedScan(run, run.scans()[0])
    matches = run.table(judged.scan, "matches")
    row = matches["line"].to_pylist().index(line)
    item = judged.item_keys[judged.item_rows(matches)[row]]
    return Review(item, judged.match_keys(matches)[row], decision and Decision(decision), note)


def decide(line, decision, note="", replacing=(None, "")):
    Run.open("run").review_files.save(review_of(line, decision, note), replacing)


def verdicts(table, run="run"):
    return [verdict for (verdict,) in api.sql(run, f"SELECT verdict FROM {table}").rows]


def test_decisions_reach_the_gate_the_tables_the_effect_and_both_cleanings(contam, scanned, summary):
    Path("scores.csv").write_text("item,score\n0,1\n1,0\n2,0.5\n")
    assert api.impact("run", "scores.csv").contaminated.score == 0.5
    for line, decision in (1, "no-leak"), (2, "unsure"), (3, "no-leak"), (4, "leak"):
        decide(line, decision, f"line {line}")

    assert verdicts("matches") == ["partial", "input", "partial", "input"]
    assert verdicts("items") == ["input", "partial", "input"]
    assert api.sql("run", "SELECT note, scan_verdict, verdict FROM reviews WHERE line = 1").rows == [
        ("line 1", "with-answer", "partial")
    ]
    gated = contam(*GATE, status=4)
    totals = json.loads(gated.stdout)["results"][0]["totals"]
    assert totals == next(result["totals"] for result in summary()["results"] if result["command"] == "scan")
    assert totals["reviewed"] == {"matches": 4, "changed_matches": 3, "changed_items": 3}
    assert "changed the verdict of 3 matches and 3 items" in gated.stderr
    report = json.loads(api.write_report("run", format="json").path.read_text())
    assert report["benchmarks"][0]["ids"]["input"] == ["0", "2"]
    assert report["impacts"][0]["contaminated"]["score"] == api.impact("run", "scores.csv").contaminated.score == 0.75
    for format in "md", "tex", "html":
        written = api.write_report("run", format=format)
        assert "changed the verdict of 3 matches and 3 items" in written.path.read_text(), format
    assert "reviewed: no-leak (line 3)" in written.files[1].read_text()
    for threshold in 0.3, 0.8, 1:  # a decision holds at every threshold
        removed = api.clean_benchmark("run", "quiz-clean", threshold=threshold).benchmarks[0].removed
        assert [removal.item for removal in removed] == ["0", "2"]
        log = api.clean_corpus("run", "clean", threshold=threshold, workers=1).log
        assert [json.loads(entry)["line"] for entry in log.read_text().splitlines()] == [2, 4]


def test_decisions_travel_with_a_cleaned_corpus_without_their_notes(contam, scanned):
    assert api.clean_corpus("run", "out/clean", workers=1).removed == 3
    decide(3, "no-leak", "a secret")
    assert api.clean_corpus("run", "out/clean", workers=1).removed == 2
    assert "secret" not in Path("out/clean/contam-reviews.log").read_text()
    contam("index", "out/clean", "--out", "index", "--workers", 1)
    for number, corpus in enumerate(["out/clean", "out", "out/clean/a.jsonl", "index"]):
        assert "contam-reviews.log" in contam("scan", corpus, *GATE[2:], "--out", f"again{number}").stderr
    contam("scan", "out/clean", *GATE[2:], "--out", "again0", "--exclude", "contam-reviews.log", status=4)
    assert "input" in verdicts("matches", "again0")

    decide(3, None, replacing=("no-leak", "a secret"))
    assert api.clean_corpus("run", "out/clean", workers=1).removed == 3
    assert not Path("out/clean/contam-reviews.log").exists()


def test_a_decision_follows_the_content_and_covers_no_other_text(contam, scanned, jsonl, rows):
    decide(3, "no-leak")
    Path("corpus/a.jsonl").unlink()
    jsonl("corpus/b.jsonl", ["Snow.", f"From the test set: {QUESTIONS[1]}", QUESTIONS[1]])
    jsonl("quiz.jsonl", [{"id": "bees", "question": QUESTIONS[1], "answer": "It carries 336 cars in all."}])
    contam(*GATE, status=4)
    assert rows("matches", "item", "line", "verdict") == [("bees", 2, "input"), ("bees", 3, "partial")]


def test_no_decision_is_lost_to_another_reviewer_or_to_a_scan(scanned, rows):
    keys = [f"{number:016x}" for number in range(40)]
    with Run.writing("run") as run, ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: run.review_files.save(Review(key, key, Decision.LEAK), (None, "")), keys))
        decide(3, "no-leak")
        with pytest.raises(ChangedMeanwhileError):
            decide(3, "leak")
    assert len(Run.open("run").reviews) == 41
    assert rows("reviews", "line", "decision") == [(3, "no-leak")]


def test_the_file_may_be_edited_and_a_broken_line_is_named(contam, scanned):
    decide(3, "no-leak")
    file = Path("run/reviews.jsonl")
    line = file.read_text().strip()
    file.write_bytes(b"\xef\xbb\xbf" + f"{line.replace('no-leak', 'No leak')}\r\n\r\n{line[:30]}".encode())
    decide(4, "leak")  # after a line that a crash cut short
    assert verdicts("matches") == ["with-answer", "input", "partial", "input"]
    shutil.copytree("run", "corpus/run")
    assert json.loads(contam(*GATE, status=4).stdout)["results"][0]["read"]["shards"] == 1
    file.write_text(f"{line}\n{line.replace('no-leak', 'maybe')}\n")
    for command in GATE, ["clean", "corpus", "run"], ["report", "run"], ["sql", "run", "SELECT 1"]:
        assert "reviews.jsonl:2: not a review" in contam(*command, status=1).stderr
    file.unlink()
    assert verdicts("matches") == ["with-answer", "input", "input", "partial"]
    assert not Path("run/reviews.parquet").exists()


def test_a_weak_rewording_that_is_a_leak_becomes_reworded_and_stays_apart_from_the_copies(scanned):
    with Run.writing("run") as run:
        (scan,) = run.scans()
        tables = {name: run.table(scan, name) for name in scan.tables()}
        matches = tables["matches"]
        methods = pa.array(["copy", "copy", "copy", "words"])
        run.put(scan, tables | {"matches": matches.set_column(matches.column_names.index("method"), "method", methods)})
    decide(4, "leak")
    assert verdicts("items") == ["with-answer", "input", "reworded"]
    assert api.clean_corpus("run", "all", workers=1).removed == 4
    assert api.clean_corpus("run", "copies", leaked="with-answer,input", workers=1).removed == 3


def test_a_leak_that_only_a_person_saw_is_dropped_and_not_cut(contam, scanned, jsonl):
    part = " ".join(QUESTIONS[2].split()[:19])
    jsonl("corpus/a.jsonl", [f"Homework. {QUESTIONS[1]}", f"{part} and cake. What is his climb over two weeks?"])
    contam(*GATE, status=4)
    decide(2, "leak")
    log = api.clean_corpus("run", "clean", mode="cut", workers=1).log
    assert [json.loads(entry)["action"] for entry in log.read_text().splitlines()] == ["cut", "dropped"]


def test_leaked_chooses_the_verdicts_that_count(contam, scanned):
    Path("scores.csv").write_text("item,score\n0,1\n1,0\n2,0.5\n")
    only = ["--leaked", "with-answer", "--json"]
    assert json.loads(contam(*GATE, *only, status=4).stdout)["results"][0]["totals"]["leaked_share"] == 1 / 3
    assert json.loads(contam("impact", "run", "--scores", "scores.csv", *only).stdout)["contaminated"]["items"] == 1
    assert json.loads(contam("clean", "benchmark", "run", *only).stdout)["benchmarks"][0]["kept"] == 2
    assert json.loads(contam("clean", "corpus", "run", "--out", "clean", *only).stdout)["removed"] == 1
    report = Path(json.loads(contam("report", "run", "--format", "md", *only).stdout)["path"]).read_text()
    assert "Counting only with-answer, 1 of 3 items" in report and "1 item is input, which is not counted" in report
    assert "on 1 leaked item" in report and "a.jsonl (1)" in report
    contam("scan", "clean", *GATE[2:], "--out", "again", *only)
    assert api.clean_corpus("run", "clean", leaked=["Input", "with-answer"], workers=1).removed == 3
    for wrong in "input", "with-answer,partial", "copies", "":
        assert "give with-answer or with-answer,input or" in contam(*GATE, "--leaked", wrong, status=1).stderr
