import csv
import gzip
import io

import pytest

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
CLEAN = ("clean", "corpus", "run", "--out", "cleaned")


@pytest.fixture
def put(tmp_path, leak):
    """Write a file in which <Q> stands for the leak, and return its bytes."""

    def write(name, text, pack=bytes):
        path = tmp_path / "corpus" / name
        path.parent.mkdir(exist_ok=True)
        content = text.replace("<Q>", leak).encode(errors="surrogateescape")
        path.write_bytes(pack(content))
        return content

    return write


def test_a_row_is_known_by_the_line_where_it_starts(contam, put, rows):
    put("a.csv.gz", 'id,text\nr1,"Two\nlines"\n\nr2,<Q>\nr3,The last row\n', gzip.compress)
    contam(*SCAN)
    assert rows("matches", "line", "id", "field") == [(5, "r2", "text")]
    contam("index", "corpus", "--out", "index")
    for corpus in "corpus", "index":
        assert "The last row" in contam("show", corpus, "a.csv.gz:6").stdout
    assert '"documents": 3' in contam("info", "index", "--json").stdout


# Each is a file's name, what stands before the leaking row, that row, and what follows it.
SAVED = {
    "semicolons": ("a.csv", "id;text\n1;Hi, all\n", "2;<Q>\n", "3;Bye\n"),
    "excel": ("a.csv", '\ufeffsep=;\r\nid;text\r\n1;"Say ""hi"""\r\n', '2;"<Q>\r\nSo?"\r\n', "3;Bye"),
    "carriage returns": ("a.csv", "id,text\r1,Hi\r", "2,<Q>\r", "3,Bye\r"),
    "title": ("a.csv", "Export of May,\n,\nid,text\n1,Hi\n", "2,<Q>\n", ",\n\n3,Bye\n"),
    "leak in the title": ("a.csv", "", "<Q>\n", "\nid,text\n1,Hi\n2,Bye\n"),
    "no header": ("a.csv", "", "<Q>,336\n", "Who keeps the bees?,Ann\n"),
    "ragged": ("a.csv", "id,note,text\n1,Hi\n", "2,,Hello,<Q>\n", "3,a,Bye\n"),
    "repeated names": ("a.csv", "text,text\nHi,Ho\n", "<Q>,Bye\n", "Yes,No\n"),
    "bare quotes": ("a.tsv", 'id\ttext\n1\t"Hi, she said\n', "2\t<Q>\n", '3\tBye"\n'),
    "late bare quotes": ("a.tsv", "id\ttext\n" + "0\tHello there\n" * 6000 + '1\t"Hi\n', "2\t<Q>\n", '3\tBye"\n'),
    "undoubled quotes": ("a.csv", 'id,text\n1,"Say "hi" now"\n', "2,<Q>\n", ""),
    "stray byte": ("a.csv", "id,text\n1,Caf\udce9\n", "2,Caf\udce9 <Q>\n", ""),
    "nul": ("a.csv", "id,text\n1,H\0i\n", "2,<Q>\n", ""),
    "huge cell": ("a.csv", "id,text\n", '1,"' + "la la\n" * 40_000 + '<Q>"\n', "2,Bye\n"),
    "one column": ("a.csv", "text\nHi, all\n", "<Q>\n", "Bye\n"),
    "only the leak": ("a.csv", "id,text\n", "1,<Q>\n", ""),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_loses_only_its_leak(contam, put, rows, tmp_path, way):
    name, before, leaking, after = SAVED[way]
    put(name, before + leaking + after)
    contam(*SCAN)
    assert rows("matches", "line") == [(len(before.splitlines()) + 1,)]
    contam(*CLEAN)
    assert (tmp_path / "cleaned" / name).read_bytes() == (before + after).encode(errors="surrogateescape")


def test_usual_names_are_known_in_any_case(contam, put, rows):
    put("a.csv", "ID,Text\nr1,<Q>\n")
    contam(*SCAN)
    assert rows("matches", "id", "field") == [("r1", "text")]
    contam(*SCAN, "--text-field", "Text")
    assert rows("matches", "id", "field") == [("r1", "Text")]


def test_a_leak_in_the_header_costs_no_row(contam, put, rows, tmp_path):
    put("a.csv", "id,<Q>,answer\n1,yes,no\n2,no,no\n")
    contam(*SCAN)
    assert rows("matches", "line") == [(1,)]
    contam(*CLEAN)
    assert (tmp_path / "cleaned/a.csv").read_text() == "id,2,answer\n1,yes,no\n2,no,no\n"


def test_prose_is_plain_text(contam, put, rows, leak):
    put("a.csv", "Dear Ann, as you asked, here it is.\n" + leak.replace(" and", "\nand") + "\nYours, Bo\n")
    contam(*SCAN)
    assert rows("matches", "line", "id", "verdict") == [(1, "a.csv", "input")]


@pytest.mark.parametrize("row", ['2,"never closed\n3,Bye\n', "2," + "\udcef\udcf0\udce8 " * 9 + "\n"])
def test_an_unread_row_is_named_and_stops_cleaning(contam, put, rows, row):
    put("a.csv", "id,text\n1,<Q>\n" + row)
    contam(*SCAN, status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(2,)], [(3,)])
    contam(*CLEAN, status=1)


@pytest.mark.parametrize(("cell", "line"), [("la " * 9000, 4), ('"' + "la\n" * 9000 + '"', 9004)])
def test_a_row_over_the_limit_is_a_problem_and_the_next_is_read(contam, put, rows, cell, line):
    put("a.csv", f"id,text\n0,Hi\n1,{cell}\n2,<Q>\n")
    contam(*SCAN, "--max-record-mb", "0.01", status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(line,)], [(3,)])


def test_token_ids_in_a_cell_are_not_called_clean(contam, put, rows):
    put("a.csv", f'id,input_ids\n1,"{list(range(300, 340))}"\n')
    contam(*SCAN, status=3)
    assert "--tokenizer" in rows("problems", "cause")[0][0]


def test_every_row_of_a_file_in_many_chunks_is_read_once(contam, put, rows, small_chunks):
    put("a.csv", "id,text\n" + "".join(f'{n},"Row\n{"<Q>" if n % 500 == 0 else n}"\n' for n in range(5000)))
    contam(*SCAN)
    assert sorted(rows("matches", "line")) == [(2 + 2 * n,) for n in range(0, 5000, 500)]


def test_a_text_can_be_cut(contam, put, tmp_path):
    around = 'The harbour was ""quiet"" that morning, and the gulls kept to the wall. ' * 9
    put("a.csv", f'id,text\r\n"1","{around}\n<Q>\n{around}"\r\n2,Bye\r\n')
    contam(*SCAN)
    contam(*CLEAN, "--mode", "cut")
    cleaned = (tmp_path / "cleaned/a.csv").read_bytes().decode()
    assert cleaned.startswith('id,text\r\n"1","The') and "ferry" not in cleaned
    assert [row[0] for row in csv.reader(io.StringIO(cleaned, newline=""))] == ["id", "1", "2"]
