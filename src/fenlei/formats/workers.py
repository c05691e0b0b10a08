"""Calls in other processes, for parsers that hold the GIL and that a file can crash, stall or bloat.

A worker is a fresh interpreter on a pair of pipes. Unlike `multiprocessing`, that neither forks a threaded parent nor
imports the caller's script again, and a daemon such as a Dask worker may start one.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Timer
from time import monotonic
from typing import Any, TypeVar

from fenlei.core.messages import Message
from fenlei.core.notes.problems import PARSER_CRASHED, PARSER_TOO_SLOW

T = TypeVar("T")

MAX_SECONDS = 60.0
MAX_MEMORY = 2 << 30
IDLE_SECONDS = 3.0

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_idle: list["_Worker"] = []


class Stopped(Exception):
    """A worker died or ran out of time."""

    def __init__(self, problem: Message) -> None:
        super().__init__(problem)
        self.problem = problem


def call(function: Callable[..., T], *arguments: Any, memory: int = MAX_MEMORY) -> T:
    """`function(*arguments)` in a worker, within so many bytes. Each thread that calls at once has a worker."""
    try:
        worker = _idle.pop()
        worker.timer.cancel()
    except IndexError:
        worker = _Worker()
    result = worker.call(function, arguments, min(memory, MAX_MEMORY))
    worker.release()
    return result


class _Worker:
    process: Any
    timer: Timer

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # or a program with no console opens one each
        )
        try:
            self.receive()
        except (EOFError, pickle.UnpicklingError):
            self.close()
            raise RuntimeError(
                Message("Cannot start a process to read documents with {python}.", python=sys.executable)
            ) from None

    def call(self, function: Callable[..., T], arguments: tuple[Any, ...], memory: int) -> T:
        start = monotonic()
        try:
            _send((function, arguments, MAX_SECONDS, memory), self.process.stdin)
            return self.receive()
        except BaseException as error:
            self.close()
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
        if monotonic() - start >= MAX_SECONDS:
            raise Stopped(PARSER_TOO_SLOW(seconds=MAX_SECONDS))
        raise Stopped(PARSER_CRASHED(gigabytes=memory / (1 << 30)))

    def receive(self) -> Any:
        return pickle.load(self.process.stdout)

    def release(self) -> None:
        """It waits a while for another call."""
        self.timer = Timer(IDLE_SECONDS, self.close_if_idle)
        self.timer.daemon = True
        self.timer.start()
        _idle.append(self)

    def close_if_idle(self) -> None:
        with suppress(ValueError):  # it was just taken again
            _idle.remove(self)
            self.close()

    def close(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def serve() -> None:
    """A worker's main loop. It ends with its parent, when the pipe closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a parser that prints must not garble the answers
    _send("ready", answers)
    with suppress(EOFError):
        while True:
            function, arguments, seconds, memory = pickle.load(sys.stdin.buffer)
            _limit(memory)
            faulthandler.dump_traceback_later(seconds, exit=True)  # a watchdog that needs no GIL
            result = function(*arguments)
            faulthandler.cancel_dump_traceback_later()
            _send(result, answers)
            del result, arguments  # they must not count against the next call's memory


def _limit(memory: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _send(value: Any, pipe: Any) -> None:
    pickle.dump(value, pipe, protocol=5)
    pipe.flush()


@atexit.register
def _close_all() -> None:
    for worker in _idle.copy():
        worker.close_if_idle()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # the pipes are the parent's
