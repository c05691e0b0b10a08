"""What can be kept in a model file."""

from dataclasses import fields
from math import isfinite
from types import UnionType
from typing import Any, ClassVar, Union, get_args, get_origin

import numpy as np

from fenlei.core.errors import InputError
from fenlei.core.messages import Message


class Stored:
    """A dataclass of JSON values, arrays and other stored objects.

    `class Thing(Stored, tag="thing")` names it in files. The tag and the field names are part of the file
    format; the class's name and module are not.
    """

    by_tag: ClassVar[dict[str, type["Stored"]]] = {}
    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if tag is not None:
            cls.tag = tag
            Stored.by_tag[tag] = cls

    def state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    @classmethod
    def restore(cls, **state: Any) -> "Stored":
        return cls(**state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """joblib unpickles large arrays as read-only views of a file, and kernels are compiled for writable ones."""
        vars(self).update((name, _writable(value)) for name, value in state.items())

    def check_types(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            require_valid(_is_a(getattr(self, field.name), field.type), field.name)

    def check(self) -> None:
        """Raise InputError unless the loaded state is safe to use: kernels check no bounds."""


def _writable(value: Any) -> Any:
    if isinstance(value, np.ndarray) and not value.flags.writeable:
        return np.array(value)
    if isinstance(value, tuple | list) and value and not isinstance(value[0], str):
        rebuild = getattr(value, "_make", type(value))  # a named tuple has _make
        return rebuild(map(_writable, value))
    return value


def _is_a(value: Any, kind: Any) -> bool:
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if origin in (UnionType, Union):
        return any(_is_a(value, argument) for argument in arguments)
    if origin is tuple and arguments[-1] is ...:
        if arguments[0] is str:  # there may be a great many, so they are checked without a call for each
            return isinstance(value, tuple) and all(isinstance(item, str) for item in value)
        return isinstance(value, tuple) and all(_is_a(item, arguments[0]) for item in value)
    if origin is int and isinstance(value, bool):  # a kernel would not take it for a number
        return False
    if origin is float:
        return isinstance(value, int | float) and isfinite(value)
    return origin is Any or not isinstance(origin, type) or isinstance(value, origin)


def require_valid(condition: object, part: str) -> None:
    """For `check`. Loading puts this cause into its message on a damaged file."""
    if not condition:
        raise InputError(Message("its part {part!r} is not valid", part=part))


def check_array(name: str, array: Any, dtype: Any, *shape: int | None, infinite: bool = False) -> None:
    """Require a type, a shape (None for any length) and, of floats, that they are numbers."""
    require_valid(
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)),
        name,
    )
    if array.dtype.kind == "f":
        broken = np.isnan(array).any() if infinite else not np.isfinite(array).all()
        require_valid(not broken, name)


def check_range(name: str, array: Any, low: int, high: int) -> None:
    """Require low <= value < high."""
    require_valid(array.size == 0 or (array.min() >= low and array.max() < high), name)
