"""Dates as numbers that keep their order and can still be read: noon on 5 March 2024 is 20240305.5."""

import re
from collections.abc import Callable

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.cells import Column, distinct
from fenlei.core.errors import InputError
from fenlei.features.tabular.numbers import MISSING, plain

# Only with the year first: 03/05/2024 could be in March or in May.
_DATE = re.compile(
    r"([12]\d{3})[-/.年](0?[1-9]|1[0-2])[-/.月](0?[1-9]|[12]\d|3[01])日?"
    r"(?:[ t]*(?<!\d)(\d\d?):(\d\d)(?::(\d\d))?[\d.]*(?: ?z| ?utc| ?[+-][\d:]+)?)?"
)


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(plain(cell)))


def read_dates(column: Column, place: Callable[[int], str]) -> Floats:
    """NaN where a value is missing. `place` names a row's cell for a message."""
    codes, cells = distinct(column)
    numbers = np.array([*map(_parse, cells), np.nan])[codes]
    for row in np.flatnonzero(np.isinf(numbers))[:1].tolist():
        raise InputError(
            f"{place(row)}: {cells[codes[row]]!r} is not a date. Write it as 2024-03-05, or leave it blank if unknown."
        )
    return numbers


def _parse(cell: str) -> float:
    found = _DATE.fullmatch(cell) or _DATE.fullmatch(plain(cell))
    if not found:
        return np.nan if plain(cell) in MISSING else np.inf
    year, month, day, hour, minute, second = map(int, found.groups("0"))
    return year * 10_000 + month * 100 + day + round((hour * 3600 + minute * 60 + second) / 86_400, 6)
