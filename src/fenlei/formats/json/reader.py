"""JSON Lines and JSON arrays, always in UTF-8."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.json

from fenlei.core.cells import is_list, is_text, strings, text_of
from fenlei.core.errors import InputError, require
from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_LINE, IN_ROW, PROBLEM_AT
from fenlei.core.notes.reading import ANNOTATORS_DIVIDED
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.annotation_tools import from_label_studio, is_label_studio
from fenlei.formats.batches import batches
from fenlei.formats.json import label_studio
from fenlei.formats.json.shapes import records_in
from fenlei.formats.layout import SAMPLE_ROWS, Layout, Sniffer
from fenlei.formats.streams import FREE_EXPANSION_BYTES, MAX_EXPANSION, chunks, file_blocks
from fenlei.formats.values import table_of

MAX_ARRAY_BYTES = 1 << 30
SAMPLE_BYTES = 32 << 10
MAX_GROWTH = 25  # of JSON as it is parsed; records of one short value each grow about 15 times


class Numeral(float):
    """A number that remembers its digits: the classes 1.1 and 1.10 differ."""

    digits: str

    def __new__(cls, digits: str) -> Self:
        number = super().__new__(cls, digits)
        number.digits = digits
        return number


_DECODER = json.JSONDecoder(parse_float=Numeral, strict=False)


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    """Either form may have either extension, so the first line decides."""
    pieces = chunks(path)
    head = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
    reader = _read_whole if _is_one_value(head, ".json" in map(str.lower, path.suffixes)) else read_lines
    pieces = chain([head], pieces)
    del head
    yield from reader(pieces, str(path), read_options=read_options, sniffer=sniffer)


def _is_one_value(head: bytes, named_json: bool) -> bool:
    line, _, rest = head.lstrip().partition(b"\n")
    if line.startswith(b"["):
        return True
    if not (named_json and line):
        return False
    try:
        _DECODER.decode(line.decode())
    except (ValueError, RecursionError):
        return True
    return not rest.strip()


def read_lines(
    pieces: Iterable[bytes], source: Place, read_options: ReadOptions, sniffer: Sniffer
) -> Iterator[Records]:
    exact = sniffer.known
    seen: dict[str, None] = {}
    first = 1
    for block in file_blocks(pieces, source):
        _check_growth(block, source)
        has_no_keys = b"{" in block and b'"' not in block
        require(
            not has_no_keys,
            Message("{source}, row {row}: the records here hold no values. Remove them.", source=source, row=first),
        )
        table = _parse_with_arrow(block, source, exact)
        records = Records(table, source) if table else _records(_rows(block, source, first), source, exact)
        if is_label_studio(records.table.column_names):
            records = from_label_studio(records)
        if len(table := records.table):
            names = table.column_names
            seen |= dict.fromkeys(name for name in names if heading(name) in exact or name in records.roles)
            for name in [name for name in seen if name not in table.column_names]:
                table = table.append_column(name, strings([None] * len(table)))
            yield replace(records, table=table, first=first, encodings=("UTF-8",))
        first += len(table)


def _check_growth(data: bytes, source: Place, packed: int | None = None) -> None:
    """Each `{}` takes some 70 bytes once it is parsed. `packed` is the size of the file, which may be compressed."""
    if len(data) < FREE_EXPANSION_BYTES // 64:
        return
    objects, arrays, commas = (np.count_nonzero(np.frombuffer(data, np.uint8) == mark) for mark in b"{[,")
    parsed = 3 * len(data) + 72 * int(objects + arrays) + 8 * int(commas)
    limit = min(MAX_GROWTH * len(data), MAX_EXPANSION * (packed or len(data)))
    require(
        parsed <= max(FREE_EXPANSION_BYTES, limit),
        Message(
            "{source} expands to about {megabytes:,} MB as it is parsed, past the limit for a file of its size. "
            "If it is what it should be, save it as uncompressed JSON Lines.",
            source=source,
            megabytes=parsed >> 20,
        ),
    )


def _records(objects: list[dict[str, Any]], source: Place, exact: set[str]) -> Records:
    if not label_studio.are_tasks(objects):
        return Records(_table(objects, source, exact), source)
    tasks = label_studio.flattened(objects)
    note = ANNOTATORS_DIVIDED(source=source, count=tasks.ties)
    return Records(_table(tasks.rows, source, exact), source, roles=tasks.roles, notes=(note,) if tasks.ties else ())


def _parse_with_arrow(block: bytes, source: Place, exact: set[str]) -> Any:
    """Arrow reads the block if every row fits the first few. Left to infer, it would turn strings into dates."""
    with suppress(InputError, pa.ArrowException):
        rows = _rows(block[: block.find(b"\n", SAMPLE_BYTES) + 1 or None], source, 1)
        if not label_studio.are_tasks(rows) and (schema := _table(rows, source, exact).schema):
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
            rows.append(_DECODER.decode(line.removeprefix(codecs.BOM_UTF8).decode()))
        except (ValueError, RecursionError) as error:
            place = IN_ROW(source=source, row=first + len(rows))
            raise InputError(PROBLEM_AT(place=place, problem=_fault(error))) from None
    return _objects(rows, source, first)


def _fault(error: Exception) -> Message:
    if isinstance(error, UnicodeError):
        return Message("this is not UTF-8, as JSON must be. Save the file as UTF-8.")
    if isinstance(error, json.JSONDecodeError):
        return Message(
            "this is not JSON (the fault is at character {character}). Mend or remove it.", character=error.colno
        )
    return Message("it is nested too deeply, or holds a number of thousands of digits. Mend or remove it.")


def _objects(values: list[Any], source: Place, first: int) -> list[dict[str, Any]]:
    """A bare string is a text."""
    for row, value in enumerate(values, first):
        if not isinstance(value, dict | str):
            raise InputError(
                Message(
                    '{source}, row {row}: this is not a JSON object, like {{"text": "..."}}. Mend it.',
                    source=source,
                    row=row,
                )
            )
    return [{"text": value} if isinstance(value, str) else value for value in values]


def _table(rows: list[dict[str, Any]], source: Place, exact: set[str]) -> Any:
    """`exact` are the headings of columns whose numbers may be labels or ids, and so keep their digits."""
    keeps = {name: heading(name) in exact for name in set(chain.from_iterable(rows))}
    for row in rows:
        for name, value in row.items():
            if type(value) is Numeral:
                row[name] = value.digits if keeps[name] else float(value)
            elif type(value) is list:
                row[name] = [item.digits if type(item) is Numeral else item for item in value]
    try:
        return table_of(rows, source)
    except RecursionError as error:
        raise InputError(Message("{source}, one row: {problem}", source=source, problem=_fault(error))) from None


def _read_whole(pieces: Iterable[bytes], source: str, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    data = b"".join(islice(pieces, MAX_ARRAY_BYTES // BATCH_BYTES + 1))
    require(
        len(data) <= MAX_ARRAY_BYTES,
        Message(
            "{source} is over {gigabytes} GB, the limit for one JSON value. Save it as JSON Lines.",
            source=source,
            gigabytes=MAX_ARRAY_BYTES >> 30,
        ),
    )
    _check_growth(data, source, packed=Path(source).stat().st_size)
    try:
        value = _DECODER.decode(data.decode())
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") == "Extra data" and not data.lstrip().startswith(b"["):
            # JSON Lines, whose first line is longer than a chunk.
            yield from read_lines([data], source, read_options=read_options, sniffer=sniffer)
            return
        place = IN_LINE(source=source, line=error.lineno) if isinstance(error, json.JSONDecodeError) else source
        raise InputError(PROBLEM_AT(place=place, problem=_fault(error))) from None
    del data
    items, roles = records_in(value, keys=read_options.sheet, source=source)
    if items and all(isinstance(item, list) for item in items):
        sample = [list(map(text_of, cells)) for cells in items[:SAMPLE_ROWS]]
        layout = sniffer.layout(sample, source)
        items, roles = _under_names(items, layout, source), layout.roles
    records = _records(_objects(items, source, first=1), source, sniffer.known)
    if is_label_studio(records.table.column_names):
        records = from_label_studio(records)
    present = {name: role for name, role in roles.items() if name in records.table.column_names}
    if len(records):
        yield from batches(replace(records, roles={**present, **records.roles}, encodings=("UTF-8",)))


def _under_names(rows: list[list[Any]], layout: Layout, source: Place) -> list[dict[str, Any]]:
    """Arrays are the rows of a table."""
    rows, width = rows[layout.start :], len(layout.names)
    for number, cells in enumerate(rows, 1):
        if any(map(text_of, cells[width:])):
            raise InputError(
                Message(
                    "{source}, row {number}: it has {count} values, but the table has {width} columns.",
                    source=source,
                    number=number,
                    count=len(cells),
                    width=width,
                )
            )
    return [dict(zip(layout.names, cells, strict=False)) for cells in rows]
