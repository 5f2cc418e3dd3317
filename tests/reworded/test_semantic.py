"""Translations and loose rewordings, with a real multilingual encoder."""

import sys

import pytest

from contam.pipeline.semantic import load_encoder

SPANISH = (
    "Marisol tiene 14 colmenas en su granja de lavanda. Cada colmena produce 36 tarros de miel en verano, y ella vende "
    "cada tarro a la panadería del pueblo por 9 dólares. ¿Cuánto dinero gana Marisol con la miel?"
)
CHINESE = "一位名叫奥斯里克的灯塔看守人每晚两次爬 217 级台阶去修剪灯芯。在 14 个夜晚里，他一共向上爬了多少级台阶？"
ANOTHER = "Pedro compra 3 cuadernos a 4 euros cada uno y paga con un billete de 20. ¿Cuánto dinero le devuelven?"
PROSE = "The committee met on Tuesday, and after some talk it agreed to put off the vote until the spring."


def test_translations_are_found_only_with_an_encoder(problems, scan, rows, contam):
    texts = [f"{PROSE}\n{SPANISH}\nRespuesta: 4536\n{PROSE}", ANOTHER, CHINESE, problems[2]]
    assert scan(texts) == [(4, "2", "input")]
    assert sorted(scan(texts, "--semantic")) == [(1, "0", "reworded"), (3, "1", "reworded"), (4, "2", "input")]
    assert "Translations were sought" in scan.result.stderr
    (spanish,) = (row for row in rows("matches") if row["line"] == 1)
    assert texts[0][spanish["start"] : spanish["end"]] == SPANISH
    assert (spanish["method"], spanish["answer_found"]) == ("encoder", True)

    # The costly result is not lost to a scan that forgets the option.
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--fail-above", 0.5, status=4)
    assert "--semantic" in contam("clean", "corpus", "run", "--out", "cut", "--mode", "cut", status=1).stderr
    contam("clean", "corpus", "run", "--out", "clean")
    contam("scan", "clean", "-b", "quiz.jsonl", "--out", "again", "--semantic", "--fail-above", 0)
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--no-semantic", "--fail-above", 0.5)


def test_workers_and_slices_give_the_same_rows(problems, rewordings, jsonl, contam, rows, small_chunks, tmp_path):
    for number, text in enumerate([SPANISH, CHINESE, rewordings[0]]):
        jsonl(f"corpus/{number}.jsonl", [*[PROSE] * 200, text, ANOTHER])
    command = "scan", "corpus", "-b", "quiz.jsonl", "--semantic", "--out"
    contam(*command, "one", "--workers", 1)
    contam(*command, "two", "--workers", 2)
    for part in "0/2", "1/2":
        contam(*command, "sliced", "--slice", part)
    (stored,) = (tmp_path / "sliced").glob(".work/*/items-*.npy")
    stored.write_bytes(stored.read_bytes()[:200])
    next((tmp_path / "sliced").glob(".work/*/*-refined-*/matches.parquet")).unlink()
    contam(*command, "sliced")
    assert len(rows("matches", run="one")) == 3
    assert rows("matches", run="one") == rows("matches", run="two") == rows("matches", run="sliced")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--encoder", "./nowhere"], "no such folder"),
        (["--encoder", "corpus"], "cannot be loaded as a sentence encoder"),
        (["--semantic", "--device", "abacus"], "no such device"),
        (["--semantic", "--no-reworded"], "cannot go with --no-reworded"),
    ],
)
def test_an_encoder_that_cannot_serve_stops_the_scan_before_it_starts(
    problems, jsonl, contam, tmp_path, options, cause
):
    jsonl("corpus/a.jsonl", [SPANISH])
    assert cause in contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", *options, status=1).stderr
    assert not (tmp_path / "run").exists()


def test_a_missing_extra_is_named(problems, jsonl, contam, tmp_path, monkeypatch):
    jsonl("corpus/a.jsonl", [SPANISH])
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.delitem(sys.modules, "contam.models.sentences", raising=False)
    load_encoder.cache_clear()
    assert "[models]" in contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--semantic", status=1).stderr
    assert not (tmp_path / "run").exists()
