"""A part that identifies an item is a leak on its own. A part that does not is none."""

import json
import random
import textwrap

import pytest

DESCRIPTION = (
    "Given the heights of the tide at each hour, return how many hours the causeway stays dry. It floods above "
    "the given limit, and drains an hour after the water falls."
)
HEADER = "def dry_hours(heights, limit):\n"
PROMPT = f'{HEADER}    """{DESCRIPTION}\n    >>> dry_hours([1, 5, 2, 1], 3)\n    2\n    """\n'
SOLUTION = (
    "    draining = False\n    dry_count = 0\n    for tide_height in heights:\n"
    "        flooded = tide_height > limit\n        if not flooded and not draining:\n"
    "            dry_count += 1\n        draining = flooded\n    return dry_count\n"
)
TESTS = (
    "def check(candidate):\n    assert candidate([1, 5, 2, 1], 3) == 2, 'neap tide at dawn'\n"
    "    assert candidate([], 3) == 0, 'empty almanac'\n    assert candidate([9, 9], 3) == 0, 'equinox storm surge'\n"
    "    assert candidate([0, 0, 0], 3) == 3, 'drought exposes the sandbanks'\n"
)
TASK = {"prompt": PROMPT, "canonical_solution": SOLUTION, "test": TESTS}
COMMENT = textwrap.indent(textwrap.fill(DESCRIPTION, 60), "// ")
JAVA = (
    f"{COMMENT}\n// >>> dryHours(List.of(1, 5), 3)\npublic static int dryHours(List<Integer> heights, int limit) {{\n"
)
PASSAGE = (
    "The mill at Brackwater was raised in 1742 by a widow named Orla Tennant, who had inherited the weir and little "
    "else. It ground oats for nine parishes until the great flood, after which her grandson turned it to sawing larch "
    "for the shipyards downstream. The wheel was taken for scrap in 1916."
)
OTHER_PASSAGE = (
    "Councillor: our ferry has lost money in every year since the bridge opened, so we ought to sell it at once. "
    "Nobody who owns a car will miss it, and the bus crosses the bridge twice an hour in summer and winter alike."
)


def lettered(choices):
    return "".join(f"\n({letter}) {choice}" for letter, choice in zip("ABCDE", choices, strict=False))


def test_each_part_of_a_task_that_identifies_it_is_a_leak(verdicts, rows):
    texts = [DESCRIPTION, JAVA, f"/**\n * {DESCRIPTION}\n */", HEADER + SOLUTION, SOLUTION, TESTS, HEADER]
    assert verdicts(TASK, *texts) == ["input", "input", "input", "with-answer", "with-answer", "input", None]
    assert [parts for (parts,) in rows("matches", "parts")][::3] == [["description"], ["solution"]]


def test_a_line_of_solution_is_a_leak_only_under_its_signature(verdicts):
    header = "def spare_berths(harbour_berths, moored_boats):\n"
    task = {
        "prompt": f'{header}    """Say how many berths are left for visiting yachts tonight."""\n',
        "canonical_solution": "    return max(0, harbour_berths - len(moored_boats))\n",
    }
    assert verdicts(task, task["canonical_solution"], header + task["canonical_solution"]) == [None, "with-answer"]


@pytest.mark.parametrize(
    ("text", "is_own"),
    [
        (PROMPT + SOLUTION, True),
        (json.dumps({"prompt": PROMPT, "test": TESTS, "code": SOLUTION}), True),
        (PROMPT + "    return sum(max(pair) <= limit for pair in zip([0, *heights], heights))\n", False),
        (JAVA + "    int count = 0;\n    for (int height : heights) count += height > limit ? 0 : 1;\n}", False),
        (
            f"/// {DESCRIPTION}\nfn dry_hours(h: Vec<i32>, l: i32) -> usize {{\n    h.len() - wet(h, l)\n}}",
            False,
        ),
        (f'"""\n{DESCRIPTION}\n```\n> dry(1)\n```\n"""\nfunction dry(h, l)\n    count(<=(l), h)\nend', False),
        (json.dumps({"prompt": PROMPT, "test": TESTS, "completion": "    return len(heights) - 2\n"}), False),
        (f"{DESCRIPTION}\nSure!\n```js\nconst dryHours = (h, l) => h.filter(x => x <= l).length;\n```", False),
        (PROMPT + "    pass\n\n\ndef other(x):\n    return x + 1\n", None),
        (PROMPT + "    # your code here\n    raise NotImplementedError()\n" + TESTS, None),
        (
            JAVA + "    return 0; // TODO\n}\npublic static void main(String[] a) {\n    int x = dryHours(a, 3);\n}",
            None,
        ),
        (json.dumps({"prompt": PROMPT, "test": TESTS}) + json.dumps({"code": "def f(x):\n    return x + 1"}), None),
    ],
)
def test_any_real_solution_is_an_answer_and_a_stub_is_not(verdicts, rows, text, is_own):
    assert verdicts(TASK, text) == ["input" if is_own is None else "with-answer"]
    assert rows("matches", "own_answer") == [(is_own,)]


