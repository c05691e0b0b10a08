"""Answers written into a copy of the user's own .xlsx file, so that formulas, formats and all else stay."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape, unescape
from itertools import chain
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_range

from fenlei.formats.markup import Element, edited, elements
from fenlei.formats.xlsx import Package, Styles

_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Addition(NamedTuple):
    row: int  # from 0, as columns are
    cells: Sequence[Any]
    colour: str | None = None


def first_free_column(xml: str) -> int:
    """The one after the last formula. A formula whose result is blank is no part of the sheet's values."""
    formulas = re.findall(r"""\br=["']([A-Z]+)\d+["'][^<>]*(?<!/)>\s*<(?:\w+:)?f[\s/>]""", xml)
    return max((_column(name) + 1 for name in set(formulas)), default=0)


def amend(
    package: Package, part: str, header: int, left: int, widths: Mapping[str, int], answers: Iterable[Addition]
) -> None:
    """Add columns of these names and widths to a sheet, from the column `left` on."""
    styles, right = Styles(package), left + len(widths) - 1
    additions = chain([Addition(header, list(widths))], answers)

    def filled(data: Element) -> str:
        rows = "".join(map(str, _rows(data, additions, header, left, styles)))
        return f"{data.new('cols')}" * (not has_columns) + str(data.holding(rows))

    def widened(area: Element) -> Element:
        """A filter that ended at the last column must sort the answers with their rows."""
        top, _, _, last = _corners(area)
        return _reaching(area, right) if (top, last) == (header, left - 1) else area

    xml = package[part]
    has_columns = any(elements("cols", xml))
    xml = edited("sheetData", xml, filled)
    xml = edited("cols", xml, lambda columns: _sized(columns, left, list(widths.values())))
    xml = edited("dimension", xml, lambda area: _reaching(area, max(right, _corners(area)[3])))
    package[part] = edited("autoFilter", xml, widened)
    for table in package.related(part, "table").values():
        package[table] = edited("table", package[table], lambda table: _extended(table, list(widths), widened))
    styles.save()


def _rows(data: Element, additions: Iterable[Addition], header: int, left: int, styles: Styles) -> Iterator[Element]:
    """An empty text has an answer, though the file may have no row for it."""
    rows = dict(_placed(elements("row", data.content), lambda name: int(name) - 1))
    for addition in additions:
        row = rows.get(addition.row, data.new("row"))
        rows[addition.row] = _amended(row, addition, left, styles, is_header=addition.row == header)
    return (rows[number].having(r=number + 1) for number in sorted(rows))


def _amended(row: Element, addition: Addition, left: int, styles: Styles, is_header: bool) -> Element:
    cells = dict(_placed(elements("c", row.content), _column))
    neighbours = [cell for at, cell in cells.items() if at < left and cell.content]
    style = neighbours[-1].attributes.get("s") if is_header and neighbours else None  # new headings look like the old
    cells |= {at: _cell(row, value).having(s=style) for at, value in enumerate(addition.cells, left)}
    if addition.colour:
        for at, cell in cells.items():
            cells[at] = cell.having(s=styles.coloured(int(cell.attributes.get("s", 0)), addition.colour))
    placed = (cells[at].having(r=f"{xl_col_to_name(at)}{addition.row + 1}") for at in sorted(cells))
    return row.having(spans=None).holding("".join(map(str, placed)))


def _cell(row: Element, value: str | float | None) -> Element:
    if not isinstance(value, str):
        return row.new("c", "" if value is None else str(row.new("v", str(value))))
    text = escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value), quote=False)
    return row.new("c", str(row.new("is", str(row.new("t", text, **{"xml:space": "preserve"})))), t="inlineStr")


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
    """Its top, left, bottom and right."""
    corners = area.attributes.get("ref", "A1").split(":")
    return *xl_cell_to_rowcol(corners[0]), *xl_cell_to_rowcol(corners[-1])


def _reaching(area: Element, right: int) -> Element:
    return area.having(ref=xl_range(*_corners(area)[:3], right))


def _column(name: str) -> int:
    """Of a column's letters, or of a cell's name."""
    return int(xl_cell_to_rowcol(name.rstrip("0123456789") + "1")[1])
