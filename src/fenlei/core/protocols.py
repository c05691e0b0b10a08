"""The contracts between training, the methods and the engines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, itemgetter
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from fenlei.core.features import Examples, Features, Names, Scores
from fenlei.core.options import Options
from fenlei.core.stored import Stored

T = TypeVar("T")
U = TypeVar("U")


class Shards(ABC, Generic[T]):
    """Parts of a corpus, held wherever the work runs. Functions given to it must pickle, and must not change
    a shard. `extras` are iterables with one further argument for each shard.
    """

    apart: ClassVar[bool]  # whether shards sit in other processes, so that visiting them in turn wastes workers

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
    def deal(
        self, split: Callable[..., list[Any]], join: Callable[[list[Any]], U], count: int, *extras: Iterable[Any]
    ) -> "Shards[U]":
        """Split each shard into `count` pieces, and join the i-th pieces into the i-th new shard."""

    def view(self, function: Callable[[T], U]) -> "Shards[U]":
        """As `map`, for a quick function whose result shares the shard's arrays, and so is not worth storing."""
        return self.map(function)

    def sum(self, function: Callable[[T], U], plus: Callable[[U, U], U] = add) -> U:
        """The results added in order, so that the total is the same on any number of workers."""
        return reduce(plus, self.each(function))

    def gather(self, function: Callable[[list[T]], U]) -> U:
        """The result of one call, on one worker, with all the shards."""
        return next(self.deal(_alone, list, 1).each(function))


def _alone(shard: T) -> list[T]:
    return [shard]


class Scorer(Stored, ABC):
    """A trained method. Immutable."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        """The terms, numbers and categories' levels that it takes, and the classes that it scores."""

    @abstractmethod
    def scores(self, features: Features) -> Scores:
        """Higher is likelier. Probabilities are given as logarithms."""

    @abstractmethod
    def explain(self, row: Features, label: int, names: Names) -> dict[str, Any]:
        """Why one row was given a class, as JSON values."""

    @abstractmethod
    def describe(self, names: Names, top: int) -> dict[str, Any]:
        """What was learned, as JSON values."""


class Task(NamedTuple):
    text_only: bool
    exclusive: bool  # whether a row has just one class
    rows_a_class: float
    paths: tuple[tuple[int, ...], ...]  # each class's nodes from the top down, if the classes form a tree


@dataclass(frozen=True)
class Method(Options, ABC):
    """A dataclass of a method's options. It never sees paths, label names or thresholds."""

    # How numbers and categories reach it: as they are, or folded into the terms as standard scores or as angles.
    attributes: ClassVar[Literal["raw", "scaled", "angles"]] = "scaled"
    weightings: ClassVar[tuple[str, ...]] = ("supervised",)  # the default, then others worth a try
    default_logit_scale: ClassVar[float] = 1.0  # turns scores into log-odds when there are too few rows to learn that
    lazy: ClassVar[bool] = False  # whether its work is done in scoring, and grows with the training rows

    @abstractmethod
    def train(self, shards: Shards[Examples]) -> Scorer: ...

    def for_task(self, task: Task) -> "Method":
        """The method with whatever it needs to know of the task, kept in fields that are not options (no repr)."""
        return self

    def search_space(self) -> Sequence["Method"]:
        """Other settings worth a try on validation rows, for options that the user left open."""
        return ()

    def blend_members(self) -> Sequence["Method"]:
        """Linear methods whose scores are blended with this one's, in shares learned on validation rows."""
        return ()


class Engine(ABC):
    """Where work runs."""

    apart: ClassVar[bool]  # whether its workers are other processes, which must read their own input

    @abstractmethod
    def load(self, function: Callable[[T], U], items: Iterable[T]) -> Shards[U]:
        """A shard for each item."""

    def load_reporting(
        self, function: Callable[[T], tuple[U, Any]], items: Iterable[T], hear: Callable[[Any], None]
    ) -> Shards[U]:
        """The function gives a shard and a report. The reports are brought here, in order, and not kept."""
        both = self.load(function, items)
        for report in both.each(itemgetter(1)):
            hear(report)
        return both.map(itemgetter(0))

    def require_visible(self, paths: Iterable[Any]) -> None:  # noqa: B027
        """Raise InputError unless every worker can read these paths."""
