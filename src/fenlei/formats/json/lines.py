"""JSON Lines, a block at a time."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.json

from fenlei.core.cells import is_list, is_text, strings
from fenlei.core.errors import InputError, require
from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_ROW, PROBLEM_AT
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import Records
from fenlei.formats.json import label_studio
from fenlei.formats.json.objects import (
    DECODER,
    as_objects,
    check_growth,
    fault_of,
    objects_table,
    records_of,
    with_flat_choices,
)
from fenlei.formats.layout import Sniffer
from fenlei.formats.streams import file_blocks

SAMPLE_BYTES = 32 << 10


def read_lines(
    pieces: Iterable[bytes], source: Place, read_options: ReadOptions, sniffer: Sniffer
) -> Iterator[Records]:
    exact = sniffer.known
    seen: dict[str, None] = {}  # the columns that matter, which a later block has even if none of its rows does
    first = 1
    for block in file_blocks(pieces, source):
        check_growth(block, source)
        has_no_keys = b"{" in block and b'"' not in block
        require(
            not has_no_keys,
            Message("{source}, row {row}: the records here hold no values. Remove them.", source=source, row=first),
        )
        table = _parse_with_arrow(block, source, exact)
        records = Records(table, source) if table else records_of(_rows(block, source, first), source, exact)
        records = with_flat_choices(records)
        if len(table := records.table):
            names = table.column_names
            seen |= dict.fromkeys(name for name in names if heading(name) in exact or name in records.roles)
            for name in [name for name in seen if name not in table.column_names]:
                table = table.append_column(name, strings([None] * len(table)))
            yield replace(records, table=table, first=first, encodings=("UTF-8",))
        first += len(table)


def _parse_with_arrow(block: bytes, source: Place, exact: set[str]) -> Any:
    """Arrow reads the block if every row fits the first few. Left to infer, it would turn strings into dates."""
    with suppress(InputError, pa.ArrowException):
        rows = _rows(block[: block.find(b"\n", SAMPLE_BYTES) + 1 or None], source, 1)
        if not label_studio.are_tasks(rows) and (schema := objects_table(rows, source, exact).schema):
            # Arrow's JSON reader cannot fill a large list.
            schema = pa.schema(
                field.with_type(pa.list_(field.type.value_type)) if is_list(field) else field for field in schema
            )
            table = pyarrow.json.read_json(
                pa.BufferReader(block),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
                pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
            )
            for column in table.columns:
                column.validate(full=not is_text(column))  # the parser has checked the UTF-8
            return table
    return None


def _rows(block: bytes, source: Place, first: int) -> list[Any]:
    rows: list[Any] = []
    for line in filter(bytes.strip, block.split(b"\n")):
        try:
            rows.append(DECODER.decode(line.removeprefix(codecs.BOM_UTF8).decode()))
        except (ValueError, RecursionError) as error:
            place = IN_ROW(source=source, row=first + len(rows))
            raise InputError(PROBLEM_AT(place=place, problem=fault_of(error))) from None
    return as_objects(rows, source, first)
