"""A folder of plain files, such as a repository: what is read, what is passed over, and what `clean` writes."""

import gzip
import json
import os
import py_compile
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

GATE = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--fail-above", "0")
CLEAN = ("clean", "corpus", "run", "--out", "clean", "--json")
REGATE = ("scan", "clean", "-b", "quiz.jsonl", "--out", "again", "--fail-above", "0")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
PDF = b"%PDF-1.5\n%\xb5\xed\xae\xfb\n"


@pytest.fixture
def put(tmp_path):
    def write(files, folder="corpus"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


def tree(folder):
    """Every file's bytes and every link's target, but for contam's own."""
    paths = (path for path in Path(folder).rglob("*") if ".contam" not in path.parts and path.suffix != ".log")
    return {
        path.relative_to(folder).as_posix(): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or path.is_file()
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", "@"),
        ("README", "# Sums\r\n\r\n@"),
        (".hidden/notes.md", "@"),
        (".notes", "@"),
        ("src/solve.py", 'def solve():\n    """@"""\n'),
        ("metadata.json", '{"text": "@"}'),
        ("config.json", '{\n  "examples": [\n    {"input": "@"}\n  ]\n}'),
        ("broken.json", '{"prompt": "@", // a comment\n}'),
        ("lesson.ipynb", '{"cells": [{"source": ["@\\n"]}]}'),
        ("run.log", '{"started": true}\nAsked: @'),
        ("answers.key", "@"),
        (".env.example", "PROMPT=@"),
        ("picture.png", "@"),
        ("contam-removed.log", "@"),
    ],
)
def test_any_file_with_text_is_read(contam, put, rows, leak, name, content):
    put({name: content.replace("@", leak), "empty.py": ""})
    contam(*GATE, status=4)
    assert rows("matches", "shard", "line", "source") == [(name, 1, name.partition("/")[0])]
    assert rows("problems") == []


def test_a_plain_file_is_named_by_its_path_and_may_be_compressed_or_have_stray_bytes(contam, put, rows, leak):
    put({"a/b.txt.gz": gzip.compress(leak.encode()), "c.txt": f"Café. {leak}".encode("latin-1")})
    contam(*GATE, status=4)
    assert rows("matches", "id", "field") == [("a/b.txt.gz", None), ("c.txt", None)]
    assert contam("show", "corpus", "a/b.txt.gz:1").stdout.strip() == leak


def test_a_docstring_in_compiled_python_is_found(contam, put, rows, leak):
    put({"solve.py": f'"""{leak} """'})
    py_compile.compile("corpus/solve.py", "corpus/__pycache__/solve.pyc")
    contam(*GATE, status=4)
    contam(*CLEAN)
    assert (len(rows("matches")), tree("clean")) == (2, {})


def test_only_contams_own_outputs_are_taken_for_them(contam, put, rows, summary, leak):
    put({"maths/summary.json": '{"format": 1}', "maths/.lock": "", "manifest.json": "{}", "parts/a.txt": leak})
    pq.write_table(pa.table({"text": [leak]}), "corpus/maths/problems.parquet")
    contam("index", "corpus/parts", "--out", "corpus/index")
    for _ in range(2):
        contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "corpus/run")
        contam("report", "corpus/run", "--out", "corpus/pages")
        assert rows("matches", "shard", run="corpus/run") == [("maths/problems.parquet",), ("parts/a.txt",)]
    assert summary("corpus/run")["complete"]


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("paper.pdf", PDF, "Extract its text"),
        ("more.7z", b"7z\xbc\xaf\x27\x1c\0\x04", "Unpack it"),
        ("sheet.xlsx", b"PK\x03\x04\x14\0\0\0", "Save it as text"),
        ("notes.txt", "Notes".encode("utf-16"), "UTF-8"),
        ("poem.txt", "渡轮每天往返七次".encode("gbk"), "UTF-8"),
        ("data.pkl", b"\x80\x04\x95\x10\0\0\0\0\0\0\0", "convert it"),
        ("part.parquet", b"<html>Too many requests</html>", "Replace"),
    ],
)
def test_text_that_cannot_be_opened_is_unread_until_it_is_excluded(contam, put, rows, leak, name, content, remedy):
    put({"a.txt": "Fine", f"docs/{name}": content})
    warned = contam(*GATE, status=3).stderr
    assert f"docs/{name}" in warned and remedy in warned and "--exclude" in warned
    assert name in contam(*CLEAN, status=1).stderr
    contam(*GATE, "--exclude", f"*{Path(name).suffix.upper()}" if name[-3:] != "txt" else "docs")


