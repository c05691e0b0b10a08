"""What web systems export under the name .xls: a page of HTML tables, or the XML of Excel 2003."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lxml import etree

from fenlei.formats.excel.area import Area

_EXCEL_2003 = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LINE_BREAK = "\ufdd0"  # no character, so that it outlasts the folding of spaces


class Grid(NamedTuple):
    name: str
    cells: dict[tuple[int, int], str]  # by row and column, those that are filled
    merged: list[Area]


class _Cell(NamedTuple):
    text: str
    height: int
    width: int
    column: int | None = None  # where it names its place


def markup_tables(text: str) -> list[Grid]:
    if f'="{_EXCEL_2003[1:-1]}"' in text[:2000] and "<html" not in text[:2000].lower():
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
        sheets = etree.fromstring(text.lstrip().encode(), parser).iter(f"{_EXCEL_2003}Worksheet")
        return [_grid(sheet.get(f"{_EXCEL_2003}Name", ""), _xml_rows(sheet)) for sheet in sheets]
    page = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if page is None:
        return []
    etree.strip_elements(page, "script", "style", with_tail=False)
    for element in list(page.iter("br", "p", "div")):
        etree.SubElement(element, "span").text = _LINE_BREAK  # lxml would not set a tail with a control character
    tables = [table for table in page.iter("table") if not _is_page_layout(table)]
    return [_grid(f"Table {number}", _html_rows(table)) for number, table in enumerate(tables, 1)]


def _own_rows(table: Any) -> list[Any]:
    return list(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr | form/tr"))


def _is_page_layout(table: Any) -> bool:
    """It only frames a longer table."""
    rows = len(_own_rows(table))
    return any(len(_own_rows(inner)) >= rows for inner in table.iterdescendants("table"))


def _html_rows(table: Any) -> Iterator[tuple[int, list[_Cell]]]:
    for number, row in enumerate(_own_rows(table)):
        yield number, [_html_cell(cell) for cell in row.iterchildren("td", "th")]


def _html_cell(cell: Any) -> _Cell:
    lines = (" ".join(line.split()) for line in "".join(cell.itertext()).split(_LINE_BREAK))
    return _Cell("\n".join(filter(None, lines)), _count(cell, "rowspan") or 1, _count(cell, "colspan") or 1)


def _xml_rows(sheet: Any) -> Iterator[tuple[int, list[_Cell]]]:
    number = 0
    for row in sheet.iter(f"{_EXCEL_2003}Row"):
        number = _count(row, f"{_EXCEL_2003}Index") or number + 1
        yield number - 1, [_xml_cell(cell) for cell in row.iterchildren(f"{_EXCEL_2003}Cell")]


def _xml_cell(cell: Any) -> _Cell:
    index = _count(cell, f"{_EXCEL_2003}Index")
    return _Cell(
        "".join(text for data in cell.iterchildren(f"{_EXCEL_2003}Data") for text in data.itertext()),
        height=_count(cell, f"{_EXCEL_2003}MergeDown") + 1,
        width=_count(cell, f"{_EXCEL_2003}MergeAcross") + 1,
        column=index - 1 if index else None,
    )


def _count(element: Any, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value[:9]) if value.isdecimal() else 0


def _grid(name: str, rows: Iterable[tuple[int, list[_Cell]]]) -> Grid:
    """A cell takes the next column that no cell from above reaches into."""
    grid = Grid(name, {}, [])
    merged_from: dict[int, Area] = {}  # by its first column, the latest merged range
    for row, cells in rows:
        column = 0
        for cell in cells:
            while (above := merged_from.get(column)) and above.bottom >= row:
                column = above.right + 1
            column = column if cell.column is None else cell.column
            if cell.text:
                grid.cells[row, column] = cell.text
            if cell.height > 1 or cell.width > 1:
                merged_from[column] = Area(row, column, bottom=row + cell.height - 1, right=column + cell.width - 1)
                grid.merged.append(merged_from[column])
            column += cell.width
    return grid
