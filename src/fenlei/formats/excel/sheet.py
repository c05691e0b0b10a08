"""The cells of one sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from fenlei.core.cells import text_of
from fenlei.core.messages import Message
from fenlei.formats.excel.area import Area


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    columns: list[tuple[Any, ...]]  # None where a cell is empty
    merged: list[Area]
    top: int = 0  # the row and column of its first cell, from 0
    left: int = 0
    visible: bool = True
    very_hidden: bool = False  # so that Excel's menus do not show it
    notes: tuple[Message, ...] = ()  # for the summary, if it is read

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns, strict=True)

    def first_rows(self, count: int) -> list[list[str]]:
        """As text, to find the header in."""
        return [["" if cell is None else text_of(cell) for cell in row] for row in islice(self.rows(), count)]

    def columns_from(self, start: int) -> list[Sequence[Any]]:
        """Without the first `start` rows. A cell that is merged down, as a class often is, fills each of its rows."""
        columns = [list(cells[start:]) for cells in self.columns]
        for column, rows in self._merged_down():
            if rows.start >= start:
                columns[column][rows.start - start : rows.stop - start] = [self.columns[column][rows.start]] * len(rows)
        return list(columns)

    def merged_size(self) -> int:
        """The characters that merged cells come to in `columns_from`, with one for a cell that is blank."""
        return sum(len(rows) * (len(text_of(self.columns[at][rows.start])) or 1) for at, rows in self._merged_down())

    def _merged_down(self) -> Iterator[tuple[int, range]]:
        """Each range's column and rows, counted from the first cell. In a lone column, a range is one record."""
        if len(self.columns) < 2:
            return
        for area in self.merged:
            column = area.left - self.left
            rows = range(area.top - self.top, min(area.bottom - self.top + 1, self.height))
            if rows.start >= 0 and len(rows) > 1 and 0 <= column < len(self.columns):
                yield column, rows
