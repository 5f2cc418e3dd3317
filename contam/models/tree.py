"""Compute each shared prefix once: a causal model's cached keys and values, kept as a tree of tokens.

All tokens stand in one row. Each has its own position and a mask that shows it only its ancestors, so
branches need no padding and no copy of what they share.
"""

import inspect
from bisect import bisect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers.cache_utils import DynamicCache

from contam.models.batches import new_tokens
from contam.models.context import NO_LIMIT
from contam.models.local_attention import Spans, layer_spans, narrowed, within_span
from contam.models.memory import is_out_of_memory
from contam.models.network import Network
from contam.models.queries import NO_IDS, Ids, Query, common_length

_TRIAL = [Query.following(np.array([5, 6, 7, *branch]), 1) for branch in ([8, 9, 10, 11], [12, 13], [12, 14, 15])]
_TRIAL_SPAN = 2


class _Path(NamedTuple):
    """A text that has been computed."""

    key: bytes  # sorts texts that begin alike next to each other
    tokens: Ids
    slots: Ids  # where each token is in the cache


class _Branch(NamedTuple):
    """Tokens that are yet to be computed."""

    ancestors: Ids  # the cache slots of the tokens before them
    tokens: Ids


class Tree:
    def __init__(self, network: Network, reach: int, spans: Spans) -> None:
        self._network = network
        self._spans = spans  # each type of layer gets its own mask; with none, one mask serves all
        self.room = _room(network.model.config)  # for tokens in the row
        self.reach = min(reach, self.room)  # longer texts go one at a time, under the model's own mask
        self.clear()

    @classmethod
    def of(cls, network: Network) -> "Tree | None":
        """Return a tree for the model, unless it keeps more than keys and values, as recurrent models do."""
        model = network.model
        arguments = inspect.signature(network.body.forward).parameters
        if network.kind != "causal" or network.body is model or "cache" not in arguments:
            return None
        spans = layer_spans(model.config)
        if spans is None:
            return None
        # Older models take positions from the order in the row: ALiBi does, and GPT-Neo's local layers.
        branches = model.is_backend_compatible() and "position_ids" in arguments
        local = [span for _, span in spans if span]
        if branches and local and len(dict(spans)) == len(spans) and cls._takes_masks(network, dict(spans)):
            return cls(network, NO_LIMIT, dict(spans))
        tree = cls(network, min(local, default=NO_LIMIT) if branches else 0, {})
        return tree if tree._agrees() else None

    @classmethod
    @torch.inference_mode()
    def _takes_masks(cls, network: Network, spans: Spans) -> bool:
        """Some models state a window and do not use it, and some take no mask for each type of layer."""
        usual = network.read(_TRIAL)
        tree = cls(network, NO_LIMIT, {kind: _TRIAL_SPAN if span else None for kind, span in spans.items()})
        with narrowed(network.model.config, _TRIAL_SPAN):
            return not torch.equal(network.read(_TRIAL), usual) and tree._agrees()

    @torch.inference_mode()
    def _agrees(self) -> bool:
        """Try a small tree against plain batches, for a model that uses its cache in some way of its own."""
        try:
            found = torch.cat([self.read(_TRIAL[:1]), self.read(_TRIAL[1:], forget=False)])
        except (RuntimeError, ValueError, TypeError, IndexError, AttributeError, KeyError) as error:
            if is_out_of_memory(error):
                raise
            return False
        self.clear()
        rounding = 0.05 if self._network.model.dtype == torch.float32 else 1.0
        return torch.allclose(found, self._network.read(_TRIAL), atol=rounding)

    def clear(self) -> None:
        self._cache: Any = DynamicCache()
        self._states: Tensor | None = None
        self._positions = NO_IDS  # of each token, in its own text
        self._paths: list[_Path] = []  # sorted by key

    def read(self, queries: Sequence[Query], standardise: bool = False, forget: bool = True) -> Tensor:
        """Answer queries in one pass. With `forget`, first drop every token that they do not begin with."""
        if forget:
            self._keep(queries)
        alone = len(queries) == 1 and forget
        if not alone and not self._can_branch(queries):
            return torch.cat([self.read([query], standardise) for query in queries])
        size = len(self._positions)
        places = []
        branches = []
        for query in queries:
            old = self._known(query.tokens)
            slots = np.concatenate([old, np.arange(size, size + len(query.tokens) - len(old))])
            places.append(slots[query.places])
            if len(old) < len(slots):
                self._remember(query.tokens, slots)
                branches.append(_Branch(old, query.tokens[len(old) :]))
                size += len(slots) - len(old)
        if branches:
            self._grow(branches, alone)
        assert self._states is not None
        targets = np.concatenate([query.targets for query in queries])
        return self._network.logprobs(self._states, np.concatenate(places), targets, standardise)

    def _can_branch(self, queries: Sequence[Query]) -> bool:
        if max(query.length for query in queries) > self.reach:
            return False
        if self.room == NO_LIMIT:
            return True
        added = sum(new_tokens(queries)) - len(self._known(queries[0].tokens))  # at most
        return len(self._positions) + added <= self.room

    def _grow(self, branches: list[_Branch], alone: bool) -> None:
        """Compute the branches. One that is `alone` in the row needs no mask but the model's own."""
        tensor = self._network.tensor
        positions = np.concatenate([np.arange(len(old), len(old) + len(new)) for old, new in branches])
        self._positions = np.concatenate([self._positions, positions])
        inputs = {}
        if not alone:
            inputs = {"attention_mask": self._masks(branches), "position_ids": tensor(positions)[None]}
        tokens = tensor(np.concatenate([branch.tokens for branch in branches]))[None]
        states = self._network.body(input_ids=tokens, cache=self._cache, use_cache=True, **inputs)[0][0]
        self._states = states if self._states is None else torch.cat([self._states, states])

    def _masks(self, branches: list[_Branch]) -> Tensor | dict[str, Tensor]:
        """Give the mask for each type of layer, or the only one."""
        seen = self._network.tensor(self._ancestry(branches))
        whole = self._additive(seen)
        masks = dict.fromkeys(self._spans, whole)
        for kind, span in self._spans.items():
            if span and self._positions.max() >= span:
                positions = self._network.tensor(self._positions)
                masks[kind] = self._additive(seen & within_span(kind, span, positions[-len(seen) :], positions))
        return masks if len(masks) > 1 else next(iter(masks.values()), whole)

    def _ancestry(self, branches: list[_Branch]) -> NDArray[np.bool_]:
        """Show each new token its branch's ancestors, and the branch up to itself."""
        added = sum(len(branch.tokens) for branch in branches)
        known = len(self._positions) - added
        seen = np.zeros((added, known + added), bool)
        row = 0
        for old, new in branches:
            rows = seen[row : row + len(new)]
            rows[0, old] = True
            rows[1:] = rows[0]
            rows[:, known + row : known + row + len(new)] = np.tri(len(new), dtype=bool)
            row += len(new)
        return seen

    def _additive(self, seen: Tensor) -> Tensor:
        dtype = self._network.model.dtype
        mask = torch.full(seen.shape, torch.finfo(dtype).min, dtype=dtype, device=seen.device)
        return mask.masked_fill_(seen, 0)[None, None]

    def _known(self, tokens: Ids) -> Ids:
        """Return the cache slots of the longest beginning of `tokens` that has been computed."""
        at = bisect(self._paths, tokens.tobytes(), key=lambda path: path.key)
        neighbours = self._paths[max(0, at - 1) : at + 1]
        shared = [path.slots[: common_length(tokens, path.tokens)] for path in neighbours]
        return max(shared, key=len, default=NO_IDS)

    def _remember(self, tokens: Ids, slots: Ids) -> None:
        key = tokens.tobytes()
        self._paths.insert(bisect(self._paths, key, key=lambda path: path.key), _Path(key, tokens, slots))

    def _keep(self, queries: Sequence[Query]) -> None:
        """Drop from the cache every token that none of the queries begins with."""
        if self._states is None:
            return
        paths = {}
        used = np.zeros(len(self._states), bool)
        for query in queries:
            slots = self._known(query.tokens)
            tokens = query.tokens[: len(slots)]
            paths[tokens.tobytes()] = (tokens, slots)
            used[slots] = True
        if not used.any():
            self.clear()
            return
        renumbered = used.cumsum() - 1
        self._paths = [_Path(key, tokens, renumbered[slots]) for key, (tokens, slots) in sorted(paths.items())]
        if not used.all():
            self._positions = self._positions[used]
            kept = self._network.tensor(np.flatnonzero(used))
            self._states = self._states[kept.to(self._states.device)]
            for layer in self._cache.layers:
                if layer.is_initialized:
                    index = kept.to(layer.keys.device)
                    layer.keys = layer.keys.index_select(2, index)
                    layer.values = layer.values.index_select(2, index)


def _room(config: Any) -> int:
    """Llama 4 scales its attention by a token's place in the row, not its position, from a certain place on."""
    config = config.get_text_config(decoder=True)
    return int(config.floor_scale) - 1 if getattr(config, "attn_temperature_tuning", False) else NO_LIMIT
