"""Parquet, a few thousand rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from fenlei.core.errors import InputError
from fenlei.core.headings import unique
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats import huggingface
from fenlei.formats.batches import runs
from fenlei.formats.layout import Sniffer
from fenlei.formats.parquet_sizes import check_size, checked_sizes, content_bytes
from fenlei.formats.streams import check_row
from fenlei.formats.tabulation import tabulated

MAX_BATCH_ROWS = 4096


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    return read_groups(path, range(len(group_sizes(path))), str(path))


def group_sizes(path: Path) -> list[int]:
    """The bytes of each row group, before compression."""
    with _opened(path) as file:
        return [file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups)]


def read_groups(path: Path, groups: range, source: Place) -> Iterator[Records]:
    first = 1
    with _opened(path) as file:
        sizes = checked_sizes(path, file.metadata, groups)
        class_names = huggingface.class_names(file.schema_arrow)
        decoded = 0
        for run in runs(_batches(file, sizes, source), lambda batch: batch.nbytes, BATCH_BYTES // 2):
            decoded += sum(map(content_bytes, run))
            check_size(decoded, path)
            table = pa.Table.from_batches(run)
            if len(set(table.column_names)) < table.num_columns:
                table = table.rename_columns(unique(table.column_names))
            yield huggingface.with_class_names(Records(table, source, first), class_names)
            first += len(table)


def _batches(file: Any, sizes: dict[int, int], source: Place) -> Iterator[Any]:
    for group, size in sizes.items():
        unread = file.metadata.row_group(group).num_rows
        if not unread:
            continue
        row_bytes = size // unread
        check_row(row_bytes, source)
        # In a file that was not measured, the first rows may show a larger size than the metadata does.
        for first in islice(file.iter_batches(4, [group], use_threads=False), 1):
            row_bytes = max(row_bytes, first.nbytes // len(first))
        rows = max(1, min(BATCH_BYTES // max(row_bytes, 1), MAX_BATCH_ROWS))
        for batch in file.iter_batches(rows, [group], use_threads=False):
            batch.validate(full=True)
            unread -= len(batch)
            yield batch
        if unread:
            raise pa.ArrowInvalid  # the group does not hold the rows that it declares


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as raw:
        try:
            yield pyarrow.parquet.ParquetFile(
                raw, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                Message("{path} is damaged or is not Parquet. Copy or export it again.", path=path)
            ) from error


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> None:
    with (
        tabulated(results, write_options, path.parent) as table,
        path.open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, table.schema) as writer,
    ):
        for batch in table:
            writer.write_table(batch.table)
