"""What the fields of MARC 21 and CNMARC mean to a classifier."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fenlei.core.errors import optional

pymarc = optional("pymarc", "marc")

SCHEMES = ("clc", "ddc", "lcc")
PROCESS = "fenlei"  # as field 883 names what gave a number

# The same subfields also hold marks that are no numbers: B and [Fic] in Dewey, LAW and IN PROCESS in LCC.
_NUMBER = {
    "clc": re.compile(r"\W*[A-Z]", re.IGNORECASE),
    "ddc": re.compile(r"\W*+[A-Z]{0,2}\s*\d[/']?\d[/']?\d", re.IGNORECASE),
    "lcc": re.compile(r"\W*(K[A-Z]{0,2}|DAW|DJK|[A-HJ-NP-VZ][A-Z]?)\s*+(\d|\W*$)", re.IGNORECASE),
}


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
    """A record's id, its text, and the numbers of each scheme that a person gave or checked."""
    dialect, identity, unchecked = dialect_of(record), record.get("001"), unchecked_links(record)
    cells = {"id": (identity.data or "").strip() if identity else "", "text": "\n".join(_texts(record, dialect))}
    for scheme, place in dialect.numbers.items():
        values = _values(field for field in _fields_at(record, place) if unchecked.isdisjoint(links_of(field)))
        numbers = [value for value in values if _is_number(value, scheme)]
        cells[scheme] = ";".join(numbers or values)  # where none is a number, the summary shows what is there
    return cells


def has_number(record: Any, scheme: str) -> bool:
    values = _values(_fields_at(record, dialect_of(record).numbers[scheme]))
    return any(_is_number(value, scheme) for value in values)


def has_unchecked_number(record: Any) -> bool:
    unchecked = unchecked_links(record)
    return bool(unchecked) and any(
        not unchecked.isdisjoint(links_of(field)) for field in record.fields if field.tag in _NUMBER_TAGS
    )


def unchecked_links(record: Any) -> set[int]:
    """The links of the fields that we added. A first indicator of 1 says that a person has had a hand in them."""
    ours = (field for field in record.get_fields("883") if field.get("a", "").lower().startswith(PROCESS))
    return {link for field in ours if field.indicator1 != "1" for link in links_of(field)}


def links_of(field: Any) -> list[int]:
    """Fields that share a number in $8 belong together."""
    matches = (re.match(r"\d{1,9}", value) for value in field.get_subfields("8"))
    return [int(match[0]) for match in matches if match]


def _texts(record: Any, dialect: Dialect) -> Iterator[str]:
    for field in record.fields:
        tag = field.get("6", "")[:3] if field.tag == "880" else field.tag  # 880 is another field in its own script
        if codes := dialect.texts.get(tag):
            yield " ".join(value.strip() for code, value in field.subfields if code in codes)


def _fields_at(record: Any, place: NumberField) -> Iterator[Any]:
    for field in record.fields:
        if field.tag == place.tag and field.get("2", "").strip().lower().startswith(place.source or ""):
            yield field


def _values(fields: Iterable[Any]) -> list[str]:
    values = (value.strip() for field in fields for value in field.get_subfields("a"))
    return list(dict.fromkeys(filter(None, values)))


def _is_number(value: str, scheme: str) -> bool:
    return bool(_NUMBER[scheme].match(unicodedata.normalize("NFKC", value)))
