"""JSON that is neither lines nor an array: lists inside one object, and indented objects in a row."""

import json
from pathlib import Path

import pytest

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
CLEAN = ("clean", "corpus", "run", "--out", "cleaned")
STYLES = [{}, {"indent": 2}, {"separators": (",", ":")}]


def put(name, text):
    Path("corpus").mkdir(exist_ok=True)
    Path("corpus", name).write_text(text)


def tasks(*instructions):
    return [{"instruction": instruction, "output": 'Say "done" }] and stop.'} for instruction in instructions]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_list_inside_an_object_loses_only_its_leak(contam, rows, leak, style, place):
    def wrapped(*leaks):
        names = ["Name a river.", "Name a hill."]
        names[place:place] = leaks
        about = {"items": [{"a": 1}]}
        return json.dumps({"about": about, "train": tasks(*names), "test": tasks("Hum.", *leaks), "year": 9}, **style)

    put("a.json", wrapped(leak) + "\n")
    contam(*SCAN)
    assert rows("matches", "line", "field") == [(place + 2, "instruction"), (6, "instruction")]
    contam(*CLEAN)
    assert Path("cleaned/a.json").read_text() == wrapped() + "\n"


@pytest.mark.parametrize("order", [("note", "data"), ("data", "note")])
def test_the_members_beside_a_list_are_read_and_an_emptied_list_stays(contam, rows, leak, order):
    members = {"note": leak, "data": tasks(leak)}
    put("a.json", json.dumps({key: members[key] for key in order}))
    contam(*SCAN)
    assert {row["field"] for row in rows("matches")} == {"note", "instruction"}
    contam(*CLEAN)
    assert json.loads(Path("cleaned/a.json").read_text()) == {"data": []}


def test_a_large_wrapped_list_is_streamed_in_chunks(contam, rows, leak, small_chunks):
    filler = [f"Name town number {number}." for number in range(9000)]
    put("a.json", json.dumps({"version": 2, "data": tasks(*filler, leak), "dev": tasks(leak, *filler)}, indent=1))
    contam(*SCAN, "--text-field", "instruction", "--max-record-mb", "0.01", "--workers", "2")
    assert rows("matches", "line") == [(9002,), (9003,)]
    contam(*CLEAN)
    assert json.loads(Path("cleaned/a.json").read_text()) == {
        "version": 2,
        "data": tasks(*filler),
        "dev": tasks(*filler),
    }


def test_one_record_with_a_list_is_not_taken_apart(contam, rows, leak):
    answers = [{"output": "It carries 336 cars in all."}]
    put("before.json", json.dumps({"instruction": leak, "instances": answers}))
    put("after.json", json.dumps({"instances": answers, "instruction": leak}, indent=1))
    put("chat.json", json.dumps({"data": [{"role": "user", "content": leak}, {"role": "assistant", **answers[0]}]}))
    put("lines.json", "".join(json.dumps({"data": tasks("Hum.", text)}) + "\n" for text in ("Sing.", leak)))
    contam(*SCAN)
    assert rows("matches", "shard", "line") == [
        ("after.json", 1),
        ("before.json", 1),
        ("chat.json", 1),
        ("lines.json", 2),
    ]


@pytest.mark.parametrize("lost", [1, 2, 3, 30])
@pytest.mark.parametrize("name", ["wrapped.json", "sequence.jsonl"])
def test_a_cut_file_is_unread_and_is_not_cleaned(contam, leak, name, lost):
    many = tasks(*["Name a river."] * 2000)
    text = json.dumps({"data": many}) if name.endswith(".json") else "\n".join(json.dumps(t, indent=1) for t in many)
    put(name, text[:-lost])
    contam(*SCAN, status=3)
    contam(*CLEAN, status=1)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_indented_objects_are_records(contam, rows, leak, name, place):
    def printed(*leaks):
        names = ["Name a river.", "Name a hill."]
        names[place:place] = leaks
        return "".join(json.dumps(task, indent=2) + "\n" for task in tasks(*names))

    put(name, printed(leak))
    contam(*SCAN)
    assert rows("matches", "line", "field") == [(place + 1, "instruction")]
    contam(*CLEAN)
    assert Path("cleaned", name).read_text() == printed()
