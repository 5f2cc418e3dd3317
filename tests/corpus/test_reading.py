import bz2
import gzip
import json
import lzma
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from contam.corpus.batch import Batch
from contam.corpus.blocks import read_blocks
from contam.corpus.formats.format import Request
from contam.corpus.layouts import ReadOptions
from contam.corpus.reader import parse, read_shard
from contam.corpus.shards import find_shards

PACKERS = {"zst": zstandard.compress, "gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress}
SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")


def lines(*texts):
    return b"".join(json.dumps({"text": text}).encode() + b"\n" for text in texts)


@pytest.fixture
def put(tmp_path):
    def write(name, data):
        path = tmp_path / "corpus" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


@pytest.mark.parametrize("suffix", PACKERS)
def test_every_joined_stream_is_read(contam, put, rows, leak, suffix):
    put(f"a.jsonl.{suffix}", PACKERS[suffix](lines("first")) + PACKERS[suffix](lines(leak)))
    contam(*SCAN)
    assert rows("matches", "line") == [(2,)]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("kept", [0, 4, -500, -1])
def test_a_cut_shard_is_named_and_the_others_are_read(contam, put, rows, summary, leak, suffix, kept):
    whole = PACKERS[suffix](lines(*(f"document {number * 7919 % 10007}" for number in range(3000))))
    put(f"a.jsonl.{suffix}", whole[:kept])
    put("b.jsonl", lines(leak))
    assert f"a.jsonl.{suffix}" in contam(*SCAN, status=3).stderr
    assert rows("problems", "shard", "to_end") == [(f"a.jsonl.{suffix}", True)]
    assert rows("matches", "shard") == [("b.jsonl",)]
    assert not summary()["complete"]
    contam(*SCAN, status=3)


def test_damage_in_a_later_frame_names_the_first_unread_line(contam, put, rows, leak):
    put("a.jsonl.zst", zstandard.compress(lines("one", leak)) + zstandard.compress(lines("three"))[:-3])
    contam(*SCAN, status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(2,)], [(3,)])


def test_zstd_with_a_skippable_frame_and_a_long_window(contam, put, rows, leak):
    settings = zstandard.ZstdCompressionParameters(window_log=31, write_content_size=False)
    stream = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    put("a.jsonl.zst", b"\x50\x2a\x4d\x18\x02\0\0\0hi" + stream.compress(lines(leak)) + stream.flush())
    contam(*SCAN)
    assert rows("matches", "line") == [(1,)]


def test_records_that_only_a_lenient_parser_takes_are_found_in_shards_and_index(contam, put, rows, leak):
    odd = [b"\xef\xbb\xbf" + lines(leak), lines(f"\ud83d {leak}"), lines(leak)[:-2] + b', "score": NaN}\n']
    put("a.jsonl", b"".join(odd))
    contam(*SCAN)
    contam("index", "corpus", "--out", "index")
    contam("scan", "index", "-b", "quiz.jsonl", "--out", "indexed")
    assert rows("matches", "line", "start") == [(1, 0), (2, 2), (3, 0)]
    assert rows("matches", run="indexed") == rows("matches")


def test_only_a_line_feed_ends_a_record(contam, put, rows, leak):
    odd = json.dumps({"text": "a\u2028b\u2029c\x85d"}, ensure_ascii=False).encode()
    put("a.jsonl", odd + b"\r\n\r\n\n" + lines(leak).rstrip())
    contam(*SCAN)
    assert rows("matches", "line") == [(4,)]
    assert json.loads(contam("show", "corpus", "a.jsonl:4", "--json").stdout)["text"] == leak
    assert "no document there" in contam("show", "corpus", "a.jsonl:2", status=1).stderr


def test_two_records_on_one_line_do_not_shift_the_others(contam, put, rows, leak):
    put("a.jsonl", lines("one")[:-1] + lines("two", leak) + b"\n" + lines("last"))
    contam(*SCAN, status=3)
    assert (rows("matches", "line"), rows("problems", "line")) == ([(2,)], [(1,)])


def test_a_leak_at_the_end_of_a_huge_document_gets_a_short_excerpt(contam, put, rows, leak):
    put("a.jsonl", lines("small", "filler words " * 3_000_000 + leak, "small"))
    contam(*SCAN)
    ((start, excerpt),) = rows("matches", "start", "excerpt")
    assert start == 39_000_000 and leak in excerpt and len(excerpt) < 1000


