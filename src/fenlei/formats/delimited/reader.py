"""Tables in text files, and plain lines: rows of cells under the names that their header layout gives them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.blanks import without_blank_rows, without_totals
from fenlei.formats.delimited.dialect import NO_SEPARATOR, Dialect
from fenlei.formats.delimited.formulas import unguard, unguard_table
from fenlei.formats.delimited.recognition import known_records, known_table
from fenlei.formats.delimited.rows import first_rows, read_blocks
from fenlei.formats.delimited.sniffing import find_dialect
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.layout import SAMPLE_ROWS, Layout, Sniffer
from fenlei.formats.streams import suffix_of


@dataclass(frozen=True, eq=False)
class TextTable:
    """What is needed to write the same table back."""

    layout: Layout
    separator: str
    totals: dict[int, list[str]] = field(default_factory=dict)  # by their line; filled in as they are passed over


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    file, suffix = TextFile(path, read_options), suffix_of(path)
    batches = known_records(file, suffix, sniffer)
    if batches is None:
        dialect = find_dialect(file, suffix, sniffer.known)
        rows = first_rows(file.sample, dialect, SAMPLE_ROWS)
        if known := known_table(rows, dialect, read_options):
            batches = map(known.convert, read_table(file, dialect, known.layout))
        else:
            layout = sniffer.layout(rows, file.source, ragged=True)
            if not (file.separator or sniffer.is_table(rows, layout, separator=dialect.separator, suffix=suffix)):
                dialect = Dialect(NO_SEPARATOR, quoting=suffix == ".csv", newline=file.newline, width=1)
                layout = Layout(["text"], roles={"text": "text"})
            batches = read_table(file, dialect, layout, find_totals=sniffer.totals)
    for records in batches:
        yield replace(records, encodings=(file.encoding,))


def read_table(
    file: TextFile, dialect: Dialect, layout: Layout, *, find_totals: Callable[[Records], list[int]] | None = None
) -> Iterator[Records]:
    """The rows below the header, without the blank ones. Only a table with a header has totals."""
    if layout.header:
        layout = replace(layout, names=list(map(unguard, layout.names)), header=list(map(unguard, layout.header)))
    dialect = replace(dialect, width=len(layout.names))
    original, first = TextTable(layout, dialect.separator), 1
    for block in read_blocks(file, dialect, layout.names, skip=layout.start, optional=layout.optional):
        table = unguard_table(block.table) if layout.header and block.has_apostrophes else block.table
        records = Records(
            table,
            file.source,
            first,
            problems=block.problems,
            roles=layout.roles,
            original=original,
            lines=block.lines,
        )
        records = without_blank_rows(replace(records, notes=layout.notes), layout)
        if find_totals and layout.header and records.lines is not None:
            totals = find_totals(records)
            original.totals.update({int(records.lines[row]): records.cells(row) for row in totals})
            records = without_totals(records, totals)
        if len(records):
            yield records
        first += len(records)
