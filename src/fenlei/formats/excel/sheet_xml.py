"""The XML of a sheet, a run of rows at a time. As one tree, a large sheet would take gigabytes."""

from collections.abc import Iterable, Iterator

from lxml import etree

from fenlei.formats.excel.package import Element, Package, serialized
from fenlei.formats.excel.references import area_of, column_number

_ROWS = "fenlei-rows"  # the text of a comment that holds the rows' place


class SheetXml:
    root: Element  # all but the rows, to be edited in place

    def __init__(self, package: Package, part: str) -> None:
        self.package, self.part = package, part
        self.formula_width = 0  # the columns up to the last that a formula fills, even with a blank result
        for root, run in self._parse():
            self.root = root
            for formula in run.iter("{*}f"):
                own = column_number(formula.getparent().get("r", "A1"))
                self.formula_width = max(self.formula_width, own + 1, area_of(formula).right + 1)

    def runs(self) -> Iterator[Element]:
        """Copies of `sheetData` that each hold the next few rows."""
        return (run for _, run in self._parse())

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

    def _parse(self) -> Iterator[tuple[Element, Element]]:
        """The growing tree, and the rows that are moved out of it."""
        parser = etree.XMLPullParser(["start"], tag="{*}sheetData", resolve_entities=False, remove_comments=True)
        data = None
        for piece in self.package.pieces(self.part):
            parser.feed(piece)
            for _, started in parser.read_events():
                data = started if data is None else data
            if data is not None:
                yield data.getparent(), _moved(data, data[:-1])  # the last row may be unfinished
        root = parser.close()
        yield root, _moved(data, list(root.find("{*}sheetData")))


def _moved(data: Element, rows: list[Element]) -> Element:
    run = data.makeelement(data.tag, nsmap=data.nsmap)
    run.extend(rows)
    return run
