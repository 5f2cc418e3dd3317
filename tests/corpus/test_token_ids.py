import gzip
import json
import random
import struct
import subprocess
import sys
import tarfile
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from contam.corpus.batch import Batch
from contam.corpus.blocks import read_blocks
from contam.corpus.formats.format import Request
from contam.corpus.layouts import ReadOptions
from contam.corpus.reader import parse
from contam.corpus.shards import find_shards

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
DECODED = (*SCAN, "--tokenizer", "tiny")
END, PAD = 0, 1
LETTERS = "etaoinsrhcdlm"
FIRST, LAST = "The harbour is closed in winter", "Nothing more is said about it"


def build_tokenizer(folder, seed):
    """Write a byte-level BPE that merges pairs of letters, in an order of its own."""
    pairs = [(one, other) for one in "Ġ" + LETTERS for other in LETTERS]
    tokens = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, pairs)]
    random.Random(seed).shuffle(pairs)
    random.Random(seed).shuffle(tokens)
    vocabulary = {token: number for number, token in enumerate(["<stop>", "<pad>", *tokens])}
    tokenizer = Tokenizer(models.BPE(vocabulary, pairs))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<stop>", "<pad>"])
    folder.mkdir()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"eos_token": {"content": "<stop>"}}')
    return tokenizer


@pytest.fixture
def encode(tmp_path):
    tokenizer = build_tokenizer(tmp_path / "tiny", seed=1)
    return lambda text: tokenizer.encode(text).ids


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


@pytest.fixture
def documents(encode, leak):
    return [encode(text) for text in (FIRST, leak, LAST)]


@pytest.fixture
def stream(documents):
    return np.array([number for ids in documents for number in [*ids, END]])


def table(documents, padding):
    width = max(map(len, documents))
    return np.array([ids + [padding] * (width - len(ids)) for ids in documents])


def write_megatron(path, sequences, firsts=None, dtype="<u2", code=8):
    """`firsts` holds the first sequence of each document, and then the number of sequences."""
    firsts = range(len(sequences) + 1) if firsts is None else firsts
    lengths = [len(ids) for ids in sequences]
    starts = [start * np.dtype(dtype).itemsize for start in accumulate(lengths[:-1], initial=0)]
    header = b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, code, len(lengths), len(firsts))
    columns = np.array(lengths, "<i4").tobytes() + np.array([*starts, *firsts], "<i8").tobytes()
    path.with_suffix(".idx").write_bytes(header + columns)
    np.concatenate(sequences).astype(dtype).tofile(path)


def write_parts(folder, sequences, part_bytes):
    write_megatron(folder / "document.bin", sequences, firsts=[0])
    data = (folder / "document.bin").read_bytes()
    (folder / "document.bin").unlink()
    parts = [data[start : start + part_bytes] for start in range(0, len(data), part_bytes)]
    for number, part in enumerate(parts):
        (folder / f"document-{number:05}-of-{len(parts) - 1:05}.bin").write_bytes(part)


def texts_of(path, **request):
    (shard,) = find_shards(str(path)).shards
    options = ReadOptions(tokenizer=str(path.parent.with_name("tiny")))
    batches = list(parse(read_blocks(shard, Request(options, **request)), options))
    assert all(isinstance(batch, Batch) for batch in batches), batches
    return {line: batch.text(place) for batch in batches for place, line in enumerate(batch.lines.tolist())}


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "<i4", ">u4", "<i8", "<u8"])
def test_a_numpy_array_is_split_at_the_end_of_text(corpus, stream, leak, dtype):
    np.save(corpus / "a.npy", stream.astype(dtype))
    assert texts_of(corpus / "a.npy") == {1: FIRST, 2: leak, 3: LAST}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("padding", [END, PAD, -100])
def test_each_row_of_a_padded_table_ends_a_document(corpus, documents, leak, order, padding):
    np.save(corpus / "a.npy", np.array(table(documents, padding), order=order))
    assert texts_of(corpus / "a.npy") == {1: FIRST, 2: leak, 3: LAST}


def test_a_single_column_is_one_run_of_ids(corpus, stream, leak):
    np.save(corpus / "a.npy", stream.reshape(-1, 1))
    assert texts_of(corpus / "a.npy")[2] == leak


