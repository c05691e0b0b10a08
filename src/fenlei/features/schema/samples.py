"""Small questions about a table's first rows, which are lists of strings."""

import re
from collections.abc import Sequence

from fenlei.formats.layout import Rows

_NUMERAL = re.compile(r"[+-]?[.,]*\d[\d.,]*([eE][+-]?\d+)?%?")


def is_numeral(cell: str) -> bool:
    return bool(_NUMERAL.fullmatch(cell))


def are_numerals(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_NUMERAL.fullmatch, cells))


def filled_count(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def used_width(row: Sequence[str]) -> int:
    """A row's length without the blanks at its end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def column_cells(rows: Rows, place: int) -> list[str]:
    """Those that are not blank."""
    return [cell for row in rows if place < len(row) and (cell := row[place].strip())]
