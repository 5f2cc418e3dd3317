import subprocess
import sys
from pathlib import Path

import datasets
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import contam as api


def streamed(records):
    return datasets.Dataset.from_list(records).to_iterable_dataset()


CONTAINERS = {
    "list": list,
    "generator": lambda records: (record for record in records),
    "pandas": pd.DataFrame,
    "pandas with an index": lambda records: pd.DataFrame(records).set_index("id"),
    "polars": pl.DataFrame,
    "table": pa.Table.from_pylist,
    "batch": pa.RecordBatch.from_pylist,
    "reader": lambda records: pa.Table.from_pylist(records).to_reader(max_chunksize=40),
    "duckdb": lambda records: duckdb.from_arrow(pa.Table.from_pylist(records)),
    "dataset": datasets.Dataset.from_list,
    "formatted dataset": lambda records: datasets.Dataset.from_list(records).with_format("numpy", columns=["score"]),
    "iterable dataset": streamed,
}
COLUMNS = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "pandas": pd.Series,
    "polars": pl.Series,
    "arrow": lambda texts: pa.chunked_array([texts[:7], texts[7:]]),
    "dataset column": lambda texts: datasets.Dataset.from_dict({"body": texts})["body"],
}


def without(rows, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in rows]


@pytest.mark.parametrize("container", CONTAINERS)
def test_records_give_the_rows_of_their_file_and_are_one_corpus_in_any_container(container, records, quiz, jsonl, rows):
    api.scan(jsonl("a.jsonl", records), quiz, out="file")
    outcome = api.scan(CONTAINERS[container](records), quiz, out="run", workers=2)
    assert outcome.complete
    assert outcome.results[0].read.documents == len(records)
    assert without(rows("matches"), "shard") == without(rows("matches", run="file"), "shard") != []
    assert rows("items") == rows("items", run="file")
    assert api.scan(records, quiz, out="run").complete


@pytest.mark.parametrize("container", COLUMNS)
def test_texts_give_the_rows_of_their_file(container, texts, quiz, jsonl, rows):
    api.scan(jsonl("memory", texts), quiz, out="file")
    assert api.scan(COLUMNS[container](texts), quiz, out="run").complete
    assert rows("matches") == rows("matches", run="file") != []


def test_lines_run_on_from_batch_to_batch(texts, quiz, rows):
    api.scan(pa.table({"text": texts * 40}), quiz, out="run")
    api.scan(iter(texts * 40), quiz, out="other")
    assert rows("matches") == rows("matches", run="other")
    assert rows("matches", "line")[-1] == (5971,)


def test_a_dataset_is_read_as_its_user_sees_it(records, quiz, rows):
    dataset = datasets.Dataset.from_list(records)
    view = dataset.select(range(5, 60)).shuffle(seed=1).filter(lambda row: row["id"] != "d10")
    api.scan(view, quiz, out="run")
    assert set(rows("matches", "line", "id")) == {(list(view["id"]).index(id) + 1, id) for id in ("d20", "d53")}
    backwards = datasets.Dataset.from_dict({"text": [records[3]["text"][::-1]]})
    restored = backwards.with_transform(lambda batch: {"text": [text[::-1] for text in batch["text"]]})
    assert api.scan(restored, quiz).results[0].leaked_share == 0.5


def test_the_splits_of_a_dataset_are_shards(records, quiz, rows):
    dataset = datasets.Dataset.from_list(records)
    api.scan(datasets.DatasetDict(train=dataset.select(range(5)), test=dataset.select([10])), quiz, out="run")
    assert rows("matches", "shard", "line") == [("train", 4), ("test", 1)]


def test_text_in_an_index_a_mixed_column_or_an_object_column_is_read(texts, quiz):
    for frame in (
        pd.DataFrame({"n": [1]}, index=[texts[10]]),
        pd.DataFrame({"body": [5, texts[10], None, ["x"]]}),
        pl.DataFrame({"body": pl.Series([{"inner": texts[10]}], dtype=pl.Object)}),
    ):
        assert api.scan(frame, quiz).results[0].leaked_share == 0.5
    with pytest.raises(api.ContamError, match="Two columns"):
        api.scan(pd.DataFrame([[texts[10], "x"]], columns=["text", "text"]), quiz)


def test_labels_and_counts_are_those_of_the_file(texts, jsonl, rows):
    texts.append("The/DET cat/NOUN sat/VERB on/ADP the/DET mat/NOUN ./PUNCT")
    file = jsonl("memory", texts)
    api.find_labels(file, "ud-pos", out="file")
    assert api.find_labels(iter(texts), "ud-pos", out="run").complete
    assert rows("labels") == rows("labels", run="file") != []
    counted = api.count_terms(iter(texts), ["ferry", "the boats"], window=5)
    assert counted.complete
    assert counted.terms == api.count_terms(file, ["ferry", "the boats"], window=5).terms


@pytest.mark.parametrize(
    "paths",
    [
        ["corpsu"],
        ["corpus", "missing.jsonl"],
        ["my training data"],
        ["My Documents/the data for our second run/shard 1"],
        ["the data for our second run.jsonl"],
        ["the data for our frist run"],
        ["corpus/part ??"],
        ["corpus/a.jsonl\n"],
        [""],
        [],
        pd.Series(["missing.jsonl"]),
    ],
    ids=str,
)
def test_a_mistyped_path_is_an_error(paths, quiz, jsonl, texts):
    jsonl("corpus/a.jsonl", texts)
    jsonl("the data for our first run/a.jsonl", texts)
    with pytest.raises(api.ContamError, match=r"no such file|no file to read"):
        api.scan(paths, quiz)


