"""What a column holds, judged by its name and its first rows."""

import re
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from fenlei.core.cells import Column, distinct
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.features.numbers import MISSING, is_number, plain

Kind = Literal["number", "category", "text", "identifier", "empty"]

SAMPLE = 2000  # rows, spread over the first batch
NUMERIC_SHARE = 0.8  # above this, a word in the column is a mistake to report and not a category
TEXT_BYTES = 24
_ID_NAME = re.compile(r"(.*[ _.-])?(r?id|no|key|index|uuid)\.?|.*(编号|序号|单号|账号|学号|工号|号码)|unnamed: ?\d+|#|")


def kind_of(name: str, column: Column) -> Kind:
    if pa.types.is_dictionary(column.type):
        return "category"
    codes, cells = distinct(column[:: max(1, len(column) // SAMPLE)] if len(column) >= 2 * SAMPLE else column)
    counts = np.bincount(codes[codes >= 0], minlength=len(cells)).tolist()
    values = {cell.strip(): count for cell, count in zip(cells, counts, strict=True) if plain(cell) not in MISSING}
    filled = sum(values.values())
    if not filled:
        return "empty" if len(distinct(column)[1]) <= len(cells) else "number"
    unique = len(values) > 0.9 * filled and filled >= 5
    named_as_id = bool(_ID_NAME.fullmatch(heading(name)) or re.search(r"[a-z\u4e00-\u9fff]I[Dd]$", name))
    if sum(count for value, count in values.items() if is_number(value)) >= NUMERIC_SHARE * filled:
        if all(value.isascii() and value.isdigit() and len(value) < 100 for value in values):
            if named_as_id or any(len(value) > 1 and value[0] == "0" for value in values):
                return "identifier" if unique else "category"
            if unique and (min(map(len, values)) >= 11 or _is_counter(list(map(int, values)))):
                return "identifier"
        return "number"
    size = sum(len(value.encode()) * count for value, count in values.items()) / filled
    wordy = sum(" " in value or not value.isascii() for value in values) > len(values) / 2
    dated = sum(bool(re.match(r"\d{4}\D\d\d?\D\d", value)) for value in values) > len(values) / 2
    if heading(name) in TEXT_NAMES or (wordy and not dated and size >= TEXT_BYTES and len(values) > filled / 3):
        return "text"
    return "identifier" if unique else "category"


def _is_counter(numbers: list[int]) -> bool:
    """Row numbers: in order, they climb evenly from 0 or 1."""
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return (len(steps) == 1 and numbers[0] in (0, 1)) or (
        len(numbers) >= 20 and max(numbers) - min(numbers) + 1 == len(numbers)
    )
