"""Texts, records and data frames that are already in Python."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress
from typing import Any

import pyarrow as pa

from fenlei.core.errors import InputError, require
from fenlei.core.headings import unique
from fenlei.core.label_types import common_type
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import DATA_IN_MEMORY
from fenlei.core.records import Records
from fenlei.formats.batches import batches
from fenlei.formats.values import column_of, is_missing, table_of

_WRONG_ITEM = Message("Item {row} is of type {type}. Give texts, dicts, a data frame or a path.")


def read(data: Any) -> Iterator[Records]:
    data, labels = _rows_and_labels(data)
    table = _table(data)
    roles = {"text": "text"} if table.column_names == ["text"] else {}
    if labels is not None:
        cells = column_of(_labels(labels))
        require(
            len(cells) == len(table),
            Message("Give one label for each row, not {labels:,} for {rows:,}.", labels=len(cells), rows=len(table)),
        )
        name = "label" if "label" not in table.column_names else "label (given apart)"
        table, roles = table.append_column(name, cells), roles | {name: "label"}
    return batches(Records(table, DATA_IN_MEMORY, roles=roles))


def label_type(data: Any, column: str) -> str:
    """Of the labels that are given apart, or else of those in a column."""
    data, labels = _rows_and_labels(data)
    cells = _cells(data, column) if labels is None else _labels(labels)
    first = next((cell for cell in cells if not is_missing(cell)), None)
    if isinstance(first, str) and first:  # the usual case, which is spared a walk through all the rows
        return "str"
    each = chain.from_iterable(cell if _is_column(cell) else [cell] for cell in cells)
    return common_type(label for label in each if not is_missing(label) and label != "")


def pandas_index(data: Any) -> Any:
    """Of a pandas frame or series; None for other data."""
    return data.index if hasattr(data, "iloc") else None


def _is_pandas_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _rows_and_labels(data: Any) -> tuple[Any, Any]:
    is_pair = isinstance(data, tuple) and len(data) == 2 and not (isinstance(data[0], str) or _is_record(data[0]))
    return data if is_pair else (data, None)


def _cells(data: Any, column: str) -> list[Any]:
    """One column's values as Python holds them."""
    if isinstance(data, list | tuple):
        return [row.get(column) for row in data if isinstance(row, Mapping)]
    if isinstance(data, Mapping) or _is_pandas_frame(data):
        return next((_items(cells) for name, cells in data.items() if str(name) == column), [])
    table = _table(data)
    return _items(table[column]) if column in table.column_names else []


def _labels(labels: Any) -> list[Any]:
    """A cell for each row. In a matrix or frame of 0 and 1, each column is a label."""
    names = getattr(labels, "columns", None)
    if hasattr(labels, "toarray"):  # a sparse matrix
        rows = _items(labels.toarray())
    else:
        rows = _items(labels if names is None else labels.to_numpy())
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in rows}
    if widths == {1} and hasattr(labels, "shape") and len(labels.shape) == 2:
        return [row[0] for row in rows]
    if len(widths) == 1 and max(widths) > 1 and all(mark in (0, 1) for row in rows for mark in row):
        return [list(compress(range(len(row)) if names is None else names, row)) for row in rows]
    return rows


def _is_record(item: Any) -> bool:
    """Whether a mapping is one row, and not a column for each key."""
    return isinstance(item, Mapping) and not all(map(_is_column, item.values()))


def _is_column(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)


def _table(data: Any) -> Any:
    if _is_pandas_frame(data):
        return _named(data.columns, [_series(series) for _, series in data.items()])
    if hasattr(data, "to_arrow") and hasattr(data, "columns"):
        data = data.to_arrow()
    if isinstance(data, pa.Table | pa.RecordBatch):
        return _named(data.column_names, data.columns)
    if isinstance(data, Mapping):
        return _named(data, [column_of(_items(cells)) for cells in data.values()])
    if getattr(data, "ndim", 1) == 2 and hasattr(data, "tolist"):
        return _named(range(1, data.shape[1] + 1), [column_of(cells) for cells in data.T.tolist()])
    items = _items(data)
    kinds = set(map(type, items))
    if kinds == {str}:
        return pa.table({"text": column_of(items)})
    if items and all(issubclass(kind, Mapping) for kind in kinds):
        return table_of(items)
    for row, item in enumerate(items, 1):
        if not (isinstance(item, str) or is_missing(item)):
            raise InputError(_WRONG_ITEM(row=row, type=type(item).__name__))
    return pa.table({"text": column_of([str(item) if isinstance(item, str) else None for item in items])})


def _named(names: Iterable[Any], columns: list[Any]) -> Any:
    lengths = sorted(set(map(len, columns)))
    require(
        len(lengths) < 2,
        Message("The columns differ in length: {lengths}. Give each one value for each row.", lengths=listed(lengths)),
    )
    return pa.table(columns, unique(map(str, names)))


def _series(series: Any) -> Any:
    try:
        return pa.array(series)
    except (pa.ArrowException, TypeError, OverflowError, UnicodeError):  # numbers and words in one column, say
        return column_of(series.astype(object).where(series.notna(), None).tolist())


def _items(values: Any) -> list[Any]:
    require(_is_column(values), Message("Expected a list, not {type}.", type=type(values).__name__))
    listing = getattr(values, "to_pylist", None) or getattr(values, "tolist", None)
    return list(listing() if listing else values)
