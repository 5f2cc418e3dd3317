import html
import json
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contam.benchmarks.item import Item
from contam.corpus.batch import Batch
from contam.finders.overlap.copies import strongest
from contam.finders.overlap.matcher import Matcher

QUESTION = (
    "A beekeeper has 14 hives on the hill. Each hive gives 9 jars of honey, and she keeps 16 jars for the "
    "winter. How many jars doesn't she keep, if she sells all the rest at the market?"
)
WORKING = "The hives give 14 * 9 = 126 jars in all, and 126 - 16 = 110 of them are left over.\n#### 110"
SUM = Item("sum", 0, QUESTION, answers=(WORKING, "110"))
STEM = "Which part of a lighthouse bends the lamp's light into one narrow beam that ships can see?"
CHOICES = ("the gallery", "the lens", "the vent", "the storm panes")
QUIZ = Item("quiz", 0, STEM, CHOICES, ("the lens",))
LISTED = f"{STEM}\nA) the gallery\nB) the lens\nC) the vent\nD) the storm panes"
PROSE = "The harbour office opens at eight and closes when the last boat is in. "


def judge(text, *items):
    found = Matcher([items]).copies(Batch.of([text]))
    return {items[copy.item].id: copy.verdict() for _, _, copies in found for copy in strongest(copies)}


@pytest.mark.parametrize(
    "disguise",
    [
        lambda text: textwrap.fill(text, 30),
        lambda text: text.replace(". ", ".\n\n"),
        lambda text: PROSE * 300 + text + "\n" + PROSE * 300,
        lambda text: text.upper().replace("'", "’").replace(" ", "\u00a0"),
        lambda text: text.replace("n't", " n't").replace(".", " ."),
        lambda text: json.dumps({"row": json.dumps(text)}),
        lambda text: "".join(f"<p><em>{html.escape(part)}</em></p>" for part in text.split(", ")),
        lambda text: f'<meta name="description" content="{html.escape(text)}">',
        lambda text: textwrap.indent(textwrap.fill(text, 40), "// "),
        lambda text: "\n".join(f"{n} {line}" for n, line in enumerate(textwrap.wrap(text, 40), 201)),
        lambda text: text.replace("hives", "hi\u200bves").replace("e", "ｅ"),
        lambda text: text.replace("honey, ", f"honey,\n{PROSE * 3}\n"),
    ],
)
def test_wrapping_hides_neither_question_nor_answer(disguise):
    assert judge(disguise(f"{QUESTION}\n{WORKING}"), SUM) == {"sum": "with-answer"}
    assert judge(disguise(QUESTION), SUM) == {"sum": "input"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("{q} 110", "with-answer"),
        ('"{q}",110', "with-answer"),
        ("{q}\nA: 110", "with-answer"),
        (
            "{q}\nWe multiply, take away what she keeps, and check it twice over to be sure. So the answer is 110.",
            "with-answer",
        ),
        ("{q}\nMultiply and then subtract what is kept for the cold months, giving $\\boxed{{110}}$", "with-answer"),
        ("Answer: 110\nQuestion: {q}", "with-answer"),
        ("110,{q}", "with-answer"),
        ("[INST] {q} [/INST] 110", "with-answer"),
        ("{w}\n\n{q}", "with-answer"),
        ("{q}\nAnswer: 111", "input"),
        ("{q}\nAnswer: -110", "input"),
        ("{q}\nAnswer: 110.5", "input"),
        ("{q}\n110. The next exercise is harder.", "input"),
        ("110. {q}", "input"),
        ("{q}\n" + PROSE * 3 + "Room 110 is upstairs.", "input"),
        ("{q}\nQuestion 2: What is 100 plus 10?\nAnswer: 110", "input"),
        ("{q}\n" + PROSE * 100 + "{w}", "with-answer"),
        ("{q}\n" + PROSE * 400 + "{w}", "input"),
    ],
)
def test_an_answer_counts_only_beside_its_question(text, verdict):
    assert judge(text.format(q=QUESTION, w=WORKING), SUM) == {"sum": verdict}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (STEM, "input"),
        (LISTED, "input"),
        (f"{STEM}\nSolution 1: the lens\nSolution 2: the vent", "input"),
        (
            json.dumps(
                {
                    "stem": STEM,
                    "choices": [{"text": c, "label": str(n)} for n, c in enumerate(CHOICES, 1)],
                    "answerKey": "2",
                }
            ),
            "with-answer",
        ),
        (f"Which way is north?\nA) up\nB) left\nAnswer: B\n{LISTED}", "input"),
        (f"{STEM}\nB:\n\nA second speaker goes on.", "input"),
        (f"{STEM}\n- [ ] the vent\n- [x] the lens\n- [ ] the gallery", "with-answer"),
        (f"{LISTED}\nAnswer: C", "input"),
        (f"{LISTED}\nAnswer: C. It is not the lens.", "input"),
        (f"Answer: B\n{LISTED}\nAnswer: C", "input"),
        (LISTED.replace("\nA)", "\nAnswers:\nA)"), "input"),
        (LISTED.replace("\n", "\n* "), "input"),
        (f"{STEM}\nA) a balcony\nB) the lens\nC) an air hole", "input"),
        (f"{STEM}\nA) the lens\nB) the vent\nC) the gallery\nAnswer: B", "input"),
        (json.dumps({"question": STEM, "choices": CHOICES}), "input"),
        (json.dumps({"choices": CHOICES, "question": STEM}), "input"),
        (f"{LISTED}\nAnswer: B", "with-answer"),
        (f"{LISTED}\nThe correct answer is (b).", "with-answer"),
        (f"{LISTED}\nAnswer: the lens", "with-answer"),
        (f"Answer: B\n{LISTED}", "with-answer"),
        (LISTED.replace("the lens", "the lens ✓"), "with-answer"),
        (f"{STEM}\nA) the lens\nB) the vent\nC) the gallery\nAnswer: A", "with-answer"),
        (f"{STEM}\nThe lens.", "with-answer"),
        (f"{STEM},{','.join(CHOICES)},B\nWhich is correct?", "with-answer"),
        (json.dumps({"question": STEM, "choices": CHOICES, "answer": 1}), "with-answer"),
        (json.dumps({"answerKey": "B", "choices": CHOICES, "question": STEM}), "with-answer"),
    ],
)
def test_choices_give_nothing_away_but_a_key_does(text, verdict):
    assert judge(text, QUIZ) == {"quiz": verdict}


