"""The error that users see."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple


class Question(NamedTuple):
    """What a page needs to ask for the value of an option."""

    option: str
    choices: Sequence[str]
    example: str = ""  # a cell that is in doubt


class InputError(ValueError):
    """Bad input or usage. The message names the file, the place and the remedy.

    An option is named in a sentence of its own, after the cause: the web pages leave that sentence out.
    """

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


class AmbiguityError(InputError):
    """The data has two plausible readings. The message asks which, and names the option that answers."""


def listed(values: Iterable[object], limit: int = 8) -> str:
    """The first few values, for a message."""
    shown = [str(value) for value in islice(values, limit + 1)]
    return ", ".join(shown[:limit]) + (", ..." if len(shown) > limit else "")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def optional(module: str, extra: str) -> Any:
    """Import a library that comes with an extra."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f'This needs {module}, which is not installed. In fenlei\'s source folder, run: pip install ".[{extra}]"'
        ) from None
