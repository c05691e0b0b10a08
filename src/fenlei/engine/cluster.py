"""Shards on a Dask cluster. Every shard can be rebuilt from the files, so a lost worker costs only time."""

import logging
import os
import pickle
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from itertools import cycle, islice
from operator import itemgetter
from typing import Any, TypeVar

from fenlei import __version__
from fenlei.core.errors import InputError, optional, require
from fenlei.core.protocols import Engine, Shards
from fenlei.engine import threads
from fenlei.engine.local import size_of

distributed = optional("distributed", "cluster")
cloudpickle = optional("cloudpickle", "cluster")

T = TypeVar("T")
U = TypeVar("U")

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
PATIENCE_SECONDS = 2  # between looks at whether any worker is left


class _Box:
    """Keeps Dask from looking inside a value for tasks, and tells it the size, so that it can spill."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        return size_of(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (_pack(self.value),)


def _pack(value: Any) -> bytes:
    return bytes(cloudpickle.dumps(value, protocol=5))


def _unpack(packed: bytes) -> _Box:
    return _Box(pickle.loads(packed))


def _require_version(worker: str, found: str | None, wanted: str) -> None:
    require(
        found == wanted,
        f"The worker at {worker} has {f'fenlei {found}' if found else 'no fenlei'}, and this is fenlei {wanted}. "
        "Install the same on both.",
    )


def _apply(version: str, function: _Box, extras: bytes, *shards: _Box) -> _Box:
    worker = distributed.get_worker()
    _require_version(worker.address, __version__, version)  # it may have joined after the others were asked
    threads.limit = worker.state.nthreads
    return _Box(function.value(*(shard.value for shard in shards), *pickle.loads(extras)))


class ClusterEngine(Engine):
    apart = True

    def __init__(self, client: Any) -> None:
        self.client = client

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> "ClusterShards[U]":
        items = list(items)
        self.require_visible(getattr(item, "path", None) for item in items)
        shared = self.share(function)
        places = zip(items, self.places(), strict=False)
        return ClusterShards(self, [self.submit(shared, [item], near=worker) for item, worker in places])

    def places(self) -> Iterator[str | None]:
        """Workers in turn, by their threads. Left alone, Dask starts every shard beside the shared function."""
        self.await_worker()
        counts = self.client.nthreads()
        turns = [
            worker for turn in range(max(counts.values(), default=0)) for worker in counts if counts[worker] > turn
        ]
        return cycle(turns or [None])

    def require_visible(self, paths: Iterable[Any]) -> None:
        wanted = list(dict.fromkeys(os.fspath(path) for path in paths if path))
        if wanted:
            for worker, missing in self._ask_all(
                lambda: [path for path in wanted if not os.access(path, os.R_OK)]
            ).items():
                require(
                    not missing,
                    f"The worker at {worker} cannot see {missing and missing[0]}. "
                    "Put the files on storage that every worker mounts at the same path.",
                )

    def share(self, function: Callable[..., Any]) -> Any:
        """As a task and not as scattered data, which would die with its worker."""
        return self.client.submit(_unpack, _pack(function), pure=False)

    def submit(self, shared: Any, extras: Sequence[Any], *shards: Any, near: str | None = None) -> Any:
        place = {"workers": [near], "allow_other_workers": True} if near else {}
        return self.client.submit(_apply, __version__, shared, _pack(extras), *shards, pure=False, **place)

    def result(self, future: Any) -> Any:
        """Dask itself would wait for ever once the last worker is gone."""
        with _plain_failures():
            while not future.done():
                try:
                    future.exception(timeout=PATIENCE_SECONDS)
                except TimeoutError:
                    self.await_worker()
            return future.result().value

    def await_worker(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler has had no worker for {WORKER_SECONDS} s. Start some with `dask worker ADDRESS`."
            ) from None

    def check_workers(self) -> None:
        def version() -> str | None:
            """Travels by value, as the worker may have no fenlei to find it in."""
            try:
                return str(import_module("fenlei").__version__)
            except ImportError:
                return None

        self.await_worker()
        for worker, found in self._ask_all(version).items():
            _require_version(worker, found, __version__)

    def _ask_all(self, question: Callable[[], T]) -> dict[str, T]:
        """A worker that is just going down has no say."""
        return dict(self.client.run(question, on_error="ignore"))


class ClusterShards(Shards[T]):
    apart = True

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
        ahead = 4 * max(sum(self._engine.client.nthreads().values()), 1)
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

    def deal(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "ClusterShards[U]":
        cut, shared = self.map(split, *extras), self._engine.share(lambda *pieces: join(list(pieces)))
        joined = [
            self._engine.submit(shared, [], *cut.map(itemgetter(at))._futures, near=worker)
            for at, worker in zip(range(count), self._engine.places(), strict=False)
        ]
        return ClusterShards(self._engine, joined)


@contextmanager
def connect(cluster: Any) -> Iterator[ClusterEngine]:
    """To "local", to a scheduler's address, or through the caller's own Client, which stays open."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")  # weights have to reach the workers somehow
        client = cluster
        if not isinstance(cluster, distributed.Client):
            address = stack.enter_context(_local_cluster()) if cluster == "local" else cluster
            try:
                client = stack.enter_context(distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    f"Cannot reach a Dask scheduler at {cluster} ({str(error).splitlines()[0]}). "
                    "Check the address that `dask scheduler` printed, or use --cluster local."
                ) from None
        with _plain_failures():
            engine = ClusterEngine(client)
            engine.check_workers()
            yield engine


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker:
        raise InputError(
            "Workers kept dying on the same task, most likely for lack of memory. Give them more."
        ) from None
    except (CancelledError, distributed.client.ClosedClientError, distributed.comm.CommClosedError):
        raise InputError("The connection to the Dask scheduler was lost. Start it again, and run this again.") from None


@contextmanager
def _local_cluster() -> Iterator[Any]:
    """Dask's defaults bind every interface, and its threaded mode probes a public address."""
    with (
        _script_hidden(),
        distributed.LocalCluster(
            n_workers=threads.thread_count(),
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A spawned process runs its parent's script again, guarded or not, unless that is a module named __main__."""
    script = sys.modules["__main__"]
    before, script.__spec__ = getattr(script, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        script.__spec__ = before