@pytest.mark.parametrize(
    "choices",
    [
        ("II only", "I and II only"),
        ("1", "-1"),
        ("True, False", "False, True", "True, True"),
        tuple(f"{PROSE}Then wipe the glass with a {cloth} cloth" for cloth in ("dry", "wet")),
    ],
)
def test_a_wrong_choice_that_resembles_the_right_one_is_no_answer(choices):
    item = Item("x", 0, STEM, choices, choices[:1])
    listed = "".join(f"\n{label}) {choice}" for label, choice in zip("ABC", choices, strict=False))
    texts = [f"{STEM}\nAnswer: {choices[1]}", STEM + listed, f"{STEM}\nAnswer: {choices[0]}", f"{STEM}{listed}\nKey: A"]
    assert [judge(text, item)["x"] for text in texts] == ["input", "input", "with-answer", "with-answer"]


def test_a_key_that_spells_out_the_first_choice_is_not_taken_for_it():
    record = json.dumps({"answer": CHOICES[0], "choices": CHOICES, "question": STEM})
    assert judge(record, Item("x", 0, STEM, CHOICES, CHOICES[:1])) == {"x": "with-answer"}


def test_a_short_question_must_be_whole():
    item = Item("short", 0, "Why do puffins carry their fish sideways in spring?", answers=("To hold more",))
    assert judge("Why do puffins carry their fish sideways in spring", item) == {"short": "input"}
    assert judge("Why do puffins carry their\n17 fish sideways in spring", item) == {"short": "input"}
    assert judge("Why do puffins carry their fish sideways in winter", item) == {}
    assert judge("Why do gannets carry their fish sideways in spring", item) == {}


def test_a_stock_question_needs_its_choices():
    item = Item("stock", 0, "Which of the following statements is true?", CHOICES, ("the lens",))
    assert judge(f"{item.input}\nA) Tides are daily\nB) Salt floats\nAnswer: B", item) == {}
    assert judge(LISTED.replace(STEM, item.input), item) == {"stock": "input"}


def test_a_tiny_input_is_sought_with_its_answer_or_choices():
    answered = Item("a", 0, "Who rings bells?", answers=("The sexton rings them",))
    chosen = Item("b", 1, "boil beets", ("in salted water", "in a paper bag"), ("in salted water",))
    assert judge("Who rings bells? Nobody knows. And boil beets well.", answered, chosen) == {}
    assert judge("Q: Who rings bells?\nA: The sexton rings them.", answered, chosen) == {"a": "with-answer"}
    assert judge("boil beets\n1. in salted water\n2. in a paper bag", answered, chosen) == {"b": "input"}


