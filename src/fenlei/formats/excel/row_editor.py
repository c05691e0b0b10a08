"""The cells and colours that the rows of an .xlsx sheet gain."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from fenlei.formats.excel.limits import MAX_CHARACTERS, cell_too_long
from fenlei.formats.excel.package import Element, add_child, escaped
from fenlei.formats.excel.references import column_letters, column_number
from fenlei.formats.excel.styles import Styles

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Addition(NamedTuple):
    number: int  # of the row, from 0
    cells: Mapping[int, str | float | None]  # by column, from left to right
    colour: str | None = None
    is_header: bool = False


class RowEditor:
    def __init__(self, root: Element, styles: Styles) -> None:
        self.styles = styles
        self.cell_tag = etree.QName(etree.QName(root).namespace, "c").text
        self.template = lru_cache(1 << 14, typed=True)(self._cell)  # answers recur, and a copy is quicker to make

    def amended(self, runs: Iterable[Element], additions: Iterator[Addition]) -> Iterator[Element]:
        """Both come from the top down. An empty text has an answer, though the file may have no row for it."""
        addition, number = next(additions, None), -1
        for run in runs:
            for row in list(run):
                number = int(row.get("r") or number + 2) - 1  # a row that names no place follows the one before
                while addition and addition.number < number:
                    row.addprevious(self._amend(add_child(run, "row"), addition))
                    addition = next(additions, None)
                if addition and addition.number == number:
                    self._amend(row, addition)
                    addition = next(additions, None)
            yield run
        while addition:
            run.clear()
            self._amend(add_child(run, "row"), addition)
            yield run
            addition = next(additions, None)

    def _amend(self, row: Element, addition: Addition) -> Element:
        name = str(addition.number + 1)
        row.set("r", name)
        row.attrib.pop("spans", None)
        style = _last_style(row) if addition.is_header else None
        new = {}
        for column, value in addition.cells.items():
            if type(value) is str and len(value) > MAX_CHARACTERS:
                raise cell_too_long(addition.number, column, value)
            new[column] = copy(self.template(value, style))
            new[column].set("r", column_letters(column) + name)
        last = row[-1].get("r") if len(row) else None
        if last and column_number(last) < min(new):  # as in most rows
            row.extend(new.values())
        else:
            self._merge(row, new)
        if addition.colour:
            for cell in row.iterchildren(self.cell_tag):
                cell.set("s", self.styles.coloured(cell.get("s", "0"), addition.colour))
        return row

    def _merge(self, row: Element, new: dict[int, Element]) -> None:
        """New cells take the place of any blank ones in their columns."""
        cells, column = {}, -1
        for cell in row.iterchildren(self.cell_tag):
            column = column_number(cell.get("r")) if cell.get("r") else column + 1
            cells[column] = cell
        cells |= new
        extensions = [child for child in row if child.tag != self.cell_tag]
        row[:] = [cells[column] for column in sorted(cells)] + extensions

    def _cell(self, value: str | float | None, style: str | None) -> Element:
        cell = etree.Element(self.cell_tag, r="")  # its place comes first, as Excel writes it
        if style:
            cell.set("s", style)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is"), "t")
            text.text = escaped(value)
            if value != value.strip():
                text.set(_XML_SPACE, "preserve")
        elif value is not None:
            add_child(cell, "v").text = str(value)
        return cell


def _last_style(row: Element) -> str | None:
    """New headings look like the last of the old."""
    return next((cell.get("s") for cell in reversed(row) if len(cell)), None)
