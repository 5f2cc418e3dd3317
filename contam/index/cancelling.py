"""Let one thread stop a search or a trace that another is running."""

from threading import Event

from contam.errors import ContamError


class CancelledError(ContamError):
    """The search or trace was stopped by its `cancel` event, and has no result."""


def stop_if_set(cancel: Event | None) -> None:
    if cancel is not None and cancel.is_set():
        raise CancelledError("The search was cancelled.")
