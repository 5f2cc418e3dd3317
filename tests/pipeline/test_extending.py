"""The steps that docs/architecture.md gives for adding to contam are all that is needed."""

import gc
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest

from contam.commands.sources import open_source
from contam.corpus.formats import known
from contam.corpus.formats.format import Format, Stretch
from contam.corpus.formats.json_lines import JsonRecords
from contam.execution.executors import Execution
from contam.pipeline.pipeline import Pipeline
from contam.pipeline.update import update_run
from contam.runs.result import ACCOUNT_TABLES, Result

LENGTHS = pa.schema({"name": pa.string(), "shard": pa.string(), "line": pa.int64(), "characters": pa.int64()})


class LengthFinder:
    tables = {"lengths": LENGTHS}  # noqa: RUF012

    def lookup(self):
        return None

    def find(self, batch):
        rows = [{"name": "all", **batch.place(n), "characters": len(batch.text(n))} for n in range(len(batch))]
        yield "lengths", rows

    def flush(self):
        return ()


@dataclass
class KeepLong:
    """A second stage that leaves a mark for each chunk that it works on, and fails when there are enough marks."""

    marks: Path
    fails_after: int = 1000
    has_own_threads = False
    tables = {"lengths": LENGTHS}  # noqa: RUF012

    def refine(self, found):
        if len(list(self.marks.iterdir())) >= self.fails_after:
            raise OSError("the disk is full")
        (self.marks / found.chunks[0].folder.name).touch(exist_ok=False)
        for piece in found.pieces("lengths"):
            yield "lengths", [row for row in piece.to_pylist() if row["characters"] > 800]


@pytest.fixture
def measure(tmp_path, contam):
    """Run a search of a new kind, whose result is known to contam only while the test lasts."""

    class LengthsResult(Result, frozen=True, tag="lengths"):
        SCHEMAS = {"lengths": LENGTHS, **ACCOUNT_TABLES}  # noqa: RUF012

    @dataclass
    class LengthSearch:
        stage: KeepLong | None
        settings = {"all": {}}  # noqa: RUF012
        kind = LengthsResult

        def pipeline(self, names):
            return Pipeline("lengths", [LengthFinder()], self.stage)

        def conclude(self, name, found):
            listed = sum(len(piece) for piece in found.pieces("lengths", name))
            return {"listed_documents": listed}, {"lengths": found.pieces("lengths", name)}

    def run(corpus="corpus", out="run", stage=None, **execution):
        search = LengthSearch(stage)
        return update_run(Path(out), open_source(corpus, {}), search, Execution(**{"workers": 1} | execution))

    yield run
    LengthsResult.SCHEMAS = {}
    gc.collect()


def test_a_new_finder_reads_shards_or_an_index_and_appears_in_the_report(contam, measure, jsonl, rows, summary):
    jsonl("corpus/a.jsonl", ["Three", "Eleven more"])
    contam("index", "corpus", "--out", "index")
    for corpus in "corpus", "index":
        assert measure(corpus, f"from-{corpus}").complete
        assert rows("lengths", "line", "characters", run=f"from-{corpus}") == [(1, 5), (2, 11)]
    contam("report", "from-index")
    assert 'href="lengths-all.html"' in Path("from-index/report/index.html").read_text()
    assert "listed documents: 2" in Path("from-index/report/lengths-all.html").read_text()
    contam("report", "from-index", "--format", "json")
    (other,) = json.loads(Path("from-index/report.json").read_text())["others"]
    assert other["tables"][0]["rows"][1] == ["all", "a.jsonl", "2", "11"]


def test_a_second_stage_resumes_and_gives_the_same_rows_on_workers_and_slices(measure, shards, small_chunks, rows):
    def stage(name, **settings):
        Path(name).mkdir(exist_ok=True)
        return KeepLong(Path(name).absolute(), **settings)

    shards()
    measure(out="plain")
    expected = [row for row in rows("lengths", run="plain") if row["characters"] > 800]
    with pytest.raises(OSError, match="disk is full"):
        measure(stage=stage("resumed", fails_after=3))
    assert measure(stage=stage("resumed")).complete  # a chunk done twice would find its mark, and fail
    measure(out="workers", stage=stage("shared"), workers=2)
    for number in range(5):
        measure(out="slices", stage=stage("sliced"), slice=f"{number}/5")
    chunks = len(list(Path("sliced").iterdir()))
    measure(out="slices", stage=stage("sliced"))
    assert chunks == len(list(Path("resumed").iterdir())) > 3
    assert rows("lengths") == rows("lengths", run="workers") == rows("lengths", run="slices") == expected != []


