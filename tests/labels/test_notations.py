"""The cases in annotated.txt and unannotated.txt were written for these tests, and are model-labelled."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contam.corpus.batch import Batch
from contam.finders.finder import find_all
from contam.finders.labels import forms
from contam.finders.labels.finder import LabelFinder
from contam.finders.labels.notations import NOTATIONS
from contam.finders.labels.tagsets import class_labels, load_tag_set
from contam.shipped import shipped

BUILT_IN = LabelFinder([load_tag_set(name) for name in shipped("labels")])
INFERENCE = LabelFinder([class_labels(["entailment", "neutral", "contradiction"])])


def cases(name):
    text = (Path(__file__).parent / name).read_text("utf-8")
    return re.findall(r"^=== (\S+) \| (.*)\n((?:(?!=== ).*\n)*)", text, re.MULTILINE)


ANNOTATED, UNANNOTATED = cases("annotated.txt"), cases("unannotated.txt")


def rows(*texts, finder=BUILT_IN):
    return [row for table, found in find_all([finder], [Batch.of(texts)]) if table == "labels" for row in found]


@pytest.mark.parametrize(("task", "notation", "text"), ANNOTATED, ids=[f"{task} {name}" for task, name, _ in ANNOTATED])
def test_annotation_is_found_in_any_notation(task, notation, text):
    found = {row["task"]: (row["kind"], row["notation"]) for row in rows(f"Some notes — from today.\n\n{text}")}
    assert found[task] == ("example", notation)


def test_each_form_has_one_notation():
    assert sorted(notation.form for notation in NOTATIONS) == list(range(forms.UNTIED + 1, forms.COUNT))


def test_each_notation_is_documented():
    page = (Path(__file__).parents[2] / "docs/labels.md").read_text("utf-8")
    assert [notation.name for notation in NOTATIONS if f"`{notation.name}`" not in page] == []


@pytest.mark.parametrize(("task", "text"), [(t, text) for t, _, text in UNANNOTATED], ids=[c[1] for c in UNANNOTATED])
def test_talk_about_tags_and_chance_uses_are_no_leak(task, text):
    assert {row["kind"] for row in rows(text)} <= {"mention"}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("The tags are ADJ, NOUN, PRON and VERB.", {"ud-pos": "mention"}),
        ("In the Penn Treebank a past tense is VBD.", {"ptb-pos": "mention"}),
        ("JJ and I saw the VBD exhibition.", {}),
        ("A noun names a thing. Mark it with an X or an O.", {}),
        ("if (NUM > MAX_NUM) return SUPERB-PERFORMANCE;", {}),
        ("The ORG ships under 100k LOC.", {}),
    ],
)
def test_tags_as_tags_are_a_mention_and_chance_uses_are_dropped(text, kinds):
    assert {row["task"]: row["kind"] for row in rows(text)} == kinds


def test_sentence_after_sentence_is_a_dataset_and_the_same_inside_a_long_page_an_example():
    sentences = "".join(f"the\tDET\n{animal}\tNOUN\nsleeps\tVERB\n\n" for animal in ["cat", "owl", "bee", "eel"] * 2)
    page = "Here is a long introduction. " * 50 + "\n" + sentences
    found = [(row["kind"], row["annotated_tokens"]) for row in rows(sentences, page, page + sentences * 10)]
    assert found == [("dataset", 24), ("example", 24), ("dataset", 264)]


def test_evidence_is_placed_in_characters():
    text = "Å, sa Ægir 🐝. " * 30 + "\nbiene/NOUN flyr/VERB høyt/ADV\n" + "Slutt på det. " * 30
    (row,) = rows(text)
    assert text[row["start"] : row["end"]] == "biene/NOUN flyr/VERB høyt/ADV"
    assert text[row["excerpt_start"] :].startswith(row["excerpt"])
    spans = row["tag_spans"]
    assert [text[a:b] for a, b in zip(spans[::2], spans[1::2], strict=True)] == ["NOUN", "VERB", "ADV"]


@pytest.mark.parametrize(
    "text",
    [
        "A man mends a net.\tSomeone is at work.\tentailment\nA man mends a net.\tThe man is asleep.\tcontradiction",
        "neutral\tThe ferry is late.\tThe sea is rough.\nentailment\tThe ferry is late.\tA boat is delayed.",
        'premise,label\n"The ferry is late, again.",neutral\nA man mends a net,entailment',
        '{"premise": "The ferry is late.", "label": "neutral"}\n{"premise": "Men mend nets.", "label": "entailment"}',
        '{"label": "neutral", "premise": "The ferry is late."}\n{"label": "entailment", "premise": "Men mend nets."}',
        "Premise: The ferry is late.\nLabel: Neutral\n\nPremise: A man mends a net.\nLabel: Contradiction",
        "Premise: The ferry is late.\n\nAnswer: neutral\n\nPremise: A man mends a net.\n\nAnswer: entailment",
        "[('The ferry is late.', 'neutral'), ('A man mends a net.', 'entailment')]",
        "| The ferry is late. | neutral |\n| A man mends a net. | entailment |",
        "__label__neutral the ferry is late\n__label__entailment a man mends a net",
        "The ferry is late. => neutral\nA man mends a net. => entailment",
    ],
)
def test_class_labels_are_found_beside_their_sentences(text):
    assert [(row["kind"], row["annotated_tokens"]) for row in rows(text, finder=INFERENCE)] == [("example", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "The labels are entailment, neutral and contradiction, and the model picks one.",
        '# These are the names of the classes\nlabels = ["entailment", "neutral", "contradiction"]',
        'The model comes with this map:\n{0: "entailment", 1: "neutral", 2: "contradiction"}',
        "entailment: the second follows from the first\nneutral: it may or may not\ncontradiction: it cannot be so",
        "Here are the scores of the model.\nentailment\t0.91\nneutral\t0.85\ncontradiction\t0.88",
    ],
)
def test_a_list_of_class_labels_is_a_mention(text):
    assert [row["kind"] for row in rows(text, finder=INFERENCE)] == ["mention"]


@pytest.mark.parametrize(
    "text",
    [
        "She stayed neutral in the debate.\nHe saw a contradiction in her answer.",
        "The court was said to be\nneutral, and yet its ruling was a plain\ncontradiction.",
        "Tells whether the wire is live: is_neutral(wire)\nSays whether it cannot hold: is_contradiction(x)",
        "A wire that carries no charge (neutral) and a claim that cannot hold (contradiction) are unalike.",
    ],
)
def test_class_labels_in_ordinary_prose_and_code_are_dropped(text):
    assert not rows(text, finder=INFERENCE)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from([text for *_, text in ANNOTATED + UNANNOTATED]))
    first, middle, last = sorted(draw(st.integers(0, len(text))) for _ in range(3))
    return text[first:middle] + draw(st.text("\"'<>/\\[](),:|\t\n é犬", max_size=3)) + text[middle:last]


@given(st.lists(damaged(), max_size=6))
def test_a_document_gives_the_same_rows_whatever_its_neighbours(texts):
    together = sorted(rows(*texts), key=lambda row: row["line"])
    assert together == [{**row, "line": line} for line, text in enumerate(texts, 1) for row in rows(text)]


@pytest.mark.parametrize("pair", ["{}\tNOUN\n", "{}\tNOUN\nhums\tVERB\nloudly\tADV\n\n", "{}/NOUN "])
def test_every_word_of_a_long_document_is_counted(pair):
    text = (pair.format("bee") + pair.format("wasp").replace("NOUN", "PROPN")) * 20_000
    assert [row["annotated_tokens"] for row in rows(text)] == [len(re.findall("[A-Z]+", text))]
