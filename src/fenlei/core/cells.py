"""Between Arrow columns, NumPy and Python.

`pyarrow.array`, `pyarrow.scalar` and `Array.to_numpy` import pandas wherever it is installed. That makes the
prediction of 10,000 headlines take 0.63 s in place of 0.52 s, so columns are built from buffers instead.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, cast

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Array, Bools, Ints

Column = Any  # a pyarrow Array or ChunkedArray


@dataclass(frozen=True, eq=False)
class Texts:
    """Text i is the UTF-8 in data[offsets[i]:offsets[i + 1]]."""

    data: Array  # read-only, as Arrow's is: a writable array would compile every kernel again
    offsets: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        encoded = [text.encode("utf-8", "replace") for text in texts]
        offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def empty(cls, count: int) -> "Texts":
        return cls(np.frombuffer(b"", np.uint8), np.zeros(count + 1, np.int64))

    @classmethod
    def from_arrow(cls, column: Column) -> "Texts":
        """A missing cell is an empty text."""
        array = as_text(column)
        if array.null_count:
            array = array.fill_null(scalar(""))
        _, offsets, data = array.buffers()
        width = np.int64 if pa.types.is_large_string(array.type) else np.int32
        content = np.frombuffer(data or b"", np.uint8)
        content.flags.writeable = False
        bounds = np.frombuffer(offsets, width, count=array.offset + len(array) + 1)[array.offset :]
        return cls(content, bounds.astype(np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    @property
    def content(self) -> Array:
        """The bytes of all the texts."""
        return self.data[self.offsets[0] : self.offsets[-1]]

    def to_objects(self) -> Array:
        """An array of str."""
        return np.array([self[row] for row in range(len(self))], object)

    def to_arrow(self, valid: Bools | None = None) -> Any:
        buffers = [_bits(valid), pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)


def strings(values: Sequence[str | None]) -> Any:
    if None not in values:
        return Texts.of(cast(Sequence[str], values)).to_arrow()
    valid = np.fromiter((value is not None for value in values), bool, len(values))
    return Texts.of(value or "" for value in values).to_arrow(valid)


def scalar(text: str) -> Any:
    return strings([text])[0]


def from_numpy(values: Array, valid: Bools | None = None) -> Any:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_bits(valid), data])


def lists(items: Column, lengths: Ints, valid: Bools | None = None) -> Any:
    """A list column, whose row i holds the next lengths[i] items."""
    offsets = pa.py_buffer(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64))
    return pa.Array.from_buffers(pa.large_list(items.type), len(lengths), [_bits(valid), offsets], children=[items])


def _bits(flags: Bools | None) -> Any:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))


def to_flags(column: Column) -> Bools:
    """A column of booleans, with False in place of nulls."""
    return to_numpy(column.cast(pa.int8()), 0).astype(bool)


def whole(column: Column) -> Any:
    """The column as one array."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if not column.num_chunks:  # combining none would import pandas
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_numpy(column: Column, missing: float) -> Array:
    """A column of numbers, with `missing` in place of nulls."""
    array = whole(column)
    if not array.null_count:
        return array.to_tensor().to_numpy().copy()  # writable, or kernels would be compiled again
    present = array.drop_null().to_tensor().to_numpy()
    values = np.full(len(array), missing, np.result_type(present, missing))
    values[to_flags(array.is_valid())] = present
    return values


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_list(column: Column) -> bool:
    return bool(pa.types.is_list(column.type) or pa.types.is_large_list(column.type))


def as_text(column: Column, separator: str = "\n") -> Any:
    """Any column as one array of strings. `separator` goes between the items of a list."""
    array = whole(column)
    if is_text(array):
        return array
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # nested values, and bytes that are no text
        return array.cast(pa.large_string())
    return strings([None if cell is None else _joined(cell, separator) for cell in array.to_pylist()])


def stripped_cells(column: Column) -> list[str]:
    """Each cell's text, without the spaces around it. A missing cell is blank."""
    return [(cell or "").strip() for cell in as_text(column).to_pylist()]


def _joined(cell: Any, separator: str) -> str:
    return separator.join(map(text_of, cell)) if isinstance(cell, list) else text_of(cell)


def text_of(value: Any) -> str:
    """A Python value as Arrow would write it, so that a list and a frame of the same values agree."""
    if type(value) is str:
        return value
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=text_of)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def distinct(column: Column) -> tuple[Ints, list[str]]:
    """Each cell's code, and the text of each code. A missing cell has the code -1."""
    array = whole(column)
    if not pa.types.is_dictionary(array.type):
        array = (array if pa.types.is_primitive(array.type) else as_text(array)).dictionary_encode()
    codes = to_numpy(array.indices.cast(pa.int32()), -1)
    return codes, [value or "" for value in as_text(array.dictionary).to_pylist()]
