from pathlib import Path

import pytest

from contam.models.engine import Engine
from contam.models.settings import Model
from contam.probes.label_sets import LABEL_SETS
from contam.probes.tag_schemes import TagScheme
from contam.probes.tag_scores import TagRun, TagScores, ambiguous_forms, judge
from contam.probes.tagger import Tagger

POS = {
    "dev": ["Bees/NOUN keep/VERB honey/NOUN ./PUNCT", "The/DET owl/NOUN counts/VERB", "Good/ADJ counts/NOUN !/PUNCT"],
    "test": ["The/DET ferry/NOUN leaves/VERB at/ADP dawn/NOUN ./PUNCT", "Boats/NOUN", "The/DET keeper/NOUN sings/VERB"],
}
NER = {
    "dev": [
        "Ada/B-person Vale/I-person sings/O",
        "See/O Night/B-creative-work Owls/I-creative-work",
        "Ada/B-person !/O",
    ],
    "test": ["Tom/B-person Reed/I-person wrote/O Dawn/B-creative-work ./O", "No/O boats/O today/O"],
}


def split(sentences):
    return [tuple(zip(*(word.split("/") for word in sentence.split()), strict=True)) for sentence in sentences]


def write(data):
    for name, sentences in data.items():
        Path(f"{name}.conll").write_text("".join(s.replace(" ", "\n").replace("/", "\t") + "\n\n" for s in sentences))


def plainly(score, tokenizer, labels, shown, words, delimiter, mean):
    """Tag with one whole forward pass for each word and label."""
    encode = lambda text: tokenizer(text, add_special_tokens=False)["input_ids"]  # noqa: E731
    text, tags = "", []
    for own, gold in shown:
        pairs = (f"{word}{delimiter}{labels[tag]}" for word, tag in zip(own, gold, strict=True))
        text += f"Context: {' '.join(own)}\nTagged: {' '.join(pairs)}\n\n"
    text += f"Context: {' '.join(words)}\nTagged:"
    for word, following in zip(words, [*(f" {word}{delimiter}" for word in words[1:]), "\n"], strict=True):
        text, scores = text + f" {word}{delimiter}", {}
        for tag, label in labels.items():
            if not tag.startswith("I-") or (tags and tags[-1][2:] == tag[2:]):
                ids = [0, *encode(text + label), *([] if mean else encode(following)[:1])]
                values = score(ids)[len(encode(text.rstrip(" "))) :]
                scores[tag] = values.mean() if mean else values.sum()
        tags.append(max(scores, key=scores.get))
        text += labels[tags[-1]]
    return tags


@pytest.mark.parametrize("data", [POS, NER], ids=["pos", "ner"])
@pytest.mark.parametrize(
    ("family", "delimiter", "mean", "batch_tokens"),
    [
        ("neox", "_", False, None),
        ("llama", "/", True, 40),
        ("gpt2", " ", True, 2),
        ("gemma2", "_", True, None),
        ("neo", "_", False, None),
    ],
)
def test_tags_agree_with_a_plain_uncached_implementation(
    tiny, plain, forward, data, family, delimiter, mean, batch_tokens
):
    shown, sentences = split(data["dev"][:2]), [words for words, _ in split(data["test"])]
    scheme = TagScheme.of(tag for _, tags in split(data["dev"] + data["test"]) for tag in tags)
    engine, seen = Engine.load(Model(tiny(family), batch_tokens=batch_tokens)), set()
    for label_set in LABEL_SETS:
        labels = scheme.labels(label_set, scheme.words(None, "ner" if scheme.spans else "ud-pos"), 0)
        if scheme.spans and not mean:  # under a sum, a random model would always pick the shortest label
            labels["O"] = "O-none"
        found = Tagger(engine, scheme, labels, shown, delimiter, mean).tag(sentences)
        settings = (lambda ids: forward(family, ids)), plain(family)[1], labels, shown
        assert found == [plainly(*settings, words, delimiter, mean) for words in sentences]
        seen |= {tag for tags in found for tag in tags}
    assert len(seen) > 1


