"""Numbers as people type them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Bools, Floats
from fenlei.core.cells import Column, Texts, distinct, is_text, strings, to_numpy
from fenlei.core.errors import InputError, Question
from fenlei.core.messages import Message

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "—", "/", "无", "未知", "缺失"})
_SIMPLE = re.compile(r"-?[0-9]+(\.[0-9]+)?")  # as most are, which spares a wide table the slower tests
_OTHER_MARK = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(rf"[+-]?(([1-9]\d{{0,2}}([{group} ']\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?%?")
    for mark, group in (".,", ",.")
}

_NOT_A_NUMBER = Message("{place}: {cell!r} is not a number. Correct it, or leave it blank if it is unknown.")
_MIXED_MARKS = Message(
    "{place}: {cell!r} has another decimal mark than the rest of its column. Use one mark throughout."
)
_WHICH_MARK = Message(
    "{place}: {cell!r} could have a decimal mark or a thousands mark. Say which mark is decimal with --decimal."
)
_NEW_MARK = Message(
    "{place}: {cell!r} is in a column with the decimal mark {mark!r}, but training began with {trained!r}. "
    "Say which mark is decimal with --decimal."
)


class NumberFormat(NamedTuple):
    mark: str  # the decimal mark
    grouped: bool  # whether the other mark is known to group thousands


# A model stores a format, and a summary shows it, as an example.
NUMBER_FORMATS = {
    "1234.5": NumberFormat(".", grouped=False),
    "1,234.5": NumberFormat(".", grouped=True),
    "1234,5": NumberFormat(",", grouped=False),
    "1.234,5": NumberFormat(",", grouped=True),
}


def plain(cell: str) -> str:
    if _SIMPLE.fullmatch(cell):
        return cell
    return unicodedata.normalize("NFKC", cell).lower().replace("−", "-").strip().strip("¥$€£ ").replace(" %", "%")


def is_number(cell: str) -> bool:
    return bool(_SIMPLE.fullmatch(cell)) or any(form.fullmatch(plain(cell)) for form in _FORMS.values())


def read_numbers(
    column: Column, place: Callable[[int], Message], decimal: str | None = None, *, trained: NumberFormat | None = None
) -> Floats:
    """The column as float64, with NaN where a value is missing. `place` names a row's cell for a message.

    `decimal` is the mark that the user named. Without it, a value with two readings is read as it was when `trained`.
    """
    if is_text(column) and (digits := _lone_digits(column)) is not None:
        return digits
    usual_mark = decimal or (trained.mark if trained else ".")
    if _is_numeric(column) or (is_text(column) and usual_mark == "."):
        numbers = _by_arrow(column)
        if numbers is None and is_text(column):
            numbers = _by_arrow(_without_spaces_and_gaps(column))
        if numbers is not None:
            return numbers
    cells = _Readings(column, place)
    mark = decimal or cells.mark(trained)
    cells.refuse(~cells.fits(mark), _MIXED_MARKS)
    return np.append(cells.values[mark], np.nan)[cells.codes]


def number_format(column: Column, place: Callable[[int], Message], decimal: str | None = None) -> NumberFormat:
    """How a column writes its numbers."""
    if _is_numeric(column) or not (decimal == "," or _has_comma(column)):
        return NumberFormat(".", grouped=decimal == ".")
    cells = _Readings(column, place)
    mark = decimal or cells.mark(None)
    return NumberFormat(mark, grouped=bool(decimal or cells.having(_OTHER_MARK[mark]).any()))


class _Readings:
    """A column's distinct cells, each read with a decimal point and with a decimal comma."""

    def __init__(self, column: Column, place: Callable[[int], Message]) -> None:
        self.place = place
        self.codes, self.cells = distinct(column)
        self.texts = [plain(cell) for cell in self.cells]
        self.values = {mark: np.array([_parse(text, mark) for text in self.texts], float) for mark in _FORMS}
        self.refuse(~self.fits(".") & ~self.fits(","), _NOT_A_NUMBER)

    def fits(self, mark: str) -> Bools:
        return ~np.isinf(self.values[mark])

    def having(self, character: str) -> Bools:
        return np.array([character in text for text in self.texts], bool)

    def refuse(self, bad: Bools, why: Message, *, ask: bool = False) -> None:
        if len(rows := np.flatnonzero(np.append(bad, False)[self.codes])):
            cell = self.cells[self.codes[rows[0]]]
            question = Question("decimal", list(_FORMS), cell) if ask else None
            raise InputError(why(place=self.place(int(rows[0])), cell=cell, **why.values), question)

    def mark(self, trained: NumberFormat | None) -> str:
        """The decimal mark. A cell's neighbours may settle what training left open, but never overrule training."""
        usual, grouped = trained or NumberFormat(".", grouped=False)
        other = _OTHER_MARK[usual]
        # As in 4.500, which is 4.5 or 4500.
        ambiguous = self.fits(usual) & self.fits(other) & (self.having(usual) | self.having(other))
        ambiguous &= self.values[usual] != self.values[other]
        if self.fits(usual).all():
            if self.fits(other).all() and not grouped:
                self.refuse(ambiguous & self.having(other), _WHICH_MARK, ask=True)
            return usual
        if trained and self.fits(other).all():
            self.refuse(
                ambiguous if grouped else ambiguous & self.having(usual),
                _NEW_MARK(mark=other, trained=usual),
                ask=True,
            )
        return other if self.fits(other).all() else usual


def _by_arrow(column: Column) -> Floats | None:
    """None unless every cell is a plain, finite number. Arrow reads those a hundred times faster than `_parse`."""
    with suppress(pa.ArrowInvalid):
        numbers = to_numpy(column.cast(pa.float64(), safe=False), np.nan)
        if not np.isinf(numbers).any():
            return numbers
    return None


def _without_spaces_and_gaps(column: Column) -> Column:
    """With null in place of a mark for a missing value."""
    import pyarrow.compute

    cells = pyarrow.compute.ascii_lower(pyarrow.compute.ascii_trim_whitespace(column))
    is_gap = pyarrow.compute.is_in(cells, strings(sorted(MISSING)))
    return pyarrow.compute.if_else(is_gap, pa.nulls(len(cells), cells.type), cells)


def _has_comma(column: Column) -> bool:
    content = Texts.from_arrow(column).content.tobytes()
    return b"," in content or "，".encode() in content


def _lone_digits(column: Column) -> Floats | None:
    """Flags and scales, which fill many wide tables, need no parser."""
    texts = Texts.from_arrow(column)
    if len(texts.content) != len(texts) or (texts.offsets[1:] == texts.offsets[:-1]).any():
        return None
    digits = texts.content - np.uint8(ord("0"))
    return digits.astype(float) if digits.max(initial=0) <= 9 else None


def _is_numeric(column: Column) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null
    return any(kind(column.type) for kind in kinds)


def _parse(text: str, mark: str) -> float:
    """NaN if the value is missing, and infinity if it is no number with this decimal mark."""
    if text in MISSING:
        return np.nan
    if text in ("false", "true"):
        return float(text == "true")
    if not _FORMS[mark].fullmatch(text):
        return np.inf
    number = float(re.sub(rf"[^\d{mark}e+-]", "", text).replace(",", "."))
    return number / 100 if text.endswith("%") else number
