"""Rows that hold no record: blank ones, totals, and the header again where files were joined."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute

from fenlei.core.arrays import Bools
from fenlei.core.cells import Texts, as_text, strings, to_flags
from fenlei.core.messages import listed
from fenlei.core.notes.reading import ROW_WITH_CELL, TOTALS_PASSED_OVER
from fenlei.core.records import Records
from fenlei.formats.layout import Layout

WIDEST_SPACE_LEAD = "\u3000".encode()[0]


def without_blank_rows(records: Records, layout: Layout) -> Records:
    """In a single column a blank row stays: it is an empty text, and its answer keeps the others in line."""
    if len(layout.names) == 1 or records.lines is None:
        return records
    dropped = _rows_where(records.table, [_is_blank] * len(layout.names))
    if layout.header:
        dropped |= _rows_where(records.table, [_reads(cell) for cell in layout.header])
    return _without(records, np.flatnonzero(dropped).tolist())


def without_totals(records: Records, rows: list[int]) -> Records:
    """With a note that names those rows."""
    if not rows or records.lines is None:
        return records
    firsts = (next(cell for cell in map(str.strip, records.cells(row)) if cell)[:20] for row in rows)
    lines = [records.lines[row] for row in rows]
    places = (ROW_WITH_CELL(row=int(line), cell=first) for line, first in zip(lines, firsts, strict=True))
    note = TOTALS_PASSED_OVER(source=records.source, rows=listed(places))
    return replace(_without(records, rows), notes=(*records.notes, note))


def _without(records: Records, rows: list[int]) -> Records:
    if not rows:
        return records
    kept = np.delete(np.arange(len(records)), rows)
    return replace(records.take(kept), original=records.original, lines=np.asarray(records.lines)[kept])


def _rows_where(table: Any, tests: Sequence[Any]) -> Bools:
    found = np.ones(len(table), bool)
    for cells, test in zip(table.itercolumns(), tests, strict=False):
        if not found.any():
            break
        found &= test(as_text(cells))
    return found


def _is_blank(cells: Any) -> Bools:
    texts = Texts.from_arrow(cells)
    if np.diff(texts.offsets).all():  # the first bytes mostly settle it, in a tenth of the pattern's time
        leads = texts.data[texts.offsets[:-1]]
        if (((leads > ord(" ")) & (leads < 0x80)) | (leads > WIDEST_SPACE_LEAD)).all():
            return np.zeros(len(texts), bool)
    return ~to_flags(pyarrow.compute.match_substring_regex(cells, r"[^\s\p{Z}]"))


def _reads(name: str) -> Any:
    return lambda cells: to_flags(pyarrow.compute.is_in(cells, strings([name, "\ufeff" + name])))
