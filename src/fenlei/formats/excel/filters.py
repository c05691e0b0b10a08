"""A filter or an Excel table over the records takes in the answers, so that sorting moves them with their rows."""

from typing import NamedTuple

from xlsxwriter.utility import xl_range_abs

from fenlei.formats.excel.answers import Placement
from fenlei.formats.excel.area import Area
from fenlei.formats.excel.package import Element, add_child, escaped, serialized
from fenlei.formats.excel.references import area_of, widen
from fenlei.formats.excel.sheet import Sheet
from fenlei.formats.excel.sheet_xml import SheetXml


class TableChange(NamedTuple):
    headings: dict[int, str]  # by column, the cells of the header that must be written, as the table names them
    totals_row: int | None = None  # it must stay blank, or the table would have to declare a text there


def widen_filter(xml: SheetXml, placement: Placement) -> None:
    area = xml.root.find("{*}autoFilter")
    if area is None or not area_of(area).top <= placement.header_row <= area_of(area).bottom:
        return
    for element in [area, *xml.root.iter("{*}sortState")]:
        widen(element, placement.right)
    # The workbook repeats the filter's area under a hidden name, and LibreOffice goes by that.
    package = xml.package
    number = list(package.sheets().values()).index(xml.part)
    workbook = package.parse(package.workbook)
    for name in workbook.iterfind(f".//{{*}}definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{number}']"):
        if name.text and "#REF!" not in name.text:
            sheet_name, mark, _ = name.text.rpartition("!")
            name.text = sheet_name + mark + xl_range_abs(*area_of(area))
    package.replace(package.workbook, [serialized(workbook)])


def widen_table(xml: SheetXml, sheet: Sheet, placement: Placement) -> TableChange | None:
    """The table also gains any columns that lie between it and the answers."""
    tables = {part: xml.package.parse(part) for part in xml.package.related(xml.part, "table").values()}
    obstacles = [*sheet.merged, *map(area_of, tables.values()), *xml.array_formulas]
    for part, table in tables.items():
        area = area_of(table)
        gained = area._replace(left=area.right + 1, right=placement.right)
        holds_records = area.top == placement.header_row and area.right < placement.left
        is_query = table.get("tableType", "worksheet") != "worksheet"
        if not holds_records or is_query or any(map(gained.overlaps, obstacles)):
            continue
        present = [_cell(sheet, area.top, column) for column in range(gained.left, placement.left)]
        names = _add_columns(table, [str(cell or "") for cell in present] + placement.names)
        for element in [table, *table.iter("{*}autoFilter", "{*}sortState")]:
            widen(element, placement.right)
        xml.package.replace(part, [serialized(table)])
        return TableChange(
            headings=_changed(names, present, gained),
            totals_row=area.bottom if table.get("totalsRowCount", "0") != "0" else None,
        )
    return None


def _cell(sheet: Sheet, row: int, column: int) -> object:
    at = column - sheet.left
    return sheet.columns[at][row - sheet.top] if 0 <= at < len(sheet.columns) else None


def _add_columns(table: Element, headings: list[str]) -> list[str]:
    """Their names. A table allows no blank one, nor `status` beside `Status`, so such a name gains a space."""
    columns = table.find("{*}tableColumns")
    taken = {"", *(column.get("name", "").lower() for column in columns)}
    first_id = max(int(column.get("id")) for column in columns) + 1
    names = []
    for number, name in enumerate(headings, first_id):
        while name.lower() in taken:
            name += " "
        taken.add(name.lower())
        names.append(name)
        add_child(columns, "tableColumn", id=number, name=escaped(name).replace("\n", "_x000a_"))
    columns.set("count", str(len(columns)))
    return names


def _changed(names: list[str], present: list[object], gained: Area) -> dict[int, str]:
    return {gained.left + at: name for at, name in enumerate(names) if at >= len(present) or name != present[at]}