def test_a_new_format_is_scanned_and_cleaned(contam, monkeypatch, leak, rows):
    """Its records are texts with a null byte after each, below a line that says so."""
    opening = b"NULL-ENDED\n"

    def read(file, request):
        texts = b"".join(file.pieces).removeprefix(opening).split(b"\0")[:-1]
        records = JsonRecords([json.dumps({"text": text.decode()}).encode() for text in texts])
        yield Stretch(start=0, length=len(texts), position=0, records=records)

    def rewrite(original, kept, target):
        target.write(opening)
        target.write(b"".join(record["text"].encode() + b"\0" for records in kept for record in records.parsed()))

    null_ended = Format(lambda file: file.head.startswith(opening), read, rewrite)
    monkeypatch.setattr(known, "FORMATS", (null_ended, *known.FORMATS))
    Path("notes.nul").write_bytes(opening + f"First\0{leak}\0Last\0".encode())
    contam("scan", "notes.nul", "-b", "quiz.jsonl", "--out", "run")
    assert rows("matches", "line", "verdict") == [(2, "input")]
    contam("clean", "corpus", "run", "--out", "cleaned")
    assert Path("cleaned/notes.nul").read_bytes() == opening + b"First\0Last\0"


WITH_A_NEW_VERDICT = """
import json, sys, types
from pathlib import Path
import contam

# One more line in the list of verdicts, and a finder that gives it to whatever is not whole.
source = Path(contam.__file__).with_name("verdicts.py").read_text()
verdicts = sys.modules["contam.verdicts"] = contam.verdicts = types.ModuleType("contam.verdicts")
exec(source.replace('    PARTIAL = "partial"', '    ECHOED = "echoed"\\n    PARTIAL = "partial"'), verdicts.__dict__)
from contam.finders.overlap.finder import ItemFinder
row = ItemFinder._row
ItemFinder._row = lambda *arguments: (r := row(*arguments)) | ({"verdict": "echoed"} if r["coverage"] < 0.7 else {})

outcome = contam.scan("corpus", "quiz.jsonl", out="run", workers=1)
seen = {"over": contam.check_gate(outcome).over}
for threshold in 0.8, 1.0:
    report = json.loads(contam.write_report("run", format="json", threshold=threshold).path.read_text())
    contam.write_report("run", threshold=threshold)
    seen[threshold] = [
        report["benchmarks"][0]["counts"]["echoed"],
        contam.clean_corpus("run", f"corpus-{threshold}", threshold=threshold, workers=1).removed,
        contam.clean_benchmark("run", f"quiz-{threshold}", threshold=threshold).benchmarks[0].kept,
        contam.impact("run", "scores.csv", threshold=threshold).contaminated.items,
    ]
print(json.dumps(seen))
"""


def test_a_new_verdict_has_leaked_everywhere_and_no_threshold_overwrites_it(contam, jsonl, leak, tmp_path):
    words = leak.split()
    jsonl("corpus/a.jsonl", [" ".join(words[:13]), " ".join(words[:-2]), "Nothing"])
    Path("scores.csv").write_text("item,score\n0,1\n")
    seen = json.loads(subprocess.check_output([sys.executable, "-c", WITH_A_NEW_VERDICT], cwd=tmp_path))
    # At 1.0 the nearly whole copy is only partial, so the item falls back on its other match.
    assert seen == {"over": {"quiz": 1.0}, "0.8": [0, 2, 0, 1], "1.0": [1, 1, 0, 1]}
    assert "'echoed', which this contam does not know" in contam("clean", "corpus", "run", status=1).stderr
