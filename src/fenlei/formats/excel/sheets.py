"""Loading a workbook's cells. A worker process does it, since a small file can ask for any amount of memory."""

from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.core.notes.reading import UNSAVED_FORMULAS
from fenlei.core.places import renamed
from fenlei.formats import workers
from fenlei.formats.excel.parsing import PAST_LIMITS, parse_sheets
from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.streams import check_expansion

FREE_MEMORY = 700 << 20
MEMORY_PER_BYTE = 50  # of the file


def load_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """`encoding` is for a web page under a workbook's name."""
    size, absolute = path.stat().st_size, path.resolve()
    check_expansion(_expanded_size(path), size, where=str(path), remedy=Message("save the sheet as CSV"))
    try:
        loaded = workers.call(parse_sheets, absolute, encoding, memory=FREE_MEMORY + MEMORY_PER_BYTE * size)
    except workers.Stopped as error:
        raise InputError(PAST_LIMITS(path=path, problem=error.problem)) from None
    if isinstance(loaded, InputError):
        raise InputError(renamed(loaded.message, lambda name: str(path) if name == str(absolute) else name))
    check_expansion(
        sum(sheet.merged_size() for sheet in loaded), size, where=str(path), remedy=Message("unmerge its cells")
    )
    return _with_formula_notes(loaded, path)


def _expanded_size(path: Path) -> int:
    try:
        with ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):  # an .xls file is no archive
        return 0


def _with_formula_notes(sheets: list[Sheet], path: Path) -> list[Sheet]:
    """A formula with no saved result reads as blank or as 0, so only a sheet with such cells is searched."""
    suspects = [sheet.name for sheet in sheets if any(None in cells or 0 in cells for cells in sheet.columns)]
    if not suspects:
        return sheets
    from fenlei.formats.excel.formulas import unsaved_formulas

    notes = {
        name: UNSAVED_FORMULAS(source=str(path), sheet=name, cell=cell)
        for name, cell in unsaved_formulas(path.read_bytes(), suspects).items()
    }
    return [replace(sheet, notes=(notes[sheet.name],)) if sheet.name in notes else sheet for sheet in sheets]
