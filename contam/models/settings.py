"""Which model to load, and how to run it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["causal", "masked", "encoder-decoder"]
DTYPES = ("auto", "float32", "float16", "bfloat16")
CHAT_MARK = " + chat"  # ends the label of a model that reads through its chat template
Method = Literal["soft", "prefix", "lora", "full", "head", "pet", "ipet"]
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_RATES = {"soft": 0.3, "prefix": 0.03, "lora": 0.001, "full": 1e-5, "head": 5e-5, "pet": 1e-5, "ipet": 1e-5}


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
    """What to train, and how."""

    method: Method = "soft"
    length: int = 20  # of a soft prompt or a prefix
    start: Literal["labels", "vocabulary", "random"] = "labels"
    position: Literal["before", "after"] = "before"
    prompts: int = 1  # soft prompts that are trained together, and vote
    rank: int = 8  # of LoRA's matrices
    epochs: int = 10
    batch_size: int | None = None  # by default 32, or 8 if the whole model is trained
    learning_rate: float | None = None
    seed: int = 0

    @property
    def trains_whole_model(self) -> bool:
        return self.method not in ("soft", "prefix", "lora")

    @property
    def gives_classifier(self) -> bool:
        """Whether the result reads the bare text, with no template."""
        return self.method in ("head", "pet", "ipet")

    @property
    def rate(self) -> float:
        return self.learning_rate or _RATES[self.method]

    @property
    def step_size(self) -> int:
        """The examples in each step."""
        return self.batch_size or (8 if self.trains_whole_model else 32)


@dataclass(frozen=True, slots=True)
class FewShot:
    """How few examples to train on, and what else may help."""

    shots: int | None = None  # examples of each class; by default, the whole training file
    seeds: int = 1  # trainings, each with its own draw of examples
    unlabelled: str | Path | None = None  # texts for pet and ipet to label
    repeats: int = 1  # models for each template, in pet and ipet
    generations: int = 3  # of ipet
    distil_epochs: int = 3  # the classifier's passes over the unlabelled texts
    search: Literal["words", "templates"] | None = None
    candidates: int = 10  # of a search, that are trained and compared on held-out examples
    generator: str = "google-t5/t5-base"  # writes templates
    beam: int = 30  # templates that it keeps while it writes
    similar_demos: bool = False  # show a similar training example of each class in every prompt
    demo_draws: int = 16  # draws of those, over which a test item's scores are averaged
    sentence_model: str = SENTENCE_MODEL  # measures similarity
