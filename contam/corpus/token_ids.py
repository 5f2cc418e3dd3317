"""Turn token ids back into text, with the tokeniser that a user names."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from contam.errors import needs_extra

NEEDS_TOKENIZER = "token ids, and no text. Give the tokeniser that made them with --tokenizer"


def decode_ids(tokenizer: str, ids: Sequence[int]) -> str:
    return str(load_tokenizer(tokenizer).decode(list(ids)))


@cache
def load_tokenizer(name: str) -> Any:
    with needs_extra("tokens"):
        from tokenizers import Tokenizer

    return Tokenizer.from_file(name) if Path(name).is_file() else Tokenizer.from_pretrained(name)
