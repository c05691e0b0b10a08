"""Answers written into a copy of the user's own .xlsx file, so that formulas, formats and all else stay."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from html import escape, unescape
from itertools import chain
from string import digits
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_range, xl_range_abs

from fenlei.formats.excel.xlsx import MAX_ROWS, Package, Styles
from fenlei.formats.excel.xml_edit import Element, edited, elements

_PLACED_CELL = re.compile(r'<(?:[\w.-]+:)?c r="([A-Z]+)')
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Addition(NamedTuple):
    row: int  # from 0, as columns are
    cells: Sequence[Any]
    colour: str | None = None


def first_free_column(xml: str) -> int:
    """The one after the last that a formula fills. A blank result is no part of the sheet's values."""
    if not re.search(r"f(?<=[<:]f)[\s/>]", xml):  # a pattern that starts with a letter is far quicker
        return 0
    formulas = re.findall(r"""\br=["']([A-Z]+)\d+["'][^<>]*(?<!/)>\s*<(?:\w+:)?f[\s/>]""", xml)
    arrays = re.findall(r"""<(?:\w+:)?f\s[^<>]*\bref=["'][A-Z]+\d+:([A-Z]+)""", xml)
    return max((_column(name) + 1 for name in {*formulas, *arrays}), default=0)


def amend(
    package: Package, part: str, header: int, left: int, widths: Mapping[str, int], answers: Iterable[Addition]
) -> None:
    """Add columns of these names and widths to a sheet, from the column `left` on."""
    styles, right = Styles(package), left + len(widths) - 1
    totals: set[int] = set()

    def filled(data: Element) -> Element:
        additions = chain([Addition(header, list(widths))], (each for each in answers if each.row not in totals))
        return data.holding(_rows(data, additions, header, left, styles))

    def widened(area: Element) -> Element:
        """A filter that ended at the last column must sort the answers with their rows."""
        top, _, _, last = _corners(area)
        return _reaching(area, right) if (top, last) == (header, left - 1) else area

    def extended(table: Element) -> Element:
        new = _extended(table, list(widths), widened)
        if new != table and table.attributes.get("totalsRowCount", "0") != "0":
            totals.add(_corners(table)[2])  # no record, and the table would have to declare a text there
        return new

    def refiltered(area: Element) -> Element:
        if (new := widened(area)) != area:
            package.name_filter(part, xl_range_abs(*_corners(new)))
        return new

    for table in package.related(part, "table").values():
        package[table] = edited("table", package[table], extended)
    xml = package[part]
    if not any(elements("cols", xml)):
        xml = re.sub(r"<([\w.-]+:|)sheetData", r"<\1cols/>\g<0>", xml, count=1)
    xml = edited("cols", xml, lambda columns: _sized(columns, left, list(widths.values())))
    xml = edited("dimension", xml, lambda area: _reaching(area, max(right, _corners(area)[3])))
    package[part] = edited("sheetData", edited("autoFilter", xml, refiltered), filled)
    styles.save()


def _rows(data: Element, additions: Iterable[Addition], header: int, left: int, styles: Styles) -> str:
    """An empty text has an answer, though the file may have no row for it."""
    own = dict(_placed(elements("row", data.content), lambda name: int(name) - 1))
    amended = {
        addition.row: _amended(own.pop(addition.row, data.new("row")), addition, left, styles, addition.row == header)
        for addition in additions
    }
    return "".join(str(row) for _, row in sorted((own | amended).items()))


def _amended(row: Element, addition: Addition, left: int, styles: Styles, is_header: bool) -> Element:
    last = _PLACED_CELL.match(row.content, row.content.rfind(f"<{row.prefix}c"))
    # Most rows only gain cells at their end, and their own need not be taken apart.
    whole = last and _column(last[1]) < left and not (addition.colour or is_header or "extLst" in row.content)
    kept, loose = (row.content, "") if whole else ("", row.content)
    cells, style = dict(_placed(elements("c", loose), lambda name: _column(name.rstrip(digits)))), "0"
    if is_header:  # new headings look like the last of the old
        style = next((cell.attributes.get("s", "0") for cell in reversed(cells.values()) if cell.content), style)
    for at, value in enumerate(addition.cells, left):
        cells[at] = _cell(row.prefix, {"r": f"{xl_col_to_name(at)}{addition.row + 1}", "s": style}, value)
    if addition.colour:
        for cell in cells.values():
            cell.attributes["s"] = str(styles.coloured(int(cell.attributes.get("s", 0)), addition.colour))
    return row.having(r=addition.row + 1, spans=None).holding(kept + "".join(str(cells[at]) for at in sorted(cells)))


def _cell(prefix: str, attributes: dict[str, str], value: str | float | None) -> Element:
    if not isinstance(value, str):
        return Element(prefix, "c", attributes, "" if value is None else f"<{prefix}v>{value}</{prefix}v>")
    text = escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value), quote=False)
    content = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return Element(prefix, "c", attributes | {"t": "inlineStr"}, content)


def _placed(items: Iterable[Element], place: Callable[[str], int]) -> Iterator[tuple[int, Element]]:
    """A row or a cell that names no place follows the one before it."""
    at = -1
    for item in items:
        at = place(item.attributes["r"]) if "r" in item.attributes else at + 1
        yield at, item


def _sized(columns: Element, left: int, widths: Sequence[int]) -> Element:
    """The new columns are cut out of the user's ranges, which may be narrow or hidden. These count from 1."""
    before, after, beyond = [], [], left + len(widths) + 1
    for span in elements("col", columns.content):
        first, last = int(span.attributes["min"]), int(span.attributes["max"])
        if first <= left:
            before.append(span.having(max=min(last, left)))
        if last >= beyond:
            after.append(span.having(min=max(first, beyond)))
    new = [columns.new("col", min=at, max=at, width=width, customWidth=1) for at, width in enumerate(widths, left + 1)]
    return columns.holding("".join(map(str, before + new + after)))


def _extended(table: Element, names: Sequence[str], widened: Callable[[Element], Element]) -> Element:
    """Excel's own table over the rows. It cannot repeat a name in any case, nor outgrow a query that fills it."""
    own = [column.attributes for column in elements("tableColumn", table.content)]
    repeats = {unescape(column["name"]).lower() for column in own}.intersection(names)
    if widened(table) == table or repeats or table.attributes.get("tableType", "worksheet") != "worksheet":
        return table
    first = max(int(column["id"]) for column in own) + 1
    more = "".join(str(table.new("tableColumn", id=at, name=name)) for at, name in enumerate(names, first))
    content = edited(
        "tableColumns", table.content, lambda old: old.having(count=len(own) + len(names)).holding(old.content + more)
    )
    return widened(table).holding(edited("autoFilter", content, widened))


def _corners(area: Element) -> tuple[int, int, int, int]:
    """Its top, left, bottom and right. It may name whole columns, as in A:C."""
    ref = re.sub(r"^([$A-Z]+):([$A-Z]+)$", rf"\g<1>1:\g<2>{MAX_ROWS}", area.attributes.get("ref", "A1"))
    corners = ref.split(":")
    return *xl_cell_to_rowcol(corners[0]), *xl_cell_to_rowcol(corners[-1])


def _reaching(area: Element, right: int) -> Element:
    return area.having(ref=xl_range(*_corners(area)[:3], right))


@cache
def _column(letters: str) -> int:
    return int(xl_cell_to_rowcol(f"{letters}1")[1])
