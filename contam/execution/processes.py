"""Run tasks in local processes, each with a pipe of its own, so that a death is traced to its task."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

import pyarrow as pa

from contam.errors import ContamError
from contam.execution.task import Task
from contam.progress import Advance, log
from contam.resources import garbage_collection_paused, share_one_arena


class _Attempt(NamedTuple):
    task: Task
    number: int  # from 1


def can_start_workers() -> bool:
    return not multiprocessing.current_process().daemon


def run(job: object, tasks: Sequence[Task], advance: Advance, tries: int, workers: int) -> None:
    pa.array([0])  # Arrow's first array imports much: once here, and not in each worker
    waiting = deque(_Attempt(task, 1) for task in tasks)
    with closing(_Pool(job)) as pool:
        while waiting or pool.busy:
            while waiting and len(pool.busy) < workers:
                pool.assign(waiting.popleft())
            for pipe in wait(pool.busy):
                assert isinstance(pipe, Connection)
                try:
                    message = pipe.recv()
                except (EOFError, OSError):
                    attempt, status = pool.bury(pipe)
                    _report_death(attempt.task, status, gives_up=attempt.number == tries)
                    waiting.appendleft(_Attempt(attempt.task, attempt.number + 1))
                    continue
                if isinstance(message, Exception):
                    raise message
                if message is None:
                    del pool.busy[pipe]
                else:
                    advance(message)


class _Pool:
    """Workers, known by their pipes, and started as they are needed."""

    def __init__(self, job: object) -> None:
        self._job = job
        # A forked worker starts with the seeds and the compiled code, and shares their memory.
        self._context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._processes: dict[Connection, Any] = {}
        self.busy: dict[Connection, _Attempt] = {}

    def assign(self, attempt: _Attempt) -> None:
        idle = self._processes.keys() - self.busy.keys()
        pipe = idle.pop() if idle else self._start()
        self.busy[pipe] = attempt
        with suppress(OSError):  # if it has died, reading from it will tell
            pipe.send(attempt.task)

    def bury(self, pipe: Connection) -> tuple[_Attempt, int]:
        """Forget a worker that has died. Return what it was doing, and its exit status."""
        process = self._processes.pop(pipe)
        process.join()
        return self.busy.pop(pipe), process.exitcode

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
            process.join()

    def _start(self) -> Connection:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(self._job, theirs, os.getpid()), daemon=True)
        with theirs, garbage_collection_paused(), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
        self._processes[ours] = process
        return ours  # type: ignore[no-any-return]


def _report_death(task: Task, status: int, gives_up: bool) -> None:
    how = f"signal {-status}" if status < 0 else f"status {status}"
    news = f"{task.label}: its worker died ({how})"
    if gives_up:
        raise ContamError(
            f"{news} each time, perhaps for lack of memory. Run the command again with fewer --workers or a lower "
            "--max-record-mb; finished work is kept."
        )
    log.warning(f"{news}. Trying again.")


def _serve(job: object, pipe: Connection, parent: int) -> None:
    """Do each task that is sent. Answer with amounts done, and then None or an error."""
    # The parent's garbage must not be collected here: a database's or an index's threads are not forked with it.
    gc.freeze()
    gc.enable()
    share_one_arena()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent has gone
        while task := pipe.recv():
            try:
                task.run(job, pipe.send)
                pipe.send(None)
            except (ContamError, OSError) as error:
                pipe.send(error)
            except Exception:
                pipe.send(RuntimeError(f"{task.label}: {traceback.format_exc()}"))


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.05)
    os._exit(1)
