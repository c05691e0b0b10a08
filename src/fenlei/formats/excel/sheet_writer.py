"""A sheet of a new workbook, written from the top down."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from typing import Any

from fenlei.core.cells import text_of
from fenlei.formats.excel.answers import COLOURS
from fenlei.formats.excel.limits import cell_too_long

BOLD = "bold"
STYLES: dict[str | None, dict[str, Any]] = {
    None: {},
    BOLD: {"bold": True},
    **{colour: {"bg_color": colour} for colour in COLOURS.values()},
}
DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
MIN_WIDTH, MAX_WIDTH = 10, 60


class SheetWriter:
    def __init__(self, workbook: Any, name: str) -> None:
        self.worksheet = workbook.add_worksheet(name)
        self.formats = {key: workbook.add_format(style) if style else None for key, style in STYLES.items()}
        self.date_formats = {
            (key, kind): workbook.add_format(style | {"num_format": pattern})
            for key, style in STYLES.items()
            for kind, pattern in DATE_FORMATS.items()
        }

    def write(
        self, row: int, left: int, cells: Iterable[Any], *, style: str | None = None, may_cut: bool = False
    ) -> None:
        """`style` is BOLD or a colour. `may_cut` lets a text lose what a cell cannot hold."""
        worksheet, plain = self.worksheet, self.formats[style]
        for column, cell in enumerate(cells, left):
            kind = type(cell)
            if kind is str:
                was_cut = worksheet.write_string(row, column, cell, plain)
                if was_cut and not may_cut:
                    raise cell_too_long(row, column, cell)
            elif cell is None:
                worksheet.write_blank(row, column, None, plain)
            elif kind is bool:
                worksheet.write_boolean(row, column, cell, plain)
            elif _is_number(cell):
                worksheet.write_number(row, column, cell, plain)
            elif date_kind := _date_kind(cell):
                worksheet.write_datetime(row, column, cell, self.date_formats[style, date_kind])
            else:
                worksheet.write_string(row, column, text_of(cell), plain)

    def fit_widths(self, left: int, columns: Iterable[Sequence[Any]]) -> None:
        """Wide enough for nine in ten of these cells; a date that does not fit shows as ####."""
        for column, cells in enumerate(columns, left):
            widths = sorted(_width(cell) for cell in cells if cell is not None) or [0]
            usual = widths[len(widths) * 9 // 10]
            self.worksheet.set_column(column, column, min(max(usual + 3, MIN_WIDTH), MAX_WIDTH))


def _width(cell: Any) -> int:
    """A Chinese character is two columns wide, and two bytes in GB18030."""
    return len(text_of(cell)[:MAX_WIDTH].encode("gb18030", "replace"))


def _is_number(cell: Any) -> bool:
    """Excel keeps 15 digits, so a longer id goes in as text."""
    if isinstance(cell, Decimal):
        return len(cell.as_tuple().digits) <= 15
    if type(cell) is float:
        return isfinite(cell)
    return type(cell) is int and abs(cell) < 1e15


def _date_kind(cell: Any) -> type | None:
    """Excel has no time zones, and no dates before 1900."""
    if getattr(cell, "tzinfo", None) or getattr(cell, "year", 1900) < 1900:
        return None
    return next((kind for kind in DATE_FORMATS if isinstance(cell, kind)), None)
