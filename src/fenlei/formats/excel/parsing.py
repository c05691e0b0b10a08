"""A workbook's cells, by way of calamine or, for a web page under a workbook's name, of lxml."""

import codecs
from itertools import accumulate
from pathlib import Path
from typing import Any

import python_calamine as calamine

from fenlei.core.errors import InputError, require
from fenlei.core.headings import unique
from fenlei.core.messages import Message
from fenlei.formats.decoding import UTF16_MARKS
from fenlei.formats.documents.text import document_text
from fenlei.formats.excel.area import Area
from fenlei.formats.excel.sheet import Sheet

FREE_SPAN = 3_000_000  # cells that the sheets may span together, however few are filled
MAX_SPAN_PER_CELL = 100

PAST_LIMITS = Message(
    "{path} is past the limits for a workbook: {problem}. "
    "Clear any stray cell far from the table, or save the sheet as CSV."
)
_NOT_A_WORKBOOK = Message(
    "{path} cannot be read as a workbook. It may be damaged, or have a password. "
    "Open it in a spreadsheet program, and save it as .xlsx."
)
_PAGE_WITHOUT_TABLE = Message(
    "{path} cannot be read as a workbook: it is a web page with no plain table. "
    "Open it in a spreadsheet program, and save it as .xlsx."
)


def parse_sheets(path: Path, encoding: str | None) -> list[Sheet] | InputError:
    """The sheets, or why there are none."""
    try:
        return _parse_markup(path, encoding) if _is_markup(_head(path)) else _parse_workbook(path)
    except InputError as error:
        return InputError(error.message)  # without the traceback, which would keep the cells in memory
    except (calamine.CalamineError, SyntaxError) as error:
        if str(error).startswith("Cell limit"):
            return InputError(PAST_LIMITS(path=path, problem=Message("a sheet spans too many cells")))
        return InputError(_NOT_A_WORKBOOK(path=path))


def is_plain_text(path: Path) -> bool:
    """Whether it is a table with tabs or commas, which systems also export under a workbook's name."""
    head = _head(path)
    return not _is_markup(head) and b"\n" in head and not any(byte in head for byte in range(9))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(UTF16_MARKS):
        return head.decode("utf-16", "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)


def _is_markup(head: bytes) -> bool:
    return head.lstrip().startswith((b"<", b"MIME-Version"))


def _parse_markup(path: Path, encoding: str | None) -> list[Sheet]:
    from fenlei.formats.excel.markup_tables import markup_tables

    try:
        text, _ = document_text(path.read_bytes(), encoding)
    except InputError:
        raise InputError(
            Message("{path} is a web page in an unknown encoding. Name the right one with --encoding.", path=path)
        ) from None
    grids = [] if text.startswith("MIME-Version") else [grid for grid in markup_tables(text) if grid.cells]
    require(grids, _PAGE_WITHOUT_TABLE(path=path))
    sheets, free_span = [], FREE_SPAN
    for name, (_, cells, merged) in zip(unique(grid.name for grid in grids), grids, strict=True):
        bottom, right = map(max, zip(*cells, strict=True))
        span = (bottom + 1) * (right + 1)
        if span > MAX_SPAN_PER_CELL * len(cells):
            free_span -= span
        if free_span < 0:
            raise _too_sparse(path, name, (bottom, right))
        columns = [tuple(cells.get((row, column)) for row in range(bottom + 1)) for column in range(right + 1)]
        within = [area._replace(bottom=min(area.bottom, bottom), right=min(area.right, right)) for area in merged]
        sheets.append(Sheet(name, columns, [area for area in within if area.left <= right and area[:2] != area[2:]]))
    return sheets


def _parse_workbook(path: Path) -> list[Sheet]:
    with path.open("rb") as file:
        book = calamine.CalamineWorkbook.from_filelike(file)
    sheets, free_span = [], FREE_SPAN
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        cells, merged = _cells_and_merged(book, about.name)
        if _is_sparse(cells):
            free_span -= cells.height * cells.width
        if free_span < 0:
            raise _too_sparse(path, about.name, cells.end)
        top, left = cells.start or (0, 0)
        rows = cells.to_python(preserve_errors=True, empty_as_none=True)
        sheet = Sheet(
            about.name,
            columns=[_plain_column(column) for column in zip(*rows, strict=True)],
            merged=merged,
            top=top,
            left=left,
            visible=about.visible == calamine.SheetVisibleEnum.Visible,
            very_hidden=about.visible == calamine.SheetVisibleEnum.VeryHidden,
        )
        sheets.append(sheet)
    return sheets


def _cells_and_merged(book: Any, name: str) -> tuple[Any, list[Area]]:
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
        return cells, [Area(*first, *last) for first, last in cells.merged_cell_ranges]
    except calamine.MergedCellsNotSupported:  # an .ods file
        return book.get_sheet_by_name(name, load_merged_cells=False), []


def _is_sparse(cells: Any) -> bool:
    """For an ordinary table, its first rows settle it."""
    span = cells.height * cells.width
    filled = accumulate(len(row) - row.count(None) for row in cells.iter_rows(empty_as_none=True)) if span else [0]
    return not any(MAX_SPAN_PER_CELL * count >= span for count in filled)


def _too_sparse(path: Path, name: str, last_cell: tuple[int, int]) -> InputError:
    from xlsxwriter.utility import xl_rowcol_to_cell

    problem = Message(
        "the sheet {sheet} reaches to {cell}, and under 1 in {span} of those cells is filled",
        sheet=name,
        cell=xl_rowcol_to_cell(*last_cell),
        span=MAX_SPAN_PER_CELL,
    )
    return InputError(PAST_LIMITS(path=path, problem=problem))


def _plain_column(cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if {float, calamine.CellError}.isdisjoint(map(type, cells)):
        return cells
    return tuple(map(_plain_cell, cells))


def _plain_cell(cell: Any) -> Any:
    """An error becomes its text, such as #N/A. A workbook holds whole numbers as floats too."""
    if type(cell) is calamine.CellError:
        return cell.value
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell
