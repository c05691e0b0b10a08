"""Work on all cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Semaphore, Thread, current_thread
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


PATIENCE = 1.0  # seconds; a source that is waiting for input may never come back
limit: int | None = None  # in a cluster's worker, the threads that it was started with


def thread_count() -> int:
    """FENLEI_THREADS, or the cores that this process may use."""
    if limit:
        return limit
    with suppress(KeyError, ValueError):
        return max(1, int(os.environ["FENLEI_THREADS"]))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """The results in order. Each call has its own pool, so calls may nest and may follow a fork."""
    jobs = list(items)
    if len(jobs) < 2 or thread_count() == 1:
        return [function(job) for job in jobs]
    pool = ThreadPoolExecutor(min(thread_count(), len(jobs)))
    try:
        return list(pool.map(function, jobs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def slices(count: int, size: int) -> list[slice]:
    """Consecutive runs of `size` rows; one empty run if there are no rows."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def stream(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """The results in order, each as soon as it is ready, with only a few items in memory.

    Items are drawn on a thread of their own, so a source that waits for input holds no result back.
    """
    pool, room = ThreadPoolExecutor(thread_count()), Semaphore(thread_count() + 1)
    waiting: SimpleQueue[Any] = SimpleQueue()

    def feed() -> None:
        try:
            for item in items:
                waiting.put(pool.submit(function, item))
                del item
                room.acquire()
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    feeder = Thread(target=feed, daemon=True)
    feeder.start()
    try:
        while isinstance(ready := waiting.get(), Future):
            yield ready.result()
            room.release()
        if ready is not None:
            raise ready
    finally:
        pool.shutdown(cancel_futures=True)
        room.release()
        if feeder is not current_thread():  # left inside a library's code at exit, it could crash the process
            feeder.join(PATIENCE)
