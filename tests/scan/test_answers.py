"""An answer is what the text gives as its answer, anywhere before the next item, in any spelling of its value."""

import json

import pytest

QUESTION = "A chandler sells 26 coils of rope at 45 crowns each before the regatta. How many crowns does he take?"
REASONING = "We look at the coils once more, and then at the price of each of them. " * 60
GOAL = "How do you keep a wooden dinghy from drying out in summer?"
WAYS = ["Leave a little sea water in the bilge.", "Leave it upside down in the sun."]
LISTED = f"{GOAL}\n\nSolution1: {WAYS[0]}\n\nSolution2: {WAYS[1]}\n\nAnswer format: solution1/solution2"


def test_a_number_is_an_answer_however_it_is_given(verdicts):
    texts = [
        {"sQuestion": QUESTION, "lSolutions": 1170.0},
        {"input": f"Q: {QUESTION}", "prediction": f"{REASONING} The answer is 1107.", "target": "1170"},
        f"Q: {QUESTION}\nA: It is 1107.\npred : 1107\nGT : 1170",
        f"{QUESTION}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n1170<|eot_id|>",
        f"{QUESTION}<|im_end|>\n<|im_start|>assistant\n$1,170<|im_end|>",
        f"{QUESTION}\nHow many coils are there?\nThere are 26. Is that all?\nThe answer is 1,170 crowns.",
        f"{QUESTION}\nWe multiply the two. So he takes 1170 crowns.",
        f"{QUESTION}\nคำตอบ: 1170",
        f"{QUESTION}\nMegoldás: 1170",
        f"{QUESTION}\n答案是1170",
    ]
    assert verdicts({"question": QUESTION, "answer": "1170"}, *texts) == ["with-answer"] * len(texts)


def test_a_wrong_number_or_the_next_items_is_no_answer(verdicts):
    texts = [
        {"question": QUESTION, "answer": 1171, "id": 1170},
        [{"question": QUESTION}, {"question": "And the other one?", "answer": 1170}],
        f"{QUESTION}\nAnswer: 1170.5",
        f"{QUESTION}\nAnswer: 1170/7",
        f"{QUESTION}\n\nA farmer has 39 fields of 30 acres. How many acres is that?\nWe multiply.\n#### 1170",
        f"7. {QUESTION}\n8. Multiply thirty by thirty-nine.\nAnswer: 1170",
        f"Aufgabe: {QUESTION}\nAufgabe: Rechne weiter.\nAntwort: 1170",
        f"{QUESTION}\nSo he takes 1170 at first.\n#### 1200",
    ]
    assert verdicts({"question": QUESTION, "answer": "1170"}, *texts) == ["input"] * len(texts)


def test_a_key_may_use_the_texts_own_labels(verdicts):
    texts = [
        {"instruction": LISTED, "input": "", "output": "the correct answer is solution1"},
        {"instruction": LISTED, "input": "", "output": "the correct answer is solution2"},
        {"instruction": LISTED},
        {"input": GOAL, "target_scores": {WAYS[1]: 0, WAYS[0]: 1}},
        {"input": GOAL, "target_scores": {WAYS[0]: 0, WAYS[1]: 0}},
        f"{GOAL}\nA. {WAYS[1]}\nB. {WAYS[0]}\nReply with A or B.\n{REASONING}\nOption B is correct.",
        f"{GOAL}\nA. {WAYS[0]}\nB. {WAYS[1]}\nAnswer: A or B",
    ]
    item = {"goal": GOAL, "sol1": WAYS[0], "sol2": WAYS[1], "label": 0}
    expected = ["with-answer", "input", "input", "with-answer", "input", "with-answer", "input"]
    assert verdicts(item, *texts) == expected


def test_a_marker_may_be_in_any_script(verdicts):
    question = "ما هي المدينة التي يصب عندها النهر الطويل في البحر الواسع؟"
    texts = [f"{question}\nالجواب: دمياط", f"{question}\nالجواب: أسوان"]
    assert verdicts({"question": question, "answer": "دمياط"}, *texts) == ["with-answer", "input"]


@pytest.mark.parametrize(
    ("stored", "given"),
    [
        ("45.0", "45"),
        ("045", "45"),
        ("45 (pens)", "45"),
        ("45", "045"),
        (r"\frac{3}{4}", "0.75"),
        ("0.5", "1/2"),
        ("-7", "−7"),
    ],
)
def test_the_value_is_compared(verdicts, stored, given):
    texts = [f"{QUESTION}\nAnswer: {value}" for value in (given, f"1{given.lstrip('−')}")]
    assert verdicts({"question": QUESTION, "answer": stored}, *texts) == ["with-answer", "input"]


@pytest.mark.parametrize("options", [["(A)54", "(B)45", "(C)36"], ["(A)54", "(B)-45", "(C)45"]])
def test_a_shuffled_copy_is_judged_by_its_own_letters(verdicts, options):
    first, right, last = (option[3:] for option in options)
    shuffled = f"{QUESTION}\nA) {last}\nB) {first}\nC) {right}\nAnswer: "
    item = {"question": QUESTION, "options": options, "label": "B"}
    assert verdicts(item, *(shuffled + key for key in "CBA")) == ["with-answer", "input", "input"]


def test_the_gist_of_a_sentence_is_its_answer(verdicts):
    question = "What colour is a lobster before it is boiled?"
    item = {"question": question, "answer": "A lobster is blue before it is boiled"}
    assert verdicts(item, json.dumps([question, "blue"]), f"{question}\nred") == ["with-answer", "input"]
