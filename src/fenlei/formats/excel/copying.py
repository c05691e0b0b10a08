"""A workbook that cannot be amended is written afresh, with every value in its cell and the answers beside them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.formats.excel.answers import OutputRow, Placement, ReadSheet, answers_by_sheet, place_answers
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.limits import MAX_ROWS
from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.excel.sheet_writer import BOLD, SheetWriter
from fenlei.formats.tabulation import Tabulation


def copy_book(workbook: Any, table: Tabulation, read_sheets: Sequence[ReadSheet]) -> None:
    sheets = read_sheets[0].book.sheets
    writers = {
        sheet.name: SheetWriter(workbook, name) for sheet, name in zip(sheets, _allowed_names(sheets), strict=True)
    }
    writers[read_sheets[0].book.chosen.name].worksheet.activate()
    for book, answers in answers_by_sheet(table, read_sheets):
        _copy_with_answers(writers.pop(book.chosen.name), book, placement=place_answers(table, book), answers=answers)
    for sheet in sheets:
        if sheet.name in writers:
            _copy_sheet(writers[sheet.name], sheet)


def _allowed_names(sheets: list[Sheet]) -> list[str]:
    """An .ods file allows names that Excel does not."""
    names, taken = [], set()
    for number, sheet in enumerate(sheets, 1):
        name = re.sub(r"[][:*?/\\]", "_", sheet.name)[:31].strip("'")
        names.append(name if name and name.lower() not in taken else f"{name[:20]} ({number})")
        taken.add(name.lower())
    return names


def _copy_sheet(writer: SheetWriter, sheet: Sheet) -> None:
    for row, cells in enumerate(sheet.rows(), sheet.top):
        writer.write(row, sheet.left, cells)
    _fit_and_merge(writer, sheet, shift=0)
    if sheet.very_hidden:
        writer.worksheet.very_hidden()
    elif not sheet.visible:
        writer.worksheet.hide()


def _copy_with_answers(writer: SheetWriter, book: Book, *, placement: Placement, answers: Iterator[OutputRow]) -> None:
    """Every row stays in its place, except that a sheet with no header gains one."""
    sheet = book.chosen
    shift = 0 if book.has_header else 1
    header_row, last_row = book.header_row + shift, sheet.top + sheet.height - 1 + shift
    require(
        last_row < MAX_ROWS,
        Message("The sheet {name} has no room for a header. Write .csv or .parquet instead.", name=sheet.name),
    )
    if not book.has_header:
        writer.write(sheet.top, sheet.left, book.layout.names, style=BOLD)
        writer.write(sheet.top, placement.left, placement.names, style=BOLD)
    answer = next(answers, None)
    for row, cells in enumerate(sheet.rows(), sheet.top + shift):
        if answer and answer.number + shift == row:
            style, added = answer.colour, answer.cells
            answer = next(answers, None)
        elif row == header_row:
            style, added = BOLD, placement.names
        else:
            style, added = None, ()
        writer.write(row, sheet.left, cells, style=style)
        writer.write(row, placement.left, added, style=style)
    _fit_and_merge(writer, sheet, shift=shift)
    for column, width in enumerate(placement.widths, placement.left):
        writer.worksheet.set_column(column, column, width)
    writer.worksheet.freeze_panes(header_row + 1, 0)
    writer.worksheet.autofilter(header_row, sheet.left, last_row, placement.right)


def _fit_and_merge(writer: SheetWriter, sheet: Sheet, shift: int) -> None:
    writer.fit_widths(sheet.left, (cells[:100] for cells in sheet.columns))
    # `merge_range` writes the cells too, which cannot be done out of order.
    writer.worksheet.merge += [[area.top + shift, area.left, area.bottom + shift, area.right] for area in sheet.merged]
