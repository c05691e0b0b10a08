"""The lines of a text file as rows of cells. Nothing here knows what a header is."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.notes.problems import TOO_FEW_CELLS
from fenlei.core.places import Place
from fenlei.engine.threads import parallel_imap
from fenlei.formats.decoding import line_count
from fenlei.formats.delimited.dialect import ESCAPE, Dialect
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.streams import MAX_ROW_BYTES

MAX_BLOCK_CELLS = 1 << 25  # only rows that lack most of their cells can pass this


_DOUBTFUL_QUOTE = Message(
    "{source}, spreadsheet row {row}: a quote opens here and closes on a later line, but each of "
    "those lines looks like a row. If they are rows, remove that quote. "
    "If they are one cell, save the table as .xlsx or as JSON Lines."
)
_OPEN_QUOTE = Message(
    "{source}, spreadsheet row {line}: a quote is not closed within {megabytes} MB, which is the limit "
    "for a row. Close or remove it."
)
_TOO_MANY_SHORT_ROWS = Message(
    "{source}, spreadsheet row {line}: too many rows up to here are empty or short. Remove them."
)
_TOO_MANY_CELLS = Message(
    "{source}, spreadsheet row {row}: it has {cells} cells, but the table has {count:,} column. "
    "Put double quotes around a cell that holds {separator!r}. Or name another --separator.",
    "{source}, spreadsheet row {row}: it has {cells} cells, but the table has {count:,} columns. "
    "Put double quotes around a cell that holds {separator!r}. Or name another --separator.",
)


@dataclass(frozen=True, eq=False)
class Block:
    table: Any  # of strings
    lines: range  # each row's number in a spreadsheet
    problems: dict[int, Message]  # the rows that are too short
    has_apostrophes: bool


def first_rows(sample: str, dialect: Dialect, count: int) -> list[list[str]]:
    """Each with as many cells as its line has."""
    strict = dialect.to_strict(sample.encode()).data
    return list(islice(_uneven_rows(io.BytesIO(strict), dialect), count))


def read_blocks(
    file: TextFile, dialect: Dialect, names: list[str], *, skip: int = 0, optional: int = 0
) -> Iterator[Block]:
    """The rows after the first `skip`, under these names. A row may leave out its last `optional` cells."""

    def parsed(piece: _Piece) -> tuple[_Piece, Any]:
        return piece, _even_table(piece.strict, dialect, names) if piece.strict else None

    line = skip + 1
    for (strict, rows_to_doubt, open_bytes), table in parallel_imap(parsed, _pieces(file, dialect, skip)):
        if rows_to_doubt is not None:
            raise InputError(_DOUBTFUL_QUOTE(source=file.source, row=line + rows_to_doubt))
        if strict:
            problems: dict[int, Message] = {}
            if table is None:
                rows = enumerate(_uneven_rows(io.BytesIO(strict), dialect), line)
                table, problems = _padded_table(rows, names, optional=optional, dialect=dialect, source=file.source)
            yield Block(table, range(line, line + len(table)), problems, has_apostrophes=b"'" in strict)
            line += len(table)
        require(open_bytes <= MAX_ROW_BYTES, _OPEN_QUOTE(source=file.source, line=line, megabytes=MAX_ROW_BYTES >> 20))


class _Piece(NamedTuple):
    strict: bytes
    rows_to_doubt: int | None  # before the first quote that may as well be stray as open a cell
    open_bytes: int  # that follow it, from a row whose quote is not closed yet


def _pieces(file: TextFile, dialect: Dialect, skip: int) -> Iterator[_Piece]:
    """The rows after the first `skip`, in blocks that can each be parsed alone."""
    rest = b""
    for fresh in chain(file.blocks, [None]):
        block = rest + (fresh or b"")
        strict, rest, doubtful_quote = dialect.to_strict(block, final=fresh is None)
        rows_to_doubt = None
        if doubtful_quote is not None:
            rows_so_far = len(first_rows(block[:doubtful_quote].decode() + file.newline, dialect, len(block)))
            rows_to_doubt = rows_so_far - skip - 1
        if skip:
            lines = io.BytesIO(strict)
            skip -= len(list(islice(_uneven_rows(lines, dialect), skip)))
            strict = lines.read()
        yield _Piece(strict, rows_to_doubt, len(rest))


def _even_table(strict: bytes, dialect: Dialect, names: list[str]) -> Any:
    """None unless every row has a cell for each name, which Arrow needs."""
    if line_count(strict) * len(names) > MAX_BLOCK_CELLS:
        return None
    if strict.startswith(codecs.BOM_UTF8):  # Arrow would drop it
        strict = ESCAPE + strict
    quoted, escaped = dialect.quoting and b'"' in strict, ESCAPE in strict
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(strict),
            read_options=pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(strict) + 1),
            parse_options=pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter.decode(),
                quote_char='"' if quoted else False,
                escape_char=ESCAPE.decode() if escaped else False,
                newlines_in_values=quoted or escaped,
                ignore_empty_lines=False,
            ),
            convert_options=pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        return None


def _uneven_rows(lines: Iterable[bytes], dialect: Dialect) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    rows = csv.reader(
        map(bytes.decode, lines),
        delimiter=dialect.delimiter.decode(),
        escapechar=ESCAPE.decode(),
        quoting=csv.QUOTE_MINIMAL if dialect.quoting else csv.QUOTE_NONE,
    )
    return (cells or [""] for cells in rows)


def _padded_table(
    rows: Iterable[tuple[int, list[str]]], names: list[str], *, optional: int, dialect: Dialect, source: Place
) -> tuple[Any, dict[int, Message]]:
    """Numbered rows as a table, and those that are too short. A row that is too long is refused."""
    width = len(names)
    padded: list[list[str]] = []
    problems: dict[int, Message] = {}
    for line, cells in rows:
        if len(cells) != width:
            if len(padded) * width > MAX_BLOCK_CELLS:
                raise InputError(_TOO_MANY_SHORT_ROWS(source=source, line=line))
            if any(map(str.strip, cells[width:])):
                raise InputError(
                    _TOO_MANY_CELLS(source=source, row=line, cells=len(cells), count=width, separator=dialect.separator)
                )
            if len(cells) < width - optional:
                problems[len(padded)] = TOO_FEW_CELLS(cells=len(cells), width=width)
            cells = cells[:width] + [""] * (width - len(cells))
        padded.append(cells)
    return pa.table([strings(column) for column in zip(*padded, strict=True)], names), problems
