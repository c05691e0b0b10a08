"""The parts of an .xlsx file: a zip of XML files that point to one another."""

import lzma
import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

Element = Any  # lxml's, which writes back the prefixes that it read. Excel refuses a file whose prefixes changed.

DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)  # of a zip in memory
# What comes of XML that is broken, lacks an element or an attribute, or has a word where a number belongs.
MALFORMED = (etree.XMLSyntaxError, ValueError, TypeError, AttributeError, LookupError)
ONLY_ELEMENTS = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}  # options of a parser
PIECE_BYTES = 1 << 13  # the tree of this much XML fits the processor's cache, which saves a third of the time
_PLAIN_WORKBOOK = b"spreadsheetml.sheet.main+xml"  # one with macros would not open under the name .xlsx
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def escaped(text: str) -> str:
    """Excel spells a character that XML cannot hold as _x0001_."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def add_child(parent: Element, name: str, /, **attributes: object) -> Element:
    """A new last child, in its parent's namespace."""
    tag = etree.QName(etree.QName(parent).namespace, name)
    return etree.SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})


def serialized(root: Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = ZipFile(BytesIO(content))
        self.members = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        self.replaced: dict[str, Iterable[bytes]] = {}

    def can_be_copied(self) -> bool:
        with suppress(*DAMAGE):
            return _PLAIN_WORKBOOK in b"".join(self.pieces("[Content_Types].xml")) and self.archive.testzip() is None
        return False

    def pieces(self, part: str) -> Iterator[bytes]:
        """The bytes of a part as it was read. There are none if there is no such part."""
        if member := self.members.get(part.lower()):
            with self.archive.open(member) as file:
                while piece := file.read(PIECE_BYTES):
                    yield piece

    def may_hold(self, part: str, name: str) -> bool:
        """Whether an element of this name seems to end in it. This is far quicker than parsing."""
        ends, before = (f"/{name}>".encode(), f":{name}>".encode()), b""
        for piece in self.pieces(part):
            if any(end in before + piece for end in ends):
                return True
            before = piece[-len(ends[0]) :]
        return False

    def parse(self, part: str) -> Element:
        """An empty element stands for a part that is absent."""
        xml = b"".join(self.replaced.get(part.lower()) or self.pieces(part))
        return etree.fromstring(xml or b"<absent/>", etree.XMLParser(**ONLY_ELEMENTS))

    def replace(self, part: str, pieces: Iterable[bytes]) -> None:
        self.replaced[part.lower()] = pieces

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that a part points to, by their ids."""
        folder, name = posixpath.split(part)
        links = self.parse(posixpath.join(folder, f"_rels/{name}.rels")).iter("{*}Relationship")
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }

    @property
    def workbook(self) -> str:
        return next(iter(self.related("", "officeDocument").values()), "xl/workbook.xml")

    def sheets(self) -> dict[str, str | None]:
        """By name and in order, the part of each sheet. A chart has none."""
        worksheets = self.related(self.workbook, "worksheet")
        parts = {}
        for sheet in self.parse(self.workbook).iterfind("{*}sheets/{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
            parts[sheet.get("name")] = worksheets.get(link)
        return parts

    def save(self, path: Path) -> None:
        """New parts are made as they are written, in the order in which they were replaced."""
        unchanged = [part for part in self.members if part not in self.replaced]
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as copy:
            for part in [*unchanged, *self.replaced]:
                member = self.archive.getinfo(self.members[part])
                may_be_huge = member.file_size > ZIP64_LIMIT // 16  # not all programs read Zip64
                with copy.open(member.filename, "w", force_zip64=may_be_huge) as file:
                    file.writelines(self.replaced.get(part) or self.pieces(part))


def open_package(content: bytes) -> Package | None:
    """None for a workbook that is no zip."""
    with suppress(*DAMAGE):
        return Package(content)
    return None