def test_shared_wording_flags_nothing_but_a_whole_item_is_found():
    instruction = (
        "Read the short passage below with great care and then reply with just one word, giving no reasons at all. "
    )
    chance = random.Random(0)
    own = [" ".join(f"w{chance.randrange(10**6)}" for _ in range(2 if row == 0 else 6)) for row in range(50)]
    items = [Item(str(row), row, instruction + text) for row, text in enumerate(own)]
    assert judge(instruction * 2, *items) == {}
    assert judge(instruction + own[7], *items) == judge(own[7], *items) == {"7": "input"}
    assert judge(instruction + own[0], *items) == {"0": "input"}


def test_variants_of_one_story_are_told_apart_but_never_missed():
    instruction = "Read the short passage below with great care and then reply with one word. "
    stories = [f"{QUESTION} {PROSE}Was it {day}?" for day in ("Monday", "Tuesday", "Friday", "Sunday", "today", "May")]
    others = [" ".join(f"w{row}x{n}" for n in range(15)) for row in range(30)]
    items = [Item(str(row), row, instruction + text) for row, text in enumerate(stories + others)]
    assert judge(stories[2], *items) == {"2": "input"}
    assert judge(f"{instruction}{QUESTION} It was Friday.", *items) == {}


def test_a_long_template_in_the_middle_may_be_left_out():
    middle = " ".join(f"rule{number}" for number in range(150))
    halves = [[" ".join(f"{side}{row}x{n}" for n in range(10)) for side in "ab"] for row in range(10)]
    items = [Item(str(row), row, f"{first} {middle} {last}") for row, (first, last) in enumerate(halves)]
    assert judge(" ".join(halves[3]), *items) == judge(items[3].input, *items) == {"3": "input"}


def test_an_item_that_the_benchmark_repeats_is_no_template():
    items = [Item(str(row), row, QUESTION) for row in range(20)]
    assert set(judge(QUESTION.replace("14", "15"), *items).values()) == {"input"}


@pytest.mark.parametrize("symbols", ["01", "ACGT", "0123456789"])
def test_a_table_of_numbers_does_not_align_by_chance(symbols):
    chance = random.Random(0)
    item = Item("grid", 0, "Continue this row: " + " ".join(chance.choices(symbols, k=200)))
    assert judge(" ".join(chance.choices(symbols, k=20_000)), item) == {}
    assert judge(item.input[:100] + "x " + item.input[110:], item) == {"grid": "input"}


def test_a_quotation_inside_an_item_is_no_leak_of_it():
    item = Item("quoting", 0, f"{PROSE}{QUESTION}")
    assert judge(PROSE, item) == {}


@pytest.mark.parametrize(
    ("question", "other"),
    [
        (
            "一艘渡轮每次运送四十八辆汽车，每天往返七次。星期天只装一半，问这一天一共运送多少辆汽车？",
            "今天天气很好，我们一共买了多少辆汽车模型",
        ),
        (
            "灯台のランプは十二秒ごとに一回転します。真夜中から一時十五分までに何回転しますか。",
            "明日は一時十五分までに駅へ行きます",
        ),
        ("เรือข้ามฟากบรรทุกรถได้สี่สิบแปดคันต่อเที่ยววันหนึ่งบรรทุกได้กี่คัน", "วันนี้อากาศดีมากเราไปนั่งเรือข้ามฟากกัน"),
        ("नाव हर फेरे में अड़तालीस गाड़ियाँ ले जाती है, तो दिन में कितनी?", "नाव हर दिन नदी के पार जाती है"),
    ],
)
def test_other_scripts(question, other):
    item = Item("x", 0, question)
    assert judge(f"{other} {question} {other}", item) == {"x": "input"}
    assert judge(other * 3, item) == {}


@given(st.integers(30, 300), st.integers(0, 10**6))
def test_coverage_counts_the_words_that_survive_editing(length, seed):
    chance = random.Random(seed)
    words = ["w" + "".join("abcdefghij"[int(digit)] for digit in f"{number:03}") for number in range(length)]
    copy, lost = list(words), 0
    for at in range(chance.randrange(8), length, 8):
        copy[at] = chance.choice(["", "other", f"{words[at]} more words"])
        lost += words[at] not in copy[at]
    ((_, _, copies),) = Matcher([[Item("x", 0, " ".join(words))]]).copies(Batch.of([PROSE + " ".join(copy)]))
    assert [(one.aligned_tokens, one.coverage) for one in strongest(copies)] == [
        (length - lost, (length - lost) / length)
    ]


