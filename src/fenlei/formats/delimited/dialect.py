"""How a text file marks its cells, and the rewriting of that into the strict CSV that libraries parse.

A cell is quoted only if its quotes close right before a separator or a line's end, and any other quote is text.
Neither Arrow nor the `csv` module has that rule: both let a stray quote swallow the rows below it. So stray quotes are
escaped before either sees them.
"""

import re
from dataclasses import dataclass
from functools import cached_property

NO_SEPARATOR = "\n\n"  # the separator of a table with one column: no line holds it
ESCAPE = b"\x1b"
STAND_IN = b"\x1f"  # for a separator of several bytes, since the parsers split at one

_INSIDE_QUOTES = rb'(?:[^"]++|"")*+'
_UNCLOSED = re.compile(rb'"' + _INSIDE_QUOTES + rb"\Z")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_SEVERAL_RETURNS = re.compile(rb"\r\r(?<!\r\r\r)\r*+\n")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoting: bool = True
    newline: str = "\n"
    width: int = 0  # how many cells a row has, once that is known

    @property
    def trusts_quotes(self) -> bool:
        """Commas are so common in text that every writer quotes. Between tabs, many do not."""
        return self.separator in (",", ";", NO_SEPARATOR)

    @cached_property
    def delimiter(self) -> bytes:
        """The byte between cells in the strict CSV."""
        separator = self.separator.encode()
        return separator if len(separator) == 1 else STAND_IN

    def to_strict(self, block: bytes, *, final: bool = True) -> tuple[bytes, bytes]:
        """Whole lines as strict CSV, and what is left: unless `final`, the row of a quote that may close later."""
        newline = self.newline.encode()
        pieces: list[bytes] = []
        done = searched = 0
        row_start = earlier_pieces = 0  # of the row that holds the quote
        while (quote := self._next_unusual_quote(block, searched)) < len(block):
            if line_start := block.rfind(newline, searched, quote) + 1:
                pieces.append(self._plain(block[done:line_start]))
                done, row_start, earlier_pieces = line_start, line_start, len(pieces)
            searched = quote + 1
            start = quote
            while " " not in self.separator and start > done and block[start - 1] == ord(" "):
                start -= 1
            if start > row_start and not block.endswith(self.separator.encode(), done, start):
                continue  # within a cell, where the parsers take it for text too
            cell = self._quoted_cell.match(block, quote)
            if cell and not self._joins_whole_rows(block, cell, row_start):
                pieces += [self._plain(block[done:start]), cell[0].rstrip(b" ").replace(ESCAPE, ESCAPE * 2)]
                done = searched = cell.end()
            elif not final and self._may_close_later(block, quote):
                return b"".join(pieces[:earlier_pieces]), block[row_start:]
            else:
                pieces += [self._plain(block[done:quote]), ESCAPE]
                done = quote
        return b"".join([*pieces, self._plain(block[done:])]), b""

    def _next_unusual_quote(self, block: bytes, start: int) -> int:
        """The first quote that does not belong to an ordinary quoted cell, or the block's end."""
        quote = block.find(b'"', start) if self.quoting else -1
        if quote < 0:
            return len(block)
        ordinary = self._ordinary_cells.match(block, quote) if self.delimiter != STAND_IN else None
        return ordinary.end() if ordinary else quote

    @cached_property
    def _ordinary_cells(self) -> re.Pattern[bytes]:
        """Text whose quoted cells lie on one line each, with no spaces around them. It needs no rewriting."""
        separator, newline = re.escape(self.delimiter), self.newline.encode()
        suspect = newline if self.trusts_quotes else newline + separator
        cell = rb'(?<![^%b%b])(?:"[^"%b]*+")++(?=%b|%b)' % (separator, newline, suspect, separator, self._line_end)
        return re.compile(rb'(?:%b[^"]*+)++' % cell)

    @cached_property
    def _quoted_cell(self) -> re.Pattern[bytes]:
        separator = re.escape(self.separator.encode())
        spaces = b"" if " " in self.separator else b" *+"
        return re.compile(rb'"%b"%b(?=%b|%b)' % (_INSIDE_QUOTES, spaces, separator, self._line_end))

    @cached_property
    def _later_cells(self) -> re.Pattern[bytes]:
        separator = re.escape(self.separator.encode())
        unquoted = rb"(?:(?!%b)[^%b])*+" % (separator, self.newline.encode())
        return re.compile(rb"(?:%b(?:%b|%b))++" % (separator, self._quoted_cell.pattern, unquoted))

    @property
    def _line_end(self) -> bytes:
        return rb"\r*+\n" if self.newline == "\n" else rb"\r"

    def _joins_whole_rows(self, block: bytes, cell: re.Match[bytes], row_start: int) -> bool:
        """Whether two stray quotes only look like a cell: they enclose separators of lines that are each a row."""
        if self.trusts_quotes or self.separator.encode() not in cell[0]:
            return False
        rest_of_row = self._later_cells.match(block, cell.end())
        lines = self._lines_around(block, row_start, (rest_of_row or cell).end())
        return all(self._is_whole_row(line) for line in lines if line.strip())

    def _may_close_later(self, block: bytes, quote: int) -> bool:
        """An open quote is not worth waiting for if its line and the next are whole rows."""
        if not _UNCLOSED.match(block, quote):
            return False
        next_line = block.find(self.newline.encode(), quote) + 1
        return self.trusts_quotes or not all(map(self._is_whole_row, self._lines_around(block, quote, next_line)))

    def _lines_around(self, block: bytes, start: int, end: int) -> list[bytes]:
        newline = self.newline.encode()
        first, last = block.rfind(newline, 0, start) + 1, block.find(newline, end)
        return block[first : last if last >= 0 else None].split(newline)

    def _is_whole_row(self, line: bytes) -> bool:
        return line.count(self.separator.encode()) + 1 == self.width

    def _plain(self, text: bytes) -> bytes:
        """With one byte between cells and LF or CRLF between rows, and with whatever else looks like those escaped."""
        text = text.replace(ESCAPE, ESCAPE * 2)
        if self.delimiter == STAND_IN:
            text = text.replace(STAND_IN, ESCAPE + STAND_IN)
            if self.separator != NO_SEPARATOR:
                text = text.replace(self.separator.encode(), STAND_IN)
        if self.newline == "\r":
            return text.replace(b"\n", ESCAPE + b"\n").replace(b"\r", b"\n")
        if b"\r" in text:
            text = _LONE_RETURN.sub(ESCAPE + b"\r", _SEVERAL_RETURNS.sub(b"\n", text))
        return text
