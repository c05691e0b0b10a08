"""What the fields of MARC 21 and CNMARC mean to a classifier."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from fenlei import __version__
from fenlei.core.errors import optional
from fenlei.core.predictions import DIGITS

pymarc = optional("pymarc", "marc")

SCHEMES = ("clc", "ddc", "lcc")


class NumberField(NamedTuple):
    tag: str
    indicators: str = "  "
    source: str | None = None  # the scheme's code in $2, where the field is shared by several


@dataclass(frozen=True)
class Dialect:
    texts: Mapping[str, str]  # by tag, the subfields that say what a work is about; no others are ever features
    numbers: Mapping[str, NumberField]


MARC21 = Dialect(
    {"245": "abnp", "520": "ab"} | dict.fromkeys(("600", "610", "611", "630", "650", "651", "653"), "abtvxyz"),
    {"clc": NumberField("084", source="clc"), "ddc": NumberField("082", "04"), "lcc": NumberField("050", " 4")},
)
CNMARC = Dialect(
    {"200": "aehi", "330": "a"} | dict.fromkeys(("600", "601", "602", "605", "606", "607", "610"), "abjxyz"),
    {"clc": NumberField("690"), "ddc": NumberField("676"), "lcc": NumberField("680")},
)
USED_TAGS = {"001", "008", "880"}.union(
    *({*dialect.texts, *(place.tag for place in dialect.numbers.values())} for dialect in (MARC21, CNMARC))
)


def dialect_of(record: Any) -> Dialect:
    tags = {field.tag for field in record.fields}
    return MARC21 if "245" in tags or ("008" in tags and "200" not in tags) else CNMARC


def cells_of(record: Any) -> dict[str, str]:
    """A record's id, text, and numbers of each scheme."""
    dialect, identity = dialect_of(record), record.get("001")
    numbers = {scheme: ";".join(dict.fromkeys(_numbers(record, dialect.numbers[scheme]))) for scheme in SCHEMES}
    return {
        "id": (identity.data or "").strip() if identity else "",
        "text": "\n".join(_texts(record, dialect)),
    } | numbers


def _texts(record: Any, dialect: Dialect) -> Iterator[str]:
    for field in record.fields:
        tag = field.get("6", "")[:3] if field.tag == "880" else field.tag  # 880 is another field in its own script
        if codes := dialect.texts.get(tag):
            yield " ".join(value.strip() for code, value in field.subfields if code in codes)


def _numbers(record: Any, place: NumberField) -> Iterator[str]:
    for field in record.fields:
        if field.tag == place.tag and field.get("2", "").strip().lower().startswith(place.source or ""):
            yield from filter(None, map(str.strip, field.get_subfields("a")))


def suggestions(record: Any, scheme: str, numbers: Sequence[tuple[str, float]]) -> list[Any]:
    """The fields that add these numbers, with their confidences, to a record; none if it has such a number."""
    dialect = dialect_of(record)
    place = dialect.numbers[scheme]
    if any(_numbers(record, place)):
        return []
    if dialect is CNMARC:
        return [_field(place.tag, place.indicators, {"a": number}) for number, _ in numbers]
    links = (re.match(r"\d{1,9}", value) for field in record.fields for code, value in field.subfields if code == "8")
    fields = []
    for count, (number, confidence) in enumerate(numbers, max((int(link[0]) for link in links if link), default=0) + 1):
        link = {"8": f"{count}\\p"}
        origin = {"a": f"fenlei {__version__}", "c": f"{confidence:.{DIGITS}f}", "d": f"{date.today():%Y%m%d}"}
        fields.append(_field(place.tag, place.indicators, link | {"a": number, "2": place.source}))
        fields.append(_field("883", "0 ", link | origin))
    return fields


def _field(tag: str, indicators: str, values: Mapping[str, str | None]) -> Any:
    """Control characters in a label would end the field, or the record."""
    subfields = [pymarc.Subfield(code, re.sub(r"[\0-\x1f]", " ", value)) for code, value in values.items() if value]
    return pymarc.Field(tag, pymarc.Indicators(*indicators), subfields)