@pytest.mark.parametrize(
    ("options", "read"),
    [
        (("--include", "*.py"), ["a.py", "src/b.py", "src/tests/c.py"]),
        (("--include", "src/", "--exclude", "tests"), ["src/b.py", "src/d.md"]),
        (("--include", "**/*.md", "--include", "./a.py"), ["a.py", "src/d.md"]),
        (("--exclude", "src/*.py"), ["a.py", "src/d.md"]),
    ],
)
def test_globs_choose_the_files_for_a_scan_an_index_and_a_cleaning(contam, put, rows, summary, leak, options, read):
    put(dict.fromkeys(["a.py", "src/b.py", "src/tests/c.py", "src/d.md"], leak))
    contam(*GATE, *options, status=4)
    assert [shard for (shard,) in rows("matches", "shard")] == read
    contam("index", "corpus", "--out", "index", *options)
    contam("index", "corpus", "--out", "index")  # left out, they stay as they were
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "indexed")
    assert rows("matches", run="indexed") == rows("matches") and summary("indexed")["complete"]
    contam(*CLEAN)
    assert tree("clean") == {}


def test_cleaning_a_repository_removes_the_leaks_and_what_was_not_read_and_nothing_else(contam, put, summary, leak):
    kept = {
        "run.sh": "echo hi\n",
        "logo.png": PNG,
        "model.safetensors": b"\x08\0\0\0\0\0\0\0{}      ",
        ".gitignore": "",
    }
    kept |= {"docs/notes.md.gz": gzip.compress(b"Fine"), "weights.pt": b"PK\x03\x04\0\0\x08\x08"}
    secrets = {".env": "KEY=1", "deploy/server.pem": "-----BEGIN RSA PRIVATE KEY-----\nabc", ".ssh/config": "Host a"}
    put({**kept, **secrets, ".git/objects/ab/cd": b"x\x01", "paper.pdf": PDF, "src/solve.py": f"# {leak}"})
    Path("corpus/run.sh").chmod(0o755)
    for link, target in ("docs/start.sh", "../run.sh"), ("solve.py", "src/solve.py"), ("manual", "docs"):
        Path("corpus", link).symlink_to(target)
    contam(*GATE, "--exclude", "*.pdf", status=4)
    assert "KEY=1" not in json.dumps(summary())
    done = json.loads(contam(*CLEAN).stdout)
    assert [done[key] for key in ("read", "kept", "removed", "copied", "left_out")] == [4, 3, 1, 3, 5]
    assert tree("clean") == {name: tree("corpus")[name] for name in (*kept, "docs/start.sh", "manual")}
    assert os.access("clean/run.sh", os.X_OK)
    logged = [json.loads(line) for line in Path("clean/contam-removed.log").read_text().splitlines()]
    assert {entry["shard"]: entry.get("cause", entry["action"]) for entry in logged} == {
        "src/solve.py": "dropped",
        ".git": "not training data",
        "paper.pdf": "excluded",
        **dict.fromkeys([".env", ".ssh", "deploy/server.pem"], "may hold credentials"),
    }
    contam(*REGATE)
    assert json.loads(contam(*CLEAN).stdout) == done


def test_a_plain_file_is_cut_only_if_its_other_bytes_can_stay(contam, put, leak):
    put({"a.md": f"Before.\r\n{leak}\r\nAfter é.", "b.md": f"Before. {leak} After é.".encode("latin-1")})
    contam(*GATE, status=4)
    contam(*CLEAN, "--mode", "cut")
    assert tree("clean") == {"a.md": "Before.\r\n?\r\nAfter é.".encode()}
    contam(*CLEAN)
    assert tree("clean") == {}


def test_a_link_out_of_the_folder_to_a_plain_file_is_unread_unless_it_is_included(contam, put, rows, leak):
    put({"a.txt": "Fine"})
    put({"diary.txt": leak, "more/notes.txt": leak}, "private")
    Path("corpus/diary.txt").symlink_to("../private/diary.txt")
    Path("corpus/more").symlink_to("../private/more")
    contam("index", "corpus", "--out", "index", status=3)
    assert json.loads(contam("search", "index", "ferry", "--json").stdout)["documents"] == 0
    assert "--include" in contam(*GATE, status=3).stderr
    assert rows("problems", "shard") == [("diary.txt",), ("more/notes.txt",)]
    contam(*GATE, "--include", "*.txt", status=4)
    assert rows("problems") == []


