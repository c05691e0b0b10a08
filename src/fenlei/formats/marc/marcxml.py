"""MARCXML, a record at a time: a damaged one spoils no other, and no entity of a DTD is ever expanded."""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from typing import Any, BinaryIO
from xml.sax import SAXException
from xml.sax.saxutils import escape

from fenlei.core.errors import InputError, require
from fenlei.formats.marc.entries import Entry, cut, encodings_of
from fenlei.formats.marc.fields import MARC21, dialect_of, pymarc
from fenlei.formats.marc.iso2709 import whole_record

PLAIN_HEAD = f'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="{pymarc.MARC_XML_NS}">\n'.encode()

_PREFIX = rb"((?:[\w.-]{1,40}:)?)"
# Harvests by OAI-PMH and SRU wrap each record in an element of the same name, which is known by its first child.
_START = re.compile(rb"(?=<%srecord(?:\s[^<>]*)?>[^<]*<(?!\1(?:header|metadata|record[A-Z]))[^<>]*>)" % _PREFIX)
_END = re.compile(rb"</%srecord\s*>" % _PREFIX)
_COLLECTION = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^<>]*>|<!--[^<>]*-->)*<%scollection\b[^<>]*>\s*" % _PREFIX)
_DATA_FIELD = re.compile(rb"""(\s*)<%sdatafield\b[^<>]*?\btag=["'](\d{3})""" % _PREFIX)
_NAMESPACES = re.compile(r"[<\s]([\w.-]{1,40}):[\w.-]")
_FORBIDDEN = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")


def entries(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[list[Entry]]:
    head, last = None, b""
    for raws in cut(blocks, _START, source):
        if head is None:
            head = b"" if _START.match(raws[0]) else raws.pop(0)
        if raws:
            last, names = raws[-1], encodings_of(raws, encoding)
            yield [_entry(raw, name, head) for raw, name in zip(raws, names, strict=True)]
    if head and _COLLECTION.fullmatch(head) and _END.search(last) and b"collection" not in _END.split(last)[-1]:
        yield [Entry(b"", None, head, problem="the file is cut off before it")]


def _entry(raw: bytes, encoding: str | None, head: bytes) -> Entry:
    if not (end := _END.search(raw)):
        return Entry(raw, encoding, head, problem="it is cut off")
    if not encoding:
        return Entry(raw, encoding, head, problem="its encoding cannot be told; name it with --encoding")
    try:
        text = raw[: end.end()].decode(encoding)
        prefixes = set(_NAMESPACES.findall(text)) - {"xml", "xmlns"}
        spaces = "".join(f' xmlns:{name}="{name}"' for name in prefixes if name.isascii() and name[0].isalpha())
        (record,) = pymarc.parse_xml_to_array(BytesIO(f"<any{spaces}>{text}</any>".encode()))
    except UnicodeError:
        return Entry(raw, encoding, head, problem=f"it has bytes that are not {encoding}")
    except (SAXException, LookupError, ValueError, pymarc.PymarcException) as error:
        reason = error.getMessage() if isinstance(error, SAXException) else "a leader, tag or code is wrong or missing"
        return Entry(raw, encoding, head, problem=f"it is not sound MARCXML ({reason})")
    return Entry(raw, encoding, head, record) if record.fields else Entry(raw, encoding, head, problem="it is empty")


def write(changes: Iterable[tuple[Entry, Sequence[Any], str]], file: BinaryIO) -> None:
    """Each entry, with the fields to add to it and its place for messages.

    A collection comes back as it was, but for the new fields. Other records are written afresh into one.
    """
    changes = iter(changes)
    if not (first := next(changes, None)):
        raise InputError("There are no records to write as MARCXML. Give a MARC file as DATA.")
    head = first[0].head if first[0].head and _COLLECTION.fullmatch(first[0].head) else PLAIN_HEAD
    file.write(head)
    closing = b"</%scollection>" % _COLLECTION.findall(head)[0]
    for entry, added, place in chain([first], changes):
        require(
            entry.record or entry.head is not None,
            f"{place} is damaged and cannot become MARCXML. Mend it, or write ISO 2709.",
        )
        kept = entry.head == head or not entry.record
        raw = entry.raw.partition(closing)[0] if kept else _afresh(entry, place)
        file.write(_amended(raw, added))
    file.write(closing + b"\n")


def _afresh(entry: Entry, place: str) -> bytes:
    """In ASCII with character references, which is right under any declaration."""
    try:
        record = whole_record(entry) if entry.head is None else entry.record
    except ValueError:
        raise InputError(f"{place} has a field that cannot become MARCXML. Mend it, or write ISO 2709.") from None
    if dialect_of(record) is MARC21:
        record.leader.coding_scheme = "a"
    return _FORBIDDEN.sub(b" ", pymarc.record_to_xml(record, namespace=True)) + b"\n"


def _amended(raw: bytes, added: Sequence[Any]) -> bytes:
    for field in added:
        (end, *_), fields = _END.finditer(raw), list(_DATA_FIELD.finditer(raw))
        later = (other.start() for other in fields if other[3].decode() > field.tag)
        at = next(later, len(raw[: end.start()].rstrip()))
        raw = raw[:at] + (fields[0][1] if fields else b"") + _element(field, end[1].decode()) + raw[at:]
    return raw


def _element(field: Any, prefix: str) -> bytes:
    inner = "".join(f'<{prefix}subfield code="{code}">{escape(value)}</{prefix}subfield>' for code, value in field)
    attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
    return f"<{prefix}datafield {attributes}>{inner}</{prefix}datafield>".encode("ascii", "xmlcharrefreplace")
