import dataclasses
import itertools
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import contam as api

COLUMNS = ("benchmark", "item", "verdict", "start", "end", "coverage", "field", "turn", "excerpt")


def test_records_of_every_shape_get_the_rows_of_a_scan(checker, quiz, records, items, jsonl, rows):
    question = items[0]["question"]
    records += [
        {"messages": [{"role": "user", "content": question}, {"role": "assistant", "content": "It is 336."}]},
        {"instruction": "Solve it.", "input": question, "output": "336"},
        {"text": "A page.", "meta": {"notes": [question]}},
        {"question": question, "answer": 336},
        {"text": ""},
    ]
    api.scan(jsonl("a.jsonl", records), quiz, out="run")
    one_by_one = [checker.check(record) for record in records]
    found = [(line, *attrgetter(*COLUMNS)(m)) for line, own in enumerate(one_by_one, 1) for m in own]
    assert found == rows("matches", "line", *COLUMNS)
    assert {row[3] for row in found} == {"with-answer", "input", "partial"}
    assert list(checker.check_many(records)) == one_by_one


def test_a_match_bounds_the_item_in_the_text(checker, texts, items):
    (match,) = checker.check(texts[3])
    assert texts[3][match.start : match.end].rstrip("?") == items[0]["question"].rstrip("?")
    assert (match.benchmark, match.item, match.verdict, match.leaked) == ("quiz", "0", "with-answer", True)
    with pytest.raises(dataclasses.FrozenInstanceError):
        match.item = "1"


def test_part_of_an_item_has_leaked_only_at_a_lower_threshold(checker, quiz, texts):
    assert checker.check(texts[20])
    assert not checker.has_leaked(texts[20])
    assert api.Checker(quiz, threshold=0.4).has_leaked(texts[20])
    with pytest.raises(api.ContamError, match="out of range"):
        api.Checker(quiz, threshold=0.1)


@pytest.mark.parametrize(
    "unreadable",
    [
        None,
        7,
        float("nan"),
        b"bytes",
        ["a list", "of texts"],
        {"text": None},
        {"text": float("nan")},
        {"input_ids": list(range(300, 400))},
        {"input_ids": np.arange(300, 400)},
        {"text": "A page.", "body": object()},
        {"text": "A page.", "lines": iter(["unseen"])},
        pd.Series(["one", "two"], index=["text", "text"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_cannot_be_read_raises_after_the_entries_before_it(checker, texts, unreadable):
    with pytest.raises(api.ContamError, match="cannot be checked"):
        checker.check(unreadable)
    results = checker.check_many([*texts, unreadable, *texts])
    assert len(list(itertools.islice(results, len(texts)))) == len(texts)
    with pytest.raises(api.ContamError, match="Entry 151 "):
        next(results)


def test_any_kind_of_record_is_read(checker, items):
    question = items[0]["question"]
    turn = dataclasses.make_dataclass("Turn", ["role", "content"])
    frame = pd.DataFrame([{"turns": np.array([question], object), "answer": np.nan, "when": pd.NaT, "n": pd.NA}])
    for record in (
        MappingProxyType({"text": np.str_(question), "vector": np.ones(4, np.float32), 3: np.int64(1)}),
        {"messages": (turn("user", question),)},
        {"notes": pa.array([question])},
        frame.iloc[0],
        next(frame.itertuples()),
    ):
        assert [match.verdict for match in checker.check(record)] == ["input"]


def test_token_ids_are_read_with_their_tokeniser(quiz, items):
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = items[0]["question"].split()
    vocabulary = {word: number for number, word in enumerate(dict.fromkeys(words))}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "A"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save("tokenizer.json")
    ids = np.array([vocabulary[word] for word in words])
    assert api.Checker(quiz, tokenizer="tokenizer.json").has_leaked({"input_ids": ids})


def test_a_named_field_narrows_records_and_a_mistyped_one_raises(quiz, texts):
    checker = api.Checker(quiz, text_field="body")
    assert checker.has_leaked(texts[3])
    assert not checker.has_leaked({"body": texts[0], "text": texts[3], "other": object()})
    with pytest.raises(api.ContamError, match="no text in 'body'"):
        checker.check({"text": texts[3]})
    with pytest.raises(api.ContamError, match="'bdy'"):
        api.Checker(quiz, text_field="title,bdy").check({"title": "A page", "body": texts[3]})


def test_check_many_reads_tables_by_row_and_refuses_what_would_give_names_or_letters(checker, records, texts):
    expected = list(checker.check_many(records))
    assert list(checker.check_many(pd.DataFrame(records))) == expected
    assert list(checker.check_many(pa.Table.from_pylist(records))) == expected
    for misleading in texts[3], {"text": texts}, None:
        with pytest.raises(api.ContamError, match="no collection of documents"):
            list(checker.check_many(misleading))


def test_check_many_reads_only_a_little_ahead(checker, texts):
    drawn = itertools.count()
    endless = ({"parts": [texts[0] * 1000]} for _ in drawn)
    assert next(checker.check_many(endless)) == []
    assert next(drawn) < 20


def test_a_record_that_an_iterator_reuses_is_judged_as_it_was(checker, texts):
    def reusing(record):
        for text in texts:
            record["meta"]["body"] = text
            yield record

    found = checker.check_many(reusing({"meta": {}}))
    assert list(map(bool, found)) == list(map(bool, checker.check_many(texts)))


def test_a_pickle_outlives_the_file_and_is_the_same_in_any_process(checker, quiz, texts):
    expected = list(checker.check_many(texts))
    code = "import contam, pickle, sys; sys.stdout.buffer.write(pickle.dumps(contam.Checker('quiz.jsonl')))"
    variables = os.environ | {"PYTHONHASHSEED": "5"}
    pickled = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, env=variables).stdout
    assert pickled == pickle.dumps(checker) != pickle.dumps(api.Checker(quiz, threshold=0.9))
    assert len(pickled) < 2000
    Path(quiz).unlink()
    assert list(pickle.loads(pickled).check_many(texts)) == expected


def test_threads_share_a_checker(checker, texts):
    expected = list(checker.check_many(texts))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(checker.check, texts * 5)) == expected * 5
        assert list(pool.map(lambda _: list(checker.check_many(texts)), range(20))) == [expected] * 20


def test_items_too_short_to_judge_are_named_and_a_benchmark_of_them_is_refused(items, caplog):
    checker = api.Checker({"quiz": [*items, {"question": "Why?"}]})
    assert checker.too_short == {"quiz": ["2"]}
    assert "1 of 3 items are too short" in caplog.text
    with pytest.raises(api.ContamError, match="every text would pass"):
        api.Checker([{"question": "Why?"}])