def test_a_download_caches_links_to_its_own_blobs_are_read(contam, put, rows, leak):
    put({"blobs/3f9a": leak}, "cache")
    Path("cache/snapshots/main/docs").mkdir(parents=True)
    Path("cache/snapshots/main/docs/notes.md").symlink_to("../../../blobs/3f9a")
    contam("scan", "cache/snapshots/main", "-b", "quiz.jsonl", "--out", "run")
    assert rows("matches", "shard") == [("docs/notes.md",)]


def test_an_index_remembers_what_it_passed_over_when_other_shards_are_added(contam, put, summary, leak):
    put({"a.txt": "Fine", "logo.png": PNG})
    put({"b.txt": "Fine"}, "more")
    for folder in "corpus", "more", "corpus":
        contam("index", folder, "--out", "index")
        contam("scan", "index", "-b", "quiz.jsonl", "--out", "run")
        assert [Path(path).name for path in summary()["corpus"]["passed_over"]] == ["logo.png"]


@pytest.mark.parametrize("content", ["", '{"text": ""}\n' * 3])
def test_a_gate_that_read_nothing_does_not_pass(contam, put, leak, content):
    put({"a.jsonl": content})
    assert "no text to search" in contam(*GATE, status=3).stderr
    contam(*GATE[:-2])


@pytest.mark.parametrize(("short", "status"), [(1, 0), (2, 3)])
def test_a_gate_that_could_judge_under_half_of_a_benchmark_does_not_pass(contam, put, jsonl, leak, short, status):
    put({"a.txt": "Fine"})
    jsonl("quiz.jsonl", [{"question": leak}, *({"question": word} for word in ["A.", "True"][:short])])
    contam(*GATE, status=status)


def test_a_cleaned_folder_takes_no_other_corpus_and_a_changed_file_is_written_again(contam, put, jsonl, leak):
    jsonl("corpus/00.jsonl", [leak, "Fine"])
    jsonl("other/00.jsonl", ["Other"])
    contam(*GATE, status=4)
    contam(*CLEAN)
    cleaned = tree("clean")
    contam("scan", "other", "-b", "quiz.jsonl", "--out", "second")
    assert "another corpus" in contam("clean", "corpus", "second", "--out", "clean", status=1).stderr
    shutil.copy("corpus/00.jsonl", "clean/00.jsonl")
    contam(*CLEAN)
    assert tree("clean") == cleaned
    put({".stray.txt": leak}, "clean")
    assert ".stray.txt" in contam(*CLEAN, status=1).stderr


def test_cleaning_is_refused_once_the_benchmark_has_gained_items(contam, jsonl, leak):
    jsonl("corpus/00.jsonl", [leak])
    contam(*GATE, status=4)
    jsonl("quiz.jsonl", [{"question": leak}, {"question": "Which of the three mills ground barley that winter?"}])
    assert "changed since the scan" in contam(*CLEAN, status=1).stderr


def test_a_corpus_that_is_a_link_is_incomplete_once_it_leads_elsewhere(contam, jsonl, leak):
    jsonl("monday/00.jsonl", ["Fine"])
    jsonl("tuesday/00.jsonl", [leak])
    Path("corpus").symlink_to("monday")
    contam(*GATE)
    contam("index", "corpus", "--out", "index")
    Path("corpus").unlink()
    Path("corpus").symlink_to("tuesday")
    assert not json.loads(contam("report", "run", "--json").stdout)["complete"]
    assert not json.loads(contam("info", "index", "--json").stdout)["complete"]
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "indexed", "--fail-above", "0", status=3)
    for what in "corpus", "benchmark":
        assert "leads to another place" in contam("clean", what, "run", status=1).stderr


def test_the_summary_stays_short_however_many_files_there_are(contam, put, rows, summary, leak):
    put({f"notes/{number:04}.txt": leak if number == 1500 else f"Note {number}" for number in range(2500)})
    contam(*GATE, status=4)
    corpus = summary()["corpus"]
    assert (len(corpus["shards"]), corpus["counts"], rows("matches", "shard")) == (
        1000,
        {"shards": 2500},
        [("notes/1500.txt",)],
    )
    assert json.loads(contam(*CLEAN).stdout)["kept"] == len(tree("clean")) == 2499
    put({"notes/2400.txt": "Changed"})
    assert "2400.txt was added or changed" in contam("report", "run").stderr
    Path("run", corpus["file_list"]).unlink()
    assert "cannot be read" in contam("report", "run", status=1).stderr
