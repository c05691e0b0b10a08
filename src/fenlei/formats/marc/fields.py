"""What the fields of MARC 21 and CNMARC mean to a classifier."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fenlei.core.errors import optional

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
_NUMBER_TAGS = [place.tag for dialect in (MARC21, CNMARC) for place in dialect.numbers.values()]
USED_TAGS = {"001", "008", "880", *MARC21.texts, *CNMARC.texts, *_NUMBER_TAGS}


def dialect_of(record: Any) -> Dialect:
    tags = {field.tag for field in record.fields}
    return MARC21 if "245" in tags or ("008" in tags and "200" not in tags) else CNMARC


def cells_of(record: Any) -> dict[str, str]:
    """A record's id, text, and numbers of each scheme."""
    dialect, identity = dialect_of(record), record.get("001")
    numbers = {scheme: ";".join(dict.fromkeys(numbers_in(record, dialect.numbers[scheme]))) for scheme in SCHEMES}
    return {
        "id": (identity.data or "").strip() if identity else "",
        "text": "\n".join(_texts(record, dialect)),
    } | numbers


def _texts(record: Any, dialect: Dialect) -> Iterator[str]:
    for field in record.fields:
        tag = field.get("6", "")[:3] if field.tag == "880" else field.tag  # 880 is another field in its own script
        if codes := dialect.texts.get(tag):
            yield " ".join(value.strip() for code, value in field.subfields if code in codes)


def numbers_in(record: Any, place: NumberField) -> Iterator[str]:
    for field in record.fields:
        if field.tag == place.tag and field.get("2", "").strip().lower().startswith(place.source or ""):
            yield from filter(None, map(str.strip, field.get_subfields("a")))
