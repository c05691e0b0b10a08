"""Answers written into a copy of the user's own .xlsx file, so that formulas, formats and all else stay."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import chain
from pathlib import Path

from fenlei.core.errors import InputError
from fenlei.formats.excel.answers import OutputRow, Placement, ReadSheet, answers_by_sheet, place_answers
from fenlei.formats.excel.filters import TableChange, widen_filter, widen_table
from fenlei.formats.excel.package import MALFORMED, Element, add_child, open_package
from fenlei.formats.excel.references import widen
from fenlei.formats.excel.row_editor import Addition, RowEditor
from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.excel.sheet_xml import SheetXml, row_runs
from fenlei.formats.excel.styles import Styles
from fenlei.formats.tabulation import Tabulation


def amend(table: Tabulation, sheets: Sequence[ReadSheet], path: Path) -> bool:
    """Returns whether it could. A new header would move the rows, away from the formulas that name them."""
    package = open_package(sheets[0].book.content)
    if not package or not package.can_be_copied() or not all(sheet.book.has_header for sheet in sheets):
        return False
    try:
        parts, styles = package.sheets(), Styles(package)
        for book, answers in answers_by_sheet(table, sheets):
            if not (part := parts.get(book.chosen.name)):
                return False
            xml = SheetXml(package, part)
            placement = place_answers(table, book, xml.formula_width)
            _amend_sheet(xml, book.chosen, placement=placement, answers=answers, styles=styles)
        styles.save()
        package.save(path)
    except InputError:
        raise
    except MALFORMED:  # the reader of cells is more lenient, and passes over most of the file
        return False
    return True


def _amend_sheet(
    xml: SheetXml, sheet: Sheet, *, placement: Placement, answers: Iterator[OutputRow], styles: Styles
) -> None:
    own_headings = dict(enumerate(placement.names, placement.left))
    headings, totals_row = widen_table(xml, sheet, placement) or TableChange(own_headings)
    widen_filter(xml, placement)
    _set_widths(xml.root, placement)
    for dimension in xml.root.findall("{*}dimension"):
        widen(dimension, placement.right)
    additions = chain(
        [Addition(placement.header_row, headings, is_header=True)],
        (
            Addition(row.number, dict(enumerate(row.cells, placement.left)), row.colour)
            for row in answers
            if row.number != totals_row
        ),
    )
    xml.save(RowEditor(xml.root, styles).amended(row_runs(xml.package, xml.part), additions))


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
