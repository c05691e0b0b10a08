"""Typed results to the JSON values that users get, and back."""

from collections.abc import Callable, Mapping
from dataclasses import field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from fenlei.core.estimates import Estimate
from fenlei.core.messages import Message
from fenlei.core.notes import note

T = TypeVar("T")
_PLAIN = frozenset({float, int, str, NoneType})
Json = dict[str, Any]  # a result on its way out to a user
_type_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def optional_key() -> Any:
    """A field that JSON leaves out while it is None."""
    return field(default=None, metadata={"optional": True})


def inlined(**options: Any) -> Any:
    """A field whose own keys stand among its owner's in JSON."""
    return field(metadata={"inlined": True}, **options)


def to_json(value: Any) -> Any:
    """For the user, with each message in their language."""
    return _json(value, str)


def to_stored_json(value: Any) -> Any:
    """For a file, with each note as its code and values."""
    return _json(value, note.stored)


def _json(value: Any, of_message: Callable[[Message], Any]) -> Any:
    """A trailing underscore, as in `class_`, is dropped from a field's name."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Message):
        return of_message(value)
    if is_dataclass(value):
        result: Json = {}
        for item in fields(value):
            part = getattr(value, item.name)
            if item.metadata.get("inlined"):
                result.update(_json(part, of_message) or {})
            elif part is not None or not item.metadata.get("optional"):
                result.update(_entries(item.name.removesuffix("_"), part, of_message))
        return result
    if isinstance(value, Mapping):
        result = {}
        for key, part in value.items():
            result.update(_entries(key, part, of_message))
        return result
    if isinstance(value, list | tuple):
        is_plain = _PLAIN.issuperset(map(type, value))
        return list(value) if is_plain else [_json(part, of_message) for part in value]
    return value.tolist() if hasattr(value, "tolist") else value


def from_json(kind: type[T], values: Json) -> T:
    """The dataclass that these JSON values were made from. Keys that it has no field for are passed over."""
    hints, arguments = _type_hints(kind), {}
    for item in fields(kind):  # type: ignore[arg-type]
        key = item.name.removesuffix("_")
        if item.metadata.get("inlined"):
            arguments[item.name] = _inlined_part(hints[item.name], values)
        elif hints[item.name] is Estimate:
            arguments[item.name] = _estimate(values, key)
        elif key in values:
            arguments[item.name] = _typed(hints[item.name], values[key])
    return kind(**arguments)


def _entries(key: str, value: Any, of_message: Callable[[Message], Any]) -> Json:
    if isinstance(value, Estimate):
        return {key: value.value, f"{key}_ci": list(value.interval) if value.interval else None}
    return {key: _json(value, of_message)}


def _estimate(values: Json, key: str) -> Estimate:
    bounds = values[f"{key}_ci"]
    return Estimate(values[key], tuple(bounds) if bounds else None)


def _inlined_part(hint: Any, values: Json) -> Any:
    """An optional part is there if its first key is. An inlined dict is one of estimates."""
    kind = _without_none(hint)
    if get_origin(kind) is dict:
        return {key: _estimate(values, key) for key in values if f"{key}_ci" in values}
    absent = kind is not hint and _first_key(kind) not in values
    return None if absent else from_json(kind, values)


def _first_key(kind: Any) -> str:
    first = fields(kind)[0]
    return _first_key(_type_hints(kind)[first.name]) if first.metadata.get("inlined") else first.name


def _typed(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    kind = _without_none(hint)
    if kind is Message:
        return note.restored(value)
    if is_dataclass(kind):
        return from_json(kind, value)  # type: ignore[arg-type]
    if get_origin(kind) is list:
        return [_typed(get_args(kind)[0], part) for part in value]
    if get_origin(kind) is dict:
        return {key: _typed(get_args(kind)[1], part) for key, part in value.items()}
    return value


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(kind for kind in get_args(hint) if kind is not NoneType)
    return hint