def test_a_port_of_a_one_line_task_leaks_and_its_twin_does_not(verdicts):
    task = {
        "text": "Write a python function to count the odd digits in a given list.",
        "code": "def count_digits(values):\n    return sum(value % 2 for value in values)",
    }
    port = "/// Write a function to count the odd digits in a given vector.\nfn count_digits(values: Vec<u8>) {"
    twin = "# Write a python function to count the even digits in a given list.\ndef count_digits(values):"
    assert verdicts(task, port, twin) == ["input", None]


def test_a_problem_leaks_without_its_drawing(verdicts):
    words = "Two tangent circles of radius $7$ sit inside a kite, as shown. Find the area of the shaded region."
    drawing = "[asy] " + " ".join(f"draw(circle(({n},{n * 3}),7),dashed);" for n in range(20)) + " [/asy]"
    problem = {"problem": words.replace("shown. ", f"shown. {drawing} "), "answer": "98"}
    assert verdicts(problem, words, drawing, problem["problem"]) == ["input", None, "input"]


def test_a_first_turn_leaks_and_a_stock_second_one_does_not(verdicts):
    turns = ["Draft a polite note asking a neighbour to move their canoe off our jetty.", "Now make it shorter."]
    assert verdicts({"turns": turns}, *turns) == ["input", None]


def test_a_question_and_its_answer_leak_without_the_haystack(verdicts):
    chance = random.Random(0)
    haystack = " ".join(
        f"The {chance.choice(PASSAGE.split())} was {chance.choice(PASSAGE.split())}." for _ in range(400)
    )
    question = "What is the secret word that opens the boathouse?"
    item = {"input": f"{haystack}\n\n{question}", "answer": "marmalade"}
    assert verdicts(item, f"{question}\nAnswer: marmalade", haystack) == ["with-answer", None]


def test_a_blank_that_is_filled_rightly_gives_the_answer(verdicts):
    sentence = "Ingrid borrowed the oars from Pavel since _ had snapped both."
    item = {"sentence": sentence, "option1": "Ingrid", "option2": "Pavel", "answer": "Ingrid"}
    texts = [sentence.replace("_", name) for name in ("Ingrid", "Pavel", "_")]
    assert verdicts(item, *texts) == ["with-answer", "input", "input"]


@pytest.mark.parametrize("is_apart", [True, False])
def test_short_questions_leak_beside_their_shared_passage(scan, is_apart):
    questions = [
        "Who built the mill?",
        "When was it built?",
        "What did it grind?",
        "Who sawed the larch?",
        "Was it sold later?",
    ]
    items = [
        {"passage": PASSAGE, "question": one} if is_apart else {"question": f"{PASSAGE} {one}"} for one in questions
    ]
    page, alone, bare = scan(items, "\n".join([PASSAGE, *questions]), PASSAGE, "\n".join(questions))
    assert (page, alone, bare) == (dict.fromkeys(range(5), "input"), {}, {})


def test_a_problem_leaks_without_the_distraction_of_each_version(scan):
    facts, ask = "A cooper makes 14 barrels a week and sells 9 of them.", "How many barrels has he left after 6 weeks?"
    asides = [
        "His cat is 4 years old.",
        "It rained on 3 days.",
        "His aunt owns 7 goats.",
        "The inn has 12 beds.",
        "Hops cost 5 pence.",
        "A mile off stand 2 oaks.",
    ]
    items = [{"question": f"{facts} {aside} {ask}", "answer": "30"} for aside in asides]
    assert scan(items, f"{facts} {ask}") == [dict.fromkeys(range(6), "input")]


