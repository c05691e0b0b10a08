"""An .xlsx workbook with its rows for review coloured: the user's own if it can be amended, or else a new one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from fenlei.core.cells import as_text, text_of
from fenlei.core.errors import InputError, require
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, REVIEW, STATUSES
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.excel.amending import Addition, amend, first_free_column
from fenlei.formats.excel.reader import Book
from fenlei.formats.excel.sheets import Sheet
from fenlei.formats.excel.xlsx import MAX_CHARACTERS, MAX_COLUMNS, MAX_ROWS, package_of
from fenlei.formats.tabulation import Tabulation, tabulated

HEADER = "header"
LOOKS: dict[str, dict[str, Any]] = {
    STATUSES[ACCEPTED]: {},
    STATUSES[REVIEW]: {"bg_color": "#FFEB9C"},
    STATUSES[NO_EVIDENCE]: {"bg_color": "#D9D9D9"},
    HEADER: {"bold": True},
}
SHAPES = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
LONG_ANSWERS = ("candidates", "explanation", "problem")
_ELSEWHERE = "Write .csv or .parquet instead."


class Page:
    """A sheet that is being written, from the top down."""

    def __init__(self, book: Any, name: str) -> None:
        self.sheet = book.add_worksheet(name)
        self.formats = {
            look: {kind: book.add_format(style | {"num_format": shape}) for kind, shape in SHAPES.items()}
            | {str: book.add_format(style) if style else None}
            for look, style in LOOKS.items()
        }

    def write(
        self, row: int, left: int, cells: Iterable[Any], look: str = STATUSES[ACCEPTED], cut: bool = False
    ) -> None:
        """`cut` lets a text lose what a cell cannot hold."""
        sheet, formats = self.sheet, self.formats[look]
        plain = formats[str]
        for column, cell in enumerate(cells, left):
            kind = type(cell)
            if kind is str:
                if sheet.write_string(row, column, cell, plain) and not cut:
                    raise _too_long(row, column, cell)
            elif cell is None:
                sheet.write_blank(row, column, None, plain)
            elif kind is bool:
                sheet.write_boolean(row, column, cell, plain)
            elif _is_number(cell):
                sheet.write_number(row, column, cell, plain)
            elif (shape := _shape(cell)) is not None:
                sheet.write_datetime(row, column, cell, formats[shape])
            else:
                sheet.write_string(row, column, text_of(cell), plain)


def _too_long(row: int, column: int, text: str) -> InputError:
    return InputError(
        f"Cell {xl_rowcol_to_cell(row, column)} of the output would hold {len(text):,} characters, "
        f"and Excel allows {MAX_CHARACTERS:,}. {_ELSEWHERE}"
    )


def _is_number(cell: Any) -> bool:
    """Excel keeps 15 digits, so a longer id goes in as text."""
    if isinstance(cell, Decimal):
        return len(cell.as_tuple().digits) <= 15
    return isfinite(cell) if type(cell) is float else type(cell) is int and abs(cell) < 1e15


def _shape(cell: Any) -> type | None:
    """Excel has no time zones, and no dates before 1900."""
    if getattr(cell, "tzinfo", None) or getattr(cell, "year", 1900) < 1900:
        return None
    return next((kind for kind in (datetime, date, time, timedelta) if isinstance(cell, kind)), None)


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> None:
    with (
        tabulated(results, write_options, path.parent) as table,
        TemporaryDirectory(prefix=".", dir=path.parent) as scratch,
    ):
        require(
            table.rows < MAX_ROWS and len(table.schema) <= MAX_COLUMNS,
            f"A sheet holds {MAX_ROWS - 1:,} rows and {MAX_COLUMNS:,} columns, and the output has "
            f"{table.rows:,} and {len(table.schema):,}. {_ELSEWHERE}",
        )
        if isinstance(table.original, Book) and _amend_book(table, table.original, path):
            return
        try:
            with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                if isinstance(table.original, Book):
                    _copy_book(book, table, table.original)
                else:
                    _write_table(Page(book, "predictions"), table)
        except FileCreateError as error:
            raise error.args[0] from None


def _rows(table: Tabulation, names: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], str, int, bool]]:
    """Each row's cells in these columns, its status, its number in the original, and whether it is a file."""
    for batch in table:
        columns = (batch.table[name] for name in names)
        cells = (
            as_text(cells, table.write_options.separator) if pa.types.is_nested(cells.type) else cells
            for cells in columns
        )
        rows = zip(*(column.to_pylist() for column in cells), strict=True)
        statuses = batch.table[table.answers["status"]].to_pylist()
        lines = [0] * len(statuses) if batch.lines is None else map(int, batch.lines)
        yield from zip(rows, statuses, lines, [batch.documents] * len(statuses), strict=False)


