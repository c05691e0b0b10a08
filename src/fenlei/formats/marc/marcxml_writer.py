"""Writing MARCXML. A collection comes back byte for byte, but for the new fields. Other records are put into one."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.formats.marc.conversion import for_unicode
from fenlei.formats.marc.entries import Change, Entry
from fenlei.formats.marc.fields import pymarc
from fenlei.formats.marc.iso2709 import whole_record
from fenlei.formats.marc.marcxml import COLLECTION_HEAD, PREFIX, RECORD_END

PLAIN_HEAD = f'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="{pymarc.MARC_XML_NS}">\n'.encode()

_DATA_FIELD = re.compile(rb"""(?<!\s)(?P<indent>\s*)<%sdatafield\b[^<>]*?\btag=["'](?P<tag>\d{3})""" % PREFIX)
_FORBIDDEN_IN_XML = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")


def write(changes: Iterable[Change], file: BinaryIO) -> None:
    changes = iter(changes)
    if not (first := next(changes, None)):
        raise InputError(Message("There are no records to write as MARCXML. Give a MARC file as DATA."))
    own_head = first.entry.xml_head or b""
    head = own_head if COLLECTION_HEAD.fullmatch(own_head) else PLAIN_HEAD
    closing = b"</%scollection>" % COLLECTION_HEAD.findall(head)[0]
    file.write(head)
    for entry, added, place in chain([first], changes):
        if not (entry.record or entry.is_xml):
            raise InputError(
                Message("{place} is damaged and cannot become MARCXML. Mend it, or write ISO 2709.", place=place())
            )
        keeps_its_bytes = entry.xml_head == head or not entry.record
        raw = entry.raw.partition(closing)[0] if keeps_its_bytes else _converted(entry, place)
        for field in added:
            raw = _inserted(raw, field)
        file.write(raw)
    file.write(closing + b"\n")


def _converted(entry: Entry, place: Callable[[], Message]) -> bytes:
    """In ASCII with character references, which is right under any declaration."""
    try:
        record = entry.record if entry.is_xml else whole_record(entry)
    except ValueError:
        raise InputError(
            Message("{place} has a field that cannot become MARCXML. Mend it, or write ISO 2709.", place=place())
        ) from None
    return _FORBIDDEN_IN_XML.sub(b" ", pymarc.record_to_xml(for_unicode(record, place), namespace=True)) + b"\n"


def _inserted(raw: bytes, field: Any) -> bytes:
    """The new field goes before the first that has a higher tag."""
    end, others = next(RECORD_END.finditer(raw)), list(_DATA_FIELD.finditer(raw))
    later = (other.start() for other in others if other["tag"].decode() > field.tag)
    at = next(later, len(raw[: end.start()].rstrip()))
    indent = others[0]["indent"] if others else b""
    return raw[:at] + indent + _element(field, prefix=end[1].decode()) + raw[at:]


def _element(field: Any, prefix: str) -> bytes:
    inner = "".join(f'<{prefix}subfield code="{code}">{escape(value)}</{prefix}subfield>' for code, value in field)
    attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
    return f"<{prefix}datafield {attributes}>{inner}</{prefix}datafield>".encode("ascii", "xmlcharrefreplace")
