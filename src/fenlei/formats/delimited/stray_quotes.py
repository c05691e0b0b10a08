"""Telling a quoted cell of several lines from whole rows that lie between two stray quotes, in a file of commas.

Both are valid CSV, and a cell's lines may each hold the right number of commas by chance. So the other columns decide.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

Cells = list[bytes]

_NUMBER = re.compile(rb"\d{1,30}")


@dataclass(frozen=True)
class EnclosedLines:
    """The lines that a pair of quotes touches and the lines around them, all split at every separator."""

    lines: list[Cells]
    above: list[Cells]
    below: list[Cells]
    quoted_column: int

    def are_numbered(self) -> bool:
        """Whether an id counts up through them, from the line above to the line below."""
        for column in self._other_columns():
            ids = [cells[column] for cells in self.lines]
            shape = _shape(ids[0])
            if not _NUMBER.search(ids[0]) or any(_shape(cell) != shape for cell in ids):
                continue
            before, after = (
                [cells[column] for cells in side if _shape(cells[column]) == shape]
                for side in (self.above[-1:], self.below[:1])
            )
            numbers = [list(map(int, _NUMBER.findall(cell))) for cell in (*before, *ids, *after)]
            if len(numbers) > 2 and all(earlier < later for earlier, later in pairwise(numbers)):
                return True
        return False

    def resemble_rows(self) -> bool:
        """Whether, in some column, half of what the quotes would hide is like that column's values elsewhere."""
        for column in self._other_columns():
            cells = [line[column] for line in self.lines]
            outside_quotes = cells.pop(0 if column < self.quoted_column else -1)
            usual = {_shape(outside_quotes), *(_shape(line[column]) for line in (*self.above, *self.below))} - {b""}
            if 2 * sum(_shape(cell) in usual for cell in cells) >= len(cells):
                return True
        return False

    def _other_columns(self) -> list[int]:
        return [column for column in range(len(self.lines[0])) if column != self.quoted_column]


def _shape(cell: bytes) -> bytes:
    return _NUMBER.sub(b"0", cell.rstrip(b"\r"))
