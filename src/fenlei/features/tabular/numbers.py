"""Numbers as people type them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Bools, Floats
from fenlei.core.cells import Column, Texts, distinct, is_text, to_numpy
from fenlei.core.errors import InputError

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "—", "/", "无", "未知", "缺失"})
_FORMS = {
    mark: re.compile(rf"[+-]?(([1-9]\d{{0,2}}([{group} ']\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?%?")
    for mark, group in (".,", ",.")
}


def plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().replace("−", "-").strip().strip("¥$€£ ").replace(" %", "%")


def is_number(cell: str) -> bool:
    return any(form.fullmatch(plain(cell)) for form in _FORMS.values())


def read_numbers(column: Column, place: Callable[[int], str], decimal: str | None = None) -> Floats:
    """The column as float64, with NaN where a value is missing. `place` names a row's cell for a message."""
    if is_text(column) and (digits := _lone_digits(column)) is not None:
        return digits
    if _is_numeric(column) or (is_text(column) and decimal != ","):
        with suppress(pa.ArrowInvalid):
            numbers = to_numpy(column.cast(pa.float64(), safe=False), np.nan)
            if not np.isinf(numbers).any():
                return numbers
    codes, cells = distinct(column)
    texts = [plain(cell) for cell in cells]
    point, comma = (np.array([_parse(text, mark) for text in texts], float) for mark in ".,")

    def refuse(bad: Bools, why: str) -> None:
        if len(rows := np.flatnonzero(np.append(bad, False)[codes])):
            raise InputError(f"{place(int(rows[0]))}: {cells[codes[rows[0]]]!r} {why}")

    refuse(np.isinf(point) & np.isinf(comma), "is not a number. Correct it, or leave it blank if it is unknown.")
    if decimal is None and not np.isinf(point).any() and not np.isinf(comma).any():
        unclear = (point != comma) & np.array(["," in text for text in texts], bool)
        refuse(unclear, "could have a decimal comma or a thousands comma. Say which mark is decimal with --decimal.")
    numbers = comma if decimal == "," or (decimal is None and np.isinf(point).any()) else point
    refuse(np.isinf(numbers), "has another decimal mark than the rest of its column. Use one mark throughout.")
    return np.append(numbers, np.nan)[codes]


def _lone_digits(column: Column) -> Floats | None:
    """Flags and scales, which fill many wide tables, need no parser."""
    texts = Texts.from_arrow(column)
    if (np.diff(texts.offsets) != 1).any():
        return None
    digits = texts.data[texts.offsets[0] : texts.offsets[-1]] - np.uint8(ord("0"))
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
