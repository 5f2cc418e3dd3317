"""Load a language model and its tokeniser, or say why they cannot serve."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.models.auto import modeling_auto
from transformers.utils.hub import cached_file

from contam.errors import ContamError
from contam.models.settings import DTYPES, Kind, Model
from contam.progress import log

_CLASSES: dict[Kind, Any] = {
    "causal": transformers.AutoModelForCausalLM,
    "masked": transformers.AutoModelForMaskedLM,
    "encoder-decoder": transformers.AutoModelForSeq2SeqLM,
}
_UNLIMITED = 1 << 20
_USUAL_CONTEXT = 2048


@dataclass(frozen=True, slots=True)
class LoadedModel:
    network: Any
    tokenizer: Any
    kind: Kind
    context: int  # the most tokens that it can read at once
    version: str  # the hub's commit, or a digest of the folder's files


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide transformers' warnings, and its progress bars unless a terminal shows them. Then restore both."""
    verbosity = transformers.logging.get_verbosity()
    earlier_hook = transformers.logging.set_tqdm_hook(_bar_on_terminal_only)
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(earlier_hook)


def _bar_on_terminal_only(make_bar: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if not sys.stderr.isatty():
        options = options | {"disable": True}
    return make_bar(*arguments, **options)


def load(model: Model, kinds: tuple[Kind, ...]) -> LoadedModel:
    """Load `model`, which must be of one of `kinds`."""
    device = _device(model.device)
    if model.name.startswith((".", "/")) and not Path(model.name).is_dir():
        raise ContamError(f"{model.name}: no such folder. Give one written by save_pretrained, or a hub name.")
    if model.dtype not in DTYPES:
        raise ContamError(f"--dtype {model.dtype}: unknown. Choose from {', '.join(DTYPES)}.")
    source: dict[str, Any] = {"revision": model.revision, "trust_remote_code": model.trust_remote_code}
    with _explained_failure(model):
        config = transformers.AutoConfig.from_pretrained(model.name, **source)
        kind = _kind(config)
        if kind not in kinds:
            raise ContamError(
                f"{model.name}: this probe needs a {' or '.join(kinds)} model, and this one is {kind}. "
                "Name another with --model."
            )
        if model.dtype == "bfloat16" and config.dtype == torch.float16:
            log.warning(f"{model.name} was saved in float16, and bfloat16 keeps fewer digits. Prefer --dtype float16.")
        version = _version(model)
        tokenizer = transformers.AutoTokenizer.from_pretrained(model.name, **source)
        network, report = _CLASSES[kind].from_pretrained(
            model.name,
            dtype="float32" if model.dtype == "auto" and device == "cpu" else model.dtype,
            device_map=_device_map(device),
            output_loading_info=True,
            **source,
        )
    _check_whole(model, sorted(report["missing_keys"]), tokenizer)
    network.eval().requires_grad_(False)
    return LoadedModel(network, tokenizer, kind, _context(network, tokenizer, kind), version)


@contextmanager
def _explained_failure(model: Model) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise ContamError(
                f"{model.name}: needs to run its own code. If you trust its authors, add --trust-remote-code."
            ) from error
        raise ContamError(
            f"{model.name}: cannot be loaded as a language model ({str(error).strip().splitlines()[0]}). "
            "Give a hub name, such as EleutherAI/pythia-160m, or a folder written by save_pretrained."
        ) from error


def _check_whole(model: Model, missing: list[str], tokenizer: Any) -> None:
    # transformers fills the gaps with random weights and an empty vocabulary, which would still give numbers.
    if missing:
        raise ContamError(
            f"{model.name}: not a whole language model: it has no weights for {missing[0]}. "
            "Give a checkpoint that has its output layer, not a classifier or an embedding model."
        )
    if len(tokenizer) <= len(set(tokenizer.all_special_ids)) + 1:
        raise ContamError(f"{model.name}: has no tokeniser files. Save the tokeniser in the same folder.")


def _device(name: str) -> str:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    usable = []  # the best first
    if gpus:
        usable.append("cuda")
    if torch.backends.mps.is_available():
        usable.append("mps")
    usable.append("cpu")
    usable += [f"cuda:{number}" for number in range(gpus)]
    if name == "auto":
        return usable[0]
    if name not in usable:
        cause = "PyTorch finds no such GPU" if name.startswith(("cuda", "mps")) else "no such device"
        raise ContamError(f"--device {name}: {cause} here. Leave the option out, or choose from {', '.join(usable)}.")
    return name


def _device_map(device: str) -> str:
    # "sequential" fills one GPU before the next, so a model that fits is not spread.
    return "sequential" if device == "cuda" and torch.cuda.device_count() > 1 else device


def _kind(config: Any) -> Kind:
    if getattr(config, "is_encoder_decoder", False):
        return "encoder-decoder"
    own_classes = getattr(config, "auto_map", None) or {}
    masked = (
        config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES or "AutoModelForMaskedLM" in own_classes
    )
    # BERT also loads as a causal model, which then sees the token that it is to predict.
    return "masked" if masked and not getattr(config, "is_decoder", False) else "causal"


def _context(network: Any, tokenizer: Any, kind: Kind) -> int:
    config = network.config.get_text_config()
    stated = [getattr(config, name, None) for name in ("max_position_embeddings", "n_positions", "max_seq_len")]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # past this length, a batch's longest text changes the others' scores
        stated.append(rope.get("original_max_position_embeddings"))
    positions = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    if positions is not None and getattr(positions, "padding_idx", None) is not None:  # RoBERTa counts from there
        stated.append(positions.num_embeddings - positions.padding_idx - 1)
    if kind != "causal" or not any(stated):
        stated.append(tokenizer.model_max_length)
    return min((int(limit) for limit in stated if limit and 0 < limit <= _UNLIMITED), default=_USUAL_CONTEXT)


def _version(model: Model) -> str:
    folder = Path(model.name)
    if not folder.is_dir():
        return Path(str(cached_file(model.name, "config.json", revision=model.revision))).parent.name
    files = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir() if path.is_file()]
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:16]