SCRAPS = [
    "a",
    "B",
    "1",
    "-1",
    "yes",
    "中",
    "the lens",
    "Answer",
    ":",
    ") ",
    "?",
    "\n",
    " ",
    " ",
    ",",
    "####",
    '"',
    "label",
    "*",
]
scraps = st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join)


@settings(max_examples=400)
@given(scraps, st.lists(scraps, max_size=4), scraps, st.lists(scraps, min_size=4, max_size=4))
def test_a_verbatim_copy_is_found_whatever_surrounds_it(answer, choices, other, around):
    items = [Item("x", 0, STEM, tuple(choices), (answer, *choices[:1])), Item("y", 1, other, tuple(choices), (answer,))]
    text = f"{around[0]} {STEM} {around[1]}{around[2].join(choices)}{around[3]}{other} {answer}"
    ((_, _, copies),) = Matcher([items]).copies(Batch.of([text]))
    assert strongest(copies)[0].verdict() in ("input", "with-answer")
    assert all(0 <= start < end <= len(text) for start, end in filter(None, (copy.answer for copy in copies)))


def test_choices_that_restate_the_input_are_still_only_a_list():
    choices = tuple(f"To patch a leaking rubber boot, use {thing}." for thing in ("flour", "a tyre patch"))
    item = Item("x", 0, "Patch a leaking rubber boot.", choices, choices[1:])
    assert judge(f"{item.input}\nA. {choices[0]}\nB. {choices[1]}", item) == {"x": "input"}


LOGIC = [
    Item(name, 0, text, answers=("True",))
    for name, text in {
        "long": "False or not not not False and True is",
        "tail": "not ( False and True ) is",
        "twin": "( not False ) and True is",
        "moved": "not False and ( True ) is",
    }.items()
]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Q: False or not not not False and True is\nA: True", {"long"}),
        ("Q: not ( False and True ) is\nA: True", {"tail"}),
        (html.escape(json.dumps({"input": "(not False) and True is", "target": "True"})), {"twin"}),
        ("not false and true is true", set()),  # without its brackets, it says too little
        ("False or not not not False and True is True\nnot ( False and True ) is True", {"long", "tail"}),
    ],
)
def test_a_short_item_is_no_leak_where_the_text_is_another_items(text, found):
    assert judge(text, *LOGIC) == dict.fromkeys(found, "with-answer")


def test_a_short_item_that_is_a_sentence_of_a_longer_one_leaks_with_it():
    short = Item("short", 0, "Which ferry leaves Tromsø harbour first?")
    longer = Item("longer", 1, f"Three boats are ready at dawn. {short.input}")
    assert judge(longer.input, short, longer) == {"short": "input", "longer": "input"}


@pytest.mark.parametrize(
    ("sum_there", "is_leak"),
    [
        ("(12 + 7) × 3 − 4", True),
        ("(12+7)*3-4", True),
        ("12 7 3 4", False),
        ("12 / 7 - 3 + 4", False),
        ("12 + 7 - 3 - 4", False),
    ],
)
def test_a_short_sum_with_other_operators_is_another_question(sum_there, is_leak):
    item = Item("sum", 0, "Work out the value of (12 + 7) * 3 - 4.")
    assert judge(f"Work out the value of {sum_there}.", item) == ({"sum": "input"} if is_leak else {})


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        ("7\nThe lamp was found to lose under 0.1% of its light each year.", "with-answer"),
        ("7\nIts reach depends on a) the height of the tower, b) the weather and c) the lens.", "with-answer"),
        ("4\nThe lamp was found to lose under 0.1% of its light each year.", "input"),
        ("7\n4\n1\n0", "input"),
    ],
)
def test_a_list_further_on_does_not_hide_the_choice_that_stands_alone(rest, verdict):
    item = Item(
        "quiz", 0, "How many of the eight lamps along the northern coast still burn oil?", ("0", "1", "4", "7"), ("7",)
    )
    assert judge(f"{item.input}\n{rest}", item) == {"quiz": verdict}


def test_a_short_item_that_only_interrupts_a_longer_one_still_leaks():
    short = Item("short", 1, "Which ferry leaves Tromsø harbour first?")
    text = QUESTION.replace("honey, ", f"honey, see {short.input} ")
    assert judge(text, SUM, short) == {"sum": "input", "short": "input"}
