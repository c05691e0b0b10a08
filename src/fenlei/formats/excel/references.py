"""References to cells, such as B7 and A1:C9."""

import re
from functools import cache
from string import digits

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_range

from fenlei.formats.excel.area import Area
from fenlei.formats.excel.limits import MAX_ROWS
from fenlei.formats.excel.package import Element

_CELL = re.compile(r"\$?[A-Z]{1,3}\$?[0-9]+")

column_letters = cache(xl_col_to_name)


def column_number(cell: str) -> int:
    return _number_of_letters(cell.rstrip(digits))


@cache
def _number_of_letters(letters: str) -> int:
    return _row_and_column(f"{letters}1")[1]


def _row_and_column(cell: str) -> tuple[int, int]:
    """XlsxWriter takes whatever it cannot read, even b7, for A1."""
    if not _CELL.fullmatch(cell := cell.upper()):
        raise ValueError(cell)
    return xl_cell_to_rowcol(cell)


def area_of(element: Element) -> Area:
    """What its `ref` names, which may be one cell, or whole columns as in A:C."""
    corners = (element.get("ref") or "A1").split(":")
    first, last = corners[0], corners[-1]
    if not last[-1].isdigit():
        first, last = f"{first}1", f"{last}{MAX_ROWS}"
    return Area(*_row_and_column(first), *_row_and_column(last))


def widen(element: Element, right: int) -> None:
    """Make its `ref` reach this column."""
    area = area_of(element)
    element.set("ref", xl_range(*area._replace(right=max(right, area.right))))
