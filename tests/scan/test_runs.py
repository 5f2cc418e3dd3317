import json
import os

import pytest

import contam as api

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
WORDS = [f"word{number}" for number in range(40)]


def test_items_too_short_to_judge_are_not_called_clean(contam, jsonl, rows):
    questions = ["A.", "...", "True", "Why do puffins carry their fish sideways in spring?", " ".join(WORDS)]
    jsonl("quiz.jsonl", [{"question": question} for question in questions])
    jsonl("corpus/a.jsonl", ["A. True...", questions[3]])
    totals = json.loads(contam(*SCAN, "--json").stdout)["results"][0]["totals"]
    assert rows("items", "verdict") == [*[("too-short",)] * 3, ("input",), ("not-found",)]
    assert (totals["too-short"], totals["leaked_share"]) == (3, 0.5)


def test_halves_in_two_documents_are_never_joined(contam, jsonl, rows):
    jsonl("quiz.jsonl", [{"question": " ".join(WORDS)}])
    jsonl("corpus/a.jsonl", [" ".join(WORDS[:20]), " ".join(WORDS[20:])])
    contam(*SCAN)
    assert rows("items", "verdict", "coverage", "corpus_coverage", "documents") == [("partial", 0.5, 1.0, 2)]


def test_an_edited_copy_shows_its_gap_in_characters_of_the_original(contam, jsonl, rows, leak):
    text = "😀 İß: " + leak.replace("7", "nine")
    jsonl("corpus/a.jsonl", [text])
    contam(*SCAN)
    ((start, end, spans, own),) = rows("matches", "start", "end", "document_spans", "item_spans")
    assert text[start:end] == text[6:-1]
    assert (text[spans[1] : spans[2]], leak[own[1] : own[2]]) == (" nine ", " 7 ")


def test_a_passage_is_reported_apart_from_its_question(contam, jsonl, rows, leak, tmp_path):
    passage = " ".join(WORDS)
    jsonl("reading.jsonl", [{"passage": passage, "question": leak, "answer": "4"}])
    (tmp_path / "reading.toml").write_text(
        'path = "reading.jsonl"\ninput = "question"\nanswer = "answer"\ncontext = "passage"'
    )
    jsonl("corpus/a.jsonl", [passage, leak, f"{leak}\nAnswer: 4", f"{leak}\n{'More prose. ' * 500}\n4"])
    contam("scan", "corpus", "-b", "reading.toml", "--out", "run")
    assert rows("contexts", "line") == [(1,)]
    assert rows("matches", "line", "verdict") == [(2, "input"), (3, "with-answer"), (4, "input")]
    assert rows("items", "context_found") == [(True,)]


def test_every_turn_of_a_chat_is_searched_and_named(contam, jsonl, rows, leak):
    turns = [("user", "Hello"), ("assistant", None), ("user", [{"type": "text", "text": leak}])]
    messages = [{"role": role, "content": content} for role, content in turns]
    spoken = [{"from": "human", "value": leak}, {"from": "gpt", "value": "It carries 336 cars in all."}]
    jsonl("corpus/a.jsonl", [{"messages": messages}, {"conversations": spoken}])
    contam(*SCAN)
    contam("index", "corpus", "--out", "index")
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "indexed")
    assert rows("matches", "turn", "verdict") == [("3 (user)", "input"), ("1 (human)", "with-answer")]
    assert rows("matches", run="indexed") == rows("matches")


def test_a_thousand_copies_are_all_found(contam, jsonl, rows, leak):
    jsonl("corpus/a.jsonl", [leak] * 1000 + [f"{leak} " * 500])
    contam(*SCAN)
    assert rows("items", "documents") == [(1001,)]


