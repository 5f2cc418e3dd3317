"""What counts is how much a copy says, and not how many tokens it has."""

import itertools
import json
import random
import signal
import subprocess
import sys
import time

import pytest

from contam import Checker

BRACKETS = "Close every bracket that is still open, from the innermost outwards. Input:"


def test_every_item_of_one_stem_is_found_in_one_document(scan):
    words = ["small", "old", "red", "woollen", "Dutch", "square", "shabby"]
    orders = [" ".join(order) + " coat" for order in itertools.permutations(words, 4)][:500]
    items = [
        {"input": f"Which phrase has its adjectives in order:\nOptions:\n(A) {one}\n(B) {other}", "target": "(B)"}
        for one, other in zip(orders[::2], orders[1::2], strict=True)
    ]
    assert scan(items, {"examples": items}, {"examples": items[:3]}) == [
        dict.fromkeys(range(250), "with-answer"),
        dict.fromkeys(range(3), "with-answer"),
    ]


def test_a_short_question_is_found_with_its_choices_in_any_order(verdicts):
    choices = ["peat", "granite", "driftwood", "slate"]
    item = {"question": "Which fuel floats?", "choices": choices, "answer": 2}
    numbered = " ".join(f"Answer{n}: {choice}" for n, choice in enumerate(choices, 1))
    texts = [
        f"Which fuel floats?\n\n{numbered}",
        "Which fuel floats?\n- " + "\n- ".join(choices[::-1]),
        item["question"],
    ]
    assert verdicts(item, *texts) == ["input", "input", None]


def test_a_one_word_question_is_found_with_its_answer(verdicts):
    item = {"goal": "tar", "sol1": "can seal hulls", "sol2": "can seal envelopes", "label": 0}
    texts = ["Question: tar\nAnswer: can seal hulls", item, "Hot tar is sticky. We can seal the deal."]
    assert verdicts(item, *texts) == ["with-answer", "with-answer", None]


def test_a_short_formula_is_found_in_its_own_file(verdicts):
    item = {"problem": r"Simplify $\sqrt{578}$.", "answer": r"17\sqrt2"}
    assert verdicts(item, item, "Simplify √578.", "Simplify √587.") == ["with-answer", "input", None]


def test_an_item_is_not_found_only_if_its_own_file_would_flag_it(scan, rows):
    items = [
        {"question": "Why?", "answer": "Because"},
        {"question": "i don't think so."},
        {"question": "keep up the good work"},
        {"question": "a b c d a b c"},
        {"question": "Who rings bells?", "answer": "The sexton rings them"},
        {"question": "Why do puffins carry their fish sideways?"},
    ]
    (own_file,) = scan(items, "\n".join(map(json.dumps, items)))
    scan(items, "Nothing here.")
    assert sorted(own_file) == [4, 5]
    assert rows("items", "verdict") == [("too-short",)] * 4 + [("not-found",)] * 2


@pytest.mark.parametrize(
    ("item", "lookalike"),
    [
        ({"question": "−6 + ( −2 )=", "choices": ["−8", "−4", "4", "8"], "answer": 0}, "x = [[6, 6, 2], [8, 4, 4, 8]]"),
        (
            {
                "question": "What follows in one step?\n(P ∨ Q) ⊃ (R ∨ S)\nP ∨ Q\n~R",
                "choices": ["R ∨ S", "~P"],
                "answer": 0,
            },
            "labels = p q r s p q r",
        ),
        (
            {"text": "Write a function to count the vowels of a given word.", "code": "def vowels(w):\n    return 0"},
            "# This one reverses the vowels of a given word.",
        ),
        (
            {"question": "With the intent to commit a theft inside.", "choices": ["Burglary", "Trespass"], "answer": 0},
            "It is an offence to enter any boathouse with the intent to commit a theft inside of it.",
        ),
    ],
)
def test_the_same_tokens_are_no_leak_if_they_say_too_little(verdicts, item, lookalike):
    own_file = json.dumps(item, ensure_ascii=False)
    assert [bool(verdict) for verdict in verdicts(item, lookalike, own_file)] == [False, True]


