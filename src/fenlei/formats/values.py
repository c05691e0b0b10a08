"""Python values as Arrow columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import chain
from math import isnan
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from fenlei.core.cells import as_text, distinct, from_numpy, lists, scalar, strings, text_of
from fenlei.core.errors import require
from fenlei.core.headings import unique
from fenlei.core.messages import Message
from fenlei.core.notes.places import DATA_IN_MEMORY
from fenlei.core.places import Place
from fenlei.core.records import Records

MAX_CELLS = 100_000_000  # of records that are made into one table, whose keys may all differ
MAX_EXACT_INT = 2**53  # a float holds every whole number below this

_LISTS = (list, tuple, set, frozenset, np.ndarray)


def table_of(rows: Sequence[Mapping[str, Any]], where: Place = DATA_IN_MEMORY) -> Any:
    names = dict.fromkeys(chain.from_iterable(rows))
    require(
        len(names) * len(rows) <= MAX_CELLS,
        Message(
            "{source}: {records:,} records have {keys:,} different keys. Give each record the same few keys.",
            source=where,
            records=len(rows),
            keys=len(names),
        ),
    )
    columns = [column_of([row.get(name) for row in rows]) for name in names]
    return pa.table(columns, unique(str(name).encode(errors="replace").decode() for name in names))


def column_of(values: Sequence[Any]) -> Any:
    """Numbers, booleans or dates where all the values agree; lists of strings if any is a list; else strings."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {str}:
        return strings(values)
    if any(issubclass(kind, _LISTS) for kind in kinds):
        return _lists([_items(value) for value in values])
    if kinds == {float}:  # None becomes NaN
        numbers = np.array(values, float)
        return from_numpy(numbers, ~np.isnan(numbers))
    valid = np.array([value is not None for value in values])
    if kinds == {bool}:
        return from_numpy(np.array(values, bool), valid)
    if kinds <= {int, float} and all(abs(value) < MAX_EXACT_INT for value in values if type(value) is int):
        numbers = np.array(values, float)
        filled = np.where(valid, numbers, 0).astype(np.int64 if kinds == {int} else float)
        return from_numpy(filled, ~np.isnan(numbers))
    if kinds == {date}:
        return from_numpy(np.array(values, "datetime64[D]").astype(np.int32), valid).view(pa.date32())
    if kinds <= {date, datetime} and not any(getattr(value, "tzinfo", None) for value in values):
        unit = "us" if any(getattr(value, "microsecond", 0) for value in values) else "s"
        return from_numpy(np.array(values, f"datetime64[{unit}]"), valid)
    return strings([None if is_missing(value) else text_of(value) for value in values])


def with_cells(records: Records, *, name: str, convert: Callable[[str], Any]) -> Records:
    """With the text of each cell of one column converted."""
    table = records.table
    codes, texts = distinct(as_text(table[name]).fill_null(scalar("")))
    cells = column_of(list(map(convert, texts))).take(from_numpy(codes))
    return replace(records, table=table.set_column(table.column_names.index(name), name, cells))


def one_or_list(labels: list[str]) -> str | list[str]:
    """A cell of labels, which makes its column one of lists only if it has several."""
    return labels if len(labels) > 1 else "".join(labels)


def is_missing(value: Any) -> bool:
    """None, NaN, and the missing values of pandas."""
    if isinstance(value, float):
        return isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _items(value: Any) -> list[str | None] | None:
    if is_missing(value) or (type(value) is str and not value):
        return None
    items = value if isinstance(value, _LISTS) else [value]
    return [None if is_missing(item) else text_of(item) for item in items]


def _lists(cells: list[list[str | None] | None]) -> Any:
    items = strings([item for cell in cells for item in cell or ()])
    lengths = np.array([len(cell or ()) for cell in cells], np.int64)
    return lists(items, lengths, np.array([cell is not None for cell in cells]))