def _write_table(page: Page, table: Tabulation) -> None:
    names = table.schema.names
    page.write(0, 0, names, HEADER)
    sample = []
    for row, (cells, status, _, is_file) in enumerate(_rows(table, names), 1):
        page.write(row, 0, cells, status, cut=is_file)
        if row <= 100:
            sample.append(cells)
    _fit(page, 0, zip(names, *sample, strict=True))
    page.sheet.freeze_panes(1, 0)
    page.sheet.autofilter(0, 0, table.rows, len(names) - 1)


def _amend_book(table: Tabulation, original: Book, path: Path) -> bool:
    """Whether it can be amended. A new header would move the rows, away from the formulas that name them."""
    sheet, package = original.chosen, package_of(original.content)
    if original.layout.header is None or not package or not (part := package.sheet(sheet.name)):
        return False
    widths = _answer_widths(table)
    left = _answer_column(original, len(widths), first_free_column(package[part]))

    def additions() -> Iterator[Addition]:
        for cells, status, line, _ in _rows(table, list(widths)):
            for column, cell in enumerate(cells, left):
                if isinstance(cell, str) and len(cell) > MAX_CHARACTERS:
                    raise _too_long(line - 1, column, cell)
            yield Addition(line - 1, cells, LOOKS[status].get("bg_color"))

    amend(package, part, sheet.corner[0] + original.layout.start - 1, left, widths, additions())
    package.save(path)
    return True


def _answer_widths(table: Tabulation) -> dict[str, int]:
    return {name: 53 if key in LONG_ANSWERS else max(len(name), 12) + 3 for key, name in table.answers.items()}


def _answer_column(original: Book, count: int, least: int = 0) -> int:
    """Where the answers start: past the values, and past any merged range of the table, which would hide them."""
    sheet = original.chosen
    header = sheet.corner[0] + original.layout.start - 1
    merged = (right + 1 for _, (bottom, right) in sheet.merged if bottom >= header)
    left = max(least, sheet.corner[1] + len(sheet.columns), *merged)
    require(left + count <= MAX_COLUMNS, f"The sheet {sheet.name} has no room for the answers. {_ELSEWHERE}")
    return left


def _copy_book(book: Any, table: Tabulation, original: Book) -> None:
    taken: set[str] = set()
    for number, sheet in enumerate(original.sheets, 1):
        name = re.sub(r"[][:*?/\\]", "_", sheet.name)[:31].strip("'")  # an .ods file allows more
        page = Page(book, name if name and name.lower() not in taken else f"{name[:20]} ({number})")
        taken.add(name.lower())
        if sheet is original.chosen:
            _answer_sheet(page, table, original)
            page.sheet.activate()
            continue
        for row, cells in enumerate(zip(*sheet.columns, strict=True), sheet.corner[0]):
            page.write(row, sheet.corner[1], cells)
        _dress(page, sheet, 0)
        if sheet.very_hidden:
            page.sheet.very_hidden()
        elif not sheet.visible:
            page.sheet.hide()


def _answer_sheet(page: Page, table: Tabulation, original: Book) -> None:
    """Every row stays in its place, except that a sheet with no header gains one."""
    sheet, layout, widths = original.chosen, original.layout, _answer_widths(table)
    (top, left), shift = sheet.corner, int(layout.header is None)
    header, start = top + layout.start - 1 + shift, _answer_column(original, len(widths))
    require(top + sheet.height + shift <= MAX_ROWS, f"The sheet {sheet.name} has no room for a header. {_ELSEWHERE}")
    if shift:
        page.write(top, left, layout.names, HEADER)
        page.write(top, start, widths, HEADER)
    answers = _rows(table, list(widths))
    answer = next(answers, None)
    for row, cells in enumerate(zip(*sheet.columns, strict=True), top):
        if answer and answer[2] == row + 1:
            page.write(row + shift, left, cells, answer[1])
            page.write(row + shift, start, answer[0], answer[1])
            answer = next(answers, None)
        elif row + shift == header:
            page.write(row, left, cells, HEADER)
            page.write(row, start, widths, HEADER)
        else:
            page.write(row + shift, left, cells)
    _dress(page, sheet, shift)
    for column, width in enumerate(widths.values(), start):
        page.sheet.set_column(column, column, width)
    page.sheet.freeze_panes(header + 1, 0)
    page.sheet.autofilter(header, left, top + sheet.height - 1 + shift, start + len(widths) - 1)


def _dress(page: Page, sheet: Sheet, shift: int) -> None:
    _fit(page, sheet.corner[1], (cells[:100] for cells in sheet.columns))
    # `merge_range` writes the cells too, which cannot be done out of order.
    page.sheet.merge += [[top + shift, left, bottom + shift, right] for (top, left), (bottom, right) in sheet.merged]


def _fit(page: Page, left: int, columns: Iterable[Sequence[Any]]) -> None:
    """Wide enough for most of a column's first cells; a date that does not fit shows as ####."""
    for column, cells in enumerate(columns, left):
        sizes = sorted(len(text_of(cell)[:60].encode("gb18030", "replace")) for cell in cells if cell is not None)
        page.sheet.set_column(column, column, min(max(sizes[len(sizes) * 9 // 10] + 3 if sizes else 0, 10), 60))
