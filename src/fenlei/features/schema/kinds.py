"""What a column holds, judged by its name and by rows spread over the first batch."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from fenlei.core.cells import Column, Texts, distinct, from_numpy, is_list, is_text, to_numpy
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.personal_ids import is_personal_id
from fenlei.features.tabular.dates import is_date
from fenlei.features.tabular.numbers import MISSING, is_number, plain

Kind = Literal["number", "category", "text", "identifier", "empty"]

SAMPLE = 2000
UNIQUE = 0.9  # distinct values a row, from which a column only names its rows
NUMERIC_SHARE = 0.8  # above this, a word in the column is a mistake to report and not a category
RECURRING = 0.75  # distinct values a row, up to which they recur as labels do
MIN_ROWS = 5
FEW_VALUES = 12
TEXT_BYTES = 24
MIN_PHONE_DIGITS = 7
_ID_NAME = re.compile(
    r"(.*[ _.-])?(r?id|no|key|uuid|zip|zipcode|postcode)\.?|(row[ _.-]?)?(index|number)|unnamed: ?\d+|#|"
    r"|.*(编号|序号|单号|账号|学号|工号|号码|证号|邮编)"
)
_PHONE_NAME = re.compile(r"phone|mobile|\btel\b|电话|電話|手机|手機|联系方式|卡号|qq")
_PERSONAL = re.compile(r"((full|customer|client|patient|passenger)[ _.-]?)?name|(.*[ _.-])?address|.*(姓名|地址|住址)")


def kind_of(name: str, column: Column) -> Kind:
    if pa.types.is_dictionary(column.type):
        return "category"
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return "identifier"
    size = mean_bytes(column)
    if size >= 2 * TEXT_BYTES and heading(name) in TEXT_NAMES:
        return "text"
    if size < TEXT_BYTES and _holds_fractions(column):
        return "number"
    values = _sample(column, SAMPLE if size < 200 else SAMPLE // 40)
    if not values:
        return "empty"
    filled = values.total()
    unique = filled >= MIN_ROWS and len(values) > UNIQUE * filled and _stays_unique(column)
    as_names: Kind = "identifier" if unique else "category"
    if _share(values, is_date) >= NUMERIC_SHARE:
        return "number"
    named_as_id = _ID_NAME.fullmatch(heading(name)) or re.search(r"[a-z]I[Dd]$|[\u4e00-\u9fff](?i:id)$", name)
    if _holds_numbers(values):
        whole = not any(is_number(value) and not value.isdecimal() for value in values)
        if whole and (named_as_id or any(re.match(r"0\d", value) for value in values)):
            return as_names
        if whole and _holds_personal_numbers(name, values):
            return as_names
        serial = _share(values, lambda value: len(value) >= 11) >= NUMERIC_SHARE
        return "identifier" if whole and unique and (serial or _is_counter(list(values), len(column))) else "number"
    if heading(name) in TEXT_NAMES:
        return "text"
    prose = _are_words(values) and _mean_bytes(values) >= TEXT_BYTES and len(values) > filled / 3
    return "text" if prose and not named_as_id and not _PERSONAL.fullmatch(heading(name)) else as_names


def varies(column: Column) -> bool:
    """Whether its rows differ as texts do. A form's fixed title does not."""
    values = _sample(column, SAMPLE // 10)
    return bool(values) and (values.total() < MIN_ROWS or len(values) > min(values.total() / 5, FEW_VALUES))


def is_wordy(column: Column) -> bool:
    """Whether it holds varied words, however few a cell."""
    return is_text(column) and _are_words(_sample(column, SAMPLE // 10)) and varies(column)


def mean_bytes(column: Column) -> float:
    return float(np.ptp(Texts.from_arrow(column).offsets)) / max(len(column), 1) if is_text(column) else 0.0


def could_be_labels(column: Column) -> bool:
    """Whether it has two values or more, which recur, and are neither dates nor quantities."""
    values = _sample(column, SAMPLE)
    if is_list(column):
        return len(values) > 1
    if not 2 <= len(values) <= RECURRING * values.total() or _share(values, is_date) >= NUMERIC_SHARE:
        return False
    if not _holds_numbers(values):
        return True
    codes = all(re.fullmatch(r"-?\d{1,3}(\.0+)?", value) for value in values)
    return codes and np.ptp([float(value) for value in values]) < 2 * len(values)


def are_ids(ids: Sequence[str]) -> bool:
    """Whether nearly every row has an id of its own. A few rows may have been entered twice."""
    return len(set(ids) - {""}) >= UNIQUE * len(ids)


def holds_dates(column: Column) -> bool:
    if not is_text(column) and not pa.types.is_dictionary(column.type):
        return bool(pa.types.is_date(column.type) or pa.types.is_timestamp(column.type))
    return _share(_sample(column, 5), is_date) > 0.5


def _are_words(values: Counter[str]) -> bool:
    return _share(values, lambda value: bool(re.search(r"[^\W\d] |[^\x00-\x7f]", value))) > 0.5


def _mean_bytes(values: Counter[str]) -> float:
    return sum(len(value.encode()) * count for value, count in values.items()) / values.total()


def _sample(column: Column, size: int) -> Counter[str]:
    """How often each value occurs, in order of appearance; from the whole column if the sample is all gaps."""
    codes, cells = distinct(_spread_rows(column, size))
    values: Counter[str] = Counter()
    for cell, count in zip(cells, np.bincount(codes[codes >= 0], minlength=len(cells)).tolist(), strict=True):
        if count and plain(cell) not in MISSING:
            values[cell.strip()] += count
    return values if values or len(codes) == len(column) else _sample(column, len(column))


def _spread_rows(column: Column, size: int) -> Column:
    step = _step(len(column), size)
    return column.take(from_numpy(np.arange(0, len(column), step))) if step > 1 else column


def _holds_fractions(column: Column) -> bool:
    """Measurements have many different values, which need not each be judged."""
    try:
        numbers = to_numpy(_spread_rows(column, SAMPLE).cast(pa.float64()), 0)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return False
    return bool(np.isfinite(numbers).all() and (numbers % 1).any())


def _step(rows: int, size: int) -> int:
    """Odd, so that two alternating kinds of row both show."""
    return rows // size | 1 if rows > size else 1


def _share(values: Counter[str], holds: Callable[[str], bool]) -> float:
    return sum(count for value, count in values.items() if holds(value)) / max(values.total(), 1)


def _stays_unique(column: Column) -> bool:
    """A sample of a category with very many values shows few of them twice."""
    codes, cells = distinct(column)
    counts = np.bincount(codes[codes >= 0])
    gaps = sum(counts[code] for code in np.flatnonzero(counts > 1)[:1000] if plain(cells[code]) in MISSING)
    return bool(len(cells) > UNIQUE * (counts.sum() - gaps))


def _holds_numbers(values: Counter[str]) -> bool:
    """0, 1, 2 and 3+ are categories. Many different numbers with a word or two among them are numbers."""
    words = [count for value, count in values.items() if not is_number(value)]
    if words and len(values) <= FEW_VALUES and min(words) >= max(3, values.total() / 100):
        return False
    return sum(words) <= (1 - NUMERIC_SHARE) * values.total() + 1e-9 or len(words) <= 2 < len(values) - FEW_VALUES


def _holds_personal_numbers(name: str, values: Counter[str]) -> bool:
    """As quantities they would mean nothing, and a model would keep them as thresholds and means."""
    long = Counter({value: count for value, count in values.items() if len(value) >= MIN_PHONE_DIGITS})
    if long.total() < NUMERIC_SHARE * values.total():
        return False
    return bool(_PHONE_NAME.search(heading(name))) or _share(long, is_personal_id) >= NUMERIC_SHARE


def _is_counter(values: list[str], rows: int) -> bool:
    """Row numbers: from 0 or 1 in order, or a long unbroken run in any order."""
    if not all(value.isdecimal() and len(value) < 20 for value in values):
        return False
    numbers = list(map(int, values))
    in_order = {later - earlier for earlier, later in pairwise(numbers)} == {_step(rows, SAMPLE)}
    unbroken = max(numbers) - min(numbers) + 1 == len(numbers) == rows
    return (min(numbers) <= 1 and (in_order or (unbroken and rows >= 20))) or (rows >= 100 and (in_order or unbroken))
