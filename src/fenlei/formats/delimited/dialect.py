"""How a text file marks its cells, and the rewriting of that into the strict CSV that libraries parse.

A cell is quoted only if its quotes close right before a separator or a line's end, and any other quote is text.
Neither Arrow nor the `csv` module has that rule: both let a stray quote swallow the rows below it. So stray quotes are
escaped before either sees them.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fenlei.formats.delimited.stray_quotes import EnclosedLines

NO_SEPARATOR = "\n\n"  # the separator of a table with one column: no line holds it
ESCAPE = b"\x1b"
STAND_IN = b"\x1f"  # for a separator of several bytes, since the parsers split at one
NEARBY_BYTES = 4096  # the lines within this distance show what a row looks like

_INSIDE_QUOTES = rb'(?:[^"]++|"")*+'
_UNCLOSED = re.compile(rb'"' + _INSIDE_QUOTES + rb"\Z")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_SEVERAL_RETURNS = re.compile(rb"\r\r(?<!\r\r\r)\r*+\n")


class Strict(NamedTuple):
    data: bytes
    rest: bytes  # the row of a quote that may close in a later block
    doubtful_quote: int | None  # the place of the first quote that may as well be stray as open a cell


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

    def to_strict(self, block: bytes, *, final: bool = True) -> Strict:
        """Whole lines as strict CSV. `final` says that no block follows."""
        newline = self.newline.encode()
        pieces: list[bytes] = []
        done = searched = 0
        doubtful, may_be_unquoted = None, self.trusts_quotes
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
            enclosed = self._enclosed_rows(block, cell, row_start) if cell else None
            is_stray = enclosed is not None and (not self.trusts_quotes or enclosed.are_numbered())
            if enclosed and not is_stray and may_be_unquoted and enclosed.resemble_rows():
                may_be_unquoted = False  # the search below settles it for the whole block
                doubtful = None if self._needed_quotes.search(block) else quote
            if cell and not is_stray:
                pieces += [self._plain(block[done:start]), cell[0].rstrip(b" ").replace(ESCAPE, ESCAPE * 2)]
                done = searched = cell.end()
            elif not final and self._may_close_later(block, quote):
                return Strict(b"".join(pieces[:earlier_pieces]), block[row_start:], doubtful)
            else:
                pieces += [self._plain(block[done:quote]), ESCAPE]
                done = quote
        return Strict(b"".join([*pieces, self._plain(block[done:])]), b"", doubtful)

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

    @cached_property
    def _needed_quotes(self) -> re.Pattern[bytes]:
        """A quoted cell on one line that holds a separator or a quote. A writer that makes those leaves none stray."""
        separator = re.escape(self.delimiter)
        start = rb'"(?<![^%b\r\n]")[^"%b\r\n]*+(?:%b|"")' % (separator, separator, separator)
        return re.compile(rb'%b(?:[^"\r\n]++|"")*+"[%b\r\n]' % (start, separator))

    def _enclosed_rows(self, block: bytes, cell: re.Match[bytes], row_start: int) -> EnclosedLines | None:
        """The lines of a quoted cell's row, if the quotes enclose separators and each line is a whole row."""
        separator, newline = self.separator.encode(), self.newline.encode()
        if self.width < 2 or separator not in cell[0]:
            return None
        if not self._is_whole_row(block[row_start : block.find(newline, row_start)]):
            return None
        row_end = (self._later_cells.match(block, cell.end()) or cell).end()
        lines = [line for line in self._lines_around(block, row_start, row_end) if line.strip()]
        if not all(map(self._is_whole_row, lines)) or (self.trusts_quotes and newline not in cell[0]):
            return None
        window_start = max(0, row_start - NEARBY_BYTES)
        above = block[window_start:row_start].split(newline)[-20:]
        below = block[row_end : row_end + NEARBY_BYTES].split(newline)[1:21]
        return EnclosedLines(
            lines=[line.split(separator) for line in lines],
            above=[line.split(separator) for line in above if self._is_whole_row(line)],
            below=[line.split(separator) for line in below if self._is_whole_row(line)],
            quoted_column=block.count(separator, row_start, cell.start()),
        )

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
        if not text:
            return text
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