def test_a_long_item_in_pieces_is_partial_with_its_coverage_over_the_corpus(scan, rows):
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfglmnprst", k=6)) for _ in range(1800)]
    scan([{"question": " ".join(words)}], *(" ".join(words[at : at + 360]) for at in range(0, 1800, 360)))
    assert rows("items", "verdict", "coverage", "corpus_coverage") == [("partial", 0.2, 1.0)]


@pytest.mark.parametrize("is_apart", [True, False])
def test_a_stock_question_or_a_passage_alone_is_no_leak(verdicts, rows, is_apart):
    question = "Which one of the following most weakens the argument above?"
    choices = ["The weir was built later.", "Oats were never grown nearby.", "Larch rots in brackish water."]
    others = ["The bridge closes in gales.", "Few islanders own cars.", "The bus is often late."]
    fields = {"passage": PASSAGE, "question": question} if is_apart else {"question": f"{PASSAGE}\n{question}"}
    texts = [
        f"{OTHER_PASSAGE}\n{question}{lettered(others)}",
        f"{PASSAGE}\nWho took the wheel away?{lettered(others)}",
        f"{PASSAGE}\n{question}{lettered(choices)}",
        f"{question}{lettered(choices)}",
    ]
    assert verdicts(fields | {"choices": choices, "answer": 0}, *texts) == [None, None, "input", "input"]
    assert rows("contexts", "line") == [(2,), (3,)]


def test_a_question_after_another_passage_with_another_answer_is_no_leak(verdicts):
    question = "In which year was the building sold to its second owner?"
    item = {"context": PASSAGE, "question": question, "answer": "1801"}
    texts = [f"{OTHER_PASSAGE}\n{question}\nAnswer: 1987", f"{PASSAGE}\n{question}\nAnswer: 1801"]
    assert verdicts(item, *texts) == [None, "with-answer"]


def test_the_preview_shows_the_parts(contam, jsonl):
    preview = json.loads(contam("benchmarks", jsonl("tasks.jsonl", [TASK | {"stars": 3}]), "--json").stdout)
    parts = {part["part"]: part["text"] for part in preview["shown"][0]["parts"]}
    assert list(parts) == ["signature", "description", "examples", "solution", "tests"]
    assert (parts["description"].strip(), preview["unused_fields"]) == (DESCRIPTION, ["stars"])
    assert "description Given the heights" in contam("benchmarks", "tasks.jsonl").stdout


def test_changed_tests_cause_a_rescan(scan):
    assert scan([TASK | {"test": "assert True"}], TESTS) == [{}]
    assert scan([TASK], TESTS) == [{0: "input"}]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"Tides matter.\n{PROMPT}{SOLUTION}\n{TESTS}\nSo does wind.", ["Tides matter", "So does wind"]),
        (f"Tides matter.\n{PROMPT}    return len(heights) - 2\n", None),
        (f"Tides matter.\n{JAVA}}}\n", None),
        (f"Tides matter.\n{PROMPT}{SOLUTION}\nassert dry_hours([7], 1) == 0\n", None),
    ],
)
def test_cutting_takes_a_task_with_its_solution_and_tests_or_drops_the_document(scan, contam, tmp_path, text, left):
    scan([TASK], text)
    contam("clean", "corpus", "run", "--out", "clean", "--mode", "cut")
    kept = [json.loads(line)["text"] for line in (tmp_path / "clean/a.jsonl").read_text().splitlines()]
    assert [
        [" ".join(line.replace(".", "").split()) for line in one.split("\n") if any(map(str.isalnum, line))]
        for one in kept
    ] == ([left] if left else [])


def test_cutting_takes_the_choices_and_every_statement_of_the_answer(scan, contam, tmp_path):
    choices = ["the gallery", "the lens", "the vent"]
    question = "Which part of a lighthouse bends the lamp's light into one narrow beam?"
    scan(
        [{"question": question, "choices": choices, "answer": 1}],
        f"Hello. {question}{lettered(choices)}\nAnswer: B\nGT: B\nBye.",
    )
    contam("clean", "corpus", "run", "--out", "clean", "--mode", "cut")
    assert json.loads((tmp_path / "clean/a.jsonl").read_text())["text"].split() == ["Hello.", "Bye."]
