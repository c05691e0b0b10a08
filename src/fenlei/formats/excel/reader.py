"""One sheet of an .xlsx, .xls or .ods workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from fenlei.core.cells import text_of
from fenlei.core.errors import listed, require
from fenlei.core.headings import heading
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.batches import batches
from fenlei.formats.blanks import without_blank_rows
from fenlei.formats.excel.sheets import Sheet, load_sheets
from fenlei.formats.layout import MAX_TITLE_ROWS, SAMPLE_ROWS, Layout, count_known, find_layout, known_names
from fenlei.formats.values import column_of


@dataclass(frozen=True, eq=False)
class Book:
    """What is needed to write the same workbook back."""

    sheets: list[Sheet]
    chosen: Sheet
    layout: Layout
    content: bytes  # the file itself, which may be gone by then if it came from an archive


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    sheets = load_sheets(path)
    filled = [sheet for sheet in sheets if sheet.height and sheet.visible]
    if read_options.sheet is not None:
        sheet = _named(sheets, str(read_options.sheet), path)
    elif filled:
        known = known_names(read_options, expected)
        sheet = next((sheet for sheet in filled if _has_header(sheet, known)), filled[0])
    else:
        return
    source = f"{path}, sheet {sheet.name}" if len(filled) > 1 or read_options.sheet else str(path)
    layout = find_layout(_opening(sheet), read_options, expected, source)
    if len(layout.names) < len(sheet.columns):  # a cell further down lies outside the first rows' columns
        layout.names.extend(str(number) for number in range(len(layout.names) + 1, len(sheet.columns) + 1))
    if sheet.height <= layout.start:
        return
    columns = [column_of(cells[layout.start :]) for cells in _unmerged(sheet, layout.start)]
    lines = range(sheet.corner[0] + layout.start + 1, sheet.corner[0] + sheet.height + 1)
    notes = layout.notes
    if read_options.sheet is None and (others := [other.name for other in filled if other is not sheet]):
        notes += (f"{path}: read the sheet {sheet.name} and not {listed(others)}. Choose another with --sheet.",)
    table, book = pa.table(columns, layout.names), Book(sheets, sheet, layout, path.read_bytes())
    records = Records(table, source, notes=notes, roles=layout.roles, original=book, lines=lines)
    yield from filter(len, batches(without_blank_rows(records, layout)))


def _named(sheets: list[Sheet], name: str, path: Path) -> Sheet:
    by_name = [sheet for sheet in sheets if heading(sheet.name) == heading(name)]
    found = by_name or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == name]
    require(found, f"{path} has no sheet {name!r}. Give --sheet one of: {listed((each.name for each in sheets), 30)}.")
    return found[0]


def _opening(sheet: Sheet, count: int = SAMPLE_ROWS) -> list[list[str]]:
    return [list(map(text_of, row)) for row in islice(zip(*sheet.columns, strict=True), count)]


def _has_header(sheet: Sheet, known: set[str]) -> bool:
    """So that a cover sheet or a page of notes is passed over."""
    rows = _opening(sheet, MAX_TITLE_ROWS)
    return count_known(rows[0], known) > 0 or any(count_known(row, known) > 1 for row in rows)


def _unmerged(sheet: Sheet, start: int) -> list[Any]:
    """A cell that is merged down over several rows, as a class often is, belongs to each of them."""
    columns: list[Any] = list(sheet.columns)
    for (top, left), (bottom, _) in sheet.merged:
        first, end, at = top - sheet.corner[0], min(bottom - sheet.corner[0] + 1, sheet.height), left - sheet.corner[1]
        if start <= first < end - 1 and 0 <= at < len(columns) > 1:
            columns[at] = list(columns[at]) if isinstance(columns[at], tuple) else columns[at]
            columns[at][first:end] = [columns[at][first]] * (end - first)
    return columns
