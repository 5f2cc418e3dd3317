import json
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contam import build_index, count_terms
from contam.corpus.batch import Batch, pack
from contam.finders.finder import find_all
from contam.finders.terms.finder import TermFinder
from contam.text.tokens import tokenise

DOCUMENTS = [
    ("Forum", "What is 24 times 18? It's 432, and 24 is even. Gene-expression!"),
    ("Forum", "gene\nexpression, GENE EXPRESSION, genes expression"),
    ("News", "18 boats and 240 nets; much later on that day, 24 ferries"),
]


@pytest.fixture
def corpus(jsonl, tmp_path):
    (tmp_path / "terms.txt").write_bytes(
        b"\xef\xbb\xbf24\r\n18\r\n\r\n gene expression \r\nGene Expression\r\n24\r\nkelp"
    )
    return jsonl("web/a.jsonl", [{"text": text, "meta": {"pile_set_name": source}} for source, text in DOCUMENTS])


def test_terms_and_close_pairs_are_counted_in_all_and_by_source(contam, corpus):
    found = json.loads(contam("count", corpus, "--terms", "terms.txt", "--window", 3, "--json").stdout)

    counts = [(one["term"], one["documents"], one["occurrences"]) for one in found["terms"]]
    assert counts == [("24", 2, 3), ("18", 2, 2), ("gene expression", 2, 3), ("Gene Expression", 2, 3), ("kelp", 0, 0)]
    assert found["terms"][0]["by_source"] == {
        "Forum": {"documents": 1, "occurrences": 2},
        "News": {"documents": 1, "occurrences": 1},
    }
    assert [(one["terms"], one["occurrences"]) for one in found["pairs"]] == [(["24", "18"], 1)]
    assert found["complete"]


def test_an_index_gives_the_same_counts(contam, corpus):
    contam("index", corpus, "--out", "index")
    outputs = [
        contam("count", one, "--terms", "terms.txt", "--window", 9, "--by-source").stdout for one in (corpus, "index")
    ]
    assert outputs[0] == outputs[1]
    assert "News" in outputs[0]


def test_a_line_that_cannot_be_read_makes_the_count_incomplete(contam, corpus):
    corpus.write_text(corpus.read_text() + '{"text": "24\n')
    result = contam("count", corpus, "--terms", "terms.txt", "--json", status=3)
    assert not json.loads(result.stdout)["complete"]
    assert "a.jsonl:4" in result.stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"kelp\n\n+++\n", "terms.txt:3: '+++' has no letter or digit"),
        (b"kelp\ncaf\xe9\n", "terms.txt:2: not UTF-8"),
        (b"\n \n", "there is no term"),
        (b"word " * 201, "has over 200 tokens"),
    ],
    ids=range(4),
)
def test_a_bad_file_of_terms_names_the_line(contam, corpus, tmp_path, data, message):
    (tmp_path / "terms.txt").write_bytes(data)
    assert message in contam("count", corpus, "--terms", "terms.txt", status=1).stderr


def phrases(most):
    return st.lists(st.sampled_from("abc"), min_size=1, max_size=most).map(tuple)


@given(
    st.lists(phrases(5), min_size=1, max_size=6, unique=True), st.lists(phrases(150), max_size=4), st.integers(0, 90)
)
def test_counts_agree_with_a_plain_reference(terms, documents, window):
    occurrences, holding = Counter(), Counter()
    for words in documents:
        places = [
            (at, n) for at in range(len(words)) for n, term in enumerate(terms) if words[at : at + len(term)] == term
        ]
        own = Counter((n, -1) for _, n in places)
        for (a, m), (b, n) in product(places, repeat=2):
            if m != n and 0 < b - (a + len(terms[m]) - 1) < window:
                own[min(m, n), max(m, n)] += 1
        occurrences.update(own)
        holding.update(own.keys())
    hashes = [tokenise(*pack([" ".join(term)])).hashes for term in terms]
    texts = [" ".join(words) for words in documents]

    ((_, table),) = find_all([TermFinder(hashes, terms, window)], [Batch.of(texts[:1]), Batch.of(texts[1:])])

    found = {(row["term"], row["other"]): (row["documents"], row["occurrences"]) for row in table.to_pylist()}
    assert found == {key: (holding[key], occurrences[key]) for key in occurrences}


def test_a_count_from_an_index_is_incomplete_once_a_shard_is_added(jsonl, tmp_path):
    jsonl("mix/a.jsonl", ["kelp"])
    build_index(tmp_path / "mix", out=tmp_path / "index")
    assert count_terms(tmp_path / "index", ["kelp"]).complete
    jsonl("mix/b.jsonl", ["more kelp"])
    (gap,) = count_terms(tmp_path / "index", ["kelp"]).gaps
    assert "b.jsonl was added or changed" in gap