def test_label_sets_change_only_the_types_of_spans():
    scheme = TagScheme.of(["O", "B-creative-work", "I-person"])
    assert list(scheme.labels("proxy", {}, 0).values()) == ["O", "B-11", "I-11", "B-12", "I-12"]
    assert scheme.labels("shuffled", {}, 0)["I-creative-work"] == "I-person"
    tags = TagScheme.of("ABCDE")
    assert all(tag != label for seed in range(20) for tag, label in tags.labels("shuffled", {}, seed).items())


@pytest.mark.parametrize("tags", ["I-A I-A B-A O I-B", "B-A E-A S-A O S-B", "B-A L-A U-A O U-B"])
def test_other_span_schemes_become_bio(tags):
    assert TagScheme.of(tags.split()).normal(tags.split()) == ["B-A", "I-A", "B-A", "O", "B-B"]


def scored(gold, predictions, labels=None):
    scheme = TagScheme.of(tag for _, tags in gold for tag in tags)
    labels = labels or scheme.labels("original", {}, 0)
    return TagScores(scheme, gold, [TagRun("", 0, labels, [], [tags.split() for tags in own]) for own in predictions])


def test_a_span_counts_only_when_it_is_exact():
    found = scored(split(NER["test"]), [["B-person O O B-creative-work O", "B-person O O"]])
    assert found.score == pytest.approx(2 * 1 / (2 + 3))


def test_ambiguous_words_and_fallbacks_are_counted():
    gold = split(["counts/NOUN counts/VERB owl/NOUN sings/VERB"])
    found = scored(gold, [["NOUN NOUN NOUN VERB"]], {"NOUN": "VERB", "VERB": "NOUN"})
    assert (found.score, found.accuracy_on(ambiguous_forms(gold)), found.wrote_original()) == (0.75, 0.5, 0.25)
    assert found.confusion("shuffled").rows == [["NOUN", 2, 0], ["VERB", 1, 1]]


def test_verdict_needs_a_sure_gap_between_tags_and_words():
    gold, right, wrong = split(["owl/NOUN sings/VERB"] * 30), ["NOUN VERB"], ["NOUN NOUN"]
    tags, poor = scored(gold, [right * 30] * 2), scored(gold, [right * 10 + wrong * 20] * 2)
    assert judge({"original": tags, "words": poor})[0] == "evidence"
    assert judge({"original": tags, "words": scored(gold, [right * 29 + wrong, right * 30])})[0] == "no evidence"
    assert judge({"original": tags, "proxy": poor})[0] == "inconclusive"


def test_command_compares_label_sets_and_scores_each_sentence(probe, tiny):
    write(POS)
    options = "--demos", "dev.conll", "--shots", 2, "--seeds", 2, "--out", "run"
    found = probe("tagging", "test.conll", "--model", tiny("neox"), *options)
    assert (found["label_task"], len(found["runs"])) == ("ud-pos", 8)
    assert [point["label"] for point in found["charts"][0]["points"]] == list(LABEL_SETS)
    right = sum(share * words for share, words in zip(found["scores"]["accuracy"].values(), (6, 1, 3), strict=True))
    assert found["tables"][0]["rows"][0][1] == pytest.approx(right / 10)


def test_bad_tagging_input_is_named(refusal, tiny, reviews):
    write({**POS, "ner": NER["dev"]})
    Path("words.toml").write_text('[words]\nNOUN = "noun"\n')

    def refused(*options, data="test.conll", family="neox"):
        return refusal("tagging", data, "--model", tiny(family), "--shots", 2, *options)

    assert "--demos" in refused()
    assert "every item is also a test item" in refused("--demos", "test.conll")
    assert "not of the same set" in refused("--demos", "ner.conll")
    assert "only 3 demonstrations" in refused("--demos", "dev.conll", "--shots", 4)
    assert "no word for ADJ, ADP" in refused("--demos", "dev.conll", "--tag-words", "words.toml")
    assert "item 0, original labels, seed 0: the prompt takes" in refused("--demos", "dev.conll", "--window", 40)
    assert "needs a causal model" in refused("--demos", "dev.conll", family="bert")
    assert "no tagged words" in refused(data=reviews("reviews.tsv", "ab"))
