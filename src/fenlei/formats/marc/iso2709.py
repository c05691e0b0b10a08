"""MARC's exchange format. A record that gains a field keeps the bytes of all its others."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from fenlei.core.errors import InputError, require
from fenlei.formats.marc.entries import MARC8, Entry, cut, encodings_of
from fenlei.formats.marc.fields import MARC21, USED_TAGS, dialect_of, pymarc

LEADER, DIRECTORY_ENTRY = 24, 12
MAX_RECORD_BYTES, MAX_FIELD_BYTES = 99_999, 9_999

_PADDING = b"\r\n\t \0\x1a"  # exports put line ends, and sometimes more, between records
_END = re.compile(b"\x1d[%s]*" % _PADDING)
_BAD_CODE = re.compile(rb"\x1f[\x80-\xff]")

logging.getLogger("pymarc").addHandler(logging.NullHandler())  # it logs each odd indicator, which is harmless here


def entries(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[list[Entry]]:
    for number, raws in enumerate(cut(blocks, _END, source)):
        require(
            number or any(b"\x1e" in raw and _bare(raw)[:5].isdigit() for raw in raws),
            f"{source} is not a MARC file. Export the records as ISO 2709 or as MARCXML.",
        )
        yield list(map(_entry, raws, encodings_of(list(map(_bare, raws)), encoding)))


def _bare(raw: bytes) -> bytes:
    return raw.removeprefix(b"\xef\xbb\xbf").strip(_PADDING)


def _entry(raw: bytes, encoding: str | None) -> Entry:
    data = _bare(raw)
    try:
        fields = _fields(data)
        require(encoding, "its encoding cannot be told; name it with --encoding")
        data.decode("latin-1" if encoding == MARC8 else str(encoding))
        used = [at for at, (tag, content) in enumerate(fields) if tag in USED_TAGS or b"\x1f8" in content]
        record = _parse(data, encoding, used)
    except InputError as error:
        return Entry(raw, encoding, None, problem=str(error))
    except UnicodeError:
        return Entry(raw, encoding, None, problem=f"it has bytes that are not {encoding}")
    except (ValueError, IndexError, pymarc.PymarcException):
        return Entry(raw, encoding, None, problem="its leader or directory cannot be read")
    return Entry(raw, encoding, None, record)


def whole_record(entry: Entry) -> Any:
    """An entry holds only the fields that are used, since pymarc takes most of the time of reading."""
    data = _bare(entry.raw)
    return _parse(data, entry.encoding, range(len(_fields(data))))


def _parse(data: bytes, encoding: str | None, numbers: Iterable[int]) -> Any:
    """Some of a record's fields, under a leader that declares no encoding, so that pymarc takes the one given."""
    directory = b"".join(data[LEADER + DIRECTORY_ENTRY * at :][:DIRECTORY_ENTRY] for at in numbers)
    leader = b"00000%s 22%05d%s" % (data[5:9], LEADER + len(directory) + 1, data[17:LEADER])
    record = pymarc.Record(
        leader + directory + data[int(data[12:17]) - 1 :] if directory else b"",
        file_encoding="iso8859-1" if encoding == MARC8 else encoding,  # pymarc's word for MARC-8
        hide_utf8_warnings=True,
    )
    record.leader = pymarc.Leader(data[:LEADER].decode("ascii"))
    return record


def _fields(data: bytes) -> list[tuple[str, bytes]]:
    """Each field's tag and bytes. pymarc trusts the directory, and would read a wrong one as wrong text."""
    require(data.endswith(b"\x1d"), "it is cut off")
    require(int(data[:5]) == len(data), f"its leader says {int(data[:5]):,} bytes, but it has {len(data):,}")
    require(not _BAD_CODE.search(data), "a subfield has no code")
    base, fields = int(data[12:17]), []
    for at in range(LEADER, base - 1, DIRECTORY_ENTRY):
        tag, start = data[at : at + 3].decode("latin-1"), base + int(data[at + 7 : at + 12])
        stop = start + int(data[at + 3 : at + 7]) - 1
        if data.find(b"\x1e", start - 1) != start - 1 or data.find(b"\x1e", start) != stop:
            raise InputError(f"field {tag!r} is not where its directory says")
        fields.append((tag, data[start:stop]))
    require(fields, "it is empty")
    return fields


def write(changes: Iterable[tuple[Entry, Sequence[Any], str]], file: BinaryIO) -> None:
    """Each entry, with the fields to add to it and its place for messages."""
    for entry, added, place in changes:
        if entry.head is not None:
            require(entry.record, f"{place} is damaged and cannot become ISO 2709. Mend it, or write MARCXML.")
            leader = str(entry.record.leader)
            leader = f"{leader[:9]}{'a' if dialect_of(entry.record) is MARC21 else leader[9]}22{leader[12:]}"
            file.write(_assemble(leader, _encoded(entry.record.fields, "UTF-8"), _encoded(added, "UTF-8"), place))
        elif added:
            data = _bare(entry.raw)
            try:
                more = _encoded(added, "ascii" if entry.encoding == MARC8 else str(entry.encoding))
            except UnicodeError:
                raise InputError(f"{place}: its number cannot be written in {entry.encoding}. Write MARCXML.") from None
            file.write(entry.raw.replace(data, _assemble(data[:LEADER].decode(), _fields(data), more, place)))
        else:
            file.write(entry.raw)


def _encoded(fields: Iterable[Any], encoding: str) -> list[tuple[str, bytes]]:
    return [(field.tag, field.as_marc(encoding)[:-1]) for field in fields]


def _assemble(leader: str, fields: list[tuple[str, bytes]], added: list[tuple[str, bytes]], place: str) -> bytes:
    for tag, data in added:
        later = (at for at, (other, _) in enumerate(fields) if other.isdigit() and other > tag)
        fields.insert(next(later, len(fields)), (tag, data))
    record = pymarc.Record(to_unicode=False)
    record.leader = pymarc.Leader(leader)
    for tag, data in fields:
        field = pymarc.RawField("001", data=data)  # as a control field, its bytes are written just as they are
        field.tag = tag
        record.add_field(field)
    written = bytes(record.as_marc())
    require(
        len(written) <= MAX_RECORD_BYTES and all(len(data) < MAX_FIELD_BYTES for _, data in fields),
        f"{place} would be too long for ISO 2709. Write MARCXML instead.",
    )
    return written
