"""The XML of a sheet, a run of rows at a time. As one tree, a large sheet would take gigabytes."""

from collections.abc import Iterable, Iterator

from lxml import etree

from fenlei.formats.excel.area import Area
from fenlei.formats.excel.package import ONLY_ELEMENTS, Element, Package, serialized
from fenlei.formats.excel.references import area_of, column_number

_ROWS = "fenlei-rows"  # the text of a comment that holds the rows' place


class SheetXml:
    def __init__(self, package: Package, part: str) -> None:
        self.package, self.part = package, part
        self.formula_width = 0  # the columns up to the last that a formula fills, even with a blank result
        self.array_formulas: list[Area] = []
        for data, finished in _parse(package, part):
            for formula in data.iter("{*}f"):
                self._add_formula(formula)
            del data[finished]
        self.root = data.getparent()  # all but the rows, to be edited in place

    def _add_formula(self, formula: Element) -> None:
        self.formula_width = max(self.formula_width, column_number(formula.getparent().get("r") or "A1") + 1)
        if formula.get("ref"):
            self.formula_width = max(self.formula_width, area_of(formula).right + 1)
        if formula.get("t") == "array":
            self.array_formulas.append(area_of(formula))

    def save(self, runs: Iterable[Element]) -> None:
        """Replace the sheet with `root` around these rows."""
        self.root.find("{*}sheetData").append(etree.Comment(_ROWS))
        self.package.replace(self.part, self._pieces(runs))

    def _pieces(self, runs: Iterable[Element]) -> Iterator[bytes]:
        before, _, after = serialized(self.root).partition(f"<!--{_ROWS}-->".encode())
        yield before
        for run in filter(len, runs):
            xml = etree.tostring(run, encoding="UTF-8")
            yield xml[xml.index(b">") + 1 : xml.rindex(b"<")]  # without its own tags
        yield after


def row_runs(package: Package, part: str) -> Iterator[Element]:
    """Copies of `sheetData` that each hold the next few rows."""
    for data, finished in _parse(package, part):
        run = data.makeelement(data.tag, nsmap=data.nsmap)
        run.extend(data[finished])
        yield run


def _parse(package: Package, part: str) -> Iterator[tuple[Element, slice]]:
    """`sheetData` as it grows, and which of its rows are finished. The caller takes those out."""
    parser = etree.XMLPullParser(["start"], tag="{*}sheetData", **ONLY_ELEMENTS)
    data = None
    for piece in package.pieces(part):
        parser.feed(piece)
        for _, started in parser.read_events():
            data = started if data is None else data
        if data is not None:
            yield data, slice(-1)
    yield parser.close().find("{*}sheetData"), slice(None)
