"""A record that changes its syntax becomes Unicode, and must then say so and be valid in both."""

from collections.abc import Callable
from typing import Any

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.formats.marc.fields import MARC21, dialect_of, pymarc

_CHARACTER_SETS = slice(26, 34)  # of CNMARC's 100 $a
_BLANK_MARKS = str.maketrans("^#", "  ")  # how some systems show a blank

_BAD_FIELD = Message("{place}: field {tag!r} has a wrong tag or subfield code. Mend it, or keep the file's own syntax.")


def for_unicode(record: Any, place: Callable[[], Message]) -> Any:
    is_marc21 = dialect_of(record) is MARC21
    converted = pymarc.Record(fields=[_valid_field(field, place) for field in record.fields])
    leader = str(record.leader).translate(_BLANK_MARKS).encode("ascii", "replace").decode()
    coding, ending = ("a", "4500") if is_marc21 else (leader[9], "450 ")
    lengths = [part if part.isdecimal() else "00000" for part in (leader[:5], leader[12:17])]
    converted.leader = pymarc.Leader(f"{lengths[0]}{leader[5:9]}{coding}22{lengths[1]}{leader[17:20]}{ending}")
    if not is_marc21:
        for field in converted.get_fields("100"):
            field.subfields = [_declaring_unicode(subfield) for subfield in field.subfields]
    return converted


def _valid_field(field: Any, place: Callable[[], Message]) -> Any:
    codes_fit = all(len(code) == 1 and code.isascii() for code, _ in field.subfields)
    if len(field.tag) != 3 or not field.tag.isascii() or not codes_fit:
        raise InputError(_BAD_FIELD(place=place(), tag=field.tag))
    if field.control_field:
        return field
    # Only 001 to 009 can be control fields, so a local one such as FMT keeps its text in a subfield.
    subfields = [pymarc.Subfield("a", field.data)] if field.data else field.subfields
    return pymarc.Field(field.tag, pymarc.Indicators(*map(_valid_indicator, field.indicators)), subfields)


def _valid_indicator(mark: str) -> str:
    return mark.translate(_BLANK_MARKS) if len(mark) == 1 and mark.isascii() and mark.isprintable() else " "


def _declaring_unicode(subfield: Any) -> Any:
    code, value = subfield
    if code != "a" or len(value) <= _CHARACTER_SETS.start:
        return subfield
    return pymarc.Subfield(code, value[: _CHARACTER_SETS.start] + "50      " + value[_CHARACTER_SETS.stop :])
