"""The cells and colours that the rows of an .xlsx sheet gain."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import lru_cache

from lxml import etree
from xlsxwriter.utility import xl_col_to_name

from fenlei.formats.excel.answers import OutputRow, Placement
from fenlei.formats.excel.limits import MAX_CHARACTERS, cell_too_long
from fenlei.formats.excel.package import Element, add_child
from fenlei.formats.excel.references import column_number
from fenlei.formats.excel.styles import Styles

_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")  # Excel spells these _x0001_
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class RowEditor:
    def __init__(self, root: Element, placement: Placement, styles: Styles) -> None:
        self.placement, self.styles = placement, styles
        self.cell_tag = etree.QName(etree.QName(root).namespace, "c").text
        self.letters = [xl_col_to_name(column) for column in range(placement.left, placement.right + 1)]
        self.template = lru_cache(1 << 14, typed=True)(self._cell)  # answers recur, and a copy is quicker to make

    def amended(self, runs: Iterable[Element], additions: Iterator[OutputRow]) -> Iterator[Element]:
        """Both come from the top down. An empty text has an answer, though the file may have no row for it."""
        addition, number = next(additions, None), -1
        for run in runs:
            for row in list(run):
                number = int(row.get("r", number + 2)) - 1  # a row that names no place follows the one before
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

    def _amend(self, row: Element, addition: OutputRow) -> Element:
        name = str(addition.number + 1)
        row.set("r", name)
        row.attrib.pop("spans", None)
        following = self._make_room(row)
        style = _last_style(row) if addition.number == self.placement.header_row else None
        for at, value in enumerate(addition.cells):
            if type(value) is str and len(value) > MAX_CHARACTERS:
                raise cell_too_long(addition.number, self.placement.left + at, value)
            cell = copy(self.template(value, style))
            cell.set("r", self.letters[at] + name)
            row.append(cell)
        row.extend(following)
        if addition.colour:
            for cell in row.iterchildren(self.cell_tag):
                cell.set("s", self.styles.coloured(cell.get("s", "0"), addition.colour))
        return row

    def _make_room(self, row: Element) -> list[Element]:
        """Removes the blank cells that lie in the answers' place, and returns what must come after the answers."""
        last = row[-1].get("r") if len(row) else "A1"
        if last and column_number(last) < self.placement.left:  # as in most rows
            return []
        following, column = [], -1
        for child in list(row):
            column = column_number(child.get("r")) if child.get("r") else column + 1
            if child.tag != self.cell_tag or column > self.placement.right:
                following.append(child)
            elif column >= self.placement.left:
                row.remove(child)
        return following

    def _cell(self, value: str | float | None, style: str | None) -> Element:
        cell = etree.Element(self.cell_tag, r="")  # its place comes first, as Excel writes it
        if style:
            cell.set("s", style)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is"), "t")
            text.text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
            if value != value.strip():
                text.set(_XML_SPACE, "preserve")
        elif value is not None:
            add_child(cell, "v").text = str(value)
        return cell


def _last_style(row: Element) -> str | None:
    """New headings look like the last of the old."""
    return next((cell.get("s") for cell in reversed(row) if len(cell)), None)
