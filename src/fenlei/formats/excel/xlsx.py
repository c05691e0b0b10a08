"""The parts of an .xlsx file: a zip of XML files that point to one another."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from fenlei.formats.excel.xml_edit import Element, edited, elements

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1 << 20, 1 << 14, 32_767
_PLAIN_WORKBOOK = "spreadsheetml.sheet.main+xml"  # one with macros would not open under the name .xlsx


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = ZipFile(BytesIO(content))
        self.members = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        self.changed: dict[str, str] = {}

    def __getitem__(self, part: str) -> str:
        """Empty if there is no such part."""
        member = self.members.get(part.lower())
        return self.archive.read(member).decode(errors="surrogateescape") if member else ""

    def __setitem__(self, part: str, xml: str) -> None:
        self.changed[self.members[part.lower()]] = xml

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that a part points to, by their ids."""
        folder, name = posixpath.split(part)
        links = (
            link.attributes for link in elements("Relationship", self[posixpath.join(folder, f"_rels/{name}.rels")])
        )
        return {
            link["Id"]: posixpath.normpath(posixpath.join(folder, unescape(link["Target"]))).lstrip("/")
            for link in links
            if link["Type"].endswith(f"/{kind}")
        }

    @property
    def workbook(self) -> str:
        return next(iter(self.related("", "officeDocument").values()), "xl/workbook.xml")

    def sheet(self, name: str) -> str | None:
        """The part that holds the sheet of this name."""
        return next((part for own, part in self._sheets() if own == name), None)

    def name_filter(self, part: str, area: str) -> None:
        """The workbook repeats the area of a sheet's filter under a hidden name, and LibreOffice goes by that."""
        number = [own for _, own in self._sheets()].index(part)
        wanted = {"name": "_xlnm._FilterDatabase", "localSheetId": str(number)}

        def moved(name: Element) -> Element:
            sheet, mark, _ = name.content.rpartition("!")
            is_ours = wanted.items() <= name.attributes.items() and "#REF!" not in name.content
            return name.holding(sheet + mark + area) if is_ours else name

        self[self.workbook] = edited("definedName", self[self.workbook], moved, every=True)

    def _sheets(self) -> Iterator[tuple[str, str | None]]:
        """Each sheet's name and, unless it is a chart, its part."""
        parts = self.related(self.workbook, "worksheet")
        for sheet in elements("sheet", self[self.workbook]):
            link = next((value for key, value in sheet.attributes.items() if key.endswith(":id")), "")
            yield unescape(sheet.attributes["name"]), parts.get(link)

    def save(self, path: Path) -> None:
        with ZipFile(path, "w", ZIP_DEFLATED) as copy:
            for member in self.members.values():
                xml = self.changed.get(member)
                copy.writestr(
                    member, xml.encode(errors="surrogateescape") if xml else self.archive.read(member), compresslevel=2
                )


def package_of(content: bytes) -> Package | None:
    """None for any other kind of workbook, and for one with a part that cannot be copied."""
    with suppress(BadZipFile, zlib.error, NotImplementedError):
        package = Package(content)
        if _PLAIN_WORKBOOK in package["[Content_Types].xml"] and package.archive.testzip() is None:
            return package
    return None


class Styles:
    """A workbook's cell styles, which gain a coloured twin of each one that is asked for."""

    def __init__(self, package: Package) -> None:
        self.package, self.part = package, next(iter(package.related(package.workbook, "styles").values()), "")
        self.fills, self.styles = self._listed("fills", "fill"), self._listed("cellXfs", "xf")
        self.twins: dict[tuple[int, str], int] = {}

    def coloured(self, number: int, colour: str) -> int:
        """A fill of the user's own may mean something, and stays."""
        if not self.fills or number >= len(self.styles) or self.styles[number].attributes.get("fillId", "0") != "0":
            return number
        if (number, colour) not in self.twins:
            style = self.styles[number]
            pattern = style.new("patternFill", str(style.new("fgColor", rgb=f"FF{colour[1:]}")), patternType="solid")
            if (fill := style.new("fill", str(pattern))) not in self.fills:
                self.fills.append(fill)
            self.twins[number, colour] = len(self.styles)
            self.styles.append(style.having(fillId=self.fills.index(fill), applyFill=1))
        return self.twins[number, colour]

    def save(self) -> None:
        if self.twins:
            self.package[self.part] = _relisted("cellXfs", _relisted("fills", self.xml, self.fills), self.styles)

    @property
    def xml(self) -> str:
        return self.package[self.part]

    def _listed(self, name: str, item: str) -> list[Element]:
        return [each for listing in elements(name, self.xml) for each in elements(item, listing.content)]


def _relisted(name: str, xml: str, items: list[Element]) -> str:
    return edited(name, xml, lambda listing: listing.having(count=len(items)).holding("".join(map(str, items))))
