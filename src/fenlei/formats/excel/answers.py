"""The output's rows as a workbook takes them, and where in a sheet the answers go."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from fenlei.core.cells import as_text
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.predictions import NO_EVIDENCE, REVIEW, STATUSES
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.limits import MAX_COLUMNS
from fenlei.formats.tabulation import Batch, Tabulation

COLOURS = {STATUSES[REVIEW]: "#FFEB9C", STATUSES[NO_EVIDENCE]: "#D9D9D9"}
LONG_ANSWERS = ("candidates", "explanation", "problem")


class OutputRow(NamedTuple):
    number: int  # in the sheet that it was read from, counted from 0
    cells: Sequence[Any]
    colour: str | None = None
    is_document: bool = False  # so that its file still holds its whole text


class ReadSheet(NamedTuple):
    """A sheet whose records are the output's next few batches."""

    book: Book
    batch_count: int


def output_rows(table: Tabulation, batches: Iterable[Batch], names: Sequence[str]) -> Iterator[OutputRow]:
    """With the cells of these columns."""
    for batch in batches:
        columns = [_values(batch.table[name], table.write_options.separator) for name in names]
        statuses = batch.table[table.answers["status"]].to_pylist()
        lines = range(1, len(statuses) + 1) if batch.lines is None else batch.lines
        for line, cells, status in zip(lines, zip(*columns, strict=True), statuses, strict=False):
            yield OutputRow(int(line) - 1, cells, colour=COLOURS.get(status), is_document=batch.documents)


def answers_by_sheet(table: Tabulation, sheets: Sequence[ReadSheet]) -> Iterator[tuple[Book, Iterator[OutputRow]]]:
    """The table is read once, so each sheet's answers must be used up before the next sheet's."""
    batches, names = iter(table), list(table.answers.values())
    for book, batch_count in sheets:
        yield book, output_rows(table, islice(batches, batch_count), names)


def _values(cells: Any, separator: str) -> list[Any]:
    if pa.types.is_nested(cells.type):
        return list(as_text(cells, separator).to_pylist())
    try:
        return list(_in_microseconds(cells).to_pylist())
    except (OverflowError, ValueError):  # a year past 9999
        return list(as_text(cells).to_pylist())


def _in_microseconds(cells: Any) -> Any:
    """Neither Python nor Excel has nanoseconds."""
    kind = cells.type
    if getattr(kind, "unit", None) != "ns":
        return cells
    if pa.types.is_timestamp(kind):
        return cells.cast(pa.timestamp("us", kind.tz), safe=False)
    return cells.cast(pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us"), safe=False)


@dataclass(frozen=True)
class Placement:
    """The columns that a sheet gains."""

    header_row: int
    left: int
    names: list[str]
    widths: list[int]

    @property
    def right(self) -> int:
        return self.left + len(self.names) - 1


def place_answers(table: Tabulation, book: Book, formula_width: int = 0) -> Placement:
    """Past the values and formulas, and past any merged range among the records, which would hide the answers."""
    sheet = book.chosen
    past_merged = [area.right + 1 for area in sheet.merged if area.bottom >= book.header_row]
    placement = Placement(
        header_row=book.header_row,
        left=max(formula_width, sheet.left + len(sheet.columns), *past_merged),
        names=list(table.answers.values()),
        widths=[53 if key in LONG_ANSWERS else max(len(name), 12) + 3 for key, name in table.answers.items()],
    )
    require(
        placement.right < MAX_COLUMNS,
        Message("The sheet {name} has no room for the answers. Write .csv or .parquet instead.", name=sheet.name),
    )
    return placement
