import json
import random
import shutil
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import contam as api

HOSTILE = '=1+1 </textarea></script><script>window.owned=1</script><img src=x onerror="window.owned=1"> \' {{ 7*7 }}'
TAGGED = "The/DET old/ADJ ferry/NOUN leaves/VERB at/ADP dawn/NOUN and/CCONJ the/DET cook/NOUN waits/VERB ./PUNCT"


def sentence(seed, words=30):
    """Made-up words, so that no two sentences share any wording."""
    draw = random.Random(str(seed)).choice
    return " ".join("".join(draw("bdfgklmnprstvz") + draw("aeiou") for _ in range(3)) for _ in range(words))


class Client:
    def __init__(self, url):
        self.base, _, self.token = url.partition("?token=")

    def address(self, view, **arguments):
        return f"{self.base}{view}?{urlencode({'token': self.token} | arguments, doseq=True)}"

    def fetch(self, view, body=None, headers=(), status=200, **arguments):
        request = Request(self.address(view, **arguments), body and json.dumps(body).encode(), dict(headers))
        try:
            response = build_opener(ProxyHandler({})).open(request)
        except HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
        assert response.status == status, text
        return text

    def get(self, view, **arguments):
        return json.loads(self.fetch(f"api/{view}", **arguments))

    def decide(self, match, decision, **arguments):
        keys = {name: match[name] for name in ("item_key", "match_key")}
        return self.get("review", body=keys | {"decision": decision}, **arguments)


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """60 items: 0-29 are in `forum` with their answers, 30-39 in `blog`, 40-44 in part, and 45 in a hostile text."""
    folder = tmp_path_factory.mktemp("explored")
    items = [{"question": sentence(n), "answer": sentence(-n - 1, 4)} for n in range(60)]
    items[45]["question"] += HOSTILE
    documents = [
        *((f"Homework for Monday. {item['question']} Answer: {item['answer']}", "forum") for item in items[:30]),
        *((f"Here’s homework for Monday. {item['question']}", "blog") for item in items[30:40]),
        *((" ".join(item["question"].split()[:18]), "books") for item in items[40:45]),
        (f"{HOSTILE} {items[45]['question']} {TAGGED}", HOSTILE),
    ]
    (folder / "corpus").mkdir()
    for name, records in ("quiz", items), ("corpus/web", [{"text": t, "source": s} for t, s in documents]):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    api.build_index(folder / "corpus", out=folder / "index", workers=1)
    api.scan(folder / "index", folder / "quiz.jsonl", out=folder / "run", workers=1)
    api.find_labels(folder / "index", "ud-pos", out=folder / "run", workers=1)
    return folder


@pytest.fixture
def given(made, contam):
    """The index, and a copy of the run in the working folder."""
    shutil.copytree(made / "run", "run")
    return [str(made / "index"), "run"]


@pytest.fixture
def client(given):
    with api.serve(given) as explorer:
        yield Client(explorer.url)


@pytest.fixture
def text():
    return type("Text", (), {"sentence": staticmethod(sentence), "hostile": HOSTILE})


@pytest.fixture
def client_of():
    return Client
