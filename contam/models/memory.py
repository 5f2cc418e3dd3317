"""Leave a model room to work in, and go on when memory runs out."""

from typing import Any

import torch
from accelerate.utils import get_max_memory

_HEADROOM = 0.1  # of each device, for the batches
_LEAST_HEADROOM = 2 << 30
_SMALLEST_BATCH = 8
_MOST_PATIENCE = 64
# Only PyTorch's own allocator for CUDA raises an error of its own kind. These are the CPU's, MPS's and cuBLAS's words.
_SIGNS = ("out of memory", "allocate memory", "not enough memory", "_alloc_failed", "bad_alloc")


class BatchSize:
    """The tokens in one forward pass: halved when memory runs out, and doubled again while work succeeds."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.restore()

    def restore(self) -> None:
        self.tokens = self.most
        self._successes = 0
        self._patience = 2  # the successes that it takes to double

    def halve(self) -> bool:
        """Return False if it is as small as can be."""
        if self.tokens <= _SMALLEST_BATCH:
            return False
        if self._successes:
            # A shortage that lasts is tested ever more rarely, since each test that fails wastes work.
            self._patience = min(2 * self._patience, _MOST_PATIENCE)
        self._successes = 0
        self.tokens //= 2
        return True

    def note_success(self) -> None:
        self._successes += 1
        if self._successes % self._patience == 0:
            self.tokens = min(2 * self.tokens, self.most)


def is_out_of_memory(error: BaseException) -> bool:
    message = str(error).lower()
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(sign in message for sign in _SIGNS)


def room_for_weights() -> dict[int | str, int]:
    """Give the bytes that a model's weights may take on each GPU, by its number, and on the CPU."""
    room = {}
    for device, free in get_max_memory().items():
        # A share of the whole card, so that a second model does not take the first one's room.
        size = torch.cuda.mem_get_info(device)[1] if isinstance(device, int) else free
        room[device] = max(0, free - max(int(_HEADROOM * size), _LEAST_HEADROOM))
    return room


def offloaded_share(network: Any, device: str) -> float:
    """Give the share of a model's weights that are not on the kind of device that was asked for."""
    weights = list(network.parameters())
    elsewhere = sum(weight.numel() for weight in weights if weight.device.type != torch.device(device).type)
    return float(elsewhere / sum(weight.numel() for weight in weights))


def ways_to_save(used: torch.dtype, saved: torch.dtype | None) -> str:
    """Name what would take less memory than a model that was `saved` in one precision and is `used` in another."""
    smaller = "a smaller or quantised model"
    if used != torch.float32:
        return smaller
    # float16 has a narrow range, which a model that was not trained in it may overflow.
    return f"--dtype {'float16' if saved == torch.float16 else 'bfloat16'}, or {smaller}"
