"""How large a Parquet file's cells are once they are read. A value that repeats is stored once, so metadata errs.

The metadata of single columns is left alone: where it is damaged, pyarrow aborts the process on being asked for it.
"""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet

from fenlei.core.cells import is_list, is_text
from fenlei.core.messages import Message
from fenlei.formats.streams import check_expansion

MAX_MEASURED_BYTES = 8 << 20  # a larger file is not worth reading twice, and is checked as its rows arrive


def check_size(size: int, path: Path) -> None:
    check_expansion(size, path.stat().st_size, where=str(path), remedy=Message("save it as JSON Lines"))


def checked_sizes(path: Path, metadata: Any, groups: range) -> dict[int, int]:
    """The bytes that each row group will take. A small file that expands too far is refused before any row is used."""
    stored = {group: metadata.row_group(group) for group in groups}
    sizes = {group: max(own.total_byte_size, own.num_rows * own.num_columns) for group, own in stored.items()}
    total = sum(sizes.values())
    check_size(total, path)
    columns = map(metadata.schema.column, range(metadata.num_columns))
    texts = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
    if not texts or path.stat().st_size > MAX_MEASURED_BYTES:
        return sizes
    with path.open("rb") as raw:
        file = pyarrow.parquet.ParquetFile(raw, metadata=metadata, read_dictionary=texts, pre_buffer=False)
        for group in groups:
            batches = file.iter_batches(row_groups=[group], columns=texts, use_threads=False)
            growth = max(0, sum(map(content_bytes, batches)) - sizes[group])
            sizes[group] += growth
            total += growth
            check_size(total, path)
    return sizes


def content_bytes(batch: Any) -> int:
    """With each text counted as often as it occurs, and any other value as one byte."""
    batch.validate()
    return sum(map(_column_bytes, batch.columns))


def _column_bytes(cells: Any) -> int:
    if is_list(cells):
        return _column_bytes(cells.flatten())
    if pa.types.is_struct(cells.type):
        return sum(map(_column_bytes, cells.flatten()))
    if pa.types.is_dictionary(cells.type) and _has_lengths(cells.dictionary):
        lengths = pyarrow.compute.binary_length(cells.dictionary)
        return pyarrow.compute.sum(lengths.take(cells.indices)).as_py() or 0
    return int(cells.nbytes) if _has_lengths(cells) else len(cells)


def _has_lengths(cells: Any) -> bool:
    return is_text(cells) or bool(pa.types.is_binary(cells.type))
