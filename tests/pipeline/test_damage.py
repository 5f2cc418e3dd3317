"""A lost or damaged file is done again, or is a clear error. It never reads as a table with no rows."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from contam.cli import cli

CLEAN_QUESTION = "Which of the three mills on the river ground barley during the long winter of the flood?"


def remove(path):
    path.unlink()


def empty(path):
    path.write_bytes(b"")


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x04
    path.write_bytes(data)


def attempt(*arguments):
    """Run a command. Any exception that is not contam's own message fails the test."""
    result = CliRunner().invoke(cli, list(arguments), catch_exceptions=False)
    assert result.exit_code != 1 or "Error: " in result.stderr
    return result


def each_file_harmed(folder, harm):
    """Yield once for each file, with only that one harmed."""
    shutil.copytree(folder, "sound")
    names = [path.relative_to("sound") for path in Path("sound").rglob("*") if path.is_file() and path.stat().st_size]
    assert "unit.json" in {name.name for name in names}  # so there is sealed work among them

    def restore(name):
        shutil.rmtree(folder)
        shutil.copytree("sound", folder)
        harm(folder / name)

    for name in sorted(names):
        yield name, lambda name=name: restore(name)


@pytest.fixture
def corpus(jsonl, leak, small_chunks, shards):
    """One leak, in the first of several chunks, and a second benchmark that has none."""
    jsonl("corpus/a.jsonl", [f"Homework. {leak}", "The/DET ferry/NOUN leaves/VERB at/ADP dawn/NOUN ./PUNCT"])
    jsonl("corpus/b.jsonl", [f"Plain words, number {number}. " * 20 for number in range(40)])
    jsonl("other.jsonl", [{"question": CLEAN_QUESTION}])


SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "-b", "other.jsonl", "--workers", "1", "--fail-above", "0")


@pytest.mark.parametrize("harm", [remove, empty])
def test_no_harm_to_a_file_of_a_run_hides_a_leak_from_its_readers(contam, corpus, leak, harm):
    contam(*SCAN, "--out", "run", status=4)
    Path("scores.csv").write_text("item,score\n0,1\n")
    for name, harm_again in each_file_harmed(Path("run"), harm):
        harm_again()
        for out in "kept", "cleaned":
            shutil.rmtree(out, ignore_errors=True)
        if attempt("clean", "benchmark", "run", "--out", "kept").exit_code == 0:
            assert not Path("kept/quiz.jsonl").read_text(), name
        if attempt("clean", "corpus", "run", "--out", "cleaned", "--workers", "1").exit_code == 0:
            assert leak not in Path("cleaned/a.jsonl").read_text(), name
        if attempt("report", "run", "--format", "json", "--out", "report.json").exit_code == 0:
            counts = {one["name"]: one["counts"] for one in json.loads(Path("report.json").read_text())["benchmarks"]}
            assert counts["quiz"]["input"] == 1, name
        if (found := attempt("sql", "run", "SELECT count(*) AS n FROM matches", "--json")).exit_code == 0:
            assert json.loads(found.stdout) == [{"n": 1}], name
        if (
            found := attempt("impact", "run", "--scores", "scores.csv", "--benchmark", "quiz", "--json")
        ).exit_code == 0:
            assert json.loads(found.stdout)["contaminated"]["items"] == 1, name


@pytest.mark.parametrize("harm", [remove, empty, flip])
@pytest.mark.parametrize("grows", [False, True], ids=["same shards", "one more"])
def test_a_rescan_mends_any_file_of_a_run_but_its_summary(contam, corpus, jsonl, rows, summary, harm, grows):
    contam(*SCAN, "--out", "run", status=4)
    if grows:
        jsonl("corpus/c.jsonl", ["Nothing to see here."])
    for name, harm_again in each_file_harmed(Path("run"), harm):
        harm_again()
        status = attempt(*SCAN, "--out", "run").exit_code
        if name == Path("summary.json") and status == 1:
            continue
        assert status == 4, name
        assert summary()["complete"], name
        assert rows("matches", "shard", "line", "verdict") == [("a.jsonl", 1, "input")], name
        assert sum(row["documents"] for row in rows("sources") if row["name"] == "quiz") == 42 + grows, name


