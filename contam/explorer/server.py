"""Run the explorer on loopback, in threads of its own."""

import logging
import secrets
from contextlib import suppress
from threading import Thread
from typing import Self

from waitress import wasyncore
from waitress.server import create_server

from contam.errors import ContamError
from contam.explorer.app import make_app
from contam.explorer.given import Given

_THREADS = 8
_LONGEST_REQUEST = 2 << 20  # bytes; a trace's text is in its URL


class Explorer:
    """A running explorer. Open `url` in a browser, and `close` it when done, or use it in a `with` block."""

    def __init__(self, given: Given, port: int) -> None:
        token = secrets.token_urlsafe(24)
        self._given = given
        self._sockets: dict[int, object] = {}
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of each request that has to wait
        try:
            self._server = create_server(
                make_app(given, token),
                map=self._sockets,
                host="127.0.0.1",
                port=port,
                threads=_THREADS,
                channel_request_lookahead=1,  # so that it notices a browser that has stopped waiting
                asyncore_use_poll=True,  # an index keeps more files open than select() can number
                max_request_header_size=_LONGEST_REQUEST,
                max_request_body_size=_LONGEST_REQUEST,
            )
        except OSError as error:
            raise ContamError(f"Port {port} cannot be used ({error.strerror}). Give another, or 0 for any.") from error
        self.url: str = f"http://127.0.0.1:{self._server.effective_port}/?token={token}"
        self._thread = Thread(target=self._server.run, daemon=True)
        self._thread.start()
        Thread(target=self._warm_up, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Return once it is closed."""
        self._thread.join()

    def close(self) -> None:
        """Stop serving, and bring the runs' tables up to date with the reviews."""
        if self._sockets:
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()
            self._server.task_dispatcher.shutdown()
            for run in self._given.runs.values():
                run.close()

    def _warm_up(self) -> None:
        for run in self._given.runs.values():
            with suppress(ContamError, OSError):  # the page that needs it says what is wrong
                run.state()
        for name in self._given.indexes:
            with suppress(ContamError, OSError):
                _ = self._given.index(name).sources  # which opens every part
