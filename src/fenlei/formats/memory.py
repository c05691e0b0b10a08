"""Texts, records and data frames that are already in Python."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, require
from fenlei.core.records import BATCH_BYTES, Records

SOURCE = "the data"


def read(data: Any) -> Iterator[Records]:
    labels = None
    if isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | Mapping):
        data, labels = data
    table = _table(data)
    roles = {"text": "text"} if table.column_names == ["text"] else {}
    if labels is not None:
        cells = column_of(_items(labels))
        require(
            len(cells) == len(table), f"There are {len(table):,} rows but {len(cells):,} labels. Give one for each row."
        )
        name = "label" if "label" not in table.column_names else "label (given apart)"
        table, roles = table.append_column(name, cells), roles | {name: "label"}
    step = max(1, BATCH_BYTES * len(table) // max(table.get_total_buffer_size(), 1))
    for start in range(0, max(len(table), 1), step):
        yield Records(table.slice(start, step), SOURCE, start + 1, roles=roles)


def _table(data: Any) -> Any:
    if isinstance(data, pa.Table):
        return data
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return pa.table({str(name): _series(series) for name, series in data.items()})
    if hasattr(data, "to_arrow") and hasattr(data, "columns"):
        return data.to_arrow()
    if isinstance(data, Mapping):
        return pa.table({str(name): column_of(_items(cells)) for name, cells in data.items()})
    items = _items(data)
    if items and all(isinstance(item, Mapping) for item in items):
        return table_of(items)
    for row, item in enumerate(items, 1):
        if not (isinstance(item, str) or _is_missing(item)):
            raise InputError(f"Item {row} is of type {type(item).__name__}. Give texts, dicts, a data frame or a path.")
    return pa.table({"text": column_of(items)})


def _series(series: Any) -> Any:
    try:
        return pa.array(series)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and words in one column
        return column_of(series.astype(object).where(series.notna(), None).tolist())


def _items(values: Any) -> list[Any]:
    require(
        isinstance(values, Iterable) and not isinstance(values, str | bytes),
        f"Expected a list, not {type(values).__name__}.",
    )
    return list(values.tolist() if hasattr(values, "tolist") else values)


def table_of(rows: list[Mapping[str, Any]]) -> Any:
    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({str(name): column_of([row.get(name) for row in rows]) for name in names})


def column_of(values: list[Any]) -> Any:
    """Python values as strings or, if any is a list, as lists of strings."""
    if any(isinstance(value, list | tuple | set) for value in values):
        lists = (
            value if isinstance(value, list | tuple | set) else None if value == "" or _is_missing(value) else [value]
            for value in values
        )
        return pa.array([None if items is None else list(map(_text, items)) for items in lists], pa.list_(pa.string()))
    return strings([value if type(value) is str else _text(value) for value in values])


def _is_missing(value: Any) -> bool:
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value)
    )


def _text(value: Any) -> str | None:
    """As Arrow would write it, so that a list and a frame of the same values agree."""
    if _is_missing(value):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
