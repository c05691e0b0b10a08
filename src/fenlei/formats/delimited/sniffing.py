"""Which character separates a text file's cells, judged by its first rows.

`csv.Sniffer` gives up on title rows and empty rows. CleverCSV makes the prediction of 10,000 headlines take 0.62 s in
place of 0.52 s. Both take the commas of plain sentences for separators.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.formats.delimited.dialect import ESCAPE, NO_SEPARATOR, Dialect
from fenlei.formats.delimited.rows import first_rows
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.layout import MAX_TITLE_ROWS, SAMPLE_ROWS, count_known

SEPARATORS = ("\t", ";", ",", "|")

_SPELLED = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Fit(NamedTuple):
    """How well a separator explains the sample. More is better, and headings count first."""

    known_headings: int
    even_share: float


def find_dialect(file: TextFile, suffix: str, known: set[str]) -> Dialect:
    """The separator that reveals `known` headings or, failing that, gives even rows."""
    if file.separator == "none":
        return Dialect(NO_SEPARATOR, quoting=False, newline=file.newline, width=1)
    if file.separator is not None:
        separator = _SPELLED.get(file.separator, file.separator)
        require(
            separator and not set(separator) & set('"\r\n\0' + ESCAPE.decode()),
            Message("{separator!r} cannot separate columns.", separator=separator),
        )
        return _dialect_with(separator, file)
    one_column = Dialect(NO_SEPARATOR, quoting=suffix == ".csv", newline=file.newline, width=1)
    dialects = [one_column, *(_dialect_with(separator, file) for separator in SEPARATORS if separator in file.sample)]
    return max(dialects, key=lambda dialect: _fit(dialect, _filled_rows(file, dialect), suffix=suffix, known=known))


def _filled_rows(file: TextFile, dialect: Dialect) -> list[list[str]]:
    return [row for row in first_rows(file.sample, dialect, SAMPLE_ROWS) if any(map(str.strip, row))]


def _dialect_with(separator: str, file: TextFile) -> Dialect:
    """With its width; and without quoting, if the file's writer plainly did not quote."""
    dialect = Dialect(separator, newline=file.newline)
    if not dialect.trusts_quotes:
        rows = _filled_rows(file, replace(dialect, quoting=False))
        width, even_share = _evenness(rows)
        if even_share == 1 and width > 1:
            insides = (cell.strip().removeprefix('"').removesuffix('"') for row in rows for cell in row)
            has_bare_quotes = any('"' in cell.replace('""', "") for cell in insides)
            return replace(dialect, quoting=not has_bare_quotes, width=width)
    width, _ = _evenness(_filled_rows(file, dialect))
    return replace(dialect, width=width)


def _evenness(rows: list[list[str]]) -> tuple[int, float]:
    """The usual number of cells, and the share of the rows below any titles that have it."""
    widths = [len(row) for row in rows] or [1]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))
    titles = min(widths.index(usual), MAX_TITLE_ROWS, counts[usual] // 2)
    return usual, counts[usual] / (len(widths) - titles)


def _fit(dialect: Dialect, rows: list[list[str]], *, suffix: str, known: set[str]) -> Fit:
    top = rows[0] if rows else []
    if dialect.separator == NO_SEPARATOR:
        return Fit(count_known(top, known), even_share=0.5)
    even_share = _evenness(rows)[1] if dialect.width > 1 else 0.0
    is_expected = dialect.separator == "\t" or (suffix == ".csv" and dialect.separator != "|")
    may_be_sentences = even_share < 1 or (dialect.width < 3 and len(rows) < 5)  # they have commas too
    if may_be_sentences and not is_expected:
        even_share = 0.0
    headings = max((count_known(row, known) for row in rows[:MAX_TITLE_ROWS] if len(row) > 1), default=0)
    starts_with_heading = len(top) > 1 and count_known(top, known) > 0
    has_header = headings > 1 or even_share > 0.5 or starts_with_heading
    return Fit(headings if has_header else 0, even_share)
