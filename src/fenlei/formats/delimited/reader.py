"""Tables in text files, with commas, tabs or another separator, and plain lines."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, counted, require
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.blanks import without_blank_rows
from fenlei.formats.decoding import Transcoded
from fenlei.formats.delimited import annif, fasttext
from fenlei.formats.delimited.dialect import NOTHING, Dialect, find_dialect
from fenlei.formats.delimited.formulas import unguard, unguard_table
from fenlei.formats.layout import Layout, find_layout, known_names
from fenlei.formats.streams import MAX_ROW_BYTES, chunks, file_blocks, newline_of, suffix_of

SAMPLE_BYTES = 1 << 18
MAX_BLOCK_CELLS = 1 << 25  # only rows that lack most of their cells can pass this
STAND_IN = b"\x1f"  # Arrow splits at one byte only

_DECLARED = re.compile(rb'"?sep=([^\r\n"])"?(\r\n|\r|\n)')  # Excel's way to name the separator


@dataclass(frozen=True, eq=False)
class TextTable:
    """What is needed to write the same table back."""

    layout: Layout
    separator: str


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    text = Transcoded(chunks(path, growth=2), read_options.encoding, str(path), ahead=3)
    pieces = filter(None, text)
    head, separator = next(pieces, b""), read_options.separator
    if declared := _DECLARED.match(head):
        head, separator = head[declared.end() :], separator or declared[1].decode()
    newline = newline_of(head[:SAMPLE_BYTES])
    blocks = file_blocks(chain([head], pieces), str(path), newline.encode())
    head = next(blocks, b"")
    sample = head[: head.find(newline.encode(), SAMPLE_BYTES) + 1 or None].decode()
    require(
        sample.count("\0", 0, 2000) <= min(len(sample), 2000) // 4,
        f"{path} is not text, or is UTF-16 with no byte-order mark. For that, give --encoding utf-16-le.",
    )
    if not separator and suffix_of(path) != ".csv" and fasttext.fits(sample, newline):
        batches = fasttext.read(chain([head], blocks), str(path), newline)
    else:
        dialect = find_dialect(sample, newline, suffix_of(path), separator, known_names(read_options, expected))
        rows = dialect.sample(sample)
        listed = annif.layout(rows) if dialect.separator == "\t" and not read_options.header else None
        layout = listed or find_layout(rows, read_options, expected, str(path), ragged=True)
        above = max((end for _, end in islice(dialect.rows(sample), layout.start)), default=0)
        body = chain([head[len(sample[:above].encode()) :]], blocks)
        batches = _batches(body, replace(dialect, width=len(layout.names)), layout, str(path))
        batches = map(annif.without_brackets, batches) if listed else batches
    del head, sample
    for records in batches:
        yield replace(records, encodings=(text.name,))


def _batches(blocks: Iterable[bytes], dialect: Dialect, layout: Layout, source: str) -> Iterator[Records]:
    if layout.header:
        layout = replace(layout, names=list(map(unguard, layout.names)), header=list(map(unguard, layout.header)))
    original, first, line, rest = TextTable(layout, dialect.separator), 1, layout.start + 1, b""
    for fresh in chain(blocks, [None]):
        block = rest + (fresh or b"")
        if quick := _parse_quickly(block, dialect, layout.names):
            (table, end), problems = quick, dict[int, str]()
        else:
            table, end, problems = _parse(block, dialect, layout, fresh is None, f"{source}, spreadsheet row", line)
        if layout.header and b"'" in block:
            table = unguard_table(table)
        lines = range(line, line + len(table))
        records = Records(table, source, first, problems=problems, roles=layout.roles, original=original, lines=lines)
        if len(records := without_blank_rows(records, layout)):
            yield replace(records, notes=layout.notes)
        first, line, rest = first + len(records), lines.stop, block[end:]
        require(
            len(rest) <= MAX_ROW_BYTES,
            f"{source}, spreadsheet row {line}: a quote is not closed within {MAX_ROW_BYTES >> 20} MB, which is the "
            "limit for a row. Close or remove it.",
        )


def _parse(
    block: bytes, dialect: Dialect, layout: Layout, final: bool, where: str, line: int
) -> tuple[Any, int, dict[int, str]]:
    """The table, how many bytes it took, and the rows that are too short."""
    text, end, width = block.decode(), 0, dialect.width
    rows: list[list[str]] = []
    problems = {}
    for cells, end in dialect.rows(text, final):  # noqa: B007
        if len(cells) != width:
            if len(rows) * width > MAX_BLOCK_CELLS:
                raise InputError(
                    f"{where} {line + len(rows)}: too many rows up to here are empty or short. Remove them."
                )
            if any(map(str.strip, cells[width:])):
                raise InputError(
                    f"{where} {line + len(rows)}: it has {len(cells)} cells, but the table has "
                    f"{counted(width, 'column')}. Put double quotes around a cell that holds {dialect.separator!r}, "
                    "or name another --separator."
                )
            if len(cells) < width - layout.optional:
                problems[len(rows)] = f"it has {len(cells)} of the table's {width} cells"
            cells = [*cells, *[""] * width][:width]
        rows.append(cells)
    columns = list(zip(*rows, strict=True)) or [()] * width
    return pa.table(list(map(strings, columns)), layout.names), len(block) - len(text[end:].encode()), problems


def _parse_quickly(block: bytes, dialect: Dialect, names: list[str]) -> tuple[Any, int] | None:
    """The table and how many bytes it took, if the block is so regular that Arrow reads it as the plain rule does."""
    separator, size = dialect.separator.encode(), len(block)
    quoted = dialect.quoting and b'"' in block
    if len(separator) > 1:
        if STAND_IN in block or (quoted and dialect.separator != NOTHING):
            return None
        if dialect.separator != NOTHING:
            block = block.replace(separator, STAND_IN)
        separator = STAND_IN
    end = _regular_end(block, separator[0], dialect, quoted)
    if (
        not end
        or block.startswith(codecs.BOM_UTF8)
        or block.count(dialect.newline.encode()) * len(names) > MAX_BLOCK_CELLS
    ):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(block).slice(0, end)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=end + 1),
            pyarrow.csv.ParseOptions(
                delimiter=separator.decode(),
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return table, size - (len(block) - end)


def _regular_end(block: bytes, separator: int, dialect: Dialect, quoted: bool) -> int:
    """Where the last whole row ends; or 0 if a quote or a line break stands where readers would disagree."""
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == ord('"')) if quoted else np.empty(0, np.int64)

    def inside(places: Any) -> Any:
        return np.searchsorted(quotes, places) % 2 == 1

    odd = "\r" if dialect.newline == "\n" else "\n"
    if odd.encode() in block:
        breaks = np.flatnonzero(data == ord(odd))
        if not (inside(breaks) | (data[breaks + 1] == ord("\n")) & (odd == "\r")).all():
            return 0
    if not quoted:
        return len(block)
    borders = [separator, *b'"\r\n']
    if not (np.isin(data[quotes[::2] - 1], borders).all() and np.isin(data[quotes[1::2] + 1], borders).all()):
        return 0
    if not dialect.trusts_quotes and inside(np.flatnonzero(data == separator)).any():
        return 0
    if len(quotes) % 2 == 0:
        return len(block)
    ends = np.flatnonzero(data == ord(dialect.newline))
    return int(ends[~inside(ends)].max(initial=-1)) + 1