@pytest.mark.parametrize("path", ["corpus", "corpus/typo", "missing.jsonl.zst", Path("typo")], ids=str)
def test_a_path_among_texts_is_an_error(path, quiz, jsonl, texts):
    jsonl("corpus/a.jsonl", texts)
    for mixed in [path, *texts], [*texts * 20, path]:
        with pytest.raises(api.ContamError, match="looks like a path"):
            api.scan(mixed, quiz)
    assert api.scan([{"text": str(path)}], quiz).complete


def test_paths_may_come_in_any_iterable(quiz, jsonl, texts, rows):
    name = "the data for our first run. Is it any good?"
    jsonl(f"{name}/a.jsonl", texts)
    for number, paths in enumerate([[name], iter([name]), Path(name).glob("*.jsonl")]):
        api.scan(paths, quiz, out=f"run{number}")
        assert rows("matches", "shard", run=f"run{number}")[0] == ("a.jsonl",)


@pytest.mark.parametrize(
    "texts",
    [
        ["Hello there."],
        ["the cat sat on the mat"],
        ["What is 1/2 of 8?"],
        ["", "ok", ".", "N/A", "https://example.org/a", "x" * 9000, "a\0b/c", "two\nlines"],
        ["今天天气很好，我们去公园散步。"],
    ],
    ids=range(5),
)
def test_ordinary_texts_are_texts(texts):
    assert api.count_terms(texts, ["cat"]).read.documents == len(texts)


def test_a_run_holds_one_corpus(texts, quiz, jsonl, rows):
    api.scan(texts, quiz, out="run")
    before = rows("matches")
    for other in iter([*texts[:-1], "It is another text."]), texts[::-1], jsonl("memory", texts):
        with pytest.raises(api.ContamError, match="another corpus"):
            api.scan(other, quiz, out="run")
    assert rows("matches") == before
    assert api.find_labels(iter(texts), "ner", out="run").complete
    assert api.write_report("run").complete

    api.scan("memory", quiz, out="file")
    unspent = iter(texts)
    with pytest.raises(api.ContamError, match="another corpus"):
        api.scan(unspent, quiz, out="file")
    assert next(unspent) == texts[1]


def test_without_out_each_corpus_gets_its_own_run_and_no_result_is_replaced(texts, quiz, items):
    leaking, clean = api.scan(texts, quiz), api.scan(iter(texts[:3]), quiz)
    assert (leaking.results[0].leaked_share, clean.results[0].leaked_share) == (1, 0)
    assert api.scan(texts, quiz).run == api.find_labels(texts, "ner").run == leaking.run != clean.run
    assert api.scan(texts, {"quiz": items[:1]}).run != leaking.run


@pytest.mark.parametrize(
    "option", [{"slice": "0/2"}, {"executor": "ray"}, {"include": "*"}, {"exclude": "*"}, {"sample": 0.5}], ids=str
)
def test_options_for_files_are_refused(option, texts, quiz):
    with pytest.raises(api.ContamError, match="in memory"):
        api.scan(texts, quiz, **option)


def test_an_iterator_that_raises_leaves_no_result(texts, quiz, summary):
    def breaking():
        yield from texts * 30
        raise OSError("the connection dropped")

    with pytest.raises(OSError, match="dropped"):
        api.scan(breaking(), quiz, out="run")
    assert (summary()["complete"], summary()["results"]) == (False, [])
    assert api.scan(texts, quiz, out="run").complete


def test_nothing_read_never_passes_the_gate(texts, quiz):
    spent = iter(texts[:3])
    assert api.check_gate(api.scan(spent, quiz)).passed
    with pytest.raises(api.ContamError, match="was read before"):
        api.scan(spent, quiz)
    reader = pa.table({"text": texts}).to_reader()
    reader.read_all()
    for empty in reader, pd.DataFrame({"text": []}), pd.Series([], dtype=str):
        assert not api.check_gate(api.scan(empty, quiz)).passed


def test_what_cannot_be_read_is_a_problem(texts, quiz):
    outcome = api.scan([texts[0], None, {"input_ids": list(range(300, 400))}, texts[1]], quiz)
    assert [problem.line for problem in outcome.problems] == [2, 3]
    assert not api.check_gate(outcome).passed
    with pytest.raises(api.ContamError, match="Their fields are text"):
        api.scan([{"text": texts[0]}], quiz, text_field="body")
    with pytest.raises(api.ContamError, match="no collection of documents"):
        api.scan({"text": texts}, quiz)


def test_later_commands_work_on_the_run(texts, quiz):
    api.scan(texts[:5], quiz, out="run")
    api.find_labels(texts[:5], "ner", out="run")
    Path("scores.csv").write_text("item,score\n0,1\n1,0\n")
    api.impact("run", "scores.csv")
    for format in "html", "md", "json", "csv", "tex":
        assert api.write_report("run", format=format).complete
    pages = "".join(page.read_text() for page in Path("run").glob("report*/**/*.html"))
    assert "data in memory" in pages
    assert "contam show" not in pages + Path("run/report.md").read_text()
    assert 'class="command"' not in pages
    assert api.sql("run", "SELECT shard, line FROM matches").rows == [("memory", 4)]
    assert api.clean_benchmark("run", "cleaned").benchmarks[0].kept == 1
    with pytest.raises(api.ContamError, match=r"contam\.Checker"):
        api.clean_corpus("run", "cleaned-corpus")


def test_a_list_needs_no_library_of_tables(quiz):
    code = """
import sys
class Absent:
    def find_spec(self, name, path, target=None):
        if name in ("pandas", "polars", "datasets", "datatrove"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import contam
assert contam.scan(["A few words of text."], "quiz.jsonl").complete
assert contam.Checker("quiz.jsonl").check({"text": "A few words."}) == []
"""
    subprocess.run([sys.executable, "-c", code], check=True)
