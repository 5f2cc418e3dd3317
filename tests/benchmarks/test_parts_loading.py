import json

import pytest

from contam.benchmarks.load import load_benchmark

BODY, ASK = "Mira had 12 floats on her line, and the gulls took 5 of them", "How many floats are left?"


def test_a_body_is_a_part_of_its_question(jsonl):
    (item,) = load_benchmark(jsonl("sums.jsonl", [{"Body": BODY, "Question": ASK, "Answer": 7.0}])).items
    assert (item.input, item.answers) == (f"{BODY}\n{ASK}", ("7.0",))


def test_prose_before_the_question_is_not_left_out_in_silence(contam, jsonl):
    path = jsonl("sums.jsonl", [{"setting": BODY, "question": ASK, "answer": 7}])
    assert "--input-field setting,question" in contam("benchmarks", path).stderr


def test_an_answer_is_found_inside_another_field(jsonl):
    record = {"prompt": [{"role": "user", "content": ASK}], "reward_model": {"style": "rule", "ground_truth": "7"}}
    assert load_benchmark(jsonl("sums.jsonl", [record])).items[0].answers == ("7",)


def test_one_missing_key_does_not_hide_the_layout_of_a_file_with_no_header(write):
    path = write("quiz.csv", "Which bird dives?,gull,gannet,B\nWhich fish leaps?,salmon,sole,n/a\n")
    assert [item.choices for item in load_benchmark(path).items] == [("gull", "gannet"), ("salmon", "sole")]


def test_a_range_of_ids_picks_a_split_and_cleaning_keeps_the_others(contam, jsonl, tmp_path):
    things = {3: "barnacles", 11: "moorings", 510: "lanterns", 511: "capstans"}
    tasks = [
        {"task_id": n, "text": f"Write a function to count the rusty {thing} in a harbour.", "code": "x"}
        for n, thing in things.items()
    ]
    path = jsonl("all.jsonl", tasks)
    jsonl("corpus/a.jsonl", [tasks[2]["text"], tasks[3]["text"]])

    assert [item.id for item in load_benchmark(f"mbpp={path}").items] == ["11", "510"]
    contam("scan", "corpus", "-b", f"mbpp={path}", "--out", "run")
    contam("clean", "benchmark", "run", "--out", "clean")
    assert [json.loads(line)["task_id"] for line in (tmp_path / "clean/all.jsonl").open()] == [3, 11, 511]


@pytest.mark.parametrize(
    ("name", "record", "expected"),
    [
        ("mt-bench", {"question_id": 81, "turns": [BODY, ASK]}, {"id": "81", "turns": (BODY, ASK)}),
        ("mt-bench", {"prompt_id": 5, "prompt": [BODY, ASK], "reference": ["7"]}, {"answers": ("7",)}),
        ("svamp", {"ID": "chal-1", "Body": BODY, "Question": ASK, "Answer": 7.0}, {"input": f"{BODY}\n{ASK}"}),
        ("aime25", {"problem": ASK, "answer": 7}, {"answers": ("7",)}),
        (
            "agieval",
            {"passage": BODY, "question": ASK, "options": ["(A)5", "(B)7"], "label": "B", "answer": None},
            {"context": BODY, "answers": ("(B)7",)},
        ),
        (
            "agieval",
            {"passage": None, "question": ASK, "options": None, "label": None, "answer": "7"},
            {"answers": ("7",)},
        ),
        (
            "agieval",
            {
                "query": f"Q: {ASK} Answer Choices: (A)5 (B)7\nA: the answer is",
                "choices": ["(A)5", "(B)7"],
                "gold": [1],
            },
            {"input": f"Q: {ASK}", "answers": ("(B)7",)},
        ),
        (
            "livecodebench",
            {"question_id": "9_A", "question_content": ASK, "starter_code": "def left(n):", "public_test_cases": "[]"},
            {"id": "9_A", "signature": "def left(n):", "tests": "[]"},
        ),
    ],
)
def test_a_built_in_spec_loads_its_published_shape(jsonl, name, record, expected):
    (item,) = load_benchmark(f"{name}={jsonl('copy.jsonl', [record])}").items
    assert {field: getattr(item, field) for field in expected} == expected
