"""The error that users see."""

import errno
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

from fenlei.core.messages import Message

OS_CAUSES = {
    errno.ENOENT: Message("no such file or folder"),
    errno.EACCES: Message("permission denied"),
    errno.EPERM: Message("permission denied"),
    errno.EEXIST: Message("a file of that name exists"),
    errno.EISDIR: Message("it is a folder"),
    errno.ENOTDIR: Message("a part of its path is not a folder"),
    errno.ENOSPC: Message("no space is left on the disk"),
    errno.EROFS: Message("the disk is read-only"),
    errno.ENAMETOOLONG: Message("its name is too long"),
    errno.EADDRINUSE: Message("the address is already in use"),
}
NOT_INSTALLED = Message("This needs {module}, which is not installed. In fenlei's source folder, run: {command}")


class Question(NamedTuple):
    """What a page needs to ask for the value of an option."""

    option: str
    choices: Sequence[str]
    example: str = ""  # a cell that is in doubt


class InputError(ValueError):
    """Bad input or usage. The message names the file, the place and the remedy.

    An option is named in a sentence of its own, after the cause: the web pages leave that sentence out.
    """

    def __init__(self, message: Message, question: Question | None = None) -> None:
        super().__init__(message)
        self.message, self.question = message, question


class AmbiguityError(InputError):
    """The data has two plausible readings. The message asks which, and names the option that answers."""


def cause_of(error: OSError) -> Message | str:
    """Why a file could not be used. Python gives the system's own words in English only."""
    return OS_CAUSES.get(error.errno or 0) or error.strerror or str(error)


def require(condition: object, message: Message) -> None:
    if not condition:
        raise InputError(message)


def optional(module: str, extra: str) -> Any:
    """Import a library that comes with an extra."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(NOT_INSTALLED(module=module, command=f'pip install ".[{extra}]"')) from None
