"""Writing MARC's exchange format. A record that gains a field keeps the bytes of all its others."""

from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.formats.marc.conversion import for_unicode
from fenlei.formats.marc.encodings import MARC8
from fenlei.formats.marc.entries import Change
from fenlei.formats.marc.fields import pymarc
from fenlei.formats.marc.iso2709 import LEADER_BYTES, RawField, raw_fields, unpadded

MAX_RECORD_BYTES, MAX_FIELD_BYTES = 99_999, 9_999

_NUMBER_NOT_ENCODED = Message("{place}: its number cannot be written in {encoding}. Write MARCXML.")


def write(changes: Iterable[Change], file: BinaryIO) -> None:
    for change in changes:
        if change.entry.is_xml:
            file.write(_converted(change))
        elif change.added:
            file.write(_amended(change))
        else:
            file.write(change.entry.raw)


def _converted(change: Change) -> bytes:
    entry, added, place = change
    if not entry.record:
        raise InputError(
            Message("{place} is damaged and cannot become ISO 2709. Mend it, or write MARCXML.", place=place())
        )
    record = for_unicode(entry.record, place)
    return _assemble(str(record.leader), _inserted(_encoded(record.fields, "UTF-8"), _encoded(added, "UTF-8")), place)


def _amended(change: Change) -> bytes:
    entry, added, place = change
    try:
        new = _encoded(added, "ascii" if entry.encoding == MARC8 else str(entry.encoding))
    except UnicodeError:
        raise InputError(_NUMBER_NOT_ENCODED(place=place(), encoding=entry.encoding)) from None
    data = unpadded(entry.raw)
    return entry.raw.replace(data, _assemble(data[:LEADER_BYTES].decode(), _inserted(raw_fields(data), new), place))


def _encoded(fields: Iterable[Any], encoding: str) -> list[RawField]:
    return [RawField(field.tag, field.as_marc(encoding).removesuffix(b"\x1e")) for field in fields]


def _inserted(fields: list[RawField], added: list[RawField]) -> list[RawField]:
    """Each new field goes before the first that has a higher tag."""
    for new in added:
        later = (at for at, field in enumerate(fields) if field.tag.isdigit() and field.tag > new.tag)
        fields.insert(next(later, len(fields)), new)
    return fields


def _assemble(leader: str, fields: list[RawField], place: Callable[[], Message]) -> bytes:
    record = pymarc.Record(to_unicode=False)
    record.leader = pymarc.Leader(leader)
    for field in fields:
        verbatim = pymarc.RawField("001", data=field.content)  # a control field's bytes are written just as they are
        verbatim.tag = field.tag
        record.add_field(verbatim)
    written = bytes(record.as_marc())
    if len(written) > MAX_RECORD_BYTES or any(len(field.content) >= MAX_FIELD_BYTES for field in fields):
        raise InputError(Message("{place} would be too long for ISO 2709. Write MARCXML instead.", place=place()))
    return written
