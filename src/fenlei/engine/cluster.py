"""Shards on a Dask cluster. Every shard can be rebuilt from the files, so a lost worker costs only time."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from itertools import cycle, islice
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from fenlei import __version__
from fenlei.core.errors import InputError, optional, require
from fenlei.core.messages import Message
from fenlei.core.protocols import Engine, Shards
from fenlei.engine import threads
from fenlei.engine.local import size_of

distributed = optional("distributed", "cluster")
cloudpickle = optional("cloudpickle", "cluster")

T = TypeVar("T")
U = TypeVar("U")

WORKER_SECONDS = 30
POLL_SECONDS = 2  # between checks that a worker is left


class _Box:
    """Keeps Dask from looking inside a value for tasks, and tells it the size, so that it can spill."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        return size_of(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        """Arrays go beside the pickle, so that Dask sends them without a copy."""
        buffers: list[pickle.PickleBuffer] = []
        packed = cloudpickle.dumps(self.value, protocol=5, buffer_callback=buffers.append)
        return _unpack, (packed, [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers])


def _unpack(packed: bytes, buffers: list[Any]) -> _Box:
    """They arrive at any offset in a message, and kernels are compiled for aligned, writable arrays."""
    return _Box(pickle.loads(packed, buffers=[buffer.copy() for buffer in buffers]))


def _identity(box: _Box) -> _Box:
    return box


def _require_version(worker: str, found: str | None, wanted: str) -> None:
    require(
        found == wanted,
        Message(
            "The worker at {worker} has {found}, and this is fenlei {wanted}. Install the same on both.",
            worker=worker,
            found=f"fenlei {found}" if found else Message("no fenlei"),
            wanted=wanted,
        ),
    )


def _apply(version: str, function: _Box, extras: _Box, *shards: _Box) -> _Box:
    worker = distributed.get_worker()
    _require_version(worker.address, __version__, version)  # it may have joined after the others were asked
    threads.limit = worker.state.nthreads
    return _Box(function.value(*(shard.value for shard in shards), *extras.value))


@contextmanager
def _needing_scheduler() -> Iterator[None]:
    try:
        yield
    except (OSError, CancelledError, distributed.client.ClosedClientError):
        raise InputError(
            Message("The connection to the Dask scheduler was lost. Start it again, and run this again.")
        ) from None


class ClusterEngine(Engine):
    remote = True

    def __init__(self, client: Any) -> None:
        self.client = client

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> "ClusterShards[U]":
        items = list(items)
        self.require_visible(getattr(item, "path", None) for item in items)
        shared = self.share(function)
        placed = zip(items, cycle(self.worker_slots()), strict=False)
        return ClusterShards(self, [self.submit(shared, [item], worker=worker) for item, worker in placed])

    @_needing_scheduler()
    def worker_slots(self) -> list[str | None]:
        """A worker for each thread, in turn. Left alone, Dask starts every shard beside the shared function."""
        counts = self.client.nthreads()
        turns = range(max(counts.values(), default=0))
        return [worker for turn in turns for worker in counts if counts[worker] > turn] or [None]

    def require_visible(self, paths: Iterable[Any]) -> None:
        wanted = list(dict.fromkeys(os.fspath(path) for path in paths if path))
        if not wanted:
            return
        unreadable = self._run_on_workers(lambda: [path for path in wanted if not os.access(path, os.R_OK)])
        for worker, missing in unreadable.items():
            if missing:
                raise InputError(
                    Message(
                        "The worker at {worker} cannot see {missing}. "
                        "Put the files on storage that every worker mounts at the same path.",
                        worker=worker,
                        missing=missing[0],
                    )
                )

    @_needing_scheduler()
    def share(self, function: Callable[..., Any]) -> Any:
        """As a task and not as scattered data, which would die with its worker."""
        return self.client.submit(_identity, _Box(function), pure=False)

    @_needing_scheduler()
    def submit(self, shared: Any, extras: Sequence[Any], *shards: Any, worker: str | None = None) -> Any:
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        return self.client.submit(_apply, __version__, shared, _Box(extras), *shards, pure=False, **place)

    def result(self, future: Any) -> Any:
        """Dask itself would wait for ever once the last worker is gone."""
        with _needing_scheduler():
            while not future.done():
                try:
                    future.exception(timeout=POLL_SECONDS)
                except TimeoutError:
                    self.await_worker()
            if future.status != "error":
                return future.result().value
            error, trace = future.exception(), future.traceback()
        require(
            not isinstance(error, distributed.KilledWorker),
            Message("Workers kept dying on the same task, most likely for lack of memory. Give them more."),
        )
        raise error.with_traceback(trace)

    @_needing_scheduler()
    def await_worker(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                Message(
                    "The Dask scheduler has had no worker for {seconds} s. Start some with `dask worker ADDRESS`.",
                    seconds=WORKER_SECONDS,
                )
            ) from None

    def check_workers(self) -> None:
        def version() -> str | None:
            """Travels by value, as the worker may have no fenlei to find it in."""
            try:
                return str(import_module("fenlei").__version__)
            except ImportError:
                return None

        self.await_worker()
        for worker, found in self._run_on_workers(version).items():
            _require_version(worker, found, __version__)

    @_needing_scheduler()
    def _run_on_workers(self, function: Callable[[], T]) -> dict[str, T]:
        """A worker that is just going down is left out."""
        return dict(self.client.run(function, on_error="ignore"))


class ClusterShards(Shards[T]):
    remote = True

    def __init__(self, engine: ClusterEngine, futures: list[Any]) -> None:
        self._engine, self._futures = engine, futures

    def __len__(self) -> int:
        return len(self._futures)

    def _submitted(self, function: Callable[..., Any], extras: Sequence[Iterable[Any]]) -> Iterator[Any]:
        shared = self._engine.share(function)
        return (self._engine.submit(shared, own, future) for future, *own in zip(self._futures, *extras, strict=True))

    def map(self, function: Callable[..., U], *extras: Iterable[Any]) -> "ClusterShards[U]":
        return ClusterShards(self._engine, list(self._submitted(function, extras)))

    def each(self, function: Callable[..., U], *extras: Iterable[Any]) -> Iterator[U]:
        ahead = 4 * len(self._engine.worker_slots())
        futures, waiting = self._submitted(function, extras), deque[Any]()
        while True:
            try:
                waiting.extend(islice(futures, ahead - len(waiting)))
            except InputError:  # from `extras`: as on threads, the work before it is finished first
                yield from map(self._engine.result, waiting)
                raise
            if not waiting:
                return
            yield self._engine.result(waiting.popleft())

    def only(self, numbers: Sequence[int]) -> "ClusterShards[T]":
        return ClusterShards(self._engine, [self._futures[number] for number in numbers])

    def repartition(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "ClusterShards[U]":
        cut, shared = self.map(split, *extras), self._engine.share(lambda *pieces: join(list(pieces)))
        joined = [
            self._engine.submit(shared, [], *cut.map(itemgetter(at))._futures, worker=worker)
            for at, worker in zip(range(count), cycle(self._engine.worker_slots()), strict=False)
        ]
        return ClusterShards(self._engine, joined)
