"""Dates as numbers that keep their order and can still be read: noon on 5 March 2024 is 20240305.5."""

import re
from calendar import monthrange
from collections.abc import Callable

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.cells import Column, distinct
from fenlei.core.errors import AmbiguityError, InputError, Question
from fenlei.core.messages import Message
from fenlei.core.notes.places import PROBLEM_AT
from fenlei.core.options import DATE_ORDERS
from fenlei.core.sentences import either
from fenlei.features.tabular.numbers import MISSING, plain

# A model stores a format, and a summary shows it, as an example. A year of four digits in front needs no order.
DATE_FORMATS = {"2024-03-25": None, "03/25/2024": "mdy", "25/03/2024": "dmy", "24/03/25": "ymd"}
FIRST_SHORT_YEAR = 69  # is 1969, and 68 is 2068, as in POSIX

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_TIME = (
    r"(?:[ t,]*(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?[\d.]*"
    r"(?: ?(?P<half>[ap])m)?(?: ?z| ?utc| ?[+-][\d:]+)?)?"
)
_YEAR_FIRST = re.compile(rf"(?P<year>[12]\d{{3}})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}")
_UNAMBIGUOUS = (
    _YEAR_FIRST,
    re.compile(rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>[12]\d{{3}}){_TIME}"),
    re.compile(rf"(?P<day>\d\d?)[- ]{_MONTH}[-, ]+(?P<year>[12]\d{{3}}|\d\d){_TIME}"),
    re.compile(rf"{_MONTH} (?P<day>\d\d?),? (?P<year>[12]\d{{3}}){_TIME}"),
)
_IN_SOME_ORDER = (
    re.compile(rf"(\d\d?)[-/](\d\d?)[-/]([12]\d{{3}}){_TIME}"),
    re.compile(rf"(\d\d?)/(\d\d?)/(\d\d){_TIME}"),
)
# A quick test, which most cells of other kinds fail.
_COULD_BE_DATE = re.compile(r"\s*(\d{1,4}[^\d:]{1,12}\d{1,2}[^\d:]\s*\d|\d\d?[- ]\D{3,11}\d|\D{3,11}\d\d?,? \d)")
_DIGITS_ONLY = re.compile(rf"(?P<year>[12]\d{{3}})(?P<month>\d\d)(?P<day>\d\d){_TIME}")

_WHICH_ORDER = Message("{place}: which part of {cell!r} is the month? Give --date-order {orders}.")
_OTHER_ORDER = Message("{cell!r} is not a date like {example}. Correct it. If all are written so, give --date-order.")
_DAY_NUMBER = Message(
    "{cell!r} is not a date. If it is a spreadsheet's day number, format the column as dates and save again."
)


def is_date(cell: str) -> bool:
    """Eight digits alone are a date only in a column of dates."""
    return bool(_COULD_BE_DATE.match(cell)) and any(np.isfinite(_parse(cell, order)) for order in DATE_ORDERS)


def read_dates(column: Column, place: Callable[[int], Message], order: str | None = None) -> Floats:
    """NaN where a value is missing. `place` names a row's cell for a message. Without an `order`, the cells show it."""
    codes, cells = distinct(column)
    numbers = np.array([*(_parse(cell, order) for cell in cells), np.nan])[codes]
    if order is None and np.isinf(numbers).any() and (order := date_order(column, place)):
        return read_dates(column, place, order)
    if (faulty := np.isinf(numbers)).any():
        row = int(faulty.argmax())
        raise InputError(PROBLEM_AT(place=place(row), problem=_fault(cells[codes[row]], order)))
    return numbers


def date_order(column: Column, place: Callable[[int], Message]) -> str | None:
    """The one order of day, month and year that the cells allow; or None if no cell needs one."""
    codes, cells = distinct(column)
    open_codes = [
        code for code, cell in enumerate(cells) if not _YEAR_FIRST.fullmatch(cell) and np.isinf(_parse(cell, None))
    ]
    readings = np.array([[_parse(cells[code], order) for code in open_codes] for order in DATE_ORDERS])
    dates_read = np.isfinite(readings).sum(axis=1)
    if not dates_read.any():
        return None
    best, *rivals = np.flatnonzero(dates_read == dates_read.max()).tolist()
    differing = np.array(open_codes)[(readings[rivals] != readings[best]).any(axis=0)]
    if (doubtful := np.isin(codes, differing)).any():
        row = int(doubtful.argmax())
        cell, choices = cells[codes[row]], [DATE_ORDERS[at] for at in (best, *rivals)]
        raise AmbiguityError(
            _WHICH_ORDER(place=place(row), cell=cell, orders=either(*choices)),
            Question("date_order", choices, cell),
        )
    return DATE_ORDERS[best]


def _fault(cell: str, order: str | None) -> Message:
    if order and is_date(cell):
        example = next(example for example, own in DATE_FORMATS.items() if own == order)
        return _OTHER_ORDER(cell=cell, example=example)
    if re.fullmatch(r"\d{5}(\.\d*)?", cell.strip()):
        return _DAY_NUMBER(cell=cell)
    return Message("{cell!r} is not a date. Write it as 2024-03-05, or leave it blank if unknown.", cell=cell)


def _parse(cell: str, order: str | None) -> float:
    """NaN if the value is missing, and infinity if it is no date in this order."""
    if found := _YEAR_FIRST.fullmatch(cell):
        return _number(found, *found.group("year", "month", "day"))
    text = plain(cell)
    for form in (*_UNAMBIGUOUS, _DIGITS_ONLY):
        if found := form.fullmatch(text):
            return _number(found, *found.group("year", "month", "day"))
    for form in _IN_SOME_ORDER:
        if order and (found := form.fullmatch(text)):
            parts = dict(zip(order, found.groups(), strict=False))
            is_whole = len(parts["y"]) > 1 and len(parts["d"]) <= 2
            return _number(found, parts["y"], parts["m"], parts["d"]) if is_whole else np.inf
    return np.nan if text in MISSING else np.inf


def _number(found: re.Match[str], *date: str) -> float:
    year, month, day = (_MONTHS.index(part) + 1 if part in _MONTHS else int(part) for part in date)
    if year < 100:
        year += 1900 if year >= FIRST_SHORT_YEAR else 2000
    hour, minute, second = (int(part or 0) for part in found.group("hour", "minute", "second"))
    is_day = 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]
    if not is_day or hour > 24 or minute > 59 or second > 60:  # 24:00 ends a day, and 60 is a leap second
        return np.inf
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    return year * 10_000 + month * 100 + day + round((hour * 3600 + minute * 60 + second) / 86_400, 6)
