import json
import re

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contam.corpus.batch import Batch
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.reader import AnnotationReader
from contam.finders.labels.tagsets import load_tag_set

DOCUMENTS = [
    ("Code", "the\tDET\nold\tADJ\ngrey\tADJ\nferry\tNOUN\nleaves\tVERB\n\nthe\tDET\n\nquay\tNOUN\nrests\tVERB\n"),
    ("Forum", "It prints [('a', 'DET'), ('bee', 'NOUN'), ('hums', 'VERB')]. Is NOUN right?"),
    ("Forum", "Marta/B-PER Lind/I-PER sailed/O to/O Oslo/B-LOC"),
    ("Forum", "The tags are ADJ, NOUN, PRON and VERB."),
    ("News", "DET won by a NUM of points, and the ferry left."),
]


@pytest.fixture
def corpus(jsonl):
    return jsonl("web/a.jsonl", [{"text": text, "meta": {"pile_set_name": source}} for source, text in DOCUMENTS])


def table(name, *columns, run="run"):
    return [
        tuple(row.values()) for row in pq.read_table(f"{run}/{name}.parquet", columns=list(columns) or None).to_pylist()
    ]


def test_kinds_and_tags_are_counted_by_source(contam, corpus):
    result = contam("labels", corpus, "--task", "ud-pos", "--out", "run", "--tags")

    assert table("labels", "line", "kind", "annotated_tokens") == [
        (1, "example", 8),
        (2, "example", 3),
        (4, "mention", 0),
    ]
    forum = sum(len(text) for source, text in DOCUMENTS if source == "Forum")
    assert ("ud-pos", "Forum", 3, forum, 0, 1, 1, 3, 1e9 / forum) in table("label_sources")
    assert ("NOUN", "Forum", 3, 1) in table("label_tags", "tag", "source", "raw", "annotated")
    assert re.search(r"ud-pos +NOUN +5 +3\n", result.stdout)


@pytest.mark.parametrize("tasks", [["--task", "ud-pos"], []])
def test_an_index_gives_the_same_tables(contam, corpus, tasks):
    contam("index", corpus.parent, "--out", "index")
    contam("labels", corpus.parent, *tasks, "--out", "run")
    contam("labels", "index", *tasks, "--out", "indexed")

    for name in "labels", "label_tags", "label_sources", "sources":
        assert table(name) == table(name, run="indexed") != []


def test_a_pattern_shows_its_words_whatever_the_notation(contam, corpus):
    result = contam("labels", corpus, "--pattern", "DET ADJ* NOUN", "--pattern", "PER+", "--out", "run", "--json")

    assert sorted(table("label_patterns", "line", "words", "tags")) == [
        (1, "the old grey ferry", "DET ADJ ADJ NOUN"),
        (2, "a bee", "DET NOUN"),
        (3, "Marta Lind", "B-PER I-PER"),
    ]
    totals = {one["name"]: one["totals"]["patterns"][0] for one in json.loads(result.stdout)["results"]}
    assert {name: (one["documents"], one["occurrences"]) for name, one in totals.items()} == {
        "ud-pos": (2, 2),
        "ner": (1, 1),
    }


LETTERS = {"N": "NOUN", "V": "VERB", "D": "DET", ".": "."}
expressions = st.recursive(
    st.sampled_from(list(LETTERS)),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, st.sampled_from("*+?")).map("({0[0]}){0[1]}".format),
    ),
    max_leaves=5,
).filter(lambda expression: not re.fullmatch(expression, ""))
UD = load_tag_set("ud-pos")
READER = AnnotationReader([UD], lenient=True)


