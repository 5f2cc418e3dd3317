"""What the usual names of a record's fields say about them."""

import re
from functools import lru_cache

TEXT = ("text", "raw_content")  # a document's own text, which comes first

# Chat and instruction sets. Their fields are read in this order, whatever a record's own.
CONVERSATIONS = ("messages", "conversations", "conversation")
REPLIES = ("completion", "response", "output", "chosen", "rejected")
CHAT = ("system", "instruction", "input", "prompt", *CONVERSATIONS, *REPLIES)

# Under these, even a number is read: it shows that a question stands with its answer.
ANSWERS = frozenset(
    ("answer", "answers", "final_answer", "correct_answer", "gold", "ground_truth", "solution", "target")
)
# Under these, a string is read however short it is: with its neighbours it may be an item, or annotation.
CONTENT = ANSWERS | {
    *CHAT,
    *("question", "problem", "query", "choices", "options", "answerKey", "label"),
    *("tokens", "words", "tags", "pos_tags", "ner_tags"),
}
# These describe a record or a turn. A string under them is read only if it could hold an item by itself.
DESCRIPTIVE = frozenset(
    (
        *("id", "_id", "uuid", "idx", "tool_call_id", "url", "path", "file_path", "source", "source_domain"),
        *("meta", "metadata", "date", "timestamp", "created", "added", "language", "lang", "license", "split"),
        *("role", "from", "type", "name", "image", "image_url", "input_audio"),
    )
)
# Under these, a list of whole numbers is token ids.
TOKEN_IDS = frozenset((*TEXT, "input_ids", "token_ids", "tokens", "ids", "input_tokens", "content"))


@lru_cache(4096)
def plain(name: str) -> str:
    """Drop what people vary in a name: letter case, and spaces or hyphens for underscores."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def distinct(columns: list[str]) -> list[str]:
    """Give a name that comes again the number of its column, so that a record keeps every cell."""
    names: dict[str, None] = {}
    for number, name in enumerate(columns, 1):
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
