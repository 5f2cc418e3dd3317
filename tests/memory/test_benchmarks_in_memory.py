import json
from pathlib import Path

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import contam as api


@pytest.mark.parametrize(
    "container",
    [list, iter, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, datasets.Dataset.from_list],
    ids=range(6),
)
def test_a_benchmark_has_the_items_of_its_file(container, items, jsonl):
    items = [item | {"id": f"q{n}", "choices": ["70", "336"], "answer": 1 - n} for n, item in enumerate(items)]
    held, stored = api.preview_benchmark(container(items)), api.preview_benchmark(jsonl("quiz.jsonl", items))
    assert (held.name, held.location) == ("benchmark", "in memory")
    assert (held.shown, held.fingerprint) == (stored.shown, stored.fingerprint)
    assert held.shown[0].answers == ("336",)


def test_a_dataset_keeps_its_order_and_the_names_of_its_labels(items):
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["boats", "bees"]))
    dataset = datasets.Dataset.from_dict({"text": [item["question"] for item in items], "label": [0, 1]})
    shown = api.preview_benchmark(dataset.cast(features).select([1, 0])).shown
    assert [item.answers for item in shown] == [("bees",), ("boats",)]


def test_several_are_named_by_a_dict(items, quiz, texts):
    given = {"Ferries / 1": items[:1], "bees": [items[1]["question"]], "stored": quiz}
    assert [result.name for result in api.scan(texts, given).results] == list(given)
    assert {match.benchmark for match in api.Checker(given).check(texts[10])} == {"bees", "stored"}


def test_later_commands_load_it_from_the_run(items, texts, jsonl):
    corpus = jsonl("corpus/a.jsonl", texts[:5]).parent
    for _ in range(2):  # the second time, the run's copy of the benchmark lies among the corpus
        outcome = api.scan(corpus, {"quiz": pd.DataFrame(items)}, out="corpus/run")
        assert (outcome.results[0].name, outcome.results[0].leaked_share) == ("quiz", 0.5)
    api.clean_benchmark("corpus/run", "cleaned")
    assert json.loads(Path("cleaned/quiz.jsonl").read_text()) == items[1]
    assert api.clean_corpus("corpus/run", "cut", mode="cut").cut == 1
    assert api.write_report("corpus/run").complete


def test_both_in_memory_and_no_out(items, texts):
    outcome = api.scan(texts[:5], pa.Table.from_pylist(items))
    assert api.clean_benchmark(outcome.run, "cleaned").benchmarks[0].files == [Path("cleaned/benchmark.parquet")]


def test_other_items_never_take_over_a_name(items, texts):
    names = [api.scan(texts, one, out="run").results[0].name for one in (items[:1], items[1:], items[:1])]
    assert names == ["benchmark", "benchmark-2", "benchmark"]


def test_mistakes_are_errors_that_write_nothing(items, texts):
    question = items[0]["question"]
    for given, message in [
        (["gsm8j"], "no such file"),
        (["gsm8k", question], "looks like a path"),
        ([question, None], "entry 2 is no item"),
        ([pd.DataFrame(items)], "as a dict"),
        ({"question": [question], "answer": ["336"]}, "name of a field"),
        ([items[0], {"answer": "7"}], r"benchmark \(in memory\):2: no text in question"),
        (pd.DataFrame({"question": []}), "empty"),
        ({}, "No benchmark"),
    ]:
        with pytest.raises(api.ContamError, match=message):
            api.scan(texts, given, out="run")
    assert not Path("run").exists()
