import json

import pytest

import contam as api

QUESTIONS = [
    "A ferry carries 48 cars on each crossing and makes 7 crossings a day. How many cars does it carry?",
    "Marta keeps nineteen hives behind the old orchard wall, and each yields eleven jars of honey in a good summer. "
    "She sells two thirds of the jars at the Saturday market. How many jars remain in her pantry?",
]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def items():
    return [{"question": question, "answer": answer} for question, answer in zip(QUESTIONS, ["336", "70"], strict=True)]


@pytest.fixture
def quiz(tmp_path, items):
    (tmp_path / "quiz.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    return "quiz.jsonl"


@pytest.fixture
def checker(quiz):
    return api.Checker(quiz)


@pytest.fixture
def texts():
    """Of each fifty, the 4th has an item with its answer, the 11th a bare item, and the 21st part of one."""
    texts = [f"Café diary, day {day}: it rained again, and nobody came to see the boats." for day in range(150)]
    for first in range(0, len(texts), 50):
        texts[first + 3] = f"Héllo. {QUESTIONS[0]} Answer: 336"
        texts[first + 10] = QUESTIONS[1]
        texts[first + 20] = QUESTIONS[1][:135]
    return texts


@pytest.fixture
def records(texts):
    return [{"id": f"d{n}", "text": text, "source": "ab"[n % 2], "score": n / 2} for n, text in enumerate(texts)]
