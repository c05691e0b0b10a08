"""Reading MARC's exchange format."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.notes.problems import (
    ENCODING_NOT_TOLD,
    MARC_BAD_LEADER,
    MARC_CUT_OFF,
    MARC_EMPTY,
    MARC_FIELD_MISPLACED,
    MARC_NO_CODE,
    MARC_WRONG_BYTES,
    MARC_WRONG_LENGTH,
)
from fenlei.core.places import Place
from fenlei.formats.marc.encodings import MARC8, encodings_of
from fenlei.formats.marc.entries import Entry, split_records
from fenlei.formats.marc.fields import USED_TAGS, pymarc

LEADER_BYTES, DIRECTORY_ENTRY_BYTES = 24, 12

_PADDING = b"\r\n\t \0\x1a"  # exports put line ends, and sometimes more, between records
_END = re.compile(b"\x1d[%s]*" % _PADDING)
_BAD_CODE = re.compile(rb"\x1f[\x80-\xff]")

logging.getLogger("pymarc").addHandler(logging.NullHandler())  # it logs each odd indicator, which is harmless here


class RawField(NamedTuple):
    tag: str
    content: bytes
    directory_entry: bytes = b""


def entries(blocks: Iterator[bytes], source: Place, encoding: str | None) -> Iterator[list[Entry]]:
    for number, raws in enumerate(split_records(blocks, _END, source)):
        records = list(map(unpadded, raws))
        require(
            number > 0 or any(b"\x1e" in data and data[:5].isdigit() for data in records),
            Message("{source} is not a MARC file. Export the records as ISO 2709 or as MARCXML.", source=source),
        )
        yield list(map(_entry, raws, encodings_of(records, encoding)))


def unpadded(raw: bytes) -> bytes:
    return raw.removeprefix(b"\xef\xbb\xbf").strip(_PADDING)


def _entry(raw: bytes, encoding: str | None) -> Entry:
    """It holds only the fields that are used: a malformed local field then spoils nothing, and reading is quicker."""
    data = unpadded(raw)
    try:
        used = [field for field in raw_fields(data) if field.tag in USED_TAGS or b"\x1f8" in field.content]
        require(encoding, ENCODING_NOT_TOLD)
        data.decode("latin-1" if encoding == MARC8 else str(encoding))
        return Entry(raw, encoding, record=_parse(data, encoding, used))
    except InputError as error:
        return Entry(raw, encoding, problem=error.message)
    except UnicodeError:
        return Entry(raw, encoding, problem=MARC_WRONG_BYTES(encoding=encoding))
    except (ValueError, IndexError, pymarc.PymarcException):
        return Entry(raw, encoding, problem=MARC_BAD_LEADER)


def whole_record(entry: Entry) -> Any:
    data = unpadded(entry.raw)
    return _parse(data, entry.encoding, raw_fields(data))


def _parse(data: bytes, encoding: str | None, fields: Iterable[RawField]) -> Any:
    """Some of a record's fields, under a leader that declares no encoding, so that pymarc takes the one given."""
    directory = b"".join(field.directory_entry for field in fields)
    leader = b"00000%s 22%05d%s" % (data[5:9], LEADER_BYTES + len(directory) + 1, data[17:LEADER_BYTES])
    record = pymarc.Record(
        leader + directory + data[int(data[12:17]) - 1 :] if directory else b"",
        file_encoding="iso8859-1" if encoding == MARC8 else encoding,  # pymarc's word for MARC-8
        hide_utf8_warnings=True,
    )
    record.leader = pymarc.Leader(data[:LEADER_BYTES].decode("ascii"))
    return record


def raw_fields(data: bytes) -> list[RawField]:
    """The bytes to write back. pymarc trusts the directory, and would read a wrong one as wrong text."""
    require(data.endswith(b"\x1d"), MARC_CUT_OFF)
    if (declared := int(data[:5])) != len(data):
        raise InputError(MARC_WRONG_LENGTH(declared=declared, size=len(data)))
    require(not _BAD_CODE.search(data), MARC_NO_CODE)
    base, fields = int(data[12:17]), []
    for at in range(LEADER_BYTES, base - 1, DIRECTORY_ENTRY_BYTES):
        entry = data[at : at + DIRECTORY_ENTRY_BYTES]
        tag, start = entry[:3].decode("latin-1"), base + int(entry[7:])
        stop = start + int(entry[3:7]) - 1
        if data.find(b"\x1e", start - 1) != start - 1 or data.find(b"\x1e", start) != stop:
            raise InputError(MARC_FIELD_MISPLACED(tag=tag))
        fields.append(RawField(tag, data[start:stop], entry))
    require(fields, MARC_EMPTY)
    return fields
