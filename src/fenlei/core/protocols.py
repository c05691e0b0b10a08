"""The contracts between training and the engines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import add, itemgetter
from typing import Any, ClassVar, Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Shards(ABC, Generic[T]):
    """Parts of a corpus, held wherever the work runs. Functions given to it must pickle, and must not change
    a shard. `extras` are iterables with one further argument for each shard.
    """

    remote: ClassVar[bool]  # whether shards sit in other processes, so that visiting them in turn wastes workers

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def map(self, function: Callable[..., U], *extras: Iterable[Any]) -> "Shards[U]":
        """New shards, which stay where they were made."""

    @abstractmethod
    def each(self, function: Callable[..., U], *extras: Iterable[Any]) -> Iterator[U]:
        """The results, brought here in order."""

    @abstractmethod
    def only(self, numbers: Sequence[int]) -> "Shards[T]":
        """Some of the shards."""

    @abstractmethod
    def repartition(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "Shards[U]":
        """Split each shard into `count` pieces, and join the i-th pieces into the i-th new shard."""

    def view(self, function: Callable[..., U], *extras: Iterable[Any]) -> "Shards[U]":
        """As `map`, for a quick function whose result shares the shard's arrays, and so is not worth storing."""
        return self.map(function, *extras)

    def sum(self, function: Callable[[T], U], plus: Callable[[U, U], U] = add) -> U:
        """The results added in order, so that the total is the same on any number of workers."""
        return reduce(plus, self.each(function))

    def gather(self, function: Callable[[list[T]], U]) -> U:
        """The result of one call, on one worker, with all the shards."""
        return next(self.repartition(_alone, list, 1).each(function))


def _alone(shard: T) -> list[T]:
    return [shard]


class Engine(ABC):
    """Where work runs."""

    remote: ClassVar[bool]  # whether its workers are other processes, which must read their own input

    @abstractmethod
    def load(self, function: Callable[[T], U], items: Iterable[T]) -> Shards[U]:
        """A shard for each item."""

    def load_reporting(
        self, function: Callable[[T], tuple[U, Any]], items: Iterable[T], on_report: Callable[[Any], None]
    ) -> Shards[U]:
        """The function gives a shard and a report. The reports are brought here, in order, and not kept."""
        both = self.load(function, items)
        for report in both.each(itemgetter(1)):
            on_report(report)
        return both.map(itemgetter(0))

    def require_visible(self, paths: Iterable[Any]) -> None:  # noqa: B027
        """Raise InputError unless every worker can read these paths."""
