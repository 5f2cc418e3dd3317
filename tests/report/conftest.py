import json
import random
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pyarrow as pa
import pytest
from click.testing import CliRunner

import contam as api
from contam.cli import cli
from contam.runs.kinds.scan import scan_totals
from contam.runs.run import Run
from contam.verdicts import VERDICTS

HOSTILE = (
    '=cmd|"/c calc"!A1 </script><script>window.owned=1</script><img src=x.png onerror="window.owned=1"> '
    "[link](x.html) \\input{secret} $x$ 100% a_b & {{ 7*7 }} \x1b[31m \x9b \u202e"
)


def sentence(seed, words=30):
    """Made-up words, so that no two sentences share any wording."""
    draw = random.Random(str(seed)).choice
    return " ".join("".join(draw("bdfgklmnprstvz") + draw("aeiou") for _ in range(3)) for _ in range(words))


def make(folder, files, *commands):
    for name, records in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    for command, *options in commands:
        arguments = [command, folder / "corpus", *options, "--workers", 1, "--out", folder / "run"]
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def text():
    return SimpleNamespace(sentence=sentence, hostile=HOSTILE)


@pytest.fixture(scope="session")
def _quiz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    items = [
        {"question": sentence(n), "answer": sentence(-n - 1, 4), "subject": "odd" if n % 2 else "even"}
        for n in range(200)
    ]
    items.append({"question": "Why?", "answer": "no", "subject": "even"})
    edited = items[40]["question"].split()
    edited[15] = "changed"
    documents = [
        *((f"Homework. {item['question']} Answer: {item['answer']}", "forum") for item in items[:30]),
        *((f"Try this one. {item['question']}", "blog") for item in items[30:40]),
        (" ".join(edited), "blog"),
        *((" ".join(item["question"].split()[:18]), "books") for item in items[41:46]),
        (items[0]["question"], "blog"),
        (sentence(999, 300), "news"),
        ("The/DET ferry/NOUN leaves/VERB at/ADP dawn/NOUN and/CCONJ Mara/PROPN waits/VERB ./PUNCT", "code"),
    ]
    files = {"quiz.jsonl": items, "corpus/web.jsonl": [{"text": t, "source": source} for t, source in documents]}
    return make(
        folder,
        files,
        ["scan", "--benchmark", folder / "quiz.jsonl", "--rules"],
        ["labels", "--task", "ud-pos", "--pattern", "DET NOUN"],
    )


@pytest.fixture
def quiz(_quiz, contam):
    """`run`: 201 items, of which 0-29 are with their answer, 30-40 without, 41-45 at 60%, and 200 is too short."""
    shutil.copytree(_quiz / "run", "run")
    return _quiz


@pytest.fixture(scope="session")
def hostile_run(tmp_path_factory):
    """A run in which an item's id, subset and text, and a document's source and text, all try to act."""
    folder = tmp_path_factory.mktemp("hostile")
    question = f"{sentence(1)} {HOSTILE} {sentence(2)}"
    items = [
        {"id": HOSTILE, "question": question, "answer": HOSTILE, "subject": HOSTILE},
        {"id": "@plain", "question": sentence(3), "answer": "x", "subject": "-2+3"},
    ]
    documents = [{"text": f"{HOSTILE} {question}", "source": HOSTILE}, {"text": sentence(3), "source": " +1"}]
    files = {"<b>$quiz_.jsonl": items, "corpus/=a'b.jsonl": documents}
    return Path(make(folder, files, ["scan", "--benchmark", folder / "<b>$quiz_.jsonl"]), "run")


def add_rewordings(path, benchmark, rewordings):
    """Put matches into a stored scan, whatever a finder would make of them.

    Each is a match's `item`, `excerpt`, `source`, `verdict`, `method`, `score` and `answer_found`.
    """
    with Run.writing(path) as run:
        (scan,) = run.scans(benchmark)
        tables = {name: run.table(scan, name) for name in scan.tables()}
        items = {item["item"]: item for item in tables["items"].to_pylist()}
        rows = [_rewording(given, items[given["item"]], line) for line, given in enumerate(rewordings, start=1000)]
        for row in rows:
            item = items[row["item"]]
            item["verdict"] = min(item["verdict"], row["verdict"], key=VERDICTS.index)
            item["documents"] += 1
        tables["matches"] = pa.concat_tables([tables["matches"], pa.Table.from_pylist(rows, scan.SCHEMAS["matches"])])
        tables["items"] = pa.Table.from_pylist(list(items.values()), scan.SCHEMAS["items"])
        run.put(msgspec.structs.replace(scan, totals=scan_totals(tables["items"])), tables)


def _rewording(given, item, line):
    text = given["excerpt"]
    return {
        **{"benchmark": item["benchmark"], "shard": "web.jsonl", "line": line, "eligible": False},
        **{"coverage": 0.0, "aligned_tokens": 0, "start": 0, "end": len(text), "excerpt_start": 0},
        **{"item_spans": _shared(item["input"], text), "document_spans": _shared(text, item["input"]), **given},
    }


def _shared(text, other):
    word = r"\d+|\w{5,}"
    theirs = set(re.findall(word, other))
    return [edge for found in re.finditer(word, text) if found[0] in theirs for edge in found.span()]


@pytest.fixture
def reworded(quiz):
    """The quiz's `run`, in which 100 and 101 are reworded, 102 nearly is, and 0 is both copied and reworded."""
    words = sentence(100).split()
    usual = {"source": "news", "verdict": "reworded", "method": "words", "answer_found": False}
    rewordings = [
        {"item": "101", "excerpt": "Autrement dit, rien de pareil.", "method": "encoder", "score": 12.0},
        {"item": "100", "excerpt": f"Now {words[9]} met a {words[2]}.", "score": 21.46, "answer_found": True},
        {"item": "102", "excerpt": sentence(102, 2), "verdict": "partial", "score": 6.0},
        {"item": "0", "excerpt": sentence(0, 2), "source": "forum", "score": 15.0},
    ]
    add_rewordings("run", "quiz", [usual | one for one in rewordings])


@pytest.fixture(scope="session")
def markdown():
    """Write a run's report as Markdown, and return it without the escapes."""
    return lambda run="run", **options: (
        api.write_report(run, format="md", **options).path.read_text(encoding="utf-8").replace("\\", "")
    )


@pytest.fixture(scope="session")
def cards():
    """Return the cards of a run's first benchmark, each as its markup, by item."""

    def read(run="run"):
        page = api.write_report(run).files[1].read_text(encoding="utf-8")
        found = re.findall(r'data-item="([^"]*)">(.*?)</article>', page, re.DOTALL)
        return dict(reversed(found))

    return read
