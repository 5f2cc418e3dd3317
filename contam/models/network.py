"""Run a model in two steps: its body on a batch, then its output layer on the places wanted, in chunks."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import PreTrainedModel

from contam.models.loading import LoadedModel
from contam.models.memory import BatchSize
from contam.models.queries import NO_IDS, Ids, Query

# Enough to keep the device busy; more only costs memory.
_BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 32768}
_CHUNK_LOGITS = {"cpu": 1 << 24, "mps": 1 << 26, "cuda": 1 << 28}
_OFF_CENTRE = 16
_ROWS_AT_ONCE = 4096


class Network:
    def __init__(self, loaded: LoadedModel, batch_tokens: int | None) -> None:
        self.model = loaded.network
        self.kind = loaded.kind
        # Weights that were offloaded are on no device until they are used.
        placed = (weight.device for weight in self.model.parameters() if not weight.is_meta)
        self.device: torch.device = next(placed, torch.device("cpu"))
        self.batch = BatchSize(batch_tokens or _BATCH_TOKENS[self.device.type])
        self.prefix: Callable[[int], Any] | None = None  # from prefix tuning: keys and values for so many rows
        self.classifier: Callable[[Tensor], Tensor] | None = None  # stands in for the output layer
        self.body = self.model
        self._padding = loaded.tokenizer.pad_token_id or 0

    @property
    def batch_tokens(self) -> int:
        return self.batch.tokens

    def prepare(self) -> None:
        """Learn how best to run the model, from a few tokens. This comes before any other work."""
        self._split()
        if self.kind == "causal" and self.model.dtype != torch.float32:
            self._centre()

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=self.device.type == "cuda")

    def compile(self) -> None:
        for module in self.body.modules():
            if type(module).__name__ in (self.model._no_split_modules or ()):
                module.compile(dynamic=True)

    def read(self, queries: Sequence[Query], standardise: bool = False) -> Tensor:
        """Answer queries in one padded batch. The rows of the result are their targets, back to back."""
        states = self.states(queries)
        places = np.concatenate([row * states.shape[1] + query.places for row, query in enumerate(queries)])
        targets = np.concatenate([query.targets for query in queries])
        return self.logprobs(states.flatten(0, 1), places, targets, standardise)

    def states(self, queries: Sequence[Query]) -> Tensor:
        """Return the last hidden states: a row for each query, padded on the right."""
        tokens, seen = self._padded([query.tokens for query in queries])
        # A causal model never looks right, so it needs no mask, and without one it runs its fastest kernel.
        inputs: dict[str, Any] = {"attention_mask": seen} if self.kind == "masked" else {"use_cache": False}
        if self.kind == "encoder-decoder":
            inputs |= self._encoder_inputs([query.source for query in queries if query.source is not None])
        if self.prefix:
            inputs |= {"cache": self.prefix(len(queries)), "use_cache": True}
        states: Tensor = self.body(input_ids=tokens, **inputs)[0]
        return states

    def logprobs(self, states: Tensor, places: Ids, targets: Ids, standardise: bool) -> Tensor:
        """Give each target's log-probability at its row of `states`, and with `standardise` its z-score beside it."""
        wanted, rows = np.unique(places, return_inverse=True)
        order = np.argsort(rows, kind="stable")
        rows = rows[order]
        indices = self.tensor(np.stack([rows, targets[order]]))
        pieces = []
        for start, logits in self.chunks(states[self.tensor(wanted).to(states.device)]):
            first, last = np.searchsorted(rows, [start, start + len(logits)])
            row, target = indices[:, first:last].to(logits.device)
            row_in_chunk = row - start
            logprobs = logits.log_softmax(-1, dtype=torch.float32)
            columns = [logprobs[row_in_chunk, target]]
            if standardise:
                mean, spread = _mean_and_spread(logprobs)
                columns.append((columns[0] - mean[row_in_chunk]) / spread[row_in_chunk])
            pieces.append(torch.stack(columns, 1).to(self.device))
        return torch.cat(pieces)[self.tensor(np.argsort(order))]

    def chunks(self, states: Tensor) -> Iterator[tuple[int, Tensor]]:
        """Yield the logits of a few rows of `states` at a time, each with its first row's number."""
        size = max(1, min(self.batch_tokens, _CHUNK_LOGITS[self.device.type] // self._vocabulary))
        for start in range(0, len(states), size):
            yield start, self._head(states[start : start + size])

    def _encoder_inputs(self, sources: Sequence[Ids]) -> dict[str, Tensor]:
        """Give the decoder what it needs of each source. The encoder reads each distinct one once."""
        distinct = {source.tobytes(): source for source in sources}
        numbers = {key: number for number, key in enumerate(distinct)}
        rows = self.tensor(np.array([numbers[source.tobytes()] for source in sources]))
        tokens, seen = self._padded(list(distinct.values()))
        encoded = self.model.get_encoder()(input_ids=tokens, attention_mask=seen)[0]
        return {"encoder_hidden_states": encoded[rows.to(encoded.device)], "encoder_attention_mask": seen[rows]}

    def _head(self, states: Tensor) -> Tensor:
        if self.classifier:
            return self.classifier(states)
        if self.body is self.model:
            return states
        # The model's own forward pass, with the body's answer supplied: so whatever it does before or after its
        # output layer (a transform, a scale, a cap) is done, with no list of such models to keep up.
        output = copy.copy(self._output)
        output[next(iter(output))] = states[None]
        forward = self.body.forward
        self.body.forward = lambda *_, **__: output
        try:
            logits: Tensor = self.model(**self._trial).logits[0]
        finally:
            self.body.forward = forward
        return logits

    @torch.no_grad()
    def _split(self) -> None:
        """Find a body that, with the head, gives what the model gives. Failing that, the whole model is the body."""
        ids = np.array([5, 6, 7])
        tokens = self.tensor(ids[None])
        self._trial: dict[str, Any] = {"input_ids": tokens}
        if self.kind == "causal":
            self._trial["use_cache"] = False
        elif self.kind == "encoder-decoder":
            self._trial = {"encoder_outputs": self.model.get_encoder()(input_ids=tokens), "decoder_input_ids": tokens}
        self.body = self._likely_body()
        outputs: list[Any] = []
        with self.body.register_forward_hook(lambda _module, _inputs, output: outputs.append(output)):
            expected = self.model(**self._trial).logits[0]
        self._vocabulary = expected.shape[-1]
        if self.body is not self.model and len(outputs) == 1 and isinstance(outputs[0], dict):
            self._output = outputs[0]
            # The body is run on its own, since a model may do more to its input than pass it on.
            states = self.states([Query(ids, NO_IDS, NO_IDS, source=ids)])[0]
            twice = self._head(states.repeat(2, 1))
            if twice.shape[0] == 6 and torch.allclose(twice[3:], expected, rtol=0.02, atol=0.02):
                return
        self.body = self.model

    def _likely_body(self) -> Any:
        if self.kind == "masked":
            return self.model.base_model
        # get_decoder goes by the names of parts. For Llama 4 it gives the whole model, and for some their last layer.
        named = self.model.get_decoder()
        inner = named if isinstance(named, PreTrainedModel) else self.model
        if self.kind == "causal" and inner.get_output_embeddings() is not None:
            return next((part for part in inner.children() if isinstance(part, PreTrainedModel)), named)
        return named

    @torch.no_grad()
    def looks_ahead(self) -> bool:
        """Say whether a later token changes what is predicted before it."""
        first, second = self.model(input_ids=self.tensor(np.array([[5, 6], [5, 7]])), use_cache=False).logits[:, 0]
        return bool((first - second).abs().max() > 0.02 * (first.max() - first.min()))

    @torch.no_grad()
    def _centre(self) -> None:
        """Take the mean row from the output layer, if that changes no probability and saves precision.

        The small Pythias' logits all lie near 800, where 16-bit numbers are 0.5 or more apart.
        """
        layer = self.model.get_output_embeddings()
        if type(layer) is not torch.nn.Linear or layer.weight.is_meta:
            return
        outputs: list[Tensor] = []
        with layer.register_forward_hook(lambda _module, _inputs, output: outputs.append(output.float())):
            logits = self.model(**self._trial).logits.float()
        is_last_step = bool(outputs) and torch.equal(outputs[0].to(logits.device), logits)
        if is_last_step and logits.mean(-1).abs().max() > _OFF_CENTRE:
            # In pieces: a large vocabulary's layer would take gigabytes in 32 bits.
            mean = layer.weight.mean(0, dtype=torch.float32)
            pieces = [(rows - mean).to(rows.dtype) for rows in layer.weight.split(_ROWS_AT_ONCE)]
            layer.weight = torch.nn.Parameter(torch.cat(pieces), requires_grad=False)

    def _padded(self, rows: Sequence[Ids]) -> tuple[Tensor, Tensor]:
        lengths = np.array([len(row) for row in rows])
        seen = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.full(seen.shape, self._padding)
        tokens[seen] = np.concatenate(rows)
        return self.tensor(tokens), self.tensor(seen.astype(np.int64))


def _mean_and_spread(logprobs: Tensor) -> tuple[Tensor, Tensor]:
    """Give the mean and standard deviation of each row's log-probabilities, under the row's own distribution."""
    probabilities = logprobs.exp()
    finite = logprobs.clamp(min=-1e4)
    mean = (probabilities * finite).sum(-1)
    variance = (probabilities * (finite - mean[:, None]).square()).sum(-1)
    return mean, variance.clamp(min=1e-12).sqrt()
