"""Results on standard output; progress and remarks on standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from fenlei.cli import streams
from fenlei.core.language import current_language
from fenlei.core.messages import Message
from fenlei.core.progress import Listener

T = TypeVar("T")
BAR_DELAY = 0.5  # seconds, so that quick work draws no bar
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

_COMPILING_ONCE = Message("Compiling for this machine. This takes a few seconds, and is kept for later runs.")
_COMPILING_EACH_RUN = Message(
    "Compiling for this machine. This takes a few seconds, and happens on every run until "
    "NUMBA_CACHE_DIR names a writable folder."
)


def printable(text: object) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", str(text))


def say(line: Message | str) -> None:
    print(printable(line), file=sys.stderr)


def present(result: Any, as_json: bool, lines: Callable[[Any], Iterable[str]]) -> None:
    """Print a result of JSON values, as they are or through `lines`."""
    if as_json:
        streams.prepare_for_json()
        print(json.dumps(result, ensure_ascii=False, indent=1, allow_nan=False))
    else:
        print("\n".join(map(printable, lines(result))))


def table(header: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> list[str]:
    """Lines whose columns align with Chinese in them too. The first `left` columns are set left, the rest right."""
    from wcwidth import wcswidth

    cells = [[printable(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]

    def padded(at: int, cell: str) -> str:
        padding = " " * (widths[at] - wcswidth(cell))
        return cell + padding if at < left else padding + cell

    return ["  ".join(padded(at, cell) for at, cell in enumerate(row)).rstrip() for row in cells]


class Terminal(Listener):
    _said_compiling = False

    def compiling(self, kept: bool) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            say(_COMPILING_ONCE if kept else _COMPILING_EACH_RUN)

    def track(
        self, items: Iterable[T], title: Message, unit: Message, total: int | None, size: Callable[[T], int]
    ) -> Iterator[T]:
        if not sys.stderr.isatty():
            yield from items
            return
        from tqdm import tqdm

        with tqdm(
            desc=str(title),
            total=total,
            unit=f" {unit}",
            unit_scale=total is None,
            delay=BAR_DELAY,
            leave=False,
            ascii=True if current_language() == "zh" else None,  # Chinese consoles draw blocks twice as wide
        ) as bar:
            for item in items:
                bar.update(size(item))
                yield item