@pytest.mark.parametrize("name", ["part-0-00000.npy", "train.bin"])
@pytest.mark.parametrize("dtype", ["<u2", "<u4", "<i8"])
def test_the_width_of_ids_with_no_header_is_established(corpus, stream, leak, name, dtype):
    stream.astype(dtype).tofile(corpus / name)
    assert texts_of(corpus / name) == {1: FIRST, 2: leak, 3: LAST}


def test_ids_that_begin_like_a_font_are_not_passed_over(contam, corpus, stream, rows):
    np.array([256, END, *stream], "<u4").tofile(corpus / "a.npy")
    contam(*DECODED)
    assert rows("matches", "line") == [(3,)]


@pytest.mark.parametrize(("magic", "version", "dtype"), [(20240520, 1, "<u2"), (20240801, 7, "<u4")])
def test_llm_c_files_are_read_by_their_header(corpus, stream, leak, magic, version, dtype):
    header = struct.pack("<iii", magic, version, len(stream)).ljust(1024, b"\0")
    (corpus / "a.bin").write_bytes(header + stream.astype(dtype).tobytes())
    assert texts_of(corpus / "a.bin") == {1: FIRST, 2: leak, 3: LAST}


@pytest.mark.parametrize(("dtype", "code"), [("<u2", 8), ("<i4", 4), ("<u4", 9)])
def test_megatron_documents_end_where_the_index_says(corpus, documents, leak, dtype, code, monkeypatch):
    monkeypatch.setattr("contam.corpus.id_arrays.megatron_index._ENTRIES_AT_ONCE", 2)
    first, middle, last = documents
    write_megatron(corpus / "a.bin", [first, middle[:9], middle[9:20], middle[20:], last], [0, 1, 4, 5], dtype, code)
    assert texts_of(corpus / "a.bin") == {1: FIRST, 2: leak, 3: LAST}


@pytest.mark.parametrize("part_bytes", [100, 101])
def test_an_item_at_the_cut_between_two_parts_is_found(contam, corpus, documents, rows, leak, part_bytes):
    write_parts(corpus, documents * 2, part_bytes)
    contam(*DECODED)
    texts = [text for part in sorted(corpus.glob("*.bin")) for text in texts_of(part).values()]
    assert texts.count(leak) == 2
    assert ("document-00000", 2) in [(shard[:14], line) for shard, line in rows("matches", "shard", "line")]


def test_the_index_is_found_beside_a_link_in_a_download_cache(contam, tmp_path, documents, rows):
    snapshot, blobs = tmp_path / "cache/snapshots/main", tmp_path / "cache/blobs"
    snapshot.mkdir(parents=True)
    blobs.mkdir()
    write_parts(snapshot, documents, 201)
    for number, file in enumerate(sorted(snapshot.iterdir())):
        file.symlink_to(file.rename(blobs / str(number)))
    contam("scan", snapshot, *DECODED[2:], "--workers", 2)
    assert rows("matches", "line", "coverage")[0] == (2, 1.0)


def test_the_index_is_found_beside_a_url(contam, corpus, documents, rows):
    write_parts(corpus, documents, 101)
    contam("scan", corpus.as_uri(), *DECODED[2:])
    assert rows("matches", "line", "coverage")[0] == (2, 1.0)


def test_a_missing_part_leaves_the_result_incomplete(contam, corpus, documents, rows):
    write_parts(corpus, documents * 3, 301)
    max(corpus.glob("*.bin")).unlink()
    assert "Download those that are missing" in contam(*DECODED, status=3).stderr
    assert rows("matches", "line")[0] == (2,)


def test_lines_do_not_depend_on_chunks_and_unwanted_ones_are_skipped(corpus, encode, monkeypatch):
    monkeypatch.setattr("contam.corpus.id_arrays.array.WINDOW_IDS", 50)
    texts = [f"this is the document {number}" for number in range(1, 200)]
    np.save(corpus / "a.npy", np.array([number for text in texts for number in [*encode(text), END]], "<u2"))
    even = texts_of(corpus / "a.npy", chunk_bytes=333, wants_chunk=lambda chunk: chunk % 2 == 0)
    odd = texts_of(corpus / "a.npy", chunk_bytes=333, wants_chunk=lambda chunk: chunk % 2 == 1)
    assert len(even) + len(odd) == len(texts) > len(even) > 0
    assert even | odd == dict(enumerate(texts, 1))