def test_another_command_does_not_paper_over_a_damaged_result(contam, corpus, summary):
    contam(*SCAN, "--out", "run", status=4)
    remove(Path("run/results/scan/quiz/matches.parquet"))
    contam("labels", "corpus", "--task", "ud-pos", "--out", "run")
    assert not summary()["complete"]
    assert "cannot be read" in contam("sql", "run", "SELECT count(*) FROM matches", status=1).stderr
    assert "run contam scan again for quiz" in contam("report", "run", status=1).stderr


def test_a_result_whose_folder_was_deleted_is_forgotten_only_by_a_writer_and_aloud(contam, corpus, rows):
    contam(*SCAN, "--out", "run", status=4)
    shutil.rmtree("run/results/scan/quiz")
    assert "lost or damaged" in contam("clean", "corpus", "run", "--out", "cleaned", status=1).stderr
    assert (
        "no longer has the scan result for quiz" in contam("scan", "corpus", "-b", "other.jsonl", "--out", "run").stderr
    )
    assert rows("items", "benchmark") == [("other",)]


@pytest.mark.parametrize("harm", [remove, empty])
def test_no_harm_to_a_file_of_an_index_hides_a_leak(contam, corpus, leak, harm):
    contam("index", "corpus", "--out", "index", "--workers", "1")
    Path("terms.txt").write_text("ferry\n")
    for name, harm_again in each_file_harmed(Path("index"), harm):
        harm_again()
        for out in "run", "labelled":
            shutil.rmtree(out, ignore_errors=True)
        assert attempt(SCAN[0], "index", *SCAN[2:], "--out", "run").exit_code in (1, 3, 4), name
        if (found := attempt("labels", "index", "--task", "ud-pos", "--out", "labelled", "--json")).exit_code == 0:
            assert json.loads(found.stdout)["results"][0]["totals"]["example"] == 1, name
        if (found := attempt("count", "index", "--terms", "terms.txt", "--json")).exit_code == 0:
            assert json.loads(found.stdout)["terms"][0]["documents"] == 2, name
        if (found := attempt("search", "index", "a ferry carries", "--json")).exit_code == 0:
            assert json.loads(found.stdout)["documents"] == 1, name
        if (found := attempt("show", "index", "a.jsonl:1")).exit_code == 0:
            assert leak in found.stdout, name
        if (found := attempt("sql", "index", "SELECT count(*) AS n FROM texts", "--json")).exit_code == 0:
            assert json.loads(found.stdout) == [{"n": 42}], name
        if (found := attempt("info", "index", "--json")).exit_code == 0 and name.name != ".managed.json":
            assert not json.loads(found.stdout)["complete"], name
        if name != Path("manifest.json"):
            contam("index", "corpus", "--out", "index", "--workers", "1")
            contam("info", "index", "--verify")


def test_postings_with_a_flipped_bit_rule_no_document_out(contam, corpus):
    contam("index", "corpus", "--out", "index", "--workers", "1")
    for postings in Path("index").glob("parts/*/tantivy/*.term"):
        flip(postings)
    assert "fails its checksum" in contam("labels", "index", "--task", "ud-pos", "--out", "run", status=3).stderr


@pytest.mark.parametrize("harm", [remove, empty])
def test_no_harm_to_an_unfinished_cleaning_loses_a_document(contam, corpus, harm):
    contam(*SCAN, "--out", "run", status=4)
    contam("clean", "corpus", "run", "--out", "cleaned", "--slice", "0/1")
    for name, harm_again in each_file_harmed(Path("cleaned"), harm):
        harm_again()
        done = json.loads(contam("clean", "corpus", "run", "--out", "cleaned", "--workers", "1", "--json").stdout)
        assert (done["kept"], done["removed"]) == (41, 1), name
        assert Path("cleaned/b.jsonl").read_bytes() == Path("corpus/b.jsonl").read_bytes(), name
