"""How the library tells the command line about long work, without printing anything itself."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fenlei.core.messages import Message

T = TypeVar("T")


class Listener:
    """Does nothing. The command line puts a subclass in `listener`."""

    def compiling(self, kept: bool) -> None:
        """A kernel is not in the cache. It is `kept` if some cache folder is writable."""

    def track(
        self, items: Iterable[T], title: Message, unit: Message, total: int | None, size: Callable[[T], int]
    ) -> Iterator[T]:
        return iter(items)


listener = Listener()


def track(
    items: Iterable[T],
    title: Message,
    unit: Message,
    total: int | None = None,
    size: Callable[[T], int] = lambda _: 1,
) -> Iterator[T]:
    """The items, each counted as `size(item)` units of progress."""
    return listener.track(items, title, unit, total=total, size=size)
