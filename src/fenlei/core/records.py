"""Rows as they were read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

BATCH_BYTES = 4 << 20
MOST_DOCUMENT_BYTES = 32 << 20  # of one file that is a document, or one cell

# The columns that `predict` adds. They are never features.
ADDED_COLUMNS = ("predicted", "confidence", "status", "candidates", "explanation", "problem", "row")


@dataclass(frozen=True, eq=False)
class Records:
    """A batch of rows from one source, with the user's own columns in a pyarrow Table.

    Cells of text formats are strings, exactly as typed. Typed formats keep their types, and a dictionary column
    declares a category and the order of its values.
    """

    table: Any
    source: str
    first: int = 1  # the first row's number in its source
    position: int = 1  # the first row's number among all the inputs
    names: Sequence[str] | None = None  # each row's relative path, where a row is a file
    problems: Mapping[int, str] = field(default_factory=dict)  # why a row could not be read
    encodings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # for the summary: what was passed over, and why
    roles: Mapping[str, str] = field(default_factory=dict)  # of columns, where the format says: label, text, number...
    original: Any = None  # whatever the format's writer needs to give the same file back

    def __len__(self) -> int:
        return int(self.table.num_rows)

    def place(self, row: int, column: str | None = None) -> str:
        where = self.names[row] if self.names else f"row {self.first + row}"
        return f"{self.source}, {where}" + (f", column {column}" if column else "")

    @property
    def corrected(self) -> bool:
        """Whether `predict` wrote these rows, so that their labels are a person's corrections."""
        return {"predicted", "status"} <= set(self.table.column_names)
