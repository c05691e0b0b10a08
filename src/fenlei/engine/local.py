"""Shards in this process, on disk once they outgrow a memory budget."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from fenlei.core.errors import InputError, cause_of
from fenlei.core.messages import Message
from fenlei.core.protocols import Engine, Shards
from fenlei.core.sparse import Sparse
from fenlei.engine.spilling import Spilled
from fenlei.engine.threads import parallel_imap

T = TypeVar("T")
U = TypeVar("U")

SHARE_FOR_SHARDS = 0.25  # the rest of the budget is for the vocabulary, the weights and the shards in use


def size_of(value: Any) -> int:
    """The bytes in a value's arrays."""
    if isinstance(value, Sparse):
        return 8 * value.entries + 16 * len(value)
    if is_dataclass(value):
        return sum(size_of(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, list | tuple) and value and not isinstance(value[0], str):
        return sum(map(size_of, value))
    return int(getattr(value, "nbytes", 0))


class Budget:
    def __init__(self, gigabytes: float = float("inf")) -> None:
        self.free, self._lock = gigabytes * 2**30 * SHARE_FOR_SHARDS, RLock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def claim(self, size: int) -> bool:
        with self._lock:
            fits = size <= self.free
            if fits:
                self.free -= size
            return fits

    def spill(self, value: Any) -> Spilled:
        """Write to a private folder, which goes when the last shard does."""
        try:
            with self._lock:
                self._folder = self._folder or tempfile.TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True)
            return Spilled(value, self._folder.name)
        except OSError as error:
            raise InputError(
                Message(
                    "Cannot move shards to {folder}: {cause}. "
                    "Free some space, or set TMPDIR to another folder. Or raise --memory.",
                    folder=tempfile.gettempdir(),
                    cause=cause_of(error),
                )
            ) from None


class _Handle(NamedTuple):
    """A shard, in memory or on disk."""

    get: Callable[[], Any]
    in_memory: bool

    @classmethod
    def of(cls, value: Any, budget: Budget) -> "_Handle":
        if not budget.claim(size := size_of(value)):
            return cls(budget.spill(value).get, False)
        get = partial(_identity, value)
        weakref.finalize(get, budget.claim, -size)
        return cls(get, True)

    def viewed(self, function: Callable[..., Any], *arguments: Any) -> "_Handle":
        if self.in_memory:
            return _Handle(partial(_identity, function(self.get(), *arguments), self), True)
        return _Handle(lambda: function(self.get(), *arguments), False)


def _identity(value: T, *_kept_alive: Any) -> T:
    return value


class LocalShards(Shards[T]):
    remote = False

    def __init__(self, handles: list[_Handle], budget: Budget) -> None:
        self._handles, self._budget = handles, budget

    @classmethod
    def of(cls, *values: T) -> "LocalShards[T]":
        budget = Budget()
        return cls([_Handle.of(value, budget) for value in values], budget)

    def __len__(self) -> int:
        return len(self._handles)

    def each(self, function: Callable[..., U], *extras: Iterable[Any]) -> Iterator[U]:
        jobs = zip(self._handles, *extras, strict=True)

        def run(job: tuple[Any, ...]) -> U:
            handle, *arguments = job
            return function(handle.get(), *arguments)

        return map(run, jobs) if len(self) == 1 else parallel_imap(run, jobs)

    def map(self, function: Callable[..., U], *extras: Iterable[Any]) -> "LocalShards[U]":
        budget = self._budget
        return LocalShards(list(self.each(lambda *job: _Handle.of(function(*job), budget), *extras)), budget)

    def view(self, function: Callable[..., U], *extras: Iterable[Any]) -> "LocalShards[U]":
        jobs = zip(self._handles, *extras, strict=True)
        return LocalShards([handle.viewed(function, *arguments) for handle, *arguments in jobs], self._budget)

    def only(self, numbers: Sequence[int]) -> "LocalShards[T]":
        return LocalShards([self._handles[number] for number in numbers], self._budget)

    def repartition(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "LocalShards[U]":
        budget = self._budget

        def cut(shard: T, handle: _Handle, *extra: Any) -> list[Callable[[], Any]]:
            # Pieces are views: free if their shard is in memory anyway, and otherwise all that keeps it there.
            if handle.in_memory:
                return [partial(_identity, piece) for piece in split(shard, *extra)]
            return [budget.spill(piece).get for piece in split(shard, *extra)]

        pieces = list(self.each(cut, self._handles, *extras))
        joined = parallel_imap(lambda at: _Handle.of(join([row[at]() for row in pieces]), budget), range(count))
        return LocalShards(list(joined), budget)


class LocalEngine(Engine):
    remote = False

    def __init__(self, gigabytes: float = float("inf")) -> None:
        self._budget = Budget(gigabytes)

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> LocalShards[U]:
        handles = parallel_imap(lambda item: _Handle.of(function(item), self._budget), items)
        return LocalShards(list(handles), self._budget)

    def load_reporting(
        self, function: Callable[[T], tuple[U, Any]], items: Iterable[T], on_report: Callable[[Any], None]
    ) -> LocalShards[U]:
        handles = []
        for shard, report in parallel_imap(function, items):
            handles.append(_Handle.of(shard, self._budget))
            on_report(report)
        return LocalShards(handles, self._budget)
