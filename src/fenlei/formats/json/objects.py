"""From JSON's text to objects, and from those to Records."""

import json
from itertools import chain
from typing import Any, Self

import numpy as np

from fenlei.core.errors import InputError, require
from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.notes.reading import ANNOTATORS_DIVIDED
from fenlei.core.places import Place
from fenlei.core.records import Records
from fenlei.formats.annotation_tools import from_label_studio, is_label_studio
from fenlei.formats.json import label_studio
from fenlei.formats.streams import FREE_EXPANSION_BYTES, MAX_EXPANSION
from fenlei.formats.values import table_of

MAX_GROWTH = 25  # of JSON as it is parsed; records of one short value each grow about 15 times

_EXPANDS_TOO_FAR = Message(
    "{source} expands to about {megabytes:,} MB as it is parsed, past the limit for a file of its size. "
    "If it is what it should be, save it as uncompressed JSON Lines."
)
_NOT_AN_OBJECT = Message('{source}, row {row}: this is not a JSON object, like {{"text": "..."}}. Mend it.')


class Numeral(float):
    """A number that remembers its digits: the classes 1.1 and 1.10 differ."""

    __slots__ = ("digits",)
    digits: str

    def __new__(cls, digits: str) -> Self:
        number = super().__new__(cls, digits)
        number.digits = digits
        return number


DECODER = json.JSONDecoder(parse_float=Numeral, strict=False)


def check_growth(data: bytes, source: Place, packed: int | None = None) -> None:
    """Each `{}` takes some 70 bytes once it is parsed. `packed` is the size of the file, which may be compressed."""
    if len(data) < FREE_EXPANSION_BYTES // 64:
        return
    objects, arrays, commas = (np.count_nonzero(np.frombuffer(data, np.uint8) == mark) for mark in b"{[,")
    parsed = 3 * len(data) + 72 * int(objects + arrays) + 8 * int(commas)
    limit = min(MAX_GROWTH * len(data), MAX_EXPANSION * (packed or len(data)))
    require(parsed <= max(FREE_EXPANSION_BYTES, limit), _EXPANDS_TOO_FAR(source=source, megabytes=parsed >> 20))


def fault_of(error: Exception) -> Message:
    if isinstance(error, UnicodeError):
        return Message("this is not UTF-8, as JSON must be. Save the file as UTF-8.")
    if isinstance(error, json.JSONDecodeError):
        return Message(
            "this is not JSON (the fault is at character {character}). Mend or remove it.", character=error.colno
        )
    return Message("it is nested too deeply, or holds a number of thousands of digits. Mend or remove it.")


def as_objects(values: list[Any], source: Place, first: int) -> list[dict[str, Any]]:
    """A bare string is a text."""
    for row, value in enumerate(values, first):
        if not isinstance(value, dict | str):
            raise InputError(_NOT_AN_OBJECT(source=source, row=row))
    return [{"text": value} if isinstance(value, str) else value for value in values]


def records_of(objects: list[dict[str, Any]], source: Place, exact: set[str]) -> Records:
    if not label_studio.are_tasks(objects):
        return Records(objects_table(objects, source, exact), source)
    tasks = label_studio.flattened(objects)
    note = ANNOTATORS_DIVIDED(source=source, count=tasks.ties)
    return Records(
        objects_table(tasks.rows, source, exact), source, roles=tasks.roles, notes=(note,) if tasks.ties else ()
    )


def objects_table(rows: list[dict[str, Any]], source: Place, exact: set[str]) -> Any:
    """`exact` are the headings of columns whose numbers may be labels or ids, and so keep their digits."""
    keeps = {name: heading(name) in exact for name in set(chain.from_iterable(rows))}
    for row in rows:
        for name, value in row.items():
            if type(value) is Numeral:
                row[name] = value.digits if keeps[name] else float(value)
            elif type(value) is list:
                row[name] = [item.digits if type(item) is Numeral else item for item in value]
    try:
        return table_of(rows, source)
    except RecursionError as error:
        raise InputError(Message("{source}, one row: {problem}", source=source, problem=fault_of(error))) from None


def with_flat_choices(records: Records) -> Records:
    """Label Studio's short export writes several choices as an object."""
    return from_label_studio(records) if is_label_studio(records.table.column_names) else records
