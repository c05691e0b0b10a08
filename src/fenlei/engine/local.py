"""Shards in this process, on disk once they outgrow a memory budget."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from fenlei.core.errors import InputError
from fenlei.core.protocols import Engine, Shards
from fenlei.core.sparse import Sparse
from fenlei.engine.spilling import Spilled
from fenlei.engine.threads import parallel_imap

T = TypeVar("T")
U = TypeVar("U")

SHARE_FOR_SHARDS = 0.25  # the rest of the budget is for the vocabulary, the weights and the shards in hand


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
            self.free -= size * fits
            return fits

    def spill(self, value: Any) -> Spilled:
        """Write to a private folder, which goes when the last shard does."""
        try:
            with self._lock:
                self._folder = self._folder or tempfile.TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True)
            return Spilled(value, self._folder.name)
        except OSError as error:
            raise InputError(
                f"Cannot move shards to {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space, set TMPDIR to another folder, or raise --memory."
            ) from None


class _Held(NamedTuple):
    get: Callable[[], Any]
    in_memory: bool

    @classmethod
    def of(cls, value: Any, budget: Budget) -> "_Held":
        if not budget.claim(size := size_of(value)):
            return cls(budget.spill(value).get, False)
        get = partial(_itself, value)
        weakref.finalize(get, budget.claim, -size)
        return cls(get, True)

    def viewed(self, function: Callable[[Any], Any]) -> "_Held":
        if self.in_memory:
            return _Held(partial(_itself, function(self.get()), self), True)
        return _Held(lambda: function(self.get()), False)


def _itself(value: T, *_kept_alive: Any) -> T:
    return value


class LocalShards(Shards[T]):
    apart = False

    def __init__(self, held: list[_Held], budget: Budget) -> None:
        self._held, self._budget = held, budget

    @classmethod
    def of(cls, *values: T) -> "LocalShards[T]":
        budget = Budget()
        return cls([_Held.of(value, budget) for value in values], budget)

    def __len__(self) -> int:
        return len(self._held)

    def each(self, function: Callable[..., U], *extras: Iterable[Any]) -> Iterator[U]:
        jobs = zip(self._held, *extras, strict=True)
        return (map if len(self) == 1 else parallel_imap)(lambda job: function(job[0].get(), *job[1:]), jobs)

    def map(self, function: Callable[..., U], *extras: Iterable[Any]) -> "LocalShards[U]":
        budget = self._budget
        return LocalShards(list(self.each(lambda *job: _Held.of(function(*job), budget), *extras)), budget)

    def view(self, function: Callable[[T], U]) -> "LocalShards[U]":
        return LocalShards([held.viewed(function) for held in self._held], self._budget)

    def only(self, numbers: Sequence[int]) -> "LocalShards[T]":
        return LocalShards([self._held[number] for number in numbers], self._budget)

    def deal(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "LocalShards[U]":
        budget = self._budget

        def cut(shard: T, held: _Held, *extra: Any) -> list[Callable[[], Any]]:
            # Pieces are views: free if their shard is in memory anyway, and otherwise all that keeps it there.
            if held.in_memory:
                return [partial(_itself, piece) for piece in split(shard, *extra)]
            return [budget.spill(piece).get for piece in split(shard, *extra)]

        pieces = list(self.each(cut, self._held, *extras))
        joined = parallel_imap(lambda at: _Held.of(join([row[at]() for row in pieces]), budget), range(count))
        return LocalShards(list(joined), budget)


class LocalEngine(Engine):
    apart = False

    def __init__(self, gigabytes: float = float("inf")) -> None:
        self._budget = Budget(gigabytes)

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> LocalShards[U]:
        return LocalShards(
            list(parallel_imap(lambda item: _Held.of(function(item), self._budget), items)), self._budget
        )

    def load_reporting(
        self, function: Callable[[T], tuple[U, Any]], items: Iterable[T], hear: Callable[[Any], None]
    ) -> LocalShards[U]:
        held = []
        for shard, report in parallel_imap(function, items):
            held.append(_Held.of(shard, self._budget))
            hear(report)
        return LocalShards(held, self._budget)
