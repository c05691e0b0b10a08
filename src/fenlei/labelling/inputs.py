"""Reading the user's rows for a project, with any labels that they already have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from fenlei.core.cells import as_text, strings
from fenlei.core.errors import InputError, require
from fenlei.core.headings import unique
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import DATA_IN_MEMORY, IN_COLUMN, PROBLEM_AT
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.features.label_cells import Cell, label_cells
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.label_format import infer_labelling
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import read
from fenlei.features.schema.spelling import ask_about_minus_one
from fenlei.formats import Data, paths_in
from fenlei.formats.registry import READERS, TABLES
from fenlei.formats.streams import suffix_of

PROBLEMS_SHOWN = 5  # of each batch
MAX_ROWS = 1_000_000
MAX_BYTES = 500 << 20  # of one input's cells, and of its file

TOO_LARGE = Message(
    "{source} has over {rows:,} rows or {size} MB. Label a random part of it, and give the whole to `fenlei predict`."
)
WHICH_TEXT = Message("{source}: which column holds the text? Name it with --text. It has: {columns}.")
NO_TEXT = Message("{source}: no row has a text in {columns}.")


class Source(NamedTuple):
    """An input as it is kept for the export: the user's own file, or else its rows as Parquet."""

    name: str
    read_options: ReadOptions
    content: bytes


@dataclass(eq=False)
class Input:
    name: str
    columns: Columns
    texts: list[str] = field(default_factory=list)
    ids: list[str | None] = field(default_factory=list)
    labels: list[tuple[str, ...] | None] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    source: Source | None = None


def read_inputs(data: Data, read_options: ReadOptions, *, as_pool: bool) -> list[Input]:
    """Each file or folder by itself. If they are not to be the pool, they must have labels."""
    return [_read_input(part, read_options, as_pool=as_pool) for part in paths_in(data) or [data]]


def texts_of(records: Records, columns: Columns) -> list[str]:
    return list(columns.texts(records).to_arrow().to_pylist())


def _read_input(data: Data, read_options: ReadOptions, *, as_pool: bool) -> Input:
    batches, rows, size = [], 0, 0
    for records in read(data, read_options):
        batches.append(records)
        rows, size = rows + len(records), size + records.table.nbytes
        if rows > MAX_ROWS or size > MAX_BYTES:
            raise InputError(TOO_LARGE(source=records.source, rows=MAX_ROWS, size=MAX_BYTES >> 20))
    require(rows, Message("The data holds no rows."))
    first = batches[0]
    columns, _ = infer_columns(first, read_options, labelled=not as_pool)
    require(columns.text, WHICH_TEXT(source=first.source, columns=listed(first.column_names, 30)))
    given = Input(data.name if isinstance(data, Path) else "", columns)
    cells: list[Cell] = []
    for records in batches:
        given.texts += texts_of(records, columns)
        given.ids += columns.own_ids(records) or records.names or [None] * len(records)
        given.notes += [note for note in records.notes if note not in given.notes]
        problems = islice(records.problems.items(), PROBLEMS_SHOWN)
        given.notes += [PROBLEM_AT(place=records.place(row), problem=why) for row, why in problems]
        if columns.label:
            codes, distinct = label_cells(records, columns)
            cells += [distinct[code] for code in codes.tolist()]
    require(any(map(str.strip, given.texts)), NO_TEXT(source=first.source, columns=listed(columns.text)))
    given.labels = _parsed(cells, given, read_options) if cells else [None] * rows
    given.source = _source(data, batches, replace(read_options, text=columns.text)) if as_pool else None
    return given


def _parsed(cells: Sequence[Cell], given: Input, read_options: ReadOptions) -> list[tuple[str, ...] | None]:
    counts, column = Counter(cells), given.columns.label[0]
    where = IN_COLUMN(source=given.name or DATA_IN_MEMORY, column=column)
    ask_about_minus_one(counts, read_options.missing_label, where)
    labelling, notes = infer_labelling(counts, read_options, column=column, where=where)
    given.notes += notes
    labels = {cell: None if labelling.is_missing(cell) else labelling.labels(cell) for cell in counts}
    return [labels[cell] for cell in cells]


def _source(data: Data, batches: Sequence[Records], read_options: ReadOptions) -> Source:
    is_table = isinstance(data, Path) and data.is_file() and READERS.get(suffix_of(data)) in TABLES.values()
    if is_table and data.stat().st_size <= MAX_BYTES:
        return Source(data.name, read_options, data.read_bytes())
    import pyarrow.parquet

    def as_strings(records: Records) -> pa.Table:
        columns = {name: as_text(records.table[name]).cast(pa.large_string()) for name in records.column_names}
        files = {unique(["file"], columns)[0]: strings(records.names)} if records.names else {}
        return pa.table(files | columns)

    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.concat_tables(map(as_strings, batches), promote_options="default"), sink)
    name = (data.stem if isinstance(data, Path) else "") or "rows"
    own_columns = ReadOptions(text=read_options.text, label=read_options.label)
    return Source(f"{name}.parquet", own_columns, sink.getvalue().to_pybytes())
