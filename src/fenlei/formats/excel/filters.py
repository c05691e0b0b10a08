"""A filter or an Excel table over the records takes in the answers, so that sorting moves them with their rows."""

from xlsxwriter.utility import xl_range_abs

from fenlei.formats.excel.answers import Placement
from fenlei.formats.excel.package import Element, add_child, serialized
from fenlei.formats.excel.references import area_of, widen
from fenlei.formats.excel.sheet_xml import SheetXml


def widen_filter(sheet: SheetXml, placement: Placement) -> None:
    area = sheet.root.find("{*}autoFilter")
    if area is None or not _holds_records(area, placement):
        return
    widen(area, placement.right)
    # The workbook repeats the filter's area under a hidden name, and LibreOffice goes by that.
    package = sheet.package
    number = list(package.sheets().values()).index(sheet.part)
    workbook = package.parse(package.workbook)
    for name in workbook.iterfind(f".//{{*}}definedName[@name='_xlnm._FilterDatabase'][@localSheetId='{number}']"):
        if name.text and "#REF!" not in name.text:
            sheet_name, mark, _ = name.text.rpartition("!")
            name.text = sheet_name + mark + xl_range_abs(*area_of(area))
    package.replace(package.workbook, [serialized(workbook)])


def widen_tables(sheet: SheetXml, placement: Placement) -> set[int]:
    """Returns their rows of totals, which must stay blank: a table would have to declare a text there."""
    totals = set()
    for part in sheet.package.related(sheet.part, "table").values():
        table = sheet.package.parse(part)
        if _holds_records(table, placement) and _can_gain(table, placement.names):
            _add_columns(table, placement)
            sheet.package.replace(part, [serialized(table)])
            if table.get("totalsRowCount", "0") != "0":
                totals.add(area_of(table).bottom)
    return totals


def _holds_records(element: Element, placement: Placement) -> bool:
    area = area_of(element)
    return area.top == placement.header_row and area.right == placement.left - 1


def _can_gain(table: Element, names: list[str]) -> bool:
    """A table cannot repeat a name in any letter case, nor outgrow a query that fills it."""
    own = {column.get("name", "").lower() for column in table.iter("{*}tableColumn")}
    return own.isdisjoint(names) and table.get("tableType", "worksheet") == "worksheet"


def _add_columns(table: Element, placement: Placement) -> None:
    columns = table.find("{*}tableColumns")
    first_id = max(int(column.get("id")) for column in columns) + 1
    for number, name in enumerate(placement.names, first_id):
        add_child(columns, "tableColumn", id=number, name=name)
    columns.set("count", str(len(columns)))
    for area in [table, *table.findall("{*}autoFilter")]:
        widen(area, placement.right)
