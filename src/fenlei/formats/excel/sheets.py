"""A workbook's cells. They are loaded in a worker process, since a small file can ask for any amount of memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from fenlei.core.cells import text_of
from fenlei.core.errors import InputError
from fenlei.formats import workers
from fenlei.formats.streams import check_expansion


class Area(NamedTuple):
    """A rectangle of cells. Rows and columns count from 0, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    visible: bool
    very_hidden: bool  # so that Excel's menus do not show it
    top: int  # the row and column of its first cell, from 0
    left: int
    columns: list[tuple[Any, ...]]  # None where a cell is empty
    merged: list[Area]

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns, strict=True)

    def first_rows(self, count: int) -> list[list[str]]:
        """As text, to find the header in."""
        return [list(map(text_of, row)) for row in islice(self.rows(), count)]

    def columns_from(self, start: int) -> list[Sequence[Any]]:
        """Without the first `start` rows. A cell that is merged down, as a class often is, fills each of its rows."""
        columns = [list(cells[start:]) for cells in self.columns]
        for area in self.merged if len(columns) > 1 else []:
            first = area.top - self.top - start
            end = min(area.bottom - self.top + 1, self.height) - start
            column = area.left - self.left
            if 0 <= first < end and 0 <= column < len(columns):
                columns[column][first:end] = [columns[column][first]] * (end - first)
        return list(columns)


def load_sheets(path: Path) -> list[Sheet]:
    check_expansion(_expanded_size(path), path.stat().st_size, where=str(path), remedy="save the sheet as CSV")
    try:
        loaded = workers.call(_load, path.resolve())
    except workers.Stopped as error:
        raise InputError(f"{path} is past the limits for a workbook: {error}. Save the sheet as CSV.") from None
    if not isinstance(loaded, str):
        return loaded
    if loaded.startswith("Cell limit"):
        raise InputError(
            f"{path} is past the limits for a workbook: a sheet spans over 100 million cells. Clear any stray cell "
            "far from the table, or save the sheet as CSV."
        )
    raise InputError(
        f"{path} cannot be read as a workbook ({loaded}). It may be damaged, have a password, or be text or a web "
        "page under this name. Open it in a spreadsheet program, and save it as .xlsx."
    )


def _expanded_size(path: Path) -> int:
    try:
        with ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):  # an .xls file is no archive
        return 0


def _load(path: Path) -> list[Sheet] | str:
    """The sheets, or why there are none."""
    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        return [_sheet(book, about) for about in book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet]
    except calamine.CalamineError as error:
        return str(error)[:200]


def _sheet(book: Any, about: Any) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
        merged = [Area(*first, *last) for first, last in sheet.merged_cell_ranges]
    except calamine.MergedCellsNotSupported:  # an .ods file
        sheet, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), []
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start or (0, 0)
    return Sheet(
        about.name,
        visible=about.visible == calamine.SheetVisibleEnum.Visible,
        very_hidden=about.visible == calamine.SheetVisibleEnum.VeryHidden,
        top=top,
        left=left,
        columns=[_plain_column(cells) for cells in zip(*rows, strict=True)],
        merged=merged,
    )


def _plain_column(cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if {float, calamine.CellError}.isdisjoint(map(type, cells)):
        return cells
    return tuple(map(_plain_cell, cells))


def _plain_cell(cell: Any) -> Any:
    """An error becomes its text, such as #N/A. A workbook holds whole numbers as floats too."""
    if type(cell) is calamine.CellError:
        return cell.value
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell
