"""Reading MARCXML, a record at a time: a damaged one spoils no other, and no entity of a DTD is ever expanded."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from xml.sax import SAXException

from fenlei.core.errors import InputError, require
from fenlei.core.notes.problems import (
    ENCODING_NOT_TOLD,
    MARC_BAD_PARTS,
    MARC_BAD_XML,
    MARC_CUT_OFF,
    MARC_EMPTY,
    MARC_FILE_CUT_OFF,
    MARC_WRONG_BYTES,
)
from fenlei.core.places import Place
from fenlei.formats.marc.encodings import encodings_of
from fenlei.formats.marc.entries import Entry, split_records
from fenlei.formats.marc.fields import pymarc

PREFIX = rb"((?:[\w.-]{1,40}:)?)"
RECORD_END = re.compile(rb"</%srecord\s*>" % PREFIX)
COLLECTION_HEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^<>]*>|<!--[^<>]*-->)*<%scollection\b[^<>]*>\s*" % PREFIX)

# Harvests by OAI-PMH and SRU wrap each record in an element of the same name, which is known by its first child.
_RECORD_START = re.compile(rb"(?=<%srecord(?:\s[^<>]*)?>[^<]*<(?!\1(?:header|metadata|record[A-Z]))[^<>]*>)" % PREFIX)
_USED_PREFIX = re.compile(r"[<\s](?!xml:|xmlns:)([A-Za-z][\w.-]{0,39}):[\w.-]", re.ASCII)


def entries(blocks: Iterator[bytes], source: Place, encoding: str | None) -> Iterator[list[Entry]]:
    head, last = None, b""
    for raws in split_records(blocks, _RECORD_START, source):
        if head is None:
            head = b"" if _RECORD_START.match(raws[0]) else raws.pop(0)
        if raws:
            last = raws[-1]
            names = encodings_of(raws, encoding, xml_head=head)
            yield [_entry(raw, name, head) for raw, name in zip(raws, names, strict=True)]
    ends_after_a_record = RECORD_END.search(last) and b"collection" not in RECORD_END.split(last)[-1]
    if head and COLLECTION_HEAD.fullmatch(head) and ends_after_a_record:
        yield [Entry(b"", None, head, problem=MARC_FILE_CUT_OFF)]


def _entry(raw: bytes, encoding: str | None, head: bytes) -> Entry:
    try:
        return Entry(raw, encoding, head, record=_parse(raw, encoding))
    except InputError as error:
        problem = error.message
    except UnicodeError:
        problem = MARC_WRONG_BYTES(encoding=encoding)
    except SAXException:
        problem = MARC_BAD_XML
    except (LookupError, ValueError, pymarc.PymarcException):
        problem = MARC_BAD_PARTS
    return Entry(raw, encoding, head, problem=problem)


def _parse(raw: bytes, encoding: str | None) -> Any:
    """Its prefixes were declared further up the file, so a wrapper declares them again."""
    if not (end := RECORD_END.search(raw)):
        raise InputError(MARC_CUT_OFF)
    require(encoding, ENCODING_NOT_TOLD)
    text = raw[: end.end()].decode(str(encoding))
    declarations = "".join(f' xmlns:{prefix}="{prefix}"' for prefix in set(_USED_PREFIX.findall(text)))
    (record,) = pymarc.parse_xml_to_array(BytesIO(f"<any{declarations}>{text}</any>".encode()))
    require(record.fields, MARC_EMPTY)
    return record