def test_ids_with_no_end_are_cut_into_documents_that_overlap(corpus, encode, monkeypatch):
    monkeypatch.setattr("contam.corpus.id_arrays.array.WINDOW_IDS", 100)
    monkeypatch.setattr("contam.corpus.id_arrays.splitting._MOST_HELD_IDS", 200)
    monkeypatch.setattr("contam.corpus.id_arrays.splitting.OVERLAP_IDS", 40)
    sentences = [f" this is sentence {number}." for number in range(200)]
    np.save(corpus / "a.npy", np.array(encode("".join(sentences))))
    texts = texts_of(corpus / "a.npy").values()
    assert max(map(len, texts)) <= 600
    assert all(any(sentence in text for text in texts) for sentence in sentences)


def test_forked_workers_share_an_array_in_silence(tmp_path, corpus, stream, rows):
    np.save(corpus / "a.npy", np.tile(stream, 200))
    small_chunks = "import contam.execution.plan as plan; plan.LEAST_CHUNK = plan.MOST_CHUNK = 1 << 14"
    program = f"{small_chunks}; from contam.cli import cli; cli()"
    command = [sys.executable, "-c", program, *DECODED, "--workers", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=True)
    assert "fork" not in done.stderr
    assert sorted(rows("matches", "line")) == [(line,) for line in range(2, 600, 3)]


def test_an_index_and_show_give_the_decoded_text(contam, corpus, stream, leak):
    (corpus / "a.npy.gz").write_bytes(gzip.compress(stream.astype("<u2").tobytes()))
    assert leak in contam("show", "corpus", "a.npy.gz:2", "--tokenizer", "tiny/tokenizer.json").stdout
    contam("index", "corpus", "--out", "index", "--tokenizer", "tiny")
    assert json.loads(contam("search", "index", "48 cars", "--json").stdout)["documents"] == 1
    assert leak in contam("show", "index", "a.npy.gz:2").stdout


def test_ids_with_no_tokeniser_are_unread(contam, corpus, documents, stream, jsonl, rows):
    np.save(corpus / "a.npy", stream)
    stream.astype("<u2").tofile(corpus / "b.bin")
    write_megatron(corpus / "c.bin", documents)
    jsonl("corpus/d.jsonl", [{"input_ids": [*documents[1], -1, -1]}])
    contam(*SCAN, status=3)
    assert sorted(rows("problems", "shard")) == [("a.npy",), ("b.bin",), ("c.bin",), ("d.jsonl",)]
    assert all("--tokenizer" in cause for (cause,) in rows("problems", "cause"))


def test_the_wrong_tokeniser_does_not_pass_the_gate(contam, tmp_path, corpus, encode, jsonl, rows, leak):
    build_tokenizer(tmp_path / "other", seed=2)
    np.save(corpus / "a.npy", np.array(encode(leak * 5)))
    jsonl("corpus/b.jsonl", [{"input_ids": encode(leak)}, "Some text of its own."])
    contam(*SCAN, "--tokenizer", "other", "--fail-above", 0, status=3)
    assert sorted(rows("problems", "shard", "line")) == [("a.npy", None), ("b.jsonl", 1)]
    assert all("this tokeniser did not make" in cause for (cause,) in rows("problems", "cause"))


def test_ids_beyond_the_vocabulary_are_unread_and_never_dropped(contam, corpus, stream, jsonl, rows):
    np.save(corpus / "a.npy", np.append(stream, 5000))
    jsonl("corpus/b.jsonl", [{"input_ids": [7, 5000]}, {"input_ids": [7, 1 << 70]}])
    contam(*DECODED, status=3)
    assert sorted(rows("problems", "shard")) == [("a.npy",), ("b.jsonl",), ("b.jsonl",)]
    contam("clean", "corpus", "run", "--out", "clean", status=1)


@pytest.mark.parametrize(
    ("name", "kept", "cause"),
    [
        ("a.npy", -8, "its header says"),
        ("a.npy", 20, "header cannot be read"),
        ("b.bin", -1, "middle of a token id"),
        ("b.bin", 6, "to tell their width"),
        ("c.bin", -2, "where c.idx says"),
        ("c.bin", 0, "where c.idx says"),
        ("c.idx", -8, "its index c.idx is cut short"),
    ],
)
def test_a_cut_file_is_unread(contam, corpus, documents, stream, rows, name, kept, cause):
    np.save(corpus / "a.npy", stream)
    stream.astype("<u2").tofile(corpus / "b.bin")
    write_megatron(corpus / "c.bin", documents)
    (corpus / name).write_bytes((corpus / name).read_bytes()[:kept])
    contam(*DECODED, status=3)
    ((shard, found),) = rows("problems", "shard", "cause")
    assert shard[0] == name[0]
    assert cause in found


