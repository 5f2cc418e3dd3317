import html
import json
import re

import pytest

import contam as api

INSTRUCTION = "Read each of the following riddles with care, and reply with the name of the thing that it describes."


@pytest.fixture
def scan(contam, jsonl, cards):
    def run(items, documents):
        contam("scan", jsonl("web.jsonl", documents), "--benchmark", jsonl("quiz.jsonl", items), "--out", "run")
        return cards()

    return run


def sides(card):
    """Return the markup of the item and of the document."""
    return re.findall(r'<p class="passage[^>]*>(.*?)</p>', card, re.DOTALL)


def marks(passage, kind):
    return [
        html.unescape(text).strip() for text in re.findall(f'<mark class="{kind}">(.*?)</mark>', passage, re.DOTALL)
    ]


@pytest.mark.parametrize(("words", "between"), [(350, 0), (480, 0), (1200, 0), (30, 900)])
def test_a_long_card_loses_its_middle_and_keeps_the_question_and_the_answer(scan, text, words, between):
    story, answer = text.sentence(1, words), text.sentence(2, 5)
    question = f"{story}. Who rang the harbour bell?"
    document = f"{question}\n{text.sentence(3, between)}\nAnswer: {answer}"

    item, found = sides(scan([{"question": question, "answer": answer}], [document])["0"])

    assert marks(found, "answer") == [answer]
    assert "characters left out" in found and len(found) < 3000
    for passage in item, found:
        assert story[:100] in passage and "Who rang the harbour bell" in passage
        shown = re.sub(r'<span class="cut">.*?</span>|<.*?>', " ", passage)
        assert set(re.findall(r"\w+", shown)) <= set(re.findall(r"\w+", document))  # no word is cut in two


def test_stray_words_of_an_instruction_are_not_marked_but_a_copy_of_it_is_template(scan, text):
    items = [{"question": f"{INSTRUCTION}\n{text.sentence(n)}"} for n in range(40)]
    stray = f"The mayor of the town was told nothing. {text.sentence(0)}"

    found = scan(items, [stray, items[1]["question"]])

    (spans,) = api.sql("run", "SELECT document_spans FROM matches WHERE item = '0'").rows[0]
    assert spans[0] < stray.index("told")  # the scan did align some of them
    assert (
        sides(found["0"])[1] == f'The mayor of the town was told nothing. <mark class="match">{text.sentence(0)}</mark>'
    )
    assert marks(sides(found["1"])[1], "template") == [INSTRUCTION.rstrip(".")]
    assert marks(sides(found["1"])[1], "match") == [f".\n{text.sentence(1)}"]


def test_a_gap_has_only_the_words_that_differ_and_the_page_says_what_it_is(scan, text):
    before, after = text.sentence(1), text.sentence(2)
    question = f"{before} seven red tall herons under nine old grey willows {after}"

    item, found = sides(scan([question], [f"{before} two white small herons near some dry young willows {after}"])["0"])

    assert marks(item, "gap") == ["seven red tall", "under nine old grey"]
    assert marks(found, "gap") == ["two white small", "near some dry young"]
    assert "herons" in marks(found, "match")
    assert "words inside a copy that the other side lacks" in api.write_report("run").files[1].read_text()


@pytest.mark.parametrize(
    "escaped",
    [
        json.dumps,
        lambda text: json.dumps(json.dumps(text)),
        lambda text: repr(text.encode()),
        lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    ],
)
def test_escaped_chinese_is_shown_as_chinese(scan, escaped):
    question = "渡船每天早上七点从北岸出发，每次能载四十八辆汽车，星期天只装一半，请问星期天一共运了多少辆汽车"
    around = "这是前后的闲话" * 20

    card = scan([question], [escaped(f"{around}。{question.replace('早上', '清晨')}。{around}")])["0"]

    found = sides(card)[1]
    assert marks(found, "gap") == ["清晨"] and marks(found, "match") == question.split("早上")
    assert "Escapes such as" in card


def test_an_escape_of_an_invisible_or_ascii_character_stays_as_it_is(scan, text):
    escapes = r"\u202e \u003cb\u003e \x1b \ud800 \u200b"

    card = scan([text.sentence(1)], [f"{escapes} {text.sentence(1)}"])["0"]

    assert sides(card)[1].startswith(escapes) and "Escapes such as" not in card


def test_code_and_columns_get_a_fixed_font_and_prose_does_not(scan, text):
    code = f'def ferry(cars):\n    """{text.sentence(1)}"""\n    if cars:\n        return 1\n'
    prose = f"{text.sentence(2)}.\n{text.sentence(3)};\n{text.sentence(4)}."
    columns = "".join(f"{n}\t{word}\t_\n" for n, word in enumerate(text.sentence(5).split()))

    found = scan([code, prose, columns], [code, prose, columns])

    assert {item: re.findall('<p class="passage(.*?)"', card) for item, card in found.items()} == {
        "0": [" fixed"] * 2,
        "1": [""] * 2,
        "2": [" fixed tabbed"] * 2,
    }


def test_a_rewording_has_its_shared_words_marked_and_its_method_score_and_answer(reworded, cards, text):
    found, words = cards(), text.sentence(100).split()
    item, passage = sides(found["100"])

    assert (marks(item, "match"), marks(passage, "match")) == ([words[2], words[9]], [words[9], words[2]])
    assert "gap" not in found["100"] and "coverage" not in found["100"]
    assert "method: words; score 21.5; the answer is there" in found["100"]
    assert "method: encoder; score 12.0; the answer is not there" in found["101"] and "<mark" not in found["101"]
    assert "score 6.0; the answer is not there; too weak a likeness to be a leak" in found["102"]


def test_the_strongest_rewordings_come_first_and_weak_ones_after_partial_copies(reworded):
    page = api.write_report("run").files[1].read_text()

    def order(verdict):
        return re.findall(f'data-verdict="{verdict}" [^>]* data-item="(\\d+)"', page)

    assert order("reworded") == ["100", "101", "0"]  # the last has its copy as its best match
    assert order("partial")[-1] == "102"