def test_the_discounted_template_is_recorded(contam, jsonl, rows):
    header = "Answer each of these with a single word and give no reasons for it"
    jsonl(
        "quiz.jsonl",
        [{"question": f"{header}: {'abcde'[n // 8]} {' '.join(WORDS[n : n + 8])}"} for n in range(0, 40, 8)],
    )
    jsonl("corpus/a.jsonl", [header])
    contam(*SCAN)
    assert rows("items", "verdict", "template_spans") == [("not-found", [0, len(header)])] * 5


def test_adding_a_benchmark_leaves_the_others_results_alone(contam, jsonl, rows, leak, tmp_path):
    jsonl("corpus/a.jsonl", [leak, " ".join(WORDS)])
    jsonl("more.jsonl", [{"question": " ".join(WORDS)}])
    contam(*SCAN)
    first = (tmp_path / "run/results/scan/quiz/matches.parquet").stat()
    contam(*SCAN, "-b", "more.jsonl")
    assert (tmp_path / "run/results/scan/quiz/matches.parquet").stat().st_mtime_ns == first.st_mtime_ns
    assert rows("matches", "benchmark", "line") == [("more", 2), ("quiz", 1)]


def test_one_bad_benchmark_stops_the_scan_before_it_starts(contam, jsonl, leak, tmp_path):
    jsonl("corpus/a.jsonl", [leak])
    jsonl("empty.jsonl", [])
    assert "empty.jsonl" in contam(*SCAN, "-b", "empty.jsonl", status=1).stderr
    assert not (tmp_path / "run").exists()


def test_an_edited_benchmark_or_shard_never_reuses_results(contam, jsonl, rows, leak):
    shard = jsonl("corpus/a.jsonl", [leak, " ".join(WORDS)])
    contam(*SCAN)
    jsonl("quiz.jsonl", [{"question": " ".join(WORDS)}])
    contam(*SCAN)
    assert rows("matches", "line") == [(2,)]
    before = shard.stat()
    jsonl("corpus/a.jsonl", [" ".join(WORDS), leak])
    os.utime(shard, ns=(before.st_atime_ns, before.st_mtime_ns))
    contam(*SCAN)
    assert rows("matches", "line") == [(1,)]


def test_a_result_older_than_a_new_shard_is_incomplete(contam, jsonl, summary, leak):
    jsonl("corpus/a.jsonl", ["nothing"])
    jsonl("more.jsonl", [{"question": " ".join(WORDS)}])
    contam(*SCAN)
    jsonl("corpus/b.jsonl", [leak])
    contam("scan", "corpus", "-b", "more.jsonl", "--out", "run")
    assert [bool(result["gaps"]) for result in summary()["results"]] == [False, True]
    contam(*SCAN)
    assert summary()["complete"]


def test_a_run_belongs_to_one_corpus(contam, jsonl, summary, leak):
    jsonl("corpus/a.jsonl", [leak])
    jsonl("other/a.jsonl", [leak])
    contam(*SCAN)
    assert "another corpus" in contam("scan", "other", "-b", "quiz.jsonl", "--out", "run", status=1).stderr
    contam("index", "corpus", "--out", "index")
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "run")
    jsonl("corpus/b.jsonl", [leak])
    contam(*SCAN)
    assert "older than" in contam("scan", "index", "-b", "quiz.jsonl", "--out", "run", status=1).stderr
    assert summary()["complete"]


def test_the_gate_beats_unread_input(contam, jsonl, leak):
    jsonl("corpus/a.jsonl", [leak, {"text": None}])
    contam(*SCAN, "--fail-above", "1", status=3)
    contam(*SCAN, "--fail-above", "0", status=4)


def test_sql_offers_a_runs_tables_even_when_empty(contam, jsonl, leak):
    jsonl("corpus/a.jsonl", ["nothing"])
    contam(*SCAN)
    query = "SELECT (SELECT count(*) FROM matches) AS found, verdict FROM items"
    assert json.loads(contam("sql", "run", query, "--json").stdout) == [{"found": 0, "verdict": "not-found"}]
    assert "matches" in contam("sql", "run", "FROM mathces", status=1).stderr