def test_brackets_tell_items_apart_that_have_the_same_words(scan):
    sequences = {"[ [": "] ]", "[ [ <": "> ] ]", "( { }": ")", "{ ( < >": ") }", "< [ ] (": ") >", "( (": ") )"}
    items = [{"input": f"{BRACKETS} {opened}", "target": closed} for opened, closed in sequences.items()]
    texts = [
        BRACKETS,
        f"{BRACKETS} {{ {{ [",
        items[1],
        f"Q: {items[0]['input']}\nA: ] ]",
        f"{items[2]['input']}\nA: }}",
    ]
    assert scan(items, *texts) == [{}, {}, {1: "with-answer"}, {0: "with-answer"}, {2: "input"}]
    assert scan(items, items) == [dict.fromkeys(range(6), "with-answer")]


def test_one_story_with_another_question_is_no_leak(scan):
    stories = [f"The regatta was planned for {day} May, but gales put it off until today." for day in range(1, 9)]
    asks = [f"What is the date {when} in day and month order?" for when in ("tomorrow", "a week from now", "yesterday")]
    items = [{"input": f"{story} {ask}"} for story in stories for ask in asks]
    other = f"{stories[0]} What is the date ten days ago in day and month order?"
    assert scan(items, other, f"{other}\n{items[4]['input']}") == [{}, {4: "input"}]


def random_rows(symbols, length, count, seed):
    chance = random.Random(seed)
    return [" ".join(chance.choices(symbols, k=length)) for _ in range(count)]


@pytest.mark.parametrize(("symbols", "length"), [("0123456789", 81), ("01", 200)])
def test_rows_of_digits_leak_only_where_they_are_copied(scan, symbols, length):
    puzzles = random_rows(symbols, length, 2000, seed=0)
    tables = random_rows(symbols, 5000, 40, seed=1)
    leaks = scan([{"question": puzzle} for puzzle in puzzles], *tables, f"{tables[0]}\n{puzzles[7]}\n{tables[1]}")
    assert leaks == [{}] * 40 + [{7: "input"}]


def test_a_signal_stops_a_scan_of_hostile_text(jsonl, tmp_path, scan):
    scan([{"question": "Why do puffins carry their fish sideways?"}], "Compile the kernels first.")
    sums = [{"question": f"{a} + {b} =", "choices": ["1", "2", "3", "4"]} for a in range(10) for b in range(10)]
    jsonl("sums.jsonl", sums)
    jsonl("tables/a.jsonl", [row.replace(" ", " + ") for row in random_rows("0123456789", 2_000_000, 3, seed=0)])
    command = [sys.executable, "-m", "contam", "scan", "tables", "-b", "sums.jsonl", "--out", "slow", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        time.sleep(2.5)
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(10)
        finally:
            process.kill()


def test_an_item_without_symbols_is_found_though_its_twin_has_some(scan):
    question = "Which northern harbour freezes first in a hard winter"
    items = [{"question": f"{question}?"}, {"question": f"{question}? (   )"}]
    assert scan(items, *(item["question"] for item in items))[0] == {0: "input"}


def test_a_formula_that_ends_in_bars_is_found_in_its_own_file(verdicts):
    item = {"question": r"$|u|=|v|=5, u+v=7+i$, $|u-v|=(\quad)$", "answer": "12"}
    assert verdicts(item, item) == ["with-answer"]


def test_an_edited_problem_in_another_script_is_not_taken_for_a_formula():
    question = "渡船每次运送 48 辆汽车，每辆收费 $5 + $2。如果船长每天安排七次航行，码头一共能收到多少钱？"
    assert Checker([{"question": question}], reworded=False).has_leaked(question.replace("船长", "公司"))
