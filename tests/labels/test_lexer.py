import re

from hypothesis import given
from hypothesis import strategies as st

from contam.corpus.batch import Batch
from contam.finders.labels.lexer import Lexicon, padded, upper_runs

TAGS = ["NN", "NOUN", "B-PER", "WORK_OF_ART", "PRP", "PRP$", "amod", "名詞"]
PARTS = [*TAGS, "_", "_", " ", "-", "\\", "\\t", "n", "dog", "7", "É", "“", "X", "ABCDEFGHIJKLMNO", " " * 57]
texts = st.lists(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), max_size=4)


def found(texts):
    batch = Batch.of(texts)
    hits = Lexicon.of(TAGS).hits(padded(batch.data), batch.offsets)
    assert all(batch.data[start:end].decode() == TAGS[tag] for _, start, end, tag in hits)
    return [[TAGS[tag] for document, _, _, tag in hits if document == number] for number in range(len(texts))]


def reference_runs(text):
    for piece in re.finditer(r"\\[nrt]|([A-Za-z0-9]+)", text):
        leads_on = re.match("_[A-Z0-9]", text[piece.end() :]) and not re.search(r"[a-z]_\Z", text[: piece.start()])
        if re.fullmatch("[A-Z]{2,16}", piece[1] or "") and not leads_on:
            yield piece[1]


@given(texts)
def test_upper_runs_agree_with_a_plain_reference(texts):
    assert upper_runs(Batch.of(texts)) == [" ".join(dict.fromkeys(reference_runs(text))) for text in texts]


@given(texts)
def test_every_tag_that_is_found_ends_in_an_upper_run(texts):
    for tags, runs in zip(found(texts), upper_runs(Batch.of(texts)), strict=True):
        ends = {re.findall("[A-Z]+", tag)[-1] for tag in tags if tag.isupper()}
        assert ends <= set(runs.split())


@given(texts)
def test_documents_do_not_run_into_each_other(texts):
    assert found(texts) == [found([text])[0] for text in texts]


def test_tags_are_found_after_underscores_and_escapes_but_not_inside_words():
    text = r"dog_NOUN 1\tNN\this/PRP$ SUPERB-PERFORMANCE PRONOUNS MAX_NN_SIZE cat_NN_B-PER ÉNN 犬/名詞 “amod”"
    assert found([text]) == [["NOUN", "NN", "PRP$", "NN", "B-PER", "名詞", "amod"]]
