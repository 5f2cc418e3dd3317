"""contam as a part of someone else's program."""

import gc
import json
import multiprocessing
import os
from pathlib import Path

import pytest

import contam as api
from contam.resources import garbage_collection_paused


def leaked_share(folder):
    return api.scan(folder / "corpus", folder / "quiz.jsonl", out=folder / "run", workers=2).results[0].leaked_share


def test_a_scan_with_workers_runs_inside_a_process_pool(tmp_path, shards, small_chunks):
    shards()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(leaked_share, [tmp_path]) == [1.0]


@pytest.mark.parametrize("option", [{"sample": 0.01}, {"text_field": "nope"}, {"wrokers": 1}], ids=str)
def test_clean_corpus_refuses_an_option_that_it_would_ignore(contam, jsonl, leak, option):
    api.scan(jsonl("a.jsonl", [leak]), "quiz.jsonl", out="run")
    with pytest.raises(TypeError, match=next(iter(option))):
        api.clean_corpus("run", "cleaned", **option)
    assert not Path("cleaned").exists()


def test_the_summary_and_the_report_agree_on_what_is_complete(contam, jsonl, leak, summary):
    def complete():
        report = api.write_report("run", format="json")
        return {summary()["complete"], report.complete, json.loads(report.path.read_text())["complete"]}

    Path("scores.csv").write_text("item,score\n0,1\n")
    jsonl("corpus/a.jsonl", [leak])
    api.scan("corpus", "quiz.jsonl", out="run")
    api.impact("run", "scores.csv")
    assert complete() == {True}
    jsonl("corpus/b.jsonl", ["More text"])
    assert api.check_gate(api.scan("corpus", "quiz.jsonl", out="run"), 1).passed
    assert complete() == {False}
    assert "contam impact again" in " ".join(api.write_report("run").gaps)
    api.impact("run", "scores.csv")
    assert complete() == {True}


def test_workers_leave_the_callers_garbage_alone(contam, shards, small_chunks, monkeypatch):
    class Connection:
        def __del__(self):
            Path(f"closed-by-{os.getpid()}").touch()

    shards()
    monkeypatch.setattr("contam.execution.processes.share_one_arena", gc.collect)
    with garbage_collection_paused():
        garbage = Connection()
        garbage.itself = garbage
        del garbage
        api.scan("corpus", "quiz.jsonl", out="run", workers=2)
    gc.collect()
    assert [path.name for path in Path().glob("closed-by-*")] == [f"closed-by-{os.getpid()}"]
