import gzip
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contam.corpus.json_elements import element_runs

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
CLEAN = ("clean", "corpus", "run", "--out", "cleaned")


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        path = tmp_path / "corpus" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


def task(instruction):
    return {"instruction": instruction, "input": "", "output": 'Say "done", then stop \\ [here].'}


def test_an_element_is_scanned_indexed_and_shown_by_its_number(contam, put, rows, leak):
    put("tasks.json", json.dumps([task("Name a river."), task(leak), task("Name a hill.")], indent=4))
    contam(*SCAN)
    assert rows("matches", "shard", "line", "field") == [("tasks.json", 2, "instruction")]
    contam("index", "corpus", "--out", "index")
    for corpus in "corpus", "index":
        assert "Name a hill." in contam("show", corpus, "tasks.json:3").stdout


@pytest.mark.parametrize("wrap", [str, lambda text: [{"from": "human", "value": text}], lambda text: ["Hello", text]])
def test_strings_and_lists_are_records(contam, put, rows, leak, wrap):
    put("a.json", json.dumps([wrap("Good morning."), None, 7, wrap(leak)]))
    contam(*SCAN)
    assert rows("matches", "line") == [(4,)]


def test_what_json_lines_tolerates_is_read_and_so_is_a_last_comma(contam, put, rows, leak):
    put("a.json", f'\ufeff[{{"text": "x", "score": NaN}},\r\n{{"text": "\\ud83d {leak}"}},\r\n]')
    contam(*SCAN)
    assert rows("matches", "line") == [(2,)]


def test_an_array_is_read_under_any_name_packed_and_in_an_archive(contam, put, rows, leak):
    content, archive = json.dumps([task("Hum."), task(leak)], indent=1).encode(), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo("d.json")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    for name, data in ("a.jsonl", content), ("b.json.gz", gzip.compress(content)), ("c.tar", archive.getvalue()):
        put(name, data)
    contam(*SCAN)
    assert sorted(rows("matches", "shard", "line")) == [("a.jsonl", 2), ("b.json.gz", 2), ("c.tar/d.json", 2)]


@pytest.mark.parametrize(
    "content",
    ['[{"a": 1}, // why\n {"a": "Q"}]', "[{'a': 1}, {'a': \"Q\"}]", '{\n "a": [\n  "Q"\n ]\n}', '["a"]\n["Q"]'],
)
def test_json_that_is_no_array_of_records_is_plain_text(contam, put, rows, summary, leak, content):
    put("a.json", content.replace("Q", leak))
    put("numbers.json", "[1, 2, 3]")
    contam(*SCAN)
    assert rows("matches", "line", "id") == [(1, "a.json")]
    assert "[1, 2, 3]" in contam("show", "corpus", "numbers.json:1").stdout


@pytest.mark.parametrize(("ending", "line"), [(', {"text": "cu', 3), (",", 3), (', {"a": "b"} {"a": "c"}, {}]', 3)])
def test_a_break_is_named_and_stops_cleaning(contam, put, rows, leak, ending, line):
    put("a.json", json.dumps([task("Hum."), task(leak)])[:-1] + ending)
    contam(*SCAN, status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(2,)], [(line,)])
    contam(*CLEAN, status=1)


def test_an_element_over_the_limit_is_a_problem_and_the_next_is_read(contam, put, rows, leak):
    put("a.json", json.dumps([task("Hum."), task("la, " * 9000), task(leak)]))
    contam(*SCAN, "--max-record-mb", "0.01", status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(3,)], [(2,)])


def test_every_element_of_a_file_in_many_chunks_is_read_once(contam, put, rows, leak, small_chunks):
    put("a.json", json.dumps([task(leak if number % 50 == 0 else f"Count to {number}.") for number in range(1000)]))
    contam(*SCAN)
    assert sorted(rows("matches", "line")) == [(line,) for line in range(1, 1000, 50)]


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("leaking", [{0}, {1}, {2}, {0, 2}])
def test_cleaning_keeps_the_layout(contam, put, tmp_path, leak, indent, leaking):
    records = [task(leak if number in leaking else f"Café {number}") for number in range(3)]
    put("a.json", "\ufeff" + json.dumps(records, indent=indent) + "\n")
    contam(*SCAN)
    contam(*CLEAN)
    kept = [record for number, record in enumerate(records) if number not in leaking]
    assert (tmp_path / "cleaned/a.json").read_text() == "\ufeff" + json.dumps(kept, indent=indent) + "\n"


def test_an_emptied_array_stays_valid_and_a_text_can_be_cut(contam, put, tmp_path, leak):
    around = "The harbour was quiet that morning and the gulls kept to the wall. " * 9
    put("a.json", json.dumps([task(leak)], indent=2))
    put("b.json", json.dumps([{"text": f"{around}\n{leak}\n{around}"}]))
    contam(*SCAN)
    contam(*CLEAN, "--mode", "cut")
    assert json.loads((tmp_path / "cleaned/a.json").read_text()) == []
    (record,) = json.loads((tmp_path / "cleaned/b.json").read_text())
    assert "harbour" in record["text"] and "ferry" not in record["text"]


strings = st.text('ab\\",[]{} é', max_size=8)
values = st.recursive(strings | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(strings, inner))


@given(st.lists(values, min_size=1, max_size=5), st.integers(1, 9))
def test_elements_and_their_starts_do_not_depend_on_how_bytes_arrive(elements, size):
    content = json.dumps(elements).encode()
    runs = list(element_runs([content[at : at + size] for at in range(0, len(content), size)], 1 << 20))
    found = [pair for run in runs for pair in zip(run.starts, run.texts, strict=True)]
    assert [json.loads(text) for _, text in found] == elements
    assert all(content.startswith(text, start) for start, text in found)