@pytest.mark.parametrize("name", ["corpus", "lost/tokenizer.json", "quiz.jsonl"])
def test_a_tokeniser_that_cannot_be_loaded_stops_the_command(contam, tmp_path, corpus, stream, name):
    np.save(corpus / "a.npy", stream)
    assert "cannot load this tokeniser" in contam(*SCAN, "--tokenizer", name, status=1).stderr
    assert not (tmp_path / "run/matches.parquet").exists()


def test_a_missing_library_names_the_extra(contam, corpus, stream, monkeypatch):
    np.save(corpus / "a.npy", stream)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "[tokens]" in contam(*DECODED, status=1).stderr


def test_the_end_of_text_may_be_named_by_the_model(tmp_path, corpus, stream):
    (tmp_path / "tiny/tokenizer_config.json").unlink()
    (tmp_path / "tiny/config.json").write_text('{"eos_token_id": [0]}')
    np.save(corpus / "a.npy", stream)
    assert len(texts_of(corpus / "a.npy")) == 3


def test_a_packed_row_is_one_document_whose_texts_stay_apart(corpus, stream, leak):
    ids = [*stream.tolist(), PAD, PAD]
    row = {
        "position_ids": list(range(200, 200 + len(ids))),
        "input_ids": ids,
        "attention_mask": [1] * len(ids),
        "labels": [-100] * 9 + ids[9:],
    }
    pq.write_table(pa.Table.from_pylist([row]), corpus / "a.parquet")
    assert texts_of(corpus / "a.parquet") == {1: f"{FIRST}\n{leak}\n{LAST}"}


@pytest.mark.parametrize("kind", [pa.list_(pa.uint16()), pa.large_list(pa.int64())])
@pytest.mark.parametrize("gap", [PAD, None])
def test_rows_of_any_length_keep_their_own_ids(corpus, documents, leak, kind, gap):
    first, middle, last = documents
    pq.write_table(pa.table({"input_ids": pa.array([first, [gap, *middle], [], last], kind)}), corpus / "a.parquet")
    assert texts_of(corpus / "a.parquet") == {1: FIRST, 2: leak, 3: "", 4: LAST}


@pytest.mark.parametrize("second", ["labels", "rejected_input_ids"])
def test_a_second_list_of_other_ids_is_read_too(contam, encode, documents, jsonl, rows, second):
    jsonl("corpus/a.jsonl", [{"input_ids": encode(FIRST * 9), second: [-100, *documents[1], -100]}])
    contam(*DECODED)
    assert rows("matches", "field") == [(second,)]


@pytest.mark.parametrize("mode", ["drop", "cut"])
def test_clean_drops_a_row_of_ids_and_copies_an_array_with_no_leak(contam, tmp_path, corpus, documents, jsonl, mode):
    first, _, last = documents
    jsonl("corpus/a.jsonl", [{"input_ids": ids} for ids in documents])
    write_megatron(corpus / "b.bin", [first, last])
    contam(*DECODED)
    contam("clean", "corpus", "run", "--out", "clean", "--mode", mode)
    kept = (tmp_path / "clean/a.jsonl").read_text().splitlines()
    assert [json.loads(line)["input_ids"] for line in kept] == [first, last]
    for name in "b.bin", "b.idx":
        assert (tmp_path / "clean" / name).read_bytes() == (corpus / name).read_bytes()


@pytest.mark.parametrize("name", ["a.npy", "a.tar/a.npy", "a.npz/ids.npy"])
def test_clean_refuses_an_array_with_a_leak_before_writing(contam, tmp_path, corpus, stream, name):
    np.save(tmp_path / "a.npy", stream)
    if name == "a.npy":
        (tmp_path / "a.npy").rename(corpus / "a.npy")
    elif "npz" in name:
        np.savez(corpus / "a.npz", ids=stream)
    else:
        with tarfile.open(corpus / "a.tar", "w") as archive:
            archive.add(tmp_path / "a.npy", "a.npy")
    contam(*DECODED)
    assert f"{name}: an array of token ids" in contam("clean", "corpus", "run", "--out", "clean", status=1).stderr
    assert not (tmp_path / "clean").exists()
