"""One sheet of an .xlsx, .xls or .ods workbook: which it is, and where its header lies."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from fenlei.core.errors import listed, require
from fenlei.core.headings import heading
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.batches import batches
from fenlei.formats.blanks import without_blank_rows
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.excel.sheets import is_plain_text, load_sheets
from fenlei.formats.layout import MAX_TITLE_ROWS, SAMPLE_ROWS, count_known, find_layout, known_names
from fenlei.formats.registry import module
from fenlei.formats.values import column_of


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    if is_plain_text(path):
        yield from module("delimited.reader").read(path, read_options, expected)
        return
    sheets = load_sheets(path, read_options.encoding)
    filled = [sheet for sheet in sheets if sheet.height and sheet.visible]
    if read_options.sheet is not None:
        sheet = _named(sheets, str(read_options.sheet), path)
    elif filled:
        known = known_names(read_options, expected)
        sheet = next((sheet for sheet in filled if _has_header(sheet, known)), filled[0])
    else:
        return
    source = f"{path}, sheet {sheet.name}" if len(filled) > 1 or read_options.sheet else str(path)
    layout = find_layout(sheet.first_rows(SAMPLE_ROWS), read_options, expected, where=source)
    if len(layout.names) < len(sheet.columns):  # a cell further down lies outside the first rows' columns
        layout.names.extend(str(number) for number in range(len(layout.names) + 1, len(sheet.columns) + 1))
    if sheet.height <= layout.start:
        return
    notes = layout.notes + sheet.notes
    if read_options.sheet is None and (others := [other.name for other in filled if other is not sheet]):
        notes += (f"{path}: read the sheet {sheet.name} and not {listed(others)}. Choose another with --sheet.",)
    records = Records(
        pa.table([column_of(cells) for cells in sheet.columns_from(layout.start)], layout.names),
        source,
        notes=notes,
        roles=layout.roles,
        original=Book(sheets=sheets, chosen=sheet, layout=layout, content=path.read_bytes()),
        lines=range(sheet.top + layout.start + 1, sheet.top + sheet.height + 1),
    )
    yield from filter(len, batches(without_blank_rows(records, layout)))


def _named(sheets: list[Sheet], name: str, path: Path) -> Sheet:
    by_name = [sheet for sheet in sheets if heading(sheet.name) == heading(name)]
    found = by_name or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == name]
    require(found, f"{path} has no sheet {name!r}. Give --sheet one of: {listed((each.name for each in sheets), 30)}.")
    return found[0]


def _has_header(sheet: Sheet, known: set[str]) -> bool:
    """So that a cover sheet or a page of notes is passed over."""
    rows = sheet.first_rows(MAX_TITLE_ROWS)
    return count_known(rows[0], known) > 0 or any(count_known(row, known) > 1 for row in rows)
