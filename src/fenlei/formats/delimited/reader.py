"""Tables in text files, and plain lines: rows of cells under the names that their header layout gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.blanks import without_blank_rows
from fenlei.formats.delimited.dialect import Dialect
from fenlei.formats.delimited.formulas import unguard, unguard_table
from fenlei.formats.delimited.recognition import known_records, known_table
from fenlei.formats.delimited.rows import TextFile, first_rows, read_blocks
from fenlei.formats.delimited.sniffing import find_dialect
from fenlei.formats.layout import SAMPLE_ROWS, Layout, find_layout, known_names
from fenlei.formats.streams import suffix_of


@dataclass(frozen=True, eq=False)
class TextTable:
    """What is needed to write the same table back."""

    layout: Layout
    separator: str


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    file, suffix = TextFile(path, read_options), suffix_of(path)
    batches = known_records(file, suffix)
    if batches is None:
        dialect = find_dialect(file, suffix, known_names(read_options, expected))
        rows = first_rows(file.sample, dialect, SAMPLE_ROWS)
        if known := known_table(rows, dialect, read_options):
            batches = map(known.convert, read_table(file, dialect, known.layout))
        else:
            layout = find_layout(rows, read_options, expected, where=file.source, ragged=True)
            batches = read_table(file, dialect, layout)
    for records in batches:
        yield replace(records, encodings=(file.encoding,))


def read_table(file: TextFile, dialect: Dialect, layout: Layout) -> Iterator[Records]:
    """The rows below the header, without the blank ones."""
    if layout.header:
        layout = replace(layout, names=list(map(unguard, layout.names)), header=list(map(unguard, layout.header)))
    dialect = replace(dialect, width=len(layout.names))
    original, first = TextTable(layout, dialect.separator), 1
    for block in read_blocks(file, dialect, layout.names, skip=layout.start, optional=layout.optional):
        table = unguard_table(block.table) if layout.header and block.has_apostrophes else block.table
        records = Records(
            table, file.source, first, problems=block.problems, roles=layout.roles, original=original, lines=block.lines
        )
        records = without_blank_rows(records, layout)
        if len(records):
            yield replace(records, notes=layout.notes)
        first += len(records)
