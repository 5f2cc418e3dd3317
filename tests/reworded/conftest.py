import pytest

PROBLEMS = [
    (
        "Marisol keeps 14 beehives on her lavender farm. Each hive yields 36 jars of honey in summer, and she sells "
        "every jar to the village bakery for $9. How much money does Marisol earn from the honey?",
        "4536",
    ),
    (
        "A lighthouse keeper named Osric climbs 217 steps twice a night to trim the wick. In a fortnight of 14 nights, "
        "how many steps does Osric climb on his way up to the lantern?",
        "6076",
    ),
    (
        "Thandiwe knits 3 scarves from 750 grams of alpaca wool. A market stall orders 42 scarves for the winter fair. "
        "How many grams of wool must Thandiwe spin for the order?",
        "10500",
    ),
    (
        "The Bramblewick orchestra rents 18 violins at $27 a month and 6 cellos at $55 a month. What does the "
        "orchestra pay for its instruments over a season of 8 months?",
        "6528",
    ),
    ("What is it?", "a thing"),
]


@pytest.fixture
def problems(jsonl):
    """Write quiz.jsonl, of four word problems and one item that says nothing, and return its questions."""
    jsonl("quiz.jsonl", [{"question": question, "answer": answer} for question, answer in PROBLEMS])
    return [question for question, _ in PROBLEMS]


@pytest.fixture
def rewordings():
    """The first two problems in other words."""
    return [
        "On the lavender farm that Marisol owns there are fourteen beehives, and every one produces 36 honey jars over "
        "the summer. If a bakery in the village pays her $9 per jar, what are Marisol's earnings?",
        "To trim the lantern's wick, Osric the lighthouse keeper goes up 217 steps two times each night. What is the "
        "number of steps that he ascends over a fortnight, which is 14 nights?",
    ]


@pytest.fixture
def scan(contam, jsonl, rows):
    """Scan texts for quiz.jsonl, and return the line, item and verdict of each match."""

    def run(texts, *options, status=0):
        jsonl("corpus/a.jsonl", texts)
        run.result = contam(
            "scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--workers", 1, *options, status=status
        )
        return rows("matches", "line", "item", "verdict")

    return run
