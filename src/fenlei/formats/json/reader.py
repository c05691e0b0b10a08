"""JSON Lines and JSON arrays, always in UTF-8."""

import codecs
import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fenlei.core.cells import strings, text_of
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_LINE, PROBLEM_AT
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.batches import batches
from fenlei.formats.json.lines import read_lines
from fenlei.formats.json.objects import (
    DECODER,
    as_objects,
    check_growth,
    fault_of,
    records_of,
    with_flat_choices,
)
from fenlei.formats.json.shapes import records_in
from fenlei.formats.layout import SAMPLE_ROWS, Layout, Sniffer
from fenlei.formats.streams import chunks

MAX_ARRAY_BYTES = 1 << 30

_TOO_LARGE = Message("{source} is over {gigabytes} GB, the limit for one JSON value. Save it as JSON Lines.")
_TOO_MANY_VALUES = Message("{source}, row {number}: it has {count} values, but the table has {width} columns.")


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
        DECODER.decode(line.decode())
    except (ValueError, RecursionError):
        return True
    return not rest.strip()


def _read_whole(pieces: Iterable[bytes], source: str, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    data = b"".join(islice(pieces, MAX_ARRAY_BYTES // BATCH_BYTES + 1))
    require(len(data) <= MAX_ARRAY_BYTES, _TOO_LARGE(source=source, gigabytes=MAX_ARRAY_BYTES >> 30))
    check_growth(data, source, packed=Path(source).stat().st_size)
    try:
        with _without_garbage_collection():
            value = DECODER.decode(data.decode())
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") == "Extra data" and not data.lstrip().startswith(b"["):
            # JSON Lines, whose first line is longer than a chunk.
            yield from read_lines([data], source, read_options=read_options, sniffer=sniffer)
            return
        place = IN_LINE(source=source, line=error.lineno) if isinstance(error, json.JSONDecodeError) else source
        raise InputError(PROBLEM_AT(place=place, problem=fault_of(error))) from None
    del data
    items, roles = records_in(value, keys=read_options.sheet, source=source)
    if items and all(isinstance(item, list) for item in items):
        # As cells will hold them: an escape can spell half of an emoji, which no text can hold.
        sample = [strings(list(map(text_of, cells))).to_pylist() for cells in items[:SAMPLE_ROWS]]
        layout = sniffer.layout(sample, source)
        items, roles = _under_names(items, layout, source), layout.roles
    with _without_garbage_collection():
        records = with_flat_choices(records_of(as_objects(items, source, first=1), source, sniffer.known))
        del value, items
    present = {name: role for name, role in roles.items() if name in records.table.column_names}
    if len(records):
        yield from batches(replace(records, roles={**present, **records.roles}, encodings=("UTF-8",)))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """JSON has no cycles, and searching its many objects for them again and again takes longer than parsing."""
    with ExitStack() as afterwards:
        if gc.isenabled():
            afterwards.callback(gc.enable)
            gc.disable()
        yield


def _under_names(rows: list[list[Any]], layout: Layout, source: Place) -> list[dict[str, Any]]:
    """Arrays are the rows of a table."""
    rows, width = rows[layout.start :], len(layout.names)
    for number, cells in enumerate(rows, 1):
        if any(map(text_of, cells[width:])):
            raise InputError(_TOO_MANY_VALUES(source=source, number=number, count=len(cells), width=width))
    return [dict(zip(layout.names, cells, strict=False)) for cells in rows]
