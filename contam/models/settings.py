"""Which model to load, and how to run it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["causal", "masked", "encoder-decoder"]
DTYPES = ("auto", "float32", "float16", "bfloat16")
CHAT_MARK = " + chat"  # ends the label of a model that reads through its chat template


@dataclass(frozen=True, slots=True)
class Model:
    name: str  # a hub name or a folder
    revision: str | None = None
    device: str = "auto"  # or cpu, mps, cuda (every GPU that it needs), cuda:N
    dtype: str = "auto"  # float32 on the CPU, else the checkpoint's own
    start_token: str = "auto"  # or "none", or a token of the vocabulary
    trust_remote_code: bool = False
    batch_tokens: int | None = None  # tokens in one forward pass; by default, what suits the device
    window: int | None = None  # by default, the model's context, or as much of it as its attention can hold
    stride: int | None = None  # new tokens in each later window; by default, half a window
    compile: bool = False
    chat_template: bool = False  # put each text or prompt to the model as a user's message

    @property
    def label(self) -> str:
        name = f"{self.name}@{self.revision}" if self.revision else self.name
        return name + CHAT_MARK if self.chat_template else name

    @classmethod
    def of(cls, model: "str | Model") -> "Model":
        return model if isinstance(model, Model) else cls(str(model))


@dataclass(frozen=True, slots=True)
class Tuning:
    """What to train beside a frozen model, and how."""

    method: Literal["soft", "prefix", "lora"] = "soft"
    length: int = 20  # of a soft prompt or a prefix
    start: Literal["labels", "vocabulary", "random"] = "labels"
    position: Literal["before", "after"] = "before"
    prompts: int = 1  # soft prompts that are trained together, and vote
    rank: int = 8  # of LoRA's matrices
    epochs: int = 10
    batch_size: int = 32
    learning_rate: float | None = None
    seed: int = 0

    @property
    def rate(self) -> float:
        return self.learning_rate or {"soft": 0.3, "prefix": 0.03, "lora": 0.001}[self.method]
