"""Time a scan of each corpus format against its library's bare reading into the same Python values.

python perf/formats.py GSM8K_TEST [--megabytes 100] [--only NAME]... [--large-array]

Both are CPU time in this process, on one core, less what a scan of one record costs. `--large-array` also scans a
JSON array of 1 GB through the command line, for its peak memory.
"""

import argparse
import csv
import io
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from texts import chats, invented
from timing import CONTAM, ONE, heading, row, timed
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import contam
from contam.corpus.reader import read_shard
from contam.corpus.shards import find_shards

REPEATS = 3


def instructions() -> Iterator[dict]:
    for number, (short, long) in enumerate(zip(invented("latin", 14), invented("latin", 110, 1), strict=True)):
        yield {"instruction": short, "input": short[::-1] if number % 3 == 0 else "", "output": long}


def conversations() -> Iterator[dict]:
    return ({"id": f"chat-{number}", **chat} for number, chat in enumerate(chats(invented("latin", 100))))


def web_pages() -> Iterator[dict]:
    """Records with the columns of FineWeb."""
    for number, paragraphs in enumerate(zip(*[invented("latin", 90)] * 6, strict=True)):
        yield {
            "text": "\n".join(paragraphs),
            "id": f"<urn:uuid:{number:032x}>",
            "dump": "CC-MAIN-2024-10",
            "url": f"https://site{number % 60_000}.example/{number}",
            "date": "2024-02-21T09:30:00Z",
            "file_path": f"s3://crawl/segments/{number // 1000}.warc.gz",
            "language": "en",
            "language_score": 0.93,
            "token_count": 700,
        }


def write_json(path: Path, records: Iterable[dict]) -> None:
    with path.open("w") as file:
        for number, record in enumerate(records):
            file.write((",\n" if number else "[\n") + json.dumps(record, indent=2))
        file.write("\n]\n")


def write_table(path: Path, records: list[dict]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerows([records[0], *(record.values() for record in records)])


def write_arrow(path: Path, records: list[dict]) -> None:
    table = pa.Table.from_pylist(records)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)


def write_parquet(path: Path, records: list[dict]) -> None:
    pq.write_table(pa.Table.from_pylist(records), path, row_group_size=1000)


def write_warc(path: Path, records: list[dict]) -> None:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for record in records:
            payload = io.BytesIO(record["text"].encode())
            if ".wet" in path.suffixes:
                kind, extra = "conversion", {"warc_content_type": "text/plain"}
            else:
                http = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
                kind, extra = "response", {"http_headers": http}
            writer.write_record(writer.create_warc_record(record["url"], kind, payload, **extra))


def read_json(path: Path) -> Iterable[object]:
    return msgspec.json.decode(path.read_bytes())


def read_table(path: Path) -> Iterable[object]:
    with path.open(newline="") as file:
        yield from csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ",")


def read_arrow(path: Path) -> Iterable[object]:
    return (batch.to_pylist() for batch in pa.ipc.open_stream(pa.OSFile(str(path))))


def read_parquet(path: Path) -> Iterable[object]:
    return (batch.to_pylist() for batch in pq.ParquetFile(path).iter_batches(1000, use_threads=False))


def read_warc(path: Path) -> Iterable[object]:
    with path.open("rb") as file:
        yield from (record.content_stream().read().decode() for record in ArchiveIterator(file))


CASES = {
    "alpaca.json": (instructions, write_json, read_json),
    "chats.json": (conversations, write_json, read_json),
    "alpaca.csv": (instructions, write_table, read_table),
    "web.tsv": (web_pages, write_table, read_table),
    "alpaca.arrow": (instructions, write_arrow, read_arrow),
    "chats.arrow": (conversations, write_arrow, read_arrow),
    "web.arrow": (web_pages, write_arrow, read_arrow),
    "web.parquet": (web_pages, write_parquet, read_parquet),
    "web.warc.gz": (web_pages, write_warc, read_warc),
    "web.warc.wet.gz": (web_pages, write_warc, read_warc),
}


def filling(records: Iterator[dict], megabytes: float) -> list[dict]:
    first = list(islice(records, 100))
    return [*first, *islice(records, int(megabytes * 1e6 / len(json.dumps(first)) * 100))]


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def drained(read: Callable[..., Iterable[object]], source: object) -> float:
    return cpu_seconds(lambda: sum(1 for _ in read(source)))


def compare(name: str, benchmark: Path, megabytes: float, scratch: Path) -> None:
    make, write, read = CASES[name]
    path, tiny, run = scratch / name, scratch / f"tiny-{name}", scratch / "run"
    write(path, filling(make(), megabytes))
    write(tiny, [next(make())])

    def scan(corpus: Path) -> float:
        shutil.rmtree(run, ignore_errors=True)
        return cpu_seconds(lambda: contam.scan(corpus, [benchmark], out=run, workers=1))

    (shard,) = find_shards([str(path)]).shards
    tries = [(scan(tiny), scan(path), drained(read, path), drained(read_shard, shard)) for _ in range(REPEATS)]
    fixed, whole, bare, reading = map(min, zip(*tries, strict=True))
    row(name, bare, reading, whole - fixed, (whole - fixed) / bare, megabytes / (whole - fixed))
    path.unlink()


def scan_large_array(benchmark: Path, scratch: Path) -> None:
    path, some = scratch / "large.json", filling(instructions(), 10)
    write_json(path, islice(cycle(some), 100 * len(some)))
    cost = timed(*CONTAM, "scan", path, "-b", benchmark, "--out", scratch / "large", *ONE)
    heading("JSON array, MB", "CPU s", "Peak MB")
    row(path.stat().st_size / 1e6, cost.cpu, cost.peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--only", action="append", choices=list(CASES))
    parser.add_argument("--large-array", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        heading("File", "Library, CPU s", "Our reading", "Whole scan", "Scan / library", "Scan, MB/s")
        for name in arguments.only or CASES:
            compare(name, arguments.benchmark, arguments.megabytes, Path(scratch))
        if arguments.large_array:
            scan_large_array(arguments.benchmark, Path(scratch))


if __name__ == "__main__":
    main()
