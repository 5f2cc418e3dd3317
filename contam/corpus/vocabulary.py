"""Load the tokeniser that a user names, and say what each of its ids stands for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contam.errors import ContamError, needs_extra

Ids = NDArray[np.integer[Any]]
_FileFinder = Callable[[str], Path | None]

IGNORED_LABEL = -100  # the lowest number that stands among ids, for a place with no token

# The kinds of id. They are no enum, which NumPy takes longer to compare with than a short row takes to decode.
END_OF_TEXT = 0
NO_TEXT = 1  # padding, a masked label, or another special token
TEXT = 2
UNKNOWN = 3

_BELOW_ZERO = 1 - IGNORED_LABEL  # entries in a table of kinds
_USUAL_ENDS = ("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "[EOS]")
# A chat model names one of these as its end, but to split there would part a question from its answer.
_ENDS_OF_TURN = ("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>", "<|end|>")
_REMEDY = "Give --tokenizer a name on the Hub, a folder that holds a tokenizer.json, or that file."


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Call only `tokenizer`'s methods for one text: those for many start threads, which a forked worker must not."""

    tokenizer: Any
    size: int
    _kinds: NDArray[np.uint8]  # by id; the first and the last entry stand for all that lie beyond them

    def kinds(self, ids: Ids) -> NDArray[np.uint8]:
        return self._kinds.take(ids.astype(np.int64) + _BELOW_ZERO, mode="clip")


@cache
def load_vocabulary(name: str) -> Vocabulary:
    with needs_extra("tokens"):
        from tokenizers import Tokenizer

    try:
        path, find = _locate(name)
        tokenizer = Tokenizer.from_file(str(path))
        ends = _end_ids(tokenizer, find)
    except Exception as error:  # the library raises nothing narrower
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ContamError(f"{name}: cannot load this tokeniser ({cause}). {_REMEDY}") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    known = list(tokenizer.get_vocab().values())
    size = max(known, default=-1) + 1
    kinds = np.full(size, UNKNOWN, np.uint8)
    kinds[known] = TEXT
    kinds[list(_special_ids(tokenizer).values())] = NO_TEXT
    kinds[ends] = END_OF_TEXT
    negative = [NO_TEXT] * -IGNORED_LABEL
    return Vocabulary(tokenizer, size, np.concatenate([[UNKNOWN], negative, kinds, [UNKNOWN]]).astype(np.uint8))


def _locate(name: str) -> tuple[Path, _FileFinder]:
    """Return the tokeniser's file, and a way to find the files that configure it."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path / "tokenizer.json", partial(_in_folder, path)
    if path.is_file() or path.is_absolute() or path.suffix == ".json":
        return path, partial(_in_folder, path.parent)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "tokenizer.json")), partial(_on_hub, name)


def _in_folder(folder: Path, file: str) -> Path | None:
    return folder / file if (folder / file).is_file() else None


def _on_hub(name: str, file: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(name, file))
    except EntryNotFoundError:
        return None


def _end_ids(tokenizer: Any, find: _FileFinder) -> list[int]:
    configured = [token for token in _configured_ends(tokenizer, find) if token and token not in _ENDS_OF_TURN]
    ids = [number for number in map(tokenizer.token_to_id, configured) if number is not None]
    return ids or [number for token, number in _special_ids(tokenizer).items() if token in _USUAL_ENDS]


def _configured_ends(tokenizer: Any, find: _FileFinder) -> list[str | None]:
    for file in "tokenizer_config.json", "config.json", "special_tokens_map.json":
        path = find(file)
        settings = json.loads(path.read_bytes()) if path else {}
        if token := settings.get("eos_token"):
            return [token["content"] if isinstance(token, dict) else token]
        if (ids := settings.get("eos_token_id")) is not None:
            return [tokenizer.id_to_token(number) for number in (ids if isinstance(ids, list) else [ids])]
    return []


def _special_ids(tokenizer: Any) -> dict[str, int]:
    return {token.content: number for number, token in tokenizer.get_added_tokens_decoder().items() if token.special}
