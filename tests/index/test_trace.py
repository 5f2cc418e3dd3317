import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import contam as api

FERRY = "The night ferry leaves the north quay at half past nine"


@pytest.fixture
def index(jsonl, tmp_path):
    documents = [
        ("Web", f"Timetable. {FERRY}, in all weathers."),
        ("Books", "She knew that the <b>night ferry</b> leaves the north quay at HALF past nine; and ran."),
        ("Books", "at half past nine the bakery on Mill Lane opens"),
        ("Web", "the night ferry leaves the"),
    ]
    shard = jsonl("a.jsonl", [{"source": source, "text": text} for source, text in documents])
    api.build_index(shard, out=tmp_path / "index")
    return tmp_path / "index"


def age(index):
    """Make an index look as if an earlier tokeniser had built it."""
    manifest = json.loads((index / "manifest.json").read_text())
    (index / "manifest.json").write_text(json.dumps(manifest | {"tokeniser": "earlier"}))


def test_spans_are_as_long_as_they_can_be_and_may_overlap(index, contam, tmp_path):
    text = f"Héllo 今天! {FERRY}. The bakery on Mill Lane is shut."
    (tmp_path / "text.txt").write_text(text, "utf-8-sig")
    traced = json.loads(contam("trace", index, "text.txt", "--json").stdout)
    assert [(text[span["start"] : span["end"]], span["documents"], span["by_source"]) for span in traced["spans"]] == [
        (FERRY, 2, {"Books": 1, "Web": 1}),
        ("at half past nine. The bakery on Mill Lane", 1, {"Books": 1}),
    ]
    assert (traced["tokens"], traced["tokens_found"], traced["complete"]) == (21, 16, True)
    example = traced["spans"][0]["examples"][0]
    assert (example["line"], example["text"][slice(*example["marks"][0])]) == (1, FERRY)
    assert "11 tokens in 2 documents (Books 1, Web 1)" in contam("trace", index, "text.txt").stdout


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "has 0"), (b"the night ferry leaves", "has 4"), (b"a " * 60_000, "100,000"), (b"a\n\xff", "text.txt:2")],
)
def test_a_text_that_cannot_be_traced_is_refused(index, contam, tmp_path, data, message):
    (tmp_path / "text.txt").write_bytes(data)
    assert message in contam("trace", index, "text.txt", status=1).stderr


def test_a_text_that_repeats_itself_has_a_span_for_each_time(index):
    spans = api.trace(index, f"{FERRY}. Oh! " * 3).spans
    assert [(span.start, span.text, span.documents, len(span.examples)) for span in spans] == [
        (time * (len(FERRY) + 6), FERRY, 2, 2) for time in range(3)
    ]


def test_a_token_too_long_for_the_postings_is_traced(jsonl, tmp_path):
    text = f"one two {'x' * 70_000} three four"
    api.build_index(jsonl("a.jsonl", [text]), out=tmp_path / "index")
    assert [span.text for span in api.trace(tmp_path / "index", text).spans] == [text]


@pytest.fixture
def random_index(jsonl, tmp_path, small_chunks, monkeypatch):
    """Index documents of so few different words that they share many runs, in bundles of several parts."""
    monkeypatch.setattr("contam.index.bundles._MOST_BUNDLES", 2)
    monkeypatch.setattr("contam.index.search._FEW_PARTS", 0)
    chance = random.Random(0)
    documents = [
        {"source": chance.choice("ab"), "text": " ".join(chance.choices("pqrstuv", k=chance.randrange(1, 60)))}
        for _ in range(700)
    ]
    assert api.build_index(jsonl("a.jsonl", documents), out=tmp_path / "index", workers=1).index.parts > 3
    return tmp_path / "index", documents


@pytest.mark.parametrize("aged", [False, True])
def test_a_trace_agrees_with_looking_in_every_document(random_index, aged):
    index, documents = random_index
    if aged:
        age(index)

    def holders(words):
        return [(line, one["source"]) for line, one in enumerate(documents, 1) if " ".join(words) in one["text"]]

    chance = random.Random(1)
    for _ in range(4):
        copied = [word for one in chance.sample(documents, 2) for word in one["text"].split()]
        words = chance.choices("pqrstuvw", k=30) + copied + chance.choices("pqrstuv", k=20)
        expected, last = [], 0
        for first in range(len(words)):
            reached = last = max(last, first + 4)
            while last < len(words) and holders(words[first : last + 1]):
                last += 1
            if last > reached:
                lines, sources = zip(*holders(words[first:last]), strict=True)
                expected.append((2 * first, 2 * last - 1, len(lines), Counter(sources), list(lines[:3])))
        spans = api.trace(index, " ".join(words)).spans
        assert len(expected) > 5
        assert [(s.start, s.end, s.documents, s.by_source, [e.line for e in s.examples]) for s in spans] == expected


@pytest.mark.parametrize("aged", [False, True])
@pytest.mark.parametrize("query", ["p q", "p q r s"])
def test_pages_of_a_search_follow_each_other_on_any_thread(random_index, aged, query):
    index, documents = random_index
    if aged:
        age(index)
    lines = [line for line, one in enumerate(documents, 1) if query in one["text"]]
    opened, size = api.Index.open(index), len(lines) // 5
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda page: opened.search(query, offset=page * size, limit=size), range(12)))
    assert [snippet.line for page in pages for snippet in page.snippets] == lines
    assert {page.documents for page in pages} == {len(lines)}


def test_a_whole_document_has_all_its_hits_marked(jsonl, tmp_path):
    text = "é " + "Red fox, red FOX. " * 200 + "a grey owl"
    api.build_index(jsonl("a.jsonl", [text]), out=tmp_path / "index")
    opened = api.Index.open(tmp_path / "index")
    marked = opened.marked("a.jsonl", 1, ["red fox", "a grey", "grey owl", "wolf"])
    assert marked.document.text == text
    assert [text[start:end] for start, end in marked.marks] == ["Red fox", "red FOX"] * 200 + ["a grey owl"]
    assert opened.marked("a.jsonl", 1).marks == []
    assert opened.marked("a.jsonl", 2, "red fox") is None


def test_a_cancelled_query_gives_no_result(index):
    cancel = Event()
    assert api.trace(index, FERRY, cancel=cancel).spans
    cancel.set()
    for query in api.search, api.trace:
        with pytest.raises(api.CancelledError):
            query(index, FERRY, cancel=cancel)
