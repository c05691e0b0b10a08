"""Work on all cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from itertools import repeat
from queue import SimpleQueue
from threading import Event, Semaphore, Thread, current_thread, local
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


FEEDER_TIMEOUT_SECONDS = 1.0  # a source that is waiting for input may never come back
limit: int | None = None  # in a cluster's worker, the threads that it was started with


def thread_count() -> int:
    """FENLEI_THREADS, or the cores that this process may use."""
    if limit:
        return limit
    with suppress(KeyError, ValueError):
        return max(1, int(os.environ["FENLEI_THREADS"]))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Pool(ThreadPoolExecutor):
    """Once it is shut down, the pools that its jobs have opened take no more work, so a long job ends soon too."""

    _thread = local()

    def __init__(self, workers: int) -> None:
        self._stop_events: tuple[Event, ...] = (*getattr(self._thread, "stop_events", ()), Event())
        self._context = copy_context()  # so that jobs speak the language of the request
        super().__init__(workers)

    def run(self, function: Callable[[T], U], item: T) -> U:
        if any(event.is_set() for event in self._stop_events):
            raise CancelledError
        self._thread.stop_events = self._stop_events
        return self._context.copy().run(function, item)

    def stop(self, wait: bool) -> None:
        self._stop_events[-1].set()
        self.shutdown(wait, cancel_futures=True)


def parallel_map(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """The results in order. Each call has its own pool, so calls may nest and may follow a fork."""
    jobs = list(items)
    if len(jobs) < 2 or thread_count() == 1:
        return [function(job) for job in jobs]
    pool = _Pool(min(thread_count(), len(jobs)))
    try:
        return list(pool.map(pool.run, repeat(function), jobs))
    finally:
        pool.stop(wait=False)


def slices(count: int, size: int) -> list[slice]:
    """Consecutive runs of `size` rows; one empty run if there are no rows."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def parallel_imap(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """The results in order, each as soon as it is ready, with only a few items in memory.

    Items are drawn on a thread of their own, so a source that waits for input holds no result back.
    """
    pool, free_slots = _Pool(thread_count()), Semaphore(thread_count() + 1)
    waiting: SimpleQueue[Any] = SimpleQueue()

    def feed() -> None:
        try:
            for item in items:
                waiting.put(pool.submit(pool.run, function, item))
                del item
                free_slots.acquire()
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    feeder = Thread(target=copy_context().run, args=[feed], daemon=True)
    feeder.start()
    try:
        while isinstance(ready := waiting.get(), Future):
            yield ready.result()
            free_slots.release()
        if ready is not None:
            raise ready
    finally:
        pool.stop(wait=True)
        free_slots.release()
        if feeder is not current_thread():  # left inside a library's code at exit, it could crash the process
            feeder.join(FEEDER_TIMEOUT_SECONDS)
        while not waiting.empty():  # through its traceback, the feeder's last error would keep the source's files open
            waiting.get()