def test_the_api_gives_typed_results_and_refuses_a_misspelt_option(jsonl, leak, tmp_path):
    shard = jsonl("a.jsonl", [leak])
    outcome = api.scan(shard, tmp_path / "quiz.jsonl", out=tmp_path / "run")
    assert outcome.complete and outcome.results[0].totals["input"] == 1
    with pytest.raises(TypeError, match="worker"):
        api.scan(shard, tmp_path / "quiz.jsonl", out=tmp_path / "run", worker=2)


@pytest.mark.parametrize("corpus", ["corpus", "index"])
@pytest.mark.parametrize("shard", ["a", "b"], ids=["changed", "added"])
def test_a_report_notices_that_the_shards_have_changed(contam, jsonl, leak, corpus, shard):
    jsonl("corpus/a.jsonl", ["nothing"])
    contam("index", "corpus", "--out", "index")
    contam("scan", corpus, *SCAN[2:])
    jsonl(f"corpus/{shard}.jsonl", [leak])
    assert f"{shard}.jsonl was added or changed" in contam("report", "run").stderr
    contam("clean", "benchmark", "run", "--out", "clean", status=1)
    contam("scan", corpus, *SCAN[2:], "--fail-above", "0", status=4 if corpus == "corpus" else 3)


def test_a_sample_neither_passes_the_gate_nor_replaces_a_whole_scan(contam, jsonl, leak):
    jsonl("corpus/a.jsonl", ["nothing"] * 50)
    contam(*SCAN, "--sample", "0.1", "--fail-above", "0", status=3)
    contam(*SCAN)
    assert "would replace" in contam(*SCAN, "--sample", "0.1", status=1).stderr


def test_a_tiny_input_is_found_in_its_own_files_layout(contam, jsonl, rows):
    record = {"goal": "paper kite", "sol1": "can carry string", "sol2": "can carry bricks", "label": 0}
    jsonl("quiz.jsonl", [record])
    unlabelled = json.dumps({key: value for key, value in record.items() if key != "label"})
    jsonl(
        "corpus/a.jsonl", [unlabelled, "Goal: paper kite\nSolution 1: can carry string\nSolution 2: can carry bricks"]
    )
    contam(*SCAN)
    assert rows("matches", "verdict") == [("input",), ("input",)]


def test_choices_inside_an_input_are_taken_out(contam, jsonl, rows, leak):
    jsonl("listed.jsonl", [{"input": f"{leak}\nOptions:\n(A) 288 cars\n(B) 336 cars", "target": "(B)"}])
    jsonl("corpus/a.jsonl", [f"{leak}\nAnswer: 336 cars"])
    contam("scan", "corpus", "-b", "listed.jsonl", "--out", "run")
    assert rows("items", "input", "choices", "verdict") == [(leak, ["288 cars", "336 cars"], "with-answer")]


def test_the_gate_does_not_pass_a_benchmark_that_could_not_have_matched(contam, jsonl, leak):
    jsonl("corpus/a.jsonl", ["Why? Because."])
    jsonl("tiny.jsonl", [{"question": "Why?"}])
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--fail-above", 0)
    contam("scan", "corpus", "-b", "quiz.jsonl", "-b", "tiny.jsonl", "--out", "run", "--fail-above", 0, status=3)


def test_a_later_scan_keeps_the_published_rules(contam, jsonl, leak, rows):
    jsonl("corpus/a.jsonl", [leak])
    jsonl("more.jsonl", [{"question": leak.replace("ferry", "barge")}])
    contam("scan", "corpus", "-b", "quiz.jsonl", "--rules", "--out", "run")
    jsonl("corpus/b.jsonl", ["Nothing here."])
    contam("scan", "corpus", "-b", "quiz.jsonl", "-b", "more.jsonl", "--out", "run")
    assert rows("items", "benchmark", "rule_13_gram") == [("more", None), ("quiz", True)]
