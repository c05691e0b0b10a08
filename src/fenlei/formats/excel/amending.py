"""Answers written into a copy of the user's own .xlsx file, so that formulas, formats and all else stay."""

from copy import deepcopy
from itertools import chain
from pathlib import Path

from lxml import etree

from fenlei.formats.excel.answers import OutputRow, Placement, output_rows, place_answers
from fenlei.formats.excel.book import Book
from fenlei.formats.excel.filters import widen_filter, widen_tables
from fenlei.formats.excel.package import Element, add_child, open_package
from fenlei.formats.excel.references import widen
from fenlei.formats.excel.row_editor import RowEditor
from fenlei.formats.excel.sheet_xml import SheetXml
from fenlei.formats.excel.styles import Styles
from fenlei.formats.tabulation import Tabulation


def amend(table: Tabulation, book: Book, path: Path) -> bool:
    """Returns whether it could. A new header would move the rows, away from the formulas that name them."""
    package = open_package(book.content)
    if not package or not book.has_header:
        return False
    try:
        if not (part := package.sheets().get(book.chosen.name)):
            return False
        styles = Styles(package)
        _amend_sheet(SheetXml(package, part), table, book=book, styles=styles)
    except etree.XMLSyntaxError:  # the reader of cells is more lenient
        return False
    styles.save()
    package.save(path)
    return True


def _amend_sheet(sheet: SheetXml, table: Tabulation, *, book: Book, styles: Styles) -> None:
    placement = place_answers(table, book, sheet.formula_width)
    totals = widen_tables(sheet, placement)
    widen_filter(sheet, placement)
    _set_widths(sheet.root, placement)
    for dimension in sheet.root.findall("{*}dimension"):
        widen(dimension, placement.right)
    header = OutputRow(placement.header_row, placement.names)
    answers = (row for row in output_rows(table, placement.names) if row.number not in totals)
    editor = RowEditor(sheet.root, placement, styles)
    sheet.save(editor.amended(sheet.runs(), chain([header], answers)))


def _set_widths(root: Element, placement: Placement) -> None:
    """The new columns are cut out of the user's ranges, which may be narrow or hidden. These count from 1."""
    if (columns := root.find("{*}cols")) is None:
        columns = add_child(root, "cols")
        root.find("{*}sheetData").addprevious(columns)
    first_new, last_new = placement.left + 1, placement.right + 1
    before, after = [], []
    for span in columns:
        first, last = int(span.get("min")), int(span.get("max"))
        if first < first_new:
            before.append(_copy_of(span, first, min(last, first_new - 1)))
        if last > last_new:
            after.append(_copy_of(span, max(first, last_new + 1), last))
    new = [
        add_child(columns, "col", min=number, max=number, width=width, customWidth=1)
        for number, width in enumerate(placement.widths, first_new)
    ]
    columns[:] = before + new + after


def _copy_of(span: Element, first: int, last: int) -> Element:
    copy = deepcopy(span)
    copy.attrib.update({"min": str(first), "max": str(last)})
    return copy
