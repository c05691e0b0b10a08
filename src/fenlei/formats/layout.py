"""Where a table lies in its file and what its columns are called. A reader asks a `Sniffer`, and guesses nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.places import Place
from fenlei.core.records import Records

if TYPE_CHECKING:
    from fenlei.formats.documents.walking import File
    from fenlei.formats.sources import Source

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 300
MAX_TITLE_ROWS = 30
MAX_COLUMNS = 100_000
UNNAMED = "Unnamed: "  # and its place, is the name of a column with a blank heading, as in pandas

_REMARK = re.compile(r"^\* *| *(\*|\(\D{1,12}\))$")


@dataclass(frozen=True, eq=False)
class Layout:
    names: list[str]
    start: int = 0  # how many rows come before the data
    header: list[str] | None = None  # the row above the data, as typed
    titles: Rows = ()  # the rows above that
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[Message, ...] = ()
    optional: int = 0  # how many columns at the end a row may leave out


class SheetSample(NamedTuple):
    name: str
    visible: bool
    height: int
    rows: Rows  # the first SAMPLE_ROWS


class ChosenSheet(NamedTuple):
    number: int  # its place in the workbook, from 0
    source: Place  # what messages call it
    layout: Layout


class Sniffer(Protocol):
    """The schema step's answers to the questions that come up while a file is read. It pickles."""

    @property
    def expected(self) -> tuple[str, ...]:
        """The columns that a model remembers. In training there are none."""

    @property
    def known(self) -> set[str]:
        """The headings that mark a row as a header."""

    def layout(self, rows: Rows, where: Place, *, ragged: bool = False) -> Layout:
        """From a table's first rows. `ragged` says that rows differ in length only by mistake, as in a text file."""

    def is_table(self, rows: Rows, layout: Layout, *, separator: str, suffix: str) -> bool:
        """Whether a text file's lines are rows of cells, and not whole texts that happen to hold the separator."""

    def starts_with_labels(self, lines: Sequence[str]) -> bool:
        """Whether each of a text file's first lines is a label, a space and a text."""

    def sheets(self, sheets: Sequence[SheetSample], where: Place) -> list[ChosenSheet]:
        """Which sheets of a workbook hold the records."""

    def totals(self, records: Records) -> list[int]:
        """The rows of a batch that are no records, but totals, units or the remarks below them."""

    def are_classes(self, files: Sequence["File"]) -> bool:
        """Whether a folder's text files are each a class with a row a line, and not each a document."""

    def sources(self, sources: list["Source"]) -> list["Source"]:
        """Which of several files hold records, each with the class that its name may stand for."""


def count_known(row: Sequence[str], known: set[str]) -> int:
    """A form's heading may carry a star or a remark, as in 内容（必填）."""
    headings = [heading(cell) for cell in row if len(cell) < 200]
    return len({name if name in known else _REMARK.sub("", name) for name in headings} & known)


def typed_names(header: Sequence[str]) -> list[str]:
    """A name for each cell of a header. They may repeat."""
    return [cell.strip().strip("\ufeff") or f"{UNNAMED}{place}" for place, cell in enumerate(header)]
