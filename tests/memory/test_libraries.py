"""A checker at work in `datasets` and datatrove, and the examples of the manual."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from datasets.fingerprint import Hasher
from datatrove.data import Document

import contam as api
from contam.integrations.datatrove import LeakFilter

LEAKED = {f"d{first + place}" for first in (0, 50, 100) for place in (3, 10)}

TWO_TASKS = """
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

import contam
from contam.integrations.datatrove import LeakFilter

if __name__ == "__main__":
    leaks = LeakFilter(contam.Checker("quiz.jsonl"), exclusion_writer=JsonlWriter("dropped"))
    LocalPipelineExecutor([JsonlReader("corpus"), leaks, JsonlWriter("kept")], tasks=2, logging_dir="logs").run()
"""


def run_script(code):
    """In a process of its own, whose fork server and workers end with it."""
    Path("script.py").write_text(code, "utf-8")
    variables = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path("cache").absolute())}
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr


def written(folder):
    files = Path(folder).glob("*.gz")
    return [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]


def test_a_dataset_is_filtered_by_two_processes(checker, quiz, records):
    Path(quiz).unlink()
    kept = datasets.Dataset.from_list(records).filter(lambda row: not checker.has_leaked(row), num_proc=2)
    assert set(kept["id"]) == {record["id"] for record in records} - LEAKED


def test_a_fingerprint_depends_on_the_items_and_settings_alone(checker, quiz, items, texts):
    before = Hasher.hash(checker)
    list(checker.check_many(texts))
    assert before == Hasher.hash(checker) == Hasher.hash(api.Checker(quiz))
    others = api.Checker({"quiz": items[:1]}), api.Checker(quiz, text_field="text")
    assert len({before, *map(Hasher.hash, others)}) == 3


def test_datatrove_drops_leaks_in_two_tasks(quiz, records, jsonl):
    jsonl("corpus/a.jsonl", records[:70])
    jsonl("corpus/b.jsonl", records[70:])
    run_script(TWO_TASKS)
    dropped = {document["id"]: document["metadata"] for document in written("dropped")}
    assert set(dropped) == LEAKED
    assert {document["id"] for document in written("kept")} == {record["id"] for record in records} - LEAKED
    assert dropped["d3"]["filter_reason"] == "leaked_quiz"
    assert dropped["d3"]["contam_leaks"] == [{"benchmark": "quiz", "item": "0", "verdict": "with-answer"}]
    assert "dropped_leaked_quiz" in Path("logs/stats.json").read_text()


def test_the_filter_reads_metadata_and_fails_on_what_it_cannot_read(checker, texts):
    leaks = LeakFilter(checker)
    assert leaks.filter(Document(texts[0], "a")) is True
    for key in "prompt", "text":
        assert leaks.filter(Document(texts[0], "a", metadata={key: texts[10]})) == (False, "leaked_quiz")
    with pytest.raises(api.ContamError):
        list(leaks.run([Document(None, "a")]))


def test_the_examples_of_the_manual_run():
    api.demo("reports/demo")
    page = (Path(__file__).parents[2] / "docs/in-memory.md").read_text("utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    scripts = [example for example in examples if "__main__" in example]
    for code in "\n".join(example for example in examples if example not in scripts), *scripts:
        run_script(code)
    assert written("reports/leaked")
