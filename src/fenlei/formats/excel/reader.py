"""The sheets of an .xlsx, .xls or .ods workbook that hold records, one after another."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.batches import batches
from fenlei.formats.blanks import without_blank_rows, without_totals
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.parsing import is_plain_text
from fenlei.formats.excel.sheets import load_sheets
from fenlei.formats.layout import SAMPLE_ROWS, SheetSample, Sniffer
from fenlei.formats.registry import module
from fenlei.formats.values import column_of


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    if is_plain_text(path):
        yield from module("delimited.reader").read(path, read_options, sniffer)
        return
    sheets, content = load_sheets(path, read_options.encoding), path.read_bytes()
    samples = [SheetSample(each.name, each.visible, each.height, each.first_rows(SAMPLE_ROWS)) for each in sheets]
    for number, source, layout in sniffer.sheets(samples, str(path)):
        sheet = sheets[number]
        # A cell further down may lie outside the first rows' columns.
        further = [str(place) for place in range(len(layout.names) + 1, len(sheet.columns) + 1)]
        layout = replace(layout, names=layout.names + further)
        records = Records(
            pa.table([column_of(cells) for cells in sheet.columns_from(layout.start)], layout.names),
            source,
            notes=layout.notes + sheet.notes,
            roles=layout.roles,
            original=Book(sheets=sheets, chosen=sheet, layout=layout, content=content),
            lines=range(sheet.top + layout.start + 1, sheet.top + sheet.height + 1),
            sheet=sheet.name,
        )
        records = without_blank_rows(records, layout)
        yield from filter(len, batches(without_totals(records, sniffer.totals(records))))
