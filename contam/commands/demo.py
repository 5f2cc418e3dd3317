"""Try the main job on a small corpus with known leaks."""

import json
import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

import zstandard

from contam.commands.index import build_index
from contam.commands.labels import find_labels
from contam.commands.report import write_report
from contam.commands.scan import scan
from contam.commands.search import search
from contam.errors import ContamError
from contam.index.search import SearchResult
from contam.pipeline.update import Outcome
from contam.runs.kinds.scan import ScanResult

PHRASE = "the lighthouse"
_SHARDS, _FILLERS = 2, 600


@dataclass(frozen=True, slots=True)
class Demo:
    corpus: Path
    benchmark: Path
    index: Path
    search: SearchResult  # for `PHRASE`
    scan: Outcome[ScanResult]
    report: Path


def demo(out: str | Path = "reports/demo") -> Demo:
    """Write a corpus and a benchmark under `out`; then index, search, scan, find labels and report."""
    out = Path(out)
    corpus, benchmark, index, run = out / "corpus", out / "word-problems.jsonl", out / "index", out / "run"
    if not benchmark.exists():
        if out.exists() and (out.is_file() or any(out.iterdir())):
            raise ContamError(f"{out}: already holds other files. Choose a new or empty folder.")
        _write_inputs(corpus, benchmark)
    build_index(corpus, out=index)
    find_labels(index, out=run)
    scanned = scan(index, benchmark, out=run)
    return Demo(corpus, benchmark, index, search(index, PHRASE, limit=3), scanned, write_report(run).path)


def _write_inputs(corpus: Path, benchmark: Path) -> None:
    text = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    chance = random.Random(0)
    slots = {f"{kind}{n}": part for n, item in enumerate(text["items"]) for kind, part in zip("qa", item, strict=True)}
    documents = [(source, leak.format_map(slots)) for source, leak in text["leaks"]]
    for source in chance.choices(list(text["filler"]), k=_FILLERS):
        documents.append((source, "\n".join(chance.choices(text["filler"][source], k=chance.randint(3, 30)))))
    chance.shuffle(documents)
    corpus.mkdir(parents=True)
    for shard in range(_SHARDS):
        with zstandard.open(corpus / f"{shard:02}.jsonl.zst", "wt") as file:
            for source, body in documents[shard::_SHARDS]:
                file.write(json.dumps({"text": body, "source": source}) + "\n")
    benchmark.write_text("".join(json.dumps({"question": q, "answer": a}) + "\n" for q, a in text["items"]))
