"""Shards on a Dask cluster. Every shard can be rebuilt from the files, so a lost worker costs only time."""

import logging
import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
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

CONNECT_SECONDS = 8
WORKER_SECONDS = 30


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


def _apply(function: _Box, extras: bytes, *shards: _Box) -> _Box:
    threads.limit = distributed.get_worker().state.nthreads
    return _Box(function.value(*(shard.value for shard in shards), *pickle.loads(extras)))


class ClusterEngine(Engine):
    apart = True

    def __init__(self, client: Any) -> None:
        self.client = client

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> "ClusterShards[U]":
        items = list(items)
        self.require_visible(getattr(item, "path", None) for item in items)
        shared = self.share(function)
        return ClusterShards(self, [self.submit(shared, [item]) for item in items])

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

    def submit(self, shared: Any, extras: Sequence[Any], *shards: Any) -> Any:
        return self.client.submit(_apply, shared, _pack(extras), *shards, pure=False)

    def check_workers(self) -> None:
        def version() -> str:
            try:
                return f"fenlei {import_module('fenlei').__version__}"
            except ImportError:
                return "no fenlei"

        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"No worker joined in {WORKER_SECONDS} s. Start some with `dask worker ADDRESS`."
            ) from None
        for worker, found in self._ask_all(version).items():
            require(
                found == f"fenlei {__version__}",
                f"The worker at {worker} has {found}, and this is fenlei {__version__}. Install the same on both.",
            )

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
        waiting: deque[Any] = deque()
        for future in self._submitted(function, extras):
            waiting.append(future)
            if len(waiting) > ahead:
                yield waiting.popleft().result().value
        while waiting:
            yield waiting.popleft().result().value

    def only(self, numbers: Sequence[int]) -> "ClusterShards[T]":
        return ClusterShards(self._engine, [self._futures[number] for number in numbers])

    def deal(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "ClusterShards[U]":
        cut, shared = self.map(split, *extras), self._engine.share(lambda *pieces: join(list(pieces)))
        joined = [self._engine.submit(shared, [], *cut.map(itemgetter(at))._futures) for at in range(count)]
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
        engine = ClusterEngine(client)
        engine.check_workers()
        try:
            yield engine
        except distributed.KilledWorker:
            raise InputError(
                "Workers kept dying on the same task, most likely for lack of memory. Give them more."
            ) from None
        except (distributed.client.FutureCancelledError, distributed.comm.CommClosedError):
            raise InputError(
                "The connection to the Dask scheduler was lost. Start it again, and run this again."
            ) from None


def _local_cluster() -> Any:
    """Dask's defaults bind every interface, and its threaded mode probes a public address."""
    return distributed.LocalCluster(
        n_workers=threads.thread_count(),
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
