"""Rows of totals or units in a table, and the signatures and remarks below it. They are not records."""

import re

import numpy as np
import pyarrow.compute

from fenlei.core.cells import Column, Texts, as_text, is_text, strings, to_flags
from fenlei.core.headings import heading
from fenlei.core.records import Records
from fenlei.features.schema.kinds import MIN_ROWS, kind_of
from fenlei.features.tabular.numbers import MISSING, is_number
from fenlei.formats.layout import SAMPLE_ROWS

FOOTER_ROWS = 8
LONGEST_UNIT = 12  # characters
LEADING_COLUMNS = 3  # the word for a subtotal stands in one of these
LONGEST_VALUE = 200  # bytes a cell; a column of longer ones is not searched

_COUNT = r"(共|n ?= ?)? *[\d,.]+ *(条|件|个|人|元|项|笔|例|行|rows?|records?|items?)?"
_TOTAL = re.compile(
    r"(((grand|overall) ?)?totals?|sum|summe|gesamt|(合|总|總|共|累) *(计|計)|汇总|匯總|总(条|件)?数|总和)"
    rf" *+(\(.*\))?:? *+({_COUNT})?"
)
_STATISTIC = re.compile(r"(all|overall|average|mean|median|count|min|max|平均值?|均值|最大值|最小值|计数|占比):?")
_SUBTOTAL = re.compile(r"(?i)(sub-?total|小 *[计計]| 汇总| total)[:：]? *$")
_SIGNATURE = re.compile(r"(制表人?|(填表|填报|审核|复核|审批|导出|打印|统计)(人|时间|日期|单位)|(数据|资料)来源) *:")
_NOTE = re.compile(r"(注|备注|说明|来源|notes?|source) *\d*:")
_REMARK = re.compile(r"\*|.{1,8}:")
_AMOUNT = re.compile(_COUNT)


def find_totals(records: Records) -> list[int]:
    """In a single column, each row is a text."""
    if records.table.num_columns < 2:
        return []
    rows = sorted({*_units(records), *_footer(records), *_subtotals(records)})
    return rows if len(rows) < len(records) else []


def _units(records: Records) -> list[int]:
    """A first row with short words over columns of numbers, such as kg and $, and nothing else."""
    if records.first != 1 or len(records) < MIN_ROWS:
        return []
    units = {place: unit for place, cell in enumerate(records.cells(0)) if (unit := heading(cell)) not in MISSING}
    if not units or any(len(unit) > LONGEST_UNIT or is_number(unit) for unit in units.values()):
        return []
    below = records.table.slice(1, SAMPLE_ROWS)
    return [0] if all(kind_of("value", below.column(place)) == "number" for place in units) else []


def _footer(records: Records) -> range:
    """The last rows, from the first total or signature that nothing but more such rows and remarks follow."""
    first = len(records)
    for row in reversed(range(max(len(records) - FOOTER_ROWS, 0), len(records))):
        cells = records.cells(row)
        words = {place: word for place, cell in enumerate(cells) if not _is_amount(word := heading(cell))}
        if not words:
            break
        place, word = next(iter(words.items()))
        names_amounts = len(words) == 1 and not _recurs(records, place, cells[place])
        is_statistic = _STATISTIC.fullmatch(word) and len(records) > FOOTER_ROWS
        if (names_amounts and (_TOTAL.fullmatch(word) or is_statistic)) or _SIGNATURE.match(word):
            first = row
        elif _NOTE.match(word) and len(_filled(cells)) == 1 and is_number(records.cells(0)[place]):
            first = row  # under a column of numbers, it can be no text
        elif not (_REMARK.match(word) or (names_amounts and _STATISTIC.fullmatch(word))):
            break
    return range(first, len(records))


def _subtotals(records: Records) -> list[int]:
    """A text can end in `total` too, but a subtotal stands alone or after a value of its column, with only amounts."""
    found = []
    for cells in records.table.columns[:LEADING_COLUMNS]:
        if not is_text(cells) or cells.nbytes > LONGEST_VALUE * len(cells):
            continue
        if not _may_name_a_total(cells):
            continue
        rows = np.flatnonzero(to_flags(pyarrow.compute.match_substring_regex(cells, _SUBTOTAL.pattern))).tolist()
        values = set(cells.to_pylist()) if rows else set()
        for row in rows:
            cell = cells[row].as_py().strip()
            group = _SUBTOTAL.sub("", cell).strip()
            if not group or group in values:
                lead, *rest = _filled(records.cells(row))
                if lead == cell and all(map(_is_amount, rest)) and (rest or not group):
                    found.append(row)
    return found


def _may_name_a_total(cells: Column) -> bool:
    """It spares a column of numbers the pattern, which would take as long as reading the file."""
    content = Texts.from_arrow(cells).content.tobytes()
    return b"t" in content or b"T" in content or not content.isascii()


def _recurs(records: Records, place: int, cell: str) -> bool:
    """Whether a word is a value of its column, as `total` is beside `partial`."""
    return int(to_flags(pyarrow.compute.is_in(as_text(records.table.column(place)), strings([cell]))).sum()) > 1


def _is_amount(cell: str) -> bool:
    return cell in MISSING or is_number(cell) or bool(_AMOUNT.fullmatch(cell)) or cell.startswith("#")


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]
