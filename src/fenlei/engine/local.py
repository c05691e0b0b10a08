"""Shards in this process, on disk once they outgrow a memory budget."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from threading import RLock
from typing import Any, Generic, TypeVar

from fenlei.core.errors import InputError
from fenlei.core.protocols import Engine, Shards
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import stream

T = TypeVar("T")
U = TypeVar("U")

SHARE_FOR_SHARDS = 0.3  # the rest of the budget is for the vocabulary, the weights and the shards in hand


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

    def spill(self, value: Any) -> Path:
        """Write to a private folder, which goes when the last shard does."""
        try:
            with self._lock:
                self._folder = self._folder or tempfile.TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True)
            with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
                pickle.dump(value, file, protocol=5)
        except OSError as error:
            raise InputError(
                f"Cannot move shards to {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space, set TMPDIR to another folder, or raise --memory."
            ) from None
        return Path(file.name)


class _Held(Generic[T]):
    def __init__(self, value: T, budget: Budget, spill: bool = False) -> None:
        size = size_of(value)
        self._path = None if not spill and budget.claim(size) else budget.spill(value)
        if self._path is None:
            self._value = value
            weakref.finalize(self, budget.claim, -size)
        else:
            weakref.finalize(self, self._path.unlink, True)

    def get(self) -> T:
        if self._path is None:
            return self._value
        with self._path.open("rb") as file:
            return pickle.load(file)


class LocalShards(Shards[T]):
    apart = False

    def __init__(self, held: list[_Held[T]], budget: Budget) -> None:
        self._held, self._budget = held, budget

    @classmethod
    def of(cls, *values: T) -> "LocalShards[T]":
        budget = Budget()
        return cls([_Held(value, budget) for value in values], budget)

    def __len__(self) -> int:
        return len(self._held)

    def each(self, function: Callable[..., U], *extras: Iterable[Any]) -> Iterator[U]:
        jobs = zip(self._held, *extras, strict=True)
        return (map if len(self) == 1 else stream)(lambda job: function(job[0].get(), *job[1:]), jobs)

    def map(self, function: Callable[..., U], *extras: Iterable[Any]) -> "LocalShards[U]":
        budget = self._budget
        return LocalShards(list(self.each(lambda *job: _Held(function(*job), budget), *extras)), budget)

    def only(self, numbers: Sequence[int]) -> "LocalShards[T]":
        return LocalShards([self._held[number] for number in numbers], self._budget)

    def deal(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "LocalShards[U]":
        budget = self._budget

        def cut(shard: T, held: _Held[T], *extra: Any) -> list[Callable[[], Any]]:
            # Pieces are views: free if their shard is in memory anyway, and otherwise all that keeps it there.
            if held._path is None:
                return [lambda piece=piece: piece for piece in split(shard, *extra)]  # type: ignore[misc]
            return [_Held(piece, budget, spill=True).get for piece in split(shard, *extra)]

        pieces = list(self.each(cut, self._held, *extras))
        joined = stream(lambda at: _Held(join([row[at]() for row in pieces]), budget), range(count))
        return LocalShards(list(joined), budget)


class LocalEngine(Engine):
    apart = False

    def __init__(self, gigabytes: float = float("inf")) -> None:
        self._budget = Budget(gigabytes)

    def load(self, function: Callable[[T], U], items: Iterable[T]) -> LocalShards[U]:
        return LocalShards(list(stream(lambda item: _Held(function(item), self._budget), items)), self._budget)

    def load_reporting(
        self, function: Callable[[T], tuple[U, Any]], items: Iterable[T], hear: Callable[[Any], None]
    ) -> LocalShards[U]:
        held = []
        for shard, report in stream(function, items):
            held.append(_Held(shard, self._budget))
            hear(report)
        return LocalShards(held, self._budget)
