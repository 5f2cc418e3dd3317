"""Every string of a record that could hold an item is read, wherever it stands."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

GATE = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--fail-above", "0")
ANSWER = "It carries 336 cars in all."
CHINESE = "渡轮每天往返七次，每次载四十八辆车，一天一共载多少辆车？"


def filled(value, question):
    return json.loads(json.dumps(value).replace("@", question))


@pytest.fixture(params=["jsonl", "parquet"])
def write(request, jsonl):
    def write(name, records):
        path = jsonl(f"corpus/{name}.{request.param}", records)
        if request.param == "parquet":
            pq.write_table(pa.Table.from_struct_array(pa.array(records)), path)
        return path.name

    return write


@pytest.mark.parametrize("neighbours", [0, 60], ids=["alone", "among plain records"])
@pytest.mark.parametrize(
    ("record", "field"),
    [
        ({"text": "A title", "posts": [{"body": "Hello"}, {"body": "@"}]}, "posts.body"),
        ({"text": "", "content": "@"}, "content"),
        ({"text": "A title", "meta": {"note": {"deep": ["@"]}}}, "meta.note.deep"),
        ({"text": "A title", "id": "@"}, "id"),
        ({"text": "A title", "source": "@"}, "source"),
        (
            {"messages": [{"role": "assistant", "calls": [{"arguments": {"name": "@"}}]}]},
            "messages.calls.arguments.name",
        ),
        ({"messages": [{"role": "user", "content": "Hi"}], "metadata": {"asked": "@"}}, "metadata.asked"),
        ({"question": "@", "answer": "No idea"}, "question"),
        ({"instances": [{"input": "@", "output": "No idea"}]}, "instances.input"),
    ],
)
def test_an_item_is_found_in_any_field_and_the_match_names_it(contam, write, rows, leak, record, field, neighbours):
    write("a", [*[{"text": "Plain words."}] * neighbours, filled(record, leak)])
    contam(*GATE, status=4)
    assert rows("matches", "line", "field") == [(neighbours + 1, field)]
    contam("index", "corpus", "--out", "index")
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "indexed")
    assert rows("matches", run="indexed") == rows("matches")


def test_an_item_is_found_in_a_key(contam, jsonl, rows, leak):
    jsonl("corpus/a.jsonl", [{leak: ANSWER}, {"text": "A cache", "replies": {leak: None}}])
    contam(*GATE, status=4)
    assert rows("matches", "field", "verdict") == [("*", "with-answer"), ("replies.*", "input")]


def test_an_item_without_spaces_is_found_beside_the_text(contam, jsonl, write, rows):
    jsonl("quiz.jsonl", [{"question": CHINESE}])
    write("a", [{"text": "A title", "note": CHINESE}] * 40)
    contam(*GATE, status=4)
    assert set(rows("matches", "field")) == {("note",)}


def test_the_text_comes_first_and_what_only_describes_it_is_not_read(contam, write, rows, leak):
    about = {"id": "urn:uuid:7c1e-44", "url": "https://a.example/b/c-d-e?f=1", "dump": "CC-MAIN-2013-20", "score": 0.5}
    about |= {"date": "2019-04-25 12:57:54", "language": "en", "meta": {"pile_set_name": "Gutenberg (PG-19)"}}
    name = write("a", [{**about, "title": "Five words about a ferry", "text": leak}, {**about, "text": "Short."}])
    contam(*GATE, status=4)
    assert rows("matches", "start", "field", "id") == [(0, "text", "urn:uuid:7c1e-44")]
    shown = [json.loads(contam("show", "corpus", f"{name}:{line}", "--json").stdout)["text"] for line in (1, 2)]
    assert shown == [f"{leak}\n\nFive words about a ferry", "Short."]


def test_what_the_text_already_holds_is_counted_once(contam, write, leak):
    write("a", [{"instruction": leak, "output": ANSWER, "text": f"Task: {leak} Reply: {ANSWER}"}])
    Path("terms.txt").write_text("ferry\n336 cars\n")
    counted = json.loads(contam("count", "corpus", "--terms", "terms.txt", "--json").stdout)
    assert [term["occurrences"] for term in counted["terms"]] == [1, 1]


@pytest.mark.parametrize("field", ["question", "text"])
def test_a_number_in_an_answer_field_is_the_answer(contam, jsonl, write, rows, leak, field):
    jsonl("quiz.jsonl", [{"question": leak, "answer": "336"}])
    write("a", [{field: leak, "answer": 336}, {field: leak, "answer": 335}])
    contam(*GATE, status=4)
    assert rows("matches", "verdict") == [("with-answer",), ("input",)]


def test_lists_of_words_and_tags_are_annotation(contam, write, rows):
    words, tags = "The old ferry leaves at dawn and Mara waits", "DET ADJ NOUN VERB ADP NOUN CCONJ PROPN VERB"
    write("a", [{"tokens": words.split(), "upos": tags.split()}])
    contam("labels", "corpus", "--task", "ud-pos", "--out", "run")
    assert rows("labels", "kind", "annotated_tokens") == [("example", 9)]


def test_a_named_field_narrows_the_reading_and_reaches_through_lists(contam, write, rows, summary, leak):
    write("a", [{"title": leak, "posts": [{"body": "No", "quote": leak}]}, {"title": "", "posts": [{"body": leak}]}])
    contam(*GATE, "--text-field", "posts.body", status=4)
    assert rows("matches", "line", "field") == [(2, "posts.body")]
    assert summary()["results"][0]["settings"]["fields"] == "posts.body"
    contam("report", "run", "--format", "md")
    assert "in the fields that were read (posts.body)" in Path("run/report.md").read_text()


def test_each_file_is_read_by_its_own_shape_and_cleaning_loses_nothing_else(contam, jsonl, rows, leak):
    shapes = {
        "pile.jsonl": lambda text: {"text": text, "meta": {"pile_set_name": "Pile-CC"}},
        "maths/train.jsonl": lambda text: {"question": text, "answer": "12"},
        "code/part.jsonl": lambda text: {"content": text, "path": "src/a.py"},
    }
    for name, shape in shapes.items():
        jsonl(f"corpus/{name}", [shape("First"), shape(leak), shape("Last"), {"only": 7}])
    contam(*GATE, status=4)
    assert rows("matches", "source", "id") == [("code", "src/a.py"), ("maths", None), ("Pile-CC", None)]
    contam("clean", "corpus", "run", "--out", "clean")
    for name in shapes:
        before = Path("corpus", name).read_text().splitlines()
        assert Path("clean", name).read_text().splitlines() == [before[0], *before[2:]]


def test_strings_stored_as_binary_are_decoded_and_images_are_no_problem(contam, rows, leak):
    Path("corpus").mkdir()
    image = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    table = pa.table({"text": [b"Fine", leak.encode()], "picture": [image] * 2, "hash": [b"\xff" * 16] * 2})
    pq.write_table(table, "corpus/a.parquet")
    contam(*GATE, status=4)
    assert (rows("matches", "line"), rows("problems")) == ([(2,)], [])


@pytest.mark.parametrize(
    "record",
    [
        {"input_ids": [464, 26450, 10732, 4764, 5006]},
        {"text": [464, 26450, 10732, 4764, 5006]},
        {"sample": list(range(300, 400)), "source": "web"},
        {"text": "A title", "input_ids": list(range(300, 400))},
    ],
)
def test_token_ids_with_no_tokeniser_are_unread_and_are_not_cleaned_away(contam, write, rows, leak, record):
    write("a", [record])
    assert "--tokenizer" in contam(*GATE, status=3).stderr
    assert "--tokenizer" in contam("clean", "corpus", "run", "--out", "clean", status=1).stderr
    assert not Path("clean").exists()


def test_token_ids_beside_their_own_text_need_no_tokeniser(contam, write, leak):
    write("a", [{"text": "The ferry leaves at dawn.", "input_ids": [464, 26450, 5667, 379, 17577, 13, *[0] * 500]}])
    contam(*GATE)


@pytest.mark.parametrize(
    "others",
    [
        {"instruction": "@", "output": ANSWER},
        {"output": ANSWER},
        {"summary": "In short, three hundred and thirty-six of them."},
        {"meta": {"copy": "@"}},
    ],
)
def test_a_cut_leaves_nothing_of_the_item_in_another_field(contam, write, leak, others):
    name = write("a", [filled({"text": f"Before. @ {ANSWER} After.", **others}, leak)])
    contam(*GATE, status=4)
    done = json.loads(contam("clean", "corpus", "run", "--out", "clean", "--mode", "cut", "--json").stdout)
    assert (done["kept"], done["removed"]) == (0, 1)
    assert "no document there" in contam("show", "clean", f"{name}:1", status=1).stderr


def test_a_cut_of_a_named_field_does_not_keep_a_copy_in_another(contam, jsonl, leak):
    jsonl("corpus/a.jsonl", [{"body": f"Before. {leak} After.", "title": title} for title in (leak, "A ferry sum")])
    contam(*GATE, "--text-field", "body", status=4)
    contam("clean", "corpus", "run", "--out", "clean", "--mode", "cut")
    assert json.loads(Path("clean/a.jsonl").read_text()) == {"body": "Before. ? After.", "title": "A ferry sum"}
