import gzip
import io
import zlib

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
CLEAN = ("clean", "corpus", "run", "--out", "cleaned")
URL = "https://blog.example/ferries"


def record(kind, block, *headers):
    lines = ["WARC/1.0", f"WARC-Type: {kind}", f"WARC-Target-URI: {URL}", *headers, f"Content-Length: {len(block)}"]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def response(payload, *headers):
    return record("response", "\r\n".join(["HTTP/1.1 200 OK", *headers]).encode() + b"\r\n\r\n" + payload)


def chunked(payload):
    pieces = [payload[at : at + 20] for at in range(0, len(payload), 20)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


INFO = record("warcinfo", b"software: a test")
IMAGE = response(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Content-Type: image/png")
OTHER = record("conversion", b"The last page")


@pytest.fixture
def put(tmp_path):
    def write(name, *records):
        (tmp_path / "corpus").mkdir(exist_ok=True)
        stored = [gzip.compress(one) if name.endswith(".gz") else one for one in records]
        (tmp_path / "corpus" / name).write_bytes(b"".join(stored))

    return write


def test_a_page_is_scanned_indexed_and_shown_by_its_record_number(contam, put, rows, leak):
    put("a.warc.gz", INFO, record("request", b"GET / HTTP/1.1\r\n\r\n"), response(leak.encode()), IMAGE, OTHER)
    contam(*SCAN)
    assert rows("matches", "line", "id", "source", "start") == [(3, URL, "blog.example", 0)]
    contam("index", "corpus", "--out", "index")
    for corpus in "corpus", "index":
        assert "The last page" in contam("show", corpus, "a.warc.gz:5").stdout


SENT = {
    "resource": lambda text: record("resource", text.encode()),
    "chunked": lambda text: response(chunked(text.encode()), "Transfer-Encoding: Chunked"),
    "chunked gzip": lambda text: response(
        chunked(gzip.compress(text.encode())), "Transfer-Encoding: chunked", "Content-Encoding: gzip"
    ),
    "gzip in name only": lambda text: response(text.encode(), "Content-Encoding: gzip"),
    "deflate": lambda text: response(zlib.compress(text.encode()), "Content-Encoding: deflate"),
    "brotli": lambda text: response(brotli.compress(text.encode()), "Content-Encoding: br"),
    "utf-16": lambda text: response(text.encode("utf-16"), "Content-Type: text/plain; charset=UTF-16"),
    "cp1251": lambda text: response(text.encode("cp1251"), 'Content-Type: text/html; charset="windows-1251"'),
    "meta tag": lambda text: response(f"<meta charset=koi8-r>{text}".encode("koi8-r"), "Content-Type: text/html"),
}


@pytest.mark.parametrize("way", SENT)
def test_a_payload_is_decoded_as_its_record_says(contam, put, leak, way):
    put("a.warc", SENT[way](f"Задача дня. {leak}"))
    assert f"Задача дня. {leak}" in contam("show", "corpus", "a.warc:1").stdout


UNREAD = {
    "a PDF": response(b"%PDF-1.4 stream", "Content-Type: application/pdf"),
    "cut short": response(gzip.compress(b"A page " * 99)[:-9], "Content-Encoding: gzip"),
    "decoded as utf-8": response("Задача дня".encode("cp1251"), "Content-Type: text/plain"),
    "decoded as runes": response(b"A page", "Content-Type: text/plain; charset=runes"),
    "binary data": response(b"PK\x03\x04\0\0", "Content-Type: application/zip"),
    "longer than": response(b"la " * 9000),
    "the limit": response(gzip.compress(b"la " * 9000), "Content-Encoding: gzip"),
}


@pytest.mark.parametrize("cause", UNREAD)
def test_an_unread_page_is_named_and_the_next_is_read(contam, put, rows, leak, cause):
    put("a.warc", UNREAD[cause], response(leak.encode()))
    contam(*SCAN, "--max-record-mb", "0.01", status=3)
    (problem,) = rows("problems")
    assert (problem["line"], rows("matches", "line")) == (1, [(2,)])
    assert cause in problem["cause"]


@pytest.mark.parametrize("kept", [3, 30, -10, -4, -1])
def test_a_cut_file_is_never_taken_for_a_whole_one(contam, put, rows, leak, kept):
    put("a.wet", record("conversion", leak.encode()), OTHER[:kept])
    put("b.warc")
    contam(*SCAN, status=3)
    assert rows("matches", "line") == [(1,)]
    assert sorted(rows("problems", "shard", "line")) == [("a.wet", 2), ("b.warc", None)]


def test_cleaning_keeps_records_as_they_were_and_one_gzip_member_for_each(contam, put, tmp_path, leak):
    put("a.warc.gz", INFO, response(leak.encode()), IMAGE, OTHER)
    put("b.warc", response(leak.encode()))
    contam(*SCAN)
    contam(*CLEAN)
    stored, members = (tmp_path / "cleaned/a.warc.gz").read_bytes(), []
    while stored:
        member = zlib.decompressobj(31)
        members.append(member.decompress(stored))
        stored = member.unused_data
    assert members == [INFO, IMAGE, OTHER]
    emptied = io.BytesIO((tmp_path / "cleaned/b.warc").read_bytes())
    assert [one.rec_type for one in ArchiveIterator(emptied)] == ["warcinfo"]
    contam("scan", "cleaned", "-b", "quiz.jsonl", "--out", "again", "--fail-above", "0")


def test_a_wet_record_can_be_cut_and_a_response_is_dropped(contam, put, tmp_path, leak):
    around = "The harbour was quiet that morning and the gulls kept to the wall. " * 9
    page = f"{around}\n{leak}\n{around}".encode()
    put("a.wet", record("conversion", page, "WARC-Block-Digest: sha1:AAAA"), response(page), OTHER)
    contam(*SCAN)
    contam(*CLEAN, "--mode", "cut")
    cleaned = io.BytesIO((tmp_path / "cleaned/a.wet").read_bytes())
    cut, last = (one.content_stream().read() for one in ArchiveIterator(cleaned, check_digests="raise"))
    assert b"harbour" in cut and b"ferry" not in cut and last == b"The last page"
