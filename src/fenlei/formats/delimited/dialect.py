"""How a text file's lines split into cells. This is the plain rule; `delimited` lets Arrow apply it where it can."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from fenlei.core.errors import require
from fenlei.formats.layout import MAX_TITLE_ROWS, SAMPLE_ROWS, count_known

NOTHING = "\n\n"  # the separator of a table with one column: no line holds it
_SPELLED = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_OPEN = re.compile(r' *"(?:[^"]++|"")*+\Z')


@dataclass(frozen=True)
class Dialect:
    """A cell is quoted only if its quotes close right before a separator or a line's end. Any other quote is text."""

    separator: str
    quoting: bool = True
    newline: str = "\n"
    width: int = 0  # how many cells a row has, once that is known

    @property
    def trusts_quotes(self) -> bool:
        """Commas are so common in text that every writer quotes. Between tabs, many do not."""
        return self.separator in (",", ";", NOTHING)

    def rows(self, text: str, final: bool = True) -> Iterator[tuple[list[str], int]]:
        """Each row of whole lines, and where it ends. Unless `final`, it stops at a quote that may close later."""
        start = 0
        while start < len(text):
            end = text.index(self.newline, start) + 1
            cells = self._split(text[start : end - 1])
            if self.quoting and text.find('"', start, end) >= 0:
                if not (row := self._quoted_row(text, start, final or self._stands_alone(text, cells, end))):
                    return
                if self.trusts_quotes or not self._merges(text[start : row[1] - 1], row[0]):
                    cells, end = row
            yield cells, end
            start = end

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r").split(self.separator)

    def _stands_alone(self, text: str, cells: list[str], end: int) -> bool:
        """Whether this line and the next are whole rows, so that an open quote is not worth waiting for."""
        following = self._split(text[end : text.find(self.newline, end)])
        return not self.trusts_quotes and len(cells) == len(following) == self.width

    def _merges(self, lines: str, cells: list[str]) -> bool:
        """Whether two stray quotes have swallowed separators of lines that are each a whole row."""
        swallowed = any(self.separator in cell for cell in cells)
        return swallowed and all(
            len(self._split(line)) == self.width for line in lines.split(self.newline) if line.strip()
        )

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        ending = r"\r*\n" if self.newline == "\n" else r"\r"
        separator = "(?!)" if self.separator == NOTHING else re.escape(self.separator)
        spaces = "" if " " in self.separator else " *+"
        quoted = rf'{spaces}"((?:[^"]++|"")*+)"{spaces}(?:({separator})|{ending})'
        return re.compile(rf"{quoted}|((?s:.)*?)(?:({separator})|{self.newline})")

    def _quoted_row(self, text: str, at: int, final: bool) -> tuple[list[str], int] | None:
        cells = []
        while match := self._cell.match(text, at):
            quoted, more, plain, more_plain = match.groups()
            if quoted is None and not final and _OPEN.match(text, at):
                break
            cells.append(quoted.replace('""', '"') if plain is None else plain if more_plain else plain.rstrip("\r"))
            at = match.end()
            if not (more or more_plain):
                return cells, at
        return None

    def sample(self, text: str) -> list[list[str]]:
        return [cells for cells, _ in islice(self.rows(text), SAMPLE_ROWS)]


def find_dialect(text: str, newline: str, suffix: str, separator: str | None, known: set[str]) -> Dialect:
    """From a file's first lines: the separator that reveals a header or, failing that, gives even rows."""
    if separator is not None:
        separator = _SPELLED.get(separator, separator)
        require(separator and not set(separator) & set('"\r\n'), f"{separator!r} cannot separate columns.")
        return _settled(Dialect(separator, newline=newline), text)
    marks = [mark for mark in ("\t", ";", ",", "|") if mark in text]
    options = [_settled(Dialect(mark, newline=newline), text) for mark in marks]
    alone = Dialect(NOTHING, suffix == ".csv", newline, 1)
    return max([alone, *options], key=lambda dialect: _merit(dialect, text, suffix, known))


def _settled(dialect: Dialect, text: str) -> Dialect:
    """With its width; and without quoting, if the file's writer plainly did not quote."""
    if not dialect.trusts_quotes:
        rows = replace(dialect, quoting=False).sample(text)
        width, share = _evenness(rows)
        if share == 1 and width > 1:
            insides = (cell.strip().removeprefix('"').removesuffix('"') for row in rows for cell in row)
            return replace(dialect, quoting=not any('"' in cell.replace('""', "") for cell in insides), width=width)
    return replace(dialect, width=_evenness(dialect.sample(text))[0])


def _evenness(rows: list[list[str]]) -> tuple[int, float]:
    """The usual number of cells, and the share of rows that have it, from the first that does."""
    widths = [len(row) for row in rows if any(map(str.strip, row))] or [1]
    counts = Counter(widths)
    width = max(counts, key=lambda width: (counts[width], width))
    return width, counts[width] / (len(widths) - min(widths.index(width), MAX_TITLE_ROWS, counts[width] // 2))


def _merit(dialect: Dialect, text: str, suffix: str, known: set[str]) -> tuple[int, float]:
    rows = [row for row in dialect.sample(text) if any(map(str.strip, row))]
    if dialect.separator == NOTHING:
        return (bool(rows) and count_known(rows[0], known)), 0.5
    share = _evenness(rows)[1] if dialect.width > 1 else 0.0
    names = max((count_known(row, known) for row in rows[:MAX_TITLE_ROWS] if len(row) > 1), default=0)
    usual = dialect.separator == "\t" or (suffix == ".csv" and dialect.separator != "|")
    if not usual and (share < 1 or (dialect.width < 3 and len(rows) < 5)):  # sentences have commas too
        share = 0.0
    header = names > 1 or (names and (share > 0.5 or count_known(rows[0], known) * (len(rows[0]) > 1)))
    return (names if header else 0), share