def test_format_is_judged_by_content_and_other_files_are_listed(contam, put, rows, summary, leak):
    put("plain.zst", lines(leak))
    put("packed.data", gzip.compress(lines(leak)))
    put("pointer.json.gz", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    put("README.md", b"# A corpus")
    put("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "logo.png" in contam(*SCAN, status=3).stderr
    assert rows("matches", "shard") == [("packed.data",), ("plain.zst",)]
    ((line, pointer),) = rows("problems", "line", "cause")
    assert "Git LFS" in pointer and line is None
    assert [Path(path).name for path in summary()["corpus"]["passed_over"]] == ["logo.png"]


@pytest.mark.parametrize("corpus", ["missing", "corpus/*.zst", "corpus"])
def test_no_input_is_an_error(contam, put, leak, tmp_path, corpus):
    put(".git/HEAD", b"ref: main")
    assert corpus in contam("scan", corpus, "-b", "quiz.jsonl", "--out", "run", status=1).stderr
    assert not (tmp_path / "run").exists()


def test_bad_records_are_named_and_later_ones_are_read(contam, put, rows, leak):
    bad = [b'{"text": "cut', b'{"text": "\xff"}', b'{"text": null}', b"[1]", b'{"text": ' + b"[" * 200_000]
    metas = [{"pile_set_name": "ArXiv"}, "words", [1], None, {"pile_set_name": 3}]
    put("a.jsonl", b"\n".join([*bad, *(json.dumps({"text": leak, "meta": meta}).encode() for meta in metas)]))
    contam(*SCAN, status=3)
    causes = ["not JSON", "not UTF-8", "no text in 'text'", "not a JSON object", "nested too deeply"]
    assert rows("problems", "line", "cause") == [
        (n, f"{cause}. Repair or remove the record") for n, cause in enumerate(causes, 1)
    ]
    assert rows("matches", "source") == [("ArXiv",), *[("a.jsonl",)] * 4]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize("option", [("--text-field", "bdy"), ("--text-field", "body", "--source-field", "sit")])
def test_a_wrong_field_stops_at_once_and_lists_the_fields(contam, put, leak, name, option):
    record = {"body": leak, "info": {"site": "x"}}
    path = put(name, json.dumps(record).encode())
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist([record]), path)
    assert "body, info.site" in contam(*SCAN, *option, status=1).stderr
    contam(*SCAN, "--text-field", "body", "--source-field", "info.site")


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({"text": "@", "meta": {"pile_set_name": "Github"}}, "Github"),
        ({"text": "@", "meta": {"redpajama_set_name": "RedPajamaC4"}}, "RedPajamaC4"),
        ({"text": "@", "meta": {"arxiv_id": "1", "url": "https://example.org/1"}}, "slice"),
        ({"text": "@", "source": "reddit", "metadata": {"url": "https://example.org"}}, "reddit"),
        ({"text": "@", "url": "https://me@News.Example.org:8080/a?b"}, "news.example.org"),
        ({"text": "@", "metadata": {"WARC-Target-URI": "http://example.com/x"}}, "example.com"),
        ({"raw_content": "@", "source_domain": "example.net"}, "example.net"),
        ({"prompt": "Hello", "completion": "@"}, "slice"),
    ],
)
def test_known_layouts_need_no_options(contam, put, rows, leak, suffix, record, source):
    record = {key: leak if value == "@" else value for key, value in record.items()}
    path = put(f"slice/a.{suffix}", json.dumps(record).encode())
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist([record]), path)
    contam(*SCAN)
    assert rows("matches", "shard", "line", "source") == [(f"slice/a.{suffix}", 1, source)]


def test_parquet_rows_keep_their_numbers_across_groups_and_chunks(contam, put, rows, leak, small_chunks):
    texts = [None if row == 5 else f"{leak} {row}" if row % 100 == 0 else f"{row} " * 40 for row in range(1000)]
    pq.write_table(pa.table({"text": texts}), put("a.parquet", b""), row_group_size=64)
    contam(*SCAN, "--workers", "3", status=3)
    assert rows("matches", "line") == [(row + 1,) for row in range(0, 1000, 100)]
    assert rows("problems", "line") == [(6,)]


def test_a_record_over_the_limit_is_refused_and_the_next_is_read(contam, put, rows, leak):
    put("a.jsonl", lines(leak, "x" * 50_000, leak, "y" * 50_000))
    put("endless.jsonl.zst", zstandard.compress(b'{"text": "' + b"z" * 100_000_000))
    contam(*SCAN, "--max-record-mb", "0.01", status=3)
    assert rows("matches", "line") == [(1,), (3,)]
    assert rows("problems", "shard", "line") == [("a.jsonl", 2), ("a.jsonl", 4), ("endless.jsonl.zst", None)]
    assert all("limit of 0.01 MB" in cause for (cause,) in rows("problems", "cause"))


