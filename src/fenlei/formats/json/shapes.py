"""Where the records are in one JSON value."""

from collections.abc import Iterator, Sequence
from typing import Any

from fenlei.core.errors import AmbiguityError, InputError, Question
from fenlei.core.headings import unique
from fenlei.core.messages import Message, listed
from fenlei.core.places import Place

RASA_EXAMPLES = "rasa_nlu_data.common_examples"
MAX_DEPTH = 4

_WHICH_LIST = Message("{source} holds several lists of records: {lists}. Name each that is to be read with --sheet.")
_NO_SUCH_LIST = Message("{source} has no list {key!r}. Give --sheet one of: {lists}.")


def records_in(value: Any, *, keys: Sequence[str], source: Place) -> tuple[list[Any], dict[str, str]]:
    """The records, and any roles that their format declares. `keys` choose among several arrays."""
    if not isinstance(value, dict):
        return (value if isinstance(value, list) else [value]), {}
    if isinstance(value.get("text"), str):  # one record, whose arrays are its own
        return [value], {}
    if (rows := _from_columns(value)) is not None:
        return rows, {}
    arrays = dict(_arrays(value))
    if RASA_EXAMPLES in arrays:
        return arrays[RASA_EXAMPLES], {"intent": "label", "entities": "ignore"}
    tables = _holding(arrays, dict | list) or (arrays if len(arrays) == len(value) else {})
    if not tables:
        return [value], {}
    if not keys:
        objects = _holding(tables, dict)
        outermost = {path: items for path, items in objects.items() if path in value} or objects
        tables = outermost if len(outermost) == 1 else tables
    return _chosen(tables, keys, source), {}


def _chosen(tables: dict[str, list[Any]], keys: Sequence[str], source: Place) -> list[Any]:
    if len(tables) == 1:
        return next(iter(tables.values()))
    question = Question("sheet", list(tables))
    if not keys:
        raise AmbiguityError(
            _WHICH_LIST(source=source, lists=listed(tables)),
            question,
        )
    for key in keys:
        if key not in tables:
            raise InputError(
                _NO_SUCH_LIST(source=source, key=key, lists=listed(tables)),
                question,
            )
    return [item for key in dict.fromkeys(keys) for item in tables[key]]


def _holding(arrays: dict[str, list[Any]], kind: Any) -> dict[str, list[Any]]:
    return {path: items for path, items in arrays.items() if all(isinstance(item, kind) for item in items)}


def _arrays(value: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    """Each array that is not empty, with the keys that lead to it."""
    for key, item in value.items():
        if isinstance(item, list) and item:
            yield prefix + key, item
        elif isinstance(item, dict) and depth < MAX_DEPTH:
            yield from _arrays(item, f"{prefix}{key}.", depth + 1)


def _from_columns(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """An array for each column, or the forms that pandas calls `columns` and `split`."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list):
        is_split = all(isinstance(row, list) and len(row) == len(names) for row in data)
        names = unique(map(str, names))
        return [dict(zip(names, row, strict=True)) for row in data] if is_split else None
    columns = list(value.values())
    if columns and all(_is_numbered(column) and column.keys() == columns[0].keys() for column in columns):
        return [{name: column[row] for name, column in value.items()} for row in columns[0]]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    if len(_holding(value, dict | list)) == len(value):  # such as a training set and a test set of the same size
        return None
    if "text" not in value and _holding(value, dict):
        return None
    return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _is_numbered(column: Any) -> bool:
    return isinstance(column, dict) and bool(column) and all(map(str.isdecimal, column))