@given(expressions, st.text("NVD", min_size=1, max_size=9))
def test_patterns_find_the_leftmost_longest_matches(expression, letters):
    expected, at = [], 0
    while at < len(letters):
        ends = [end for end in range(at + 1, len(letters) + 1) if re.fullmatch(expression, letters[at:end])]
        expected += [[at, ends[-1] - 1]] if ends else []
        at = ends[-1] if ends else at + 1
    (reading,) = READER.read(Batch.of([" ".join(f"word/{LETTERS[letter]}" for letter in letters)]))
    pattern = Pattern(" ".join(LETTERS.get(sign, sign) for sign in expression))
    assert pattern.find(UD, reading.annotations).tolist() == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("DET (ADJ NOUN", "column 5: this bracket is never closed"),
        ("DET ADJ) NOUN", "column 8: this bracket closes nothing"),
        ("DET | * NOUN", "column 7: a tag is missing"),
        ("", "column 1: a tag is missing"),
        ("ADJ*", "column 1: it would match where there is no tag at all"),
        ("DET noun", "column 5: noun is no tag of chunking, ner, ptb-pos, ud-deprel, ud-pos (NOUN is)"),
        ("DET NNS", "column 5: NNS is no tag of ud-pos"),
        ("(" * 5000, "in brackets 20 deep"),
        ("DET " * 63, "may have 62 tags"),
    ],
    ids=range(9),
)
def test_a_bad_pattern_names_the_place_and_shows_a_good_one(contam, corpus, pattern, message):
    error = contam("labels", corpus, "--pattern", pattern, status=1).stderr
    assert message in error
    assert "DET ADJ* (NOUN|PROPN)+" in error


def test_a_users_own_tag_set_is_searched_and_searched_again_when_it_changes(contam, jsonl, tmp_path):
    corpus = jsonl("a.jsonl", ["take O\ntwo B-DOSE\naspirin B-DRUG\ndaily O", "犬/名詞 が/助詞 走る/動詞"])
    drugs, words = tmp_path / "drugs.toml", tmp_path / "words.toml"
    words.write_text('\ufefftags = ["名詞", "助詞", "動詞"]\r\n', "utf-8")
    for tags in '["DRUG"]', '["DRUG", "DOSE"]':
        drugs.write_text(f'tags = {tags}\nprefixes = ["B-", "I-"]\noutside = "O"\n')
        contam("labels", corpus, "--task", drugs, "--task", words, "--out", "run")
        assert ("words", 2, 3) in table("labels", "task", "line", "annotated_tokens")
    assert ("drugs", 1, 4) in table("labels", "task", "line", "annotated_tokens")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('unit = "span"\ntags = ["A1", ', "mine.toml:2: not TOML"),
        ('tags = ["AA"]\ntagz = ["BB"]', "mine.toml:2: Object contains unknown field `tagz`"),
        ('\n\ntags = "AA BB"', "mine.toml:3: Expected `array`, got `str`"),
        ('tags = ["AA", " BB"]', "mine.toml:1: A tag is empty, or has space around it"),
        ('tags = ["AA"]\nunit = "word"', "mine.toml:2: Invalid enum value 'word'"),
        ('unit = "token"\ntags = ["0", "1", "X"]', "mine.toml:2: no tag can be searched for"),
        ("", "missing required field `tags`"),
    ],
)
def test_a_bad_tag_set_names_the_place_and_shows_a_good_one(contam, corpus, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    error = contam("labels", corpus, "--task", "mine.toml", status=1).stderr
    assert message in error
    assert 'tags = ["DRUG", "DOSE"]' in error


def test_an_unknown_task_lists_the_known_ones_and_a_file_cannot_take_their_names(contam, corpus, tmp_path):
    assert "chunking, ner, ptb-pos" in contam("labels", corpus, "--task", "pos", status=1).stderr
    (tmp_path / "ner.toml").write_text('tags = ["DRUG"]')
    assert "ner is a built-in tag set" in contam("labels", corpus, "--task", "ner.toml", status=1).stderr


def test_labels_come_from_a_benchmark_or_from_a_list(contam, jsonl, tmp_path):
    (tmp_path / "drugs.conll").write_text("give\tO\nmorphine\tB-Drug\n\nfive\tB-Dose\ndrops\tI-Dose\n")
    reviews = "A warm and witty film.\tpositive\nDull from start to end.\tnegative"
    corpus = jsonl("a.jsonl", ["take/O two/B-Dose aspirin/S-Drug daily/O", reviews])

    contam("labels", corpus, "--labels-from", "drugs.conll", "--labels", "positive, negative", "--out", "run")

    assert table("labels", "task", "line", "annotated_tokens") == [("drugs", 1, 4), ("positive-negative", 2, 2)]
    assert "words rather than numbers" in contam("labels", corpus, "--labels", "0,1", status=1).stderr