def test_links_keep_their_names_and_nothing_is_read_twice(contam, put, jsonl, rows, leak, tmp_path):
    put("real.jsonl", lines(leak))
    (tmp_path / "corpus/again.jsonl").symlink_to("real.jsonl")
    (tmp_path / "corpus/link.jsonl").symlink_to(jsonl("blobs/3f9a", [leak]))
    (tmp_path / "corpus/loop").symlink_to(".")
    (tmp_path / "corpus/broken.jsonl").symlink_to("nowhere")
    contam("scan", "corpus", "corpus/real.jsonl", "-b", "quiz.jsonl", "--out", "run", status=3)
    assert rows("matches", "shard") == [("link.jsonl",), ("real.jsonl",)]
    assert rows("problems", "shard") == [("broken.jsonl",)]


def test_a_later_shard_of_the_same_name_gets_a_longer_one(contam, jsonl, rows, leak):
    jsonl("a/00.jsonl", [leak])
    jsonl("b/00.jsonl", ["other", leak])
    contam("scan", "b", "-b", "quiz.jsonl", "--out", "run")
    contam("scan", "a", "b", "-b", "quiz.jsonl", "--out", "run")
    assert sorted(rows("matches", "shard", "line")) == [("00.jsonl", 2), ("a/00.jsonl", 1)]


FRAGMENTS = [
    b'{"text": "a b"}',
    b'{"text": 1}',
    b'{"messages": [{"content": [1]}]}',
    b"\n",
    b"\n",
    b"\r",
    b"{",
    b"PAR1",
]
FRAGMENTS += [packer(lines("a", "b")) for packer in PACKERS.values()]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=8).map(b"".join))
def test_any_bytes_give_documents_or_named_problems(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_bytes(data)
    found = list(read_shard(find_shards(path).shards[0]))
    assert found or not data.strip()
    assert all(one.text(len(one) - 1) is not None if isinstance(one, Batch) else one.cause for one in found)


@given(st.lists(st.text(max_size=60) | st.none(), max_size=12), st.integers(1, 200), st.integers(20, 400))
def test_each_line_is_in_the_chunk_where_it_starts(tmp_path_factory, texts, chunk_bytes, limit):
    written = [b"\n" if text is None else lines(text) for text in texts]
    path = tmp_path_factory.getbasetemp() / "chunks.jsonl"
    path.write_bytes(b"".join(written))
    blocks = list(
        read_blocks(find_shards(path).shards[0], Request(ReadOptions(record_mb=(limit + 0.5) / 1e6), chunk_bytes))
    )
    found = {}
    for block in blocks:
        for one in parse([block], ReadOptions()):
            places = enumerate(one.lines) if isinstance(one, Batch) else [(None, one.line)]
            found |= {line: (block.chunk, None if row is None else one.text(row)) for row, line in places}
    assert found == {
        row + 1: (sum(map(len, written[:row])) // chunk_bytes, text if len(written[row]) - 1 <= limit else None)
        for row, text in enumerate(texts)
        if text is not None
    }
    assert sorted({block.chunk for block in blocks}) == list(range(blocks[-1].chunk + 1))


def test_a_shard_named_like_a_runs_table_is_read(contam, put, rows, leak):
    pq.write_table(pa.table({"text": [leak]}), put("maths/problems.parquet", b""))
    contam(*SCAN)
    assert rows("matches", "shard") == [("maths/problems.parquet",)]
    assert "corpus itself" in contam(*SCAN[:-1], "corpus", status=1).stderr


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_every_field_of_an_instruction_record_is_read(contam, put, rows, leak, suffix):
    record = {"instruction": "Solve it.", "context": leak, "response": "No."}
    path = put(f"a.{suffix}", json.dumps(record).encode())
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist([record]), path)
    contam(*SCAN)
    assert rows("matches", "turn") == [("3 (context)",)]
    assert "'contxt'" in contam(*SCAN, "--text-field", "instruction,contxt", status=1).stderr


def test_a_damaged_file_among_the_shards_counts_as_unread(contam, put, rows, leak):
    put("a.jsonl", lines("fine"))
    put("more.arrow", b"ARROW1\0\0" + leak.encode())
    contam(*SCAN, status=3)
    assert rows("problems", "shard", "line") == [("more.arrow", None)]
