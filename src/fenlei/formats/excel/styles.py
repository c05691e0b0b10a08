"""The cell styles of an .xlsx file, which gain a coloured copy of each one that is asked for."""

from collections.abc import Iterator
from copy import deepcopy

from fenlei.formats.excel.package import Package, add_child, serialized


class Styles:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = next(iter(package.related(package.workbook, "styles").values()), "")
        self.root = package.parse(self.part)
        self.fills = self.root.findall("{*}fills/{*}fill")
        self.styles = self.root.findall("{*}cellXfs/{*}xf")
        self.fill_numbers: dict[str, int] = {}  # by colour
        self.copies: dict[tuple[str, str], str] = {}  # by style and colour

    def coloured(self, style: str, colour: str) -> str:
        """The number of the style with this colour. A fill of the user's own may mean something, and stays."""
        if (style, colour) not in self.copies:
            self.copies[style, colour] = self._add_copy(int(style) if style.isdecimal() else 0, colour)
        return self.copies[style, colour]

    def save(self) -> None:
        """Call it after the sheets are replaced: their rows ask for colours only as they are written."""
        if self.fills:
            self.package.replace(self.part, self._pieces())

    def _pieces(self) -> Iterator[bytes]:
        yield from [serialized(self.root)] if self.fill_numbers else self.package.pieces(self.part)

    def _add_copy(self, number: int, colour: str) -> str:
        if not self.fills or number >= len(self.styles) or self.styles[number].get("fillId") not in (None, "", "0"):
            return str(number)
        copy, listing = deepcopy(self.styles[number]), self.styles[number].getparent()
        copy.attrib.update({"fillId": str(self._fill_number(colour)), "applyFill": "1"})
        self.styles.append(copy)
        listing.append(copy)
        listing.set("count", str(len(self.styles)))
        return str(len(self.styles) - 1)

    def _fill_number(self, colour: str) -> int:
        if colour not in self.fill_numbers:
            listing = self.fills[0].getparent()
            fill = add_child(listing, "fill")
            add_child(add_child(fill, "patternFill", patternType="solid"), "fgColor", rgb=f"FF{colour[1:]}")
            self.fill_numbers[colour] = len(self.fills)
            self.fills.append(fill)
            listing.set("count", str(len(self.fills)))
        return self.fill_numbers[colour]
