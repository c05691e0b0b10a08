"""What the reader of a workbook hands to its writer, as the `original` of a sheet's records."""

from dataclasses import dataclass

from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.layout import Layout


@dataclass(frozen=True, eq=False)
class Book:
    sheets: list[Sheet]
    chosen: Sheet  # the one that the records come from
    layout: Layout
    content: bytes  # the file itself, which may be gone by the time that the answers are written

    @property
    def has_header(self) -> bool:
        return self.layout.header is not None

    @property
    def header_row(self) -> int:
        """The row above the first record, counted from 0."""
        return self.chosen.top + self.layout.start - 1
