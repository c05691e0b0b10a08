"""The fields that add suggested numbers to a record."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from fenlei import __version__
from fenlei.core.predictions import DIGITS
from fenlei.formats.marc.fields import CNMARC, PROCESS, dialect_of, links_of, pymarc


class Suggestion(NamedTuple):
    number: str
    confidence: float


def fields_for(record: Any, scheme: str, suggestions: Sequence[Suggestion]) -> list[Any]:
    dialect = dialect_of(record)
    place = dialect.numbers[scheme]
    if dialect is CNMARC:
        return [_field(place.tag, place.indicators, {"a": number}) for number, _ in suggestions]
    fields, last_link = [], max((link for field in record.fields for link in links_of(field)), default=0)
    for link_number, (number, confidence) in enumerate(suggestions, last_link + 1):
        link = {"8": f"{link_number}\\p"}
        provenance = {"a": f"{PROCESS} {__version__}", "c": f"{confidence:.{DIGITS}f}", "d": f"{date.today():%Y%m%d}"}
        fields.append(_field(place.tag, place.indicators, link | {"a": number, "2": place.source}))
        fields.append(_field("883", "0 ", link | provenance))
    return fields


def _field(tag: str, indicators: str, values: Mapping[str, str | None]) -> Any:
    """Control characters in a label would end the field, or the record."""
    subfields = [pymarc.Subfield(code, re.sub(r"[\0-\x1f]", " ", value)) for code, value in values.items() if value]
    return pymarc.Field(tag, pymarc.Indicators(*indicators), subfields)
