"""The input's rows with their answers, as one table.

A later batch may bring a new column, such as the first problem, and a table's columns must be known before its first
row is written. So the batches wait in a temporary file.
"""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import pyarrow as pa

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, strings
from fenlei.core.headings import unique
from fenlei.core.predictions import Predictions
from fenlei.core.records import ADDED_COLUMNS, BATCH_BYTES, Records
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.answers import answer_columns

USUAL_ANSWERS = ["predicted", "confidence", "status", "reason"]  # the header of an output with no rows


@dataclass(frozen=True, eq=False)
class Batch:
    table: Any
    lines: range | Ints | None  # each row's place in the original, if there is one
    documents: bool  # whether its rows are files, which still hold their whole text


class Tabulation:
    original: Any = None  # the one file's layout, if all the rows came from it in order

    def __init__(self, spool: IO[bytes], write_options: WriteOptions) -> None:
        self.spool = spool
        self.write_options = write_options
        self.batch_count = 0
        self.own: dict[str, Any] = {}  # each column's type
        self.added: dict[str, Any] = {}
        self.metadata: Any = None
        self.rows = 0

    def add(self, records: Records, predictions: Predictions) -> None:
        own, extra = records.table.drop_columns(records.added_columns), records.added_columns
        added = pa.table(
            {name: records.table[name] for name in extra} | answer_columns(predictions, self.write_options)
        )
        if records.names and not records.corrected:
            own = own.add_column(0, unique(["file"], own.column_names)[0], strings(records.names))
        if not self.batch_count:
            self.original, self.metadata = records.original, own.schema.metadata
        if records.original is not self.original or records.lines is None or len(records.lines) != len(records):
            self.original = None
        for types, table in ((self.own, own), (self.added, added)):
            for field in table.schema:
                types[field.name] = _common_type(types.get(field.name, field.type), field.type)
        pickle.dump((_serialized(own), _serialized(added), records.lines, bool(records.names)), self.spool, protocol=5)
        self.batch_count += 1
        self.rows += len(records)

    @property
    def answers(self) -> dict[str, str]:
        """What each added column is called: the input's own `status` keeps its name, and ours becomes `status.1`."""
        names = [name for name in ADDED_COLUMNS if name in self.added] or USUAL_ANSWERS
        names = [*(name for name in self.added if name not in ADDED_COLUMNS), *names]
        return dict(zip(names, unique(names, self.own), strict=True))

    @property
    def schema(self) -> Any:
        added = [(name, self.added.get(key, pa.string())) for key, name in self.answers.items()]
        return pa.schema([*self.own.items(), *added], self.metadata)

    def __iter__(self) -> Iterator[Batch]:
        schema, added_types = self.schema, {key: self.added.get(key) for key in self.answers}
        self.spool.seek(0)
        for _ in range(self.batch_count):
            own, added, lines, documents = pickle.load(self.spool)
            columns = self._conformed(own, self.own) + self._conformed(added, added_types)
            yield Batch(pa.Table.from_arrays(columns, schema=schema), lines, documents)

    def _conformed(self, serialized: bytes, types: dict[str, Any]) -> list[Any]:
        table = pa.ipc.open_stream(serialized).read_all()
        present = dict(zip(table.column_names, table.columns, strict=True))
        return [
            self._cast(present[name], kind) if name in present else pa.nulls(len(table), kind)
            for name, kind in types.items()
        ]

    def _cast(self, cells: Any, kind: Any) -> Any:
        if kind == pa.large_string():
            cells = as_text(cells, self.write_options.separator)
        return cells.cast(kind, safe=False)


@contextmanager
def tabulated(results: Results, write_options: WriteOptions, folder: Path) -> Iterator[Tabulation]:
    """`folder` is the output's: the temporary folder may be small, or be memory."""
    with SpooledTemporaryFile(BATCH_BYTES, dir=str(folder)) as spool:
        tabulation = Tabulation(spool, write_options)
        for records, predictions in results:
            tabulation.add(records, predictions)
        yield tabulation


def _common_type(ours: Any, theirs: Any) -> Any:
    """The type that holds both without loss."""
    if ours == theirs or pa.types.is_null(theirs):
        return ours
    return theirs if pa.types.is_null(ours) else pa.large_string()


def _serialized(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
