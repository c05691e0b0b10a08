"""An .xlsx workbook with its rows for review coloured: the user's own if it can be amended, or else a new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.notes.reading import VALUES_ONLY
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.excel.amending import amend
from fenlei.formats.excel.answers import ReadSheet, output_rows
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.copying import copy_book
from fenlei.formats.excel.limits import MAX_COLUMNS, MAX_ROWS
from fenlei.formats.excel.sheet_writer import BOLD, SheetWriter
from fenlei.formats.tabulation import Tabulation, tabulated

_TOO_LARGE = Message(
    "A sheet holds {max_rows:,} rows and {max_columns:,} columns, and the output has {rows:,} and "
    "{columns:,}. Write .csv or .parquet instead."
)


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> list[Message]:
    books: list[Book | None] = []  # of each batch

    def noting_books() -> Results:
        for records, predictions in results:
            in_place = isinstance(records.original, Book) and records.lines is not None
            books.append(records.original if in_place else None)
            yield records, predictions

    with tabulated(noting_books(), write_options, path.parent) as table:
        sheets = _sheets_of_one_workbook(books)
        if not sheets:
            with _new_workbook(path) as workbook:
                _write_table(SheetWriter(workbook, "predictions"), table)
        elif not amend(table, sheets, path):
            with _new_workbook(path) as workbook:
                copy_book(workbook, table, sheets)
            return [VALUES_ONLY]
    return []


def _sheets_of_one_workbook(books: list[Book | None]) -> list[ReadSheet]:
    """There are none if any row comes from elsewhere."""
    sheets = []
    for book, batches in groupby(books):
        if book is None:
            return []
        sheets.append(ReadSheet(book, batch_count=len(list(batches))))
    is_one_file = all(sheet.book.content == sheets[0].book.content for sheet in sheets)
    is_each_read_once = len({sheet.book.chosen.name for sheet in sheets}) == len(sheets)
    return sheets if is_one_file and is_each_read_once else []


@contextmanager
def _new_workbook(path: Path) -> Iterator[Any]:
    try:
        with (
            TemporaryDirectory(prefix=".", dir=path.parent) as scratch,
            xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as workbook,
        ):
            yield workbook
    except FileCreateError as error:
        raise error.args[0] from None


def _write_table(writer: SheetWriter, table: Tabulation) -> None:
    names = table.schema.names
    require(
        table.rows < MAX_ROWS and len(names) <= MAX_COLUMNS,
        _TOO_LARGE(max_rows=MAX_ROWS - 1, max_columns=MAX_COLUMNS, rows=table.rows, columns=len(names)),
    )
    writer.write(0, 0, names, style=BOLD)
    sample = []
    for number, row in enumerate(output_rows(table, table, names), 1):
        writer.write(number, 0, row.cells, style=row.colour, may_cut=row.is_document)
        if number <= 100:
            sample.append(row.cells)
    writer.fit_widths(0, zip(names, *sample, strict=True))
    writer.worksheet.freeze_panes(1, 0)
    writer.worksheet.autofilter(0, 0, table.rows, len(names) - 1)
