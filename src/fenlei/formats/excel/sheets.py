"""A workbook's cells. They are loaded in a worker process, since a small file can ask for any amount of memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from fenlei.core.errors import InputError, require
from fenlei.formats.streams import check_expansion
from fenlei.formats.workers import Stopped, call

Corner = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    visible: bool
    very_hidden: bool  # so that Excel's menus do not show it
    corner: Corner  # the row and column of its first cell
    columns: list[tuple[Any, ...]]  # None where a cell is empty
    merged: list[tuple[Corner, Corner]]

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def load_sheets(path: Path) -> list[Sheet]:
    check_expansion(_expanded_size(path), path.stat().st_size, str(path), "save the sheet as CSV")
    try:
        loaded = call(_load, path.resolve())
    except Stopped as error:
        raise InputError(f"{path} is past the limits for a workbook: {error}. Save the sheet as CSV.") from None
    require(
        not (isinstance(loaded, str) and loaded.startswith("Cell limit")),
        f"{path} is past the limits for a workbook: a sheet spans over 100 million cells. Clear any stray cell far "
        "from the table, or save the sheet as CSV.",
    )
    if isinstance(loaded, str):
        raise InputError(
            f"{path} cannot be read as a workbook ({loaded}). It may be damaged, have a password, or be text or a web "
            "page under this name. Open it in a spreadsheet program, and save it as .xlsx."
        )
    return loaded


def _expanded_size(path: Path) -> int:
    try:
        with ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):  # an .xls file is no archive
        return 0


def _load(path: Path) -> list[Sheet] | str:
    """The sheets, or why there are none."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(path.open("rb"))
        return [
            _sheet(book, about, calamine)
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.CalamineError as error:
        return str(error)[:200]


def _sheet(book: Any, about: Any, calamine: Any) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # an .ods file
        sheet, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), []
    columns = list(zip(*sheet.to_python(preserve_errors=True, empty_as_none=True), strict=True))
    for at, cells in enumerate(columns):
        kinds = set(map(type, cells))
        if float in kinds or calamine.CellError in kinds:
            columns[at] = tuple(cell.value if type(cell) is calamine.CellError else _whole(cell) for cell in cells)
    states = calamine.SheetVisibleEnum
    visible, very_hidden = about.visible == states.Visible, about.visible == states.VeryHidden
    return Sheet(about.name, visible, very_hidden, sheet.start or (0, 0), columns, merged)


def _whole(cell: Any) -> Any:
    """A workbook holds every number as a float."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell
