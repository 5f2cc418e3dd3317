import bz2
import csv
import gzip
import json
import lzma
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from contam.benchmarks.load import load_benchmark

ROWS = [
    {"question": "Which ferry leaves first, the red or the blue?", "answer": "007"},
    {"question": 'Who wrote "Tides" for the café?\nName the author.', "answer": "null"},
    {"question": "What does the harbour charge per metre?", "answer": "1.50"},
]
CSV = (
    "question,answer\n"
    '"Which ferry leaves first, the red or the blue?",007\n'
    '"Who wrote ""Tides"" for the café?\nName the author.",null\n'
    "What does the harbour charge per metre?,1.50\n"
)
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
BODY = CSV.partition("\n")[2]


def separated(mark):
    return CSV.replace('",', '"' + mark).replace("?,", "?" + mark).replace("n,a", f"n{mark}a")


def pairs(path, **fields):
    return [(item.input, *item.answers) for item in load_benchmark(path, **fields).items]


SAVED = {
    "lines.jsonl": LINES,
    "mark-crlf-blanks.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "lines.json": LINES,
    "array.jsonl": json.dumps(ROWS, indent=1),
    "array.json": json.dumps(ROWS),
    "unquoted-fraction.json": json.dumps(ROWS).replace('"1.50"', "1.50"),
    "nested.json": json.dumps({"canary": "x", "authors": ["A", "B"], "examples": ROWS}, indent=2),
    "nested-twice.json": json.dumps({"info": {"year": 2020}, "data": {"items": ROWS}}),
    "beside-a-prompt.json": json.dumps({"prompt": "Answer briefly.", "examples": ROWS}),
    "columns.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "numbered-columns.json": json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]}),
    "nan.jsonl": LINES.replace("}", ', "difficulty": NaN}'),
    "capitals.jsonl": LINES.replace('"question"', '"Question"', 2),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.jsonl.zst": zstandard.compress(LINES[:50].encode()) + zstandard.compress(LINES[50:].encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed.CSV.XZ": lzma.compress(CSV.encode()),
    "plain.csv": CSV,
    "mark.csv": "\ufeff" + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": separated(";"),
    "pipes.csv": separated("|"),
    "tabs.csv": separated("\t"),
    "tabs.tsv": separated("\t"),
    "tabs.txt": separated("\t"),
    "hint.csv": "sep=;\n" + separated(";"),
    "capitals.csv": " QUESTION , Answer\n" + BODY,
    "empty-rows.csv": "\n,\n" + CSV.replace("007\n", "007\n\n,\n") + ",\n\n",
    "title.csv": "Harbour quiz\n\n" + CSV,
    "padded-title.csv": "Harbour quiz,\n,\n" + CSV,
    "title-with-commas.csv": "Harbour quiz, second round, 2021\n" + CSV,
    "title-that-is-a-field.csv": "Problem\n" + CSV,
    "two-part-title.csv": "Exported on,2021-03-04\n" + CSV,
    "title-and-semicolons.csv": "Harbour quiz, second round\n" + separated(";"),
    "trailing-separators.csv": CSV.replace("answer\n", "answer,,\n").replace("007\n", "007,,\n"),
    "header-again.csv": CSV.replace("007\n", "007\nquestion,answer\n"),
    "no-header.csv": BODY,
    "no-header-title.csv": "Harbour quiz\n" + BODY,
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_items(write, name):
    benchmark = load_benchmark(write(name, SAVED[name]))

    assert [(item.id, item.input, *item.answers) for item in benchmark.items] == [
        (str(row), *record.values()) for row, record in enumerate(ROWS)
    ]
    assert benchmark.fingerprint == load_benchmark(write("clean.jsonl", LINES)).fingerprint


def test_parquet_and_arrow_files_load(tmp_path):
    table = pa.Table.from_pylist(ROWS)
    pq.write_table(table, tmp_path / "quiz.parquet")
    with pa.ipc.new_stream(tmp_path / "quiz.arrow", table.schema) as writer:
        writer.write_table(table)

    assert pairs(tmp_path / "quiz.parquet") == pairs(tmp_path / "quiz.arrow") == [tuple(r.values()) for r in ROWS]


@pytest.mark.parametrize("second", ["a slow film", 'a slow film"'])
def test_a_quote_in_a_tsv_file_swallows_no_rows(write, second):
    path = write("reviews.tsv", f'sentence\tlabel\n"Tides is fine\t1\n{second}\t0\nnever dull\t1\n')

    assert pairs(path) == [('"Tides is fine', "1"), (second, "0"), ("never dull", "1")]


def test_a_file_with_no_header_may_have_choices_and_a_key(write):
    path = write("boats.csv", "What does a keel add?,text,speed,stability,noise,C\nHow many hulls?,1,2,3,4,A\n")

    assert pairs(path) == [("What does a keel add?", "stability"), ("How many hulls?", "1")]


def test_other_columns_with_no_header_are_named_by_number(write, refusal):
    path = write("reviews.tsv", "1\ta fine film about tides\n0\ta slow film about gulls\n")

    assert "Its fields are: 1, 2" in refusal(path)
    assert pairs(path, input_field="2", answer_field="1")[0] == ("a fine film about tides", "1")


@pytest.mark.parametrize("name, header", [("list.txt", ""), ("list.csv", "Question\n")])
def test_one_item_a_line(write, name, header):
    path = write(name, header + "Who keeps the bees?\n\nWhich ferry\u2028leaves first?\n")

    assert pairs(path) == [("Who keeps the bees?",), ("Which ferry\u2028leaves first?",)]


def test_nested_questions_take_the_passage_above_them(write):
    def question(name):
        return {"id": name, "question": f"Where is {name}?", "answers": [{"text": "north", "answer_start": 3}] * 2}

    paragraphs = [
        {"context": "One.", "qas": [question("a"), question("b")]},
        {"context": "Two.", "qas": [question("c")]},
    ]
    path = write("reading.json", json.dumps({"version": "1", "data": [{"title": "Isles", "paragraphs": paragraphs}]}))

    assert [(item.id, item.context, item.answers) for item in load_benchmark(path).items] == [
        ("a", "One.", ("north",)),
        ("b", "One.", ("north",)),
        ("c", "Two.", ("north",)),
    ]


def test_items_keyed_by_id_keep_their_keys(write):
    path = write("keyed.json", json.dumps({"x1": ROWS[0], "x2": ROWS[1]}))

    assert [item.id for item in load_benchmark(path).items] == ["x1", "x2"]


def test_a_lone_surrogate_does_not_stop_a_file(write):
    assert pairs(write("odd.jsonl", '{"question": "Who \\ud83d keeps bees?"}\n')) == [("Who \ufffd keeps bees?",)]


BROKEN = {
    "empty.jsonl": ("", "it has no items"),
    "empty.json": ("[]", "it has no items"),
    "header.csv": ("question,answer\n", "it has no items"),
    "broken.jsonl": (LINES + '\n{"question": \n', "broken.jsonl:5: not valid JSON"),
    "first.jsonl": ('{"question": "Who\n' + LINES, "first.jsonl:1: not valid JSON"),
    "broken.json": ('[\n{"question": "Who?"},\n{question}\n]', "broken.json:3: not valid JSON"),
    "bare.jsonl": (LINES + "\n42\n", "bare.jsonl:5: not a JSON object"),
    "pairs.json": ('[["Who?", "Morag"]]', "item 1 is a bare list"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "missing.jsonl": (LINES + '{"qestion": "Who?"}\n', "missing.jsonl:4: no text in question. It has: qestion"),
    "null.jsonl": (LINES + '{"question": null}\n', "null.jsonl:4: no text in question"),
    "splits.json": (json.dumps({"train": ROWS, "test": ROWS}), "items under each of: train, test"),
    "latin.csv": (CSV.encode("latin-1"), "latin.csv:3: not UTF-8"),
    "wide.csv": (CSV.encode("utf-16"), "not UTF-8"),
    "ragged.csv": (CSV + "Red, or blue?,red\n", "ragged.csv:6: 3 cells"),
    "open-quote.csv": (CSV + '"Red or blue?,red\nWho?,me\n', "open-quote.csv:6: a quoted cell is not closed"),
    "twice.csv": ("question,Question\nWho?,What?\n", "two columns are named"),
    "foreign.csv": ("Frage,Antwort\n" + BODY, "Its fields are: Frage, Antwort"),
    "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-9], "cut short"),
    "cut.jsonl.zst": (zstandard.compress(LINES.encode())[:-9], "cut short"),
    "cut.parquet": (b"PAR1 and no more", "cut short"),
    "pointer.parquet": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    "sheet.xlsx": (b"PK\x03\x04", "Save it as CSV"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_bad_file_is_refused_with_its_place_and_cause(write, refusal, name):
    content, cause = BROKEN[name]

    message = refusal(write(name, content))

    assert name in message
    assert cause in message


def test_json_lines_load_without_heavy_imports(write):
    code = (
        "import sys; from contam.benchmarks.load import load_benchmark as load; load(sys.argv[1]); print(*sys.modules)"
    )

    modules = subprocess.check_output([sys.executable, "-c", code, write("quiz.jsonl", LINES)], text=True).split()

    assert not {"pyarrow", "pandas", "datasets", "numba"} & set(modules)


def test_a_fence_around_a_table_is_no_item_and_a_spec_may_end_its_lines_in_any_way(write):
    write("quiz.csv", "```csv\nquestion,answer\nWho keeps the bees?,Marta\n```\n")
    (item,) = load_benchmark(write("quiz.toml", b'path = "quiz.csv"\rinput = "question"\r')).items
    assert (item.input, item.answers) == ("Who keeps the bees?", ("Marta",))


def test_a_huge_cell_is_read_and_the_limit_of_the_csv_module_stays(tmp_path):
    limit = csv.field_size_limit()
    question = "why " * limit
    (tmp_path / "quiz.csv").write_text(f"question,answer\n{question},because\n")
    assert load_benchmark(tmp_path / "quiz.csv").items[0].input == question
    assert csv.field_size_limit() == limit
