"""Rows as they were read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, from_numpy
from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_COLUMN, IN_FILE, IN_ROW, WHOLE_FILE, WITH_SPREADSHEET_ROW
from fenlei.core.places import Place

BATCH_BYTES = 4 << 20
MAX_DOCUMENT_BYTES = 32 << 20  # of one file that is a document, or one cell

# The columns that `predict` adds. They are never features.
ADDED_COLUMNS = (
    *("predicted", "predicted_name", "confidence", "status", "reason", "candidates", "explanation", "problem"),
    *("row", "file"),
)
# A file for review says in this column why each row is in it. Only the random ones stand for all the data.
SAMPLING = "sampling"
RANDOM, UNCERTAIN, DOUBTFUL = "random", "uncertain", "doubtful"
FILE_NAME = "file name"  # stands for the label column, where each file is a class


@dataclass(frozen=True, eq=False)
class Records:
    """A batch of rows from one source, with the user's own columns in a pyarrow Table.

    Cells of text formats are strings, exactly as typed. Typed formats keep their types, and a dictionary column
    declares a category and the order of its values.
    """

    table: Any
    source: Place
    first: int = 1  # the first row's number in its source
    position: int = 1  # the first row's number among all the inputs
    names: Sequence[str] | None = None  # each row's relative path, where a row is a file
    problems: Mapping[int, Message] = field(default_factory=dict)  # why a row could not be read
    encodings: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()  # for the summary: what was passed over, and why
    roles: Mapping[str, str] = field(default_factory=dict)  # of columns, where the format says: label, text, number...
    original: Any = None  # whatever the format's writer needs to give the same file back
    lines: range | Ints | None = None  # each row's number in a spreadsheet, which counts headers and blank rows too
    file_class: str | None = None  # the class of rows that have no label column, where each file may be a class
    part: Place | None = None  # the part of the source that it is, where rows are counted from the start of that part
    sheet: str | None = None  # of a workbook
    added_columns: tuple[str, ...] = ()  # of the table, that its source lacks: a writer adds them with the answers
    unlabelled: bool = False  # whether any labels that it has are to be passed over

    def __len__(self) -> int:
        return int(self.table.num_rows)

    @cached_property
    def column_names(self) -> list[str]:
        """Arrow builds the list anew each time, which makes a loop over a wide table's columns quadratic."""
        return list(self.table.column_names)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        by_heading = {heading(name): name for name in reversed(self.column_names)}
        return by_heading | {name: name for name in self.column_names}

    def spelling(self, name: str) -> str | None:
        """The table's own name for a column, which may differ in case or width."""
        return self._spellings[name] if name in self._spellings else self._spellings.get(heading(name))

    def cells(self, row: int) -> list[str]:
        return [as_text(cells)[0].as_py() or "" for cells in self.table.slice(row, 1).columns]

    def place(self, row: int, column: str | None = None) -> Message:
        source, number = self.part or self.source, self.first + int(row)
        if not self.names:
            place = IN_ROW(source=source, row=number)
        elif self.names[row] == source:
            place = WHOLE_FILE(source=source)
        else:
            place = IN_FILE(source=source, name=self.names[row])
        if column:
            place = IN_COLUMN(source=place, column=column)
        if self.lines is not None and self.lines[row] != number:
            place = WITH_SPREADSHEET_ROW(place=place, row=int(self.lines[row]))
        return place

    @property
    def numbers(self) -> range:
        """Its rows' numbers among all the inputs."""
        return range(self.position, self.position + len(self))

    def take(self, rows: Ints) -> "Records":
        """Some of the rows, in any order. They are written as a plain table, and not into their file's layout."""
        numbers = rows.tolist()
        return replace(
            self,
            table=self.table.take(from_numpy(rows)),
            names=self.names and [self.names[row] for row in numbers],
            problems={new: self.problems[old] for new, old in enumerate(numbers) if old in self.problems},
            original=None,
            lines=None,
        )

    def without_cells(self) -> "Records":
        """The same rows, for where only their answers and places are needed."""
        return replace(self, table=blank_table(len(self)), original=None)

    @property
    def sampling_column(self) -> str | None:
        """Of a file for review. Beside a column of the user's with that name, ours is the later one."""
        return next((name for name in reversed(self.column_names) if name.split(".")[0] == SAMPLING), None)

    @cached_property
    def corrected(self) -> bool:
        """Whether `predict` wrote these rows, so that their labels are a person's corrections."""
        return {"predicted", "status"} <= set(self.column_names)


def blank_table(rows: int) -> Any:
    return pa.table({"": pa.nulls(rows)})


def numbered(batches: Iterable[Records], position: int = 1) -> Iterator[Records]:
    """The batches with their rows numbered straight through, from `position`."""
    for records in batches:
        yield replace(records, position=position)
        position += len(records)


def row_ids(own: list[str] | None, paths: Sequence[str] | None, numbers: range) -> Sequence[str] | range:
    """A batch's ids: the user's own, or else its files' relative paths, or else its rows' numbers."""
    return own or paths or numbers
