"""What messages call a source of rows, or a place in one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from fenlei.core.messages import Listed, Message

Place = Message | str  # a str is a path, which is the same in every language

T = TypeVar("T")


def renamed(value: T, rename: Callable[[str], str]) -> T:
    """A place or a message with the paths in it changed, as when a file was read from a temporary copy."""
    changed: Any = value
    if isinstance(value, Message):
        changed = value(**{name: renamed(part, rename) for name, part in value.values.items()})
    elif isinstance(value, Listed):
        changed = Listed(renamed(part, rename) for part in value)
    elif isinstance(value, str | Path):
        changed = rename(str(value))
    return changed
