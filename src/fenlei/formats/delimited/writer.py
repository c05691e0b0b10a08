"""CSV and TSV that Excel opens rightly: UTF-8 with a byte-order mark, and no text that it would run.

Cells are quoted and joined a column at a time. Predicting a million headlines takes 1.8 s this way, and 2.8 s with
`csv.writer`. Arrow's own writer would put quotes around every text.
"""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, from_numpy, scalar, strings, to_flags
from fenlei.core.messages import Message
from fenlei.core.notes.reading import FORMULAS_GUARDED
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.answers import content, joined
from fenlei.formats.delimited.formulas import FormulaGuard
from fenlei.formats.delimited.reader import TextTable
from fenlei.formats.layout import Layout
from fenlei.formats.streams import created
from fenlei.formats.tabulation import tabulated


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> list[Message]:
    guard = FormulaGuard()
    with tabulated(results, write_options, path.parent) as table, created(path) as file:
        original = table.original if isinstance(table.original, TextTable) else None
        separator = _separator(suffix, original)
        layout = original.layout if original else Layout([])
        typed_header = layout.header or []
        header = [*typed_header, *table.schema.names[len(typed_header) :]]
        blank_row = separator * (len(header) - 1) + "\r\n"
        line = layout.start + 1
        file.write(codecs.BOM_UTF8)
        for row in [*layout.titles, header]:
            file.write(_line(row, separator, guard).encode())
        typed_totals = original.totals if original else {}
        totals = {
            at: _line(row + [""] * (len(header) - len(row)), separator, guard) for at, row in typed_totals.items()
        }
        for batch in table:
            columns = [
                _cells(cells, separator, guard, between_labels=write_options.separator) for cells in batch.table.columns
            ]
            rows = joined(joined(*columns, between=separator), "\r\n")
            if original and batch.lines is not None and len(batch.lines):
                rows = _with_blank_rows(rows, batch.lines, first=line, blank=blank_row, totals=totals)
                line += len(rows)
            file.write(content(rows))
        file.writelines(totals.get(at, blank_row).encode() for at in range(line, max(totals, default=0) + 1))
    return [FORMULAS_GUARDED] if guard.used else []


def _line(row: Sequence[str], separator: str, guard: FormulaGuard) -> str:
    return separator.join(_cells(strings(row), separator, guard).to_pylist()) + "\r\n"


def _separator(suffix: str, original: TextTable | None) -> str:
    if suffix != ".csv":
        return "\t"
    return ";" if original and original.separator == ";" else ","


def _cells(column: Any, separator: str, guard: FormulaGuard, *, between_labels: str = "") -> Any:
    cells = as_text(column, between_labels).cast(pa.large_string()).fill_null(scalar(""))
    if pa.types.is_primitive(column.type):
        return cells
    cells = guard(cells)
    # Excel splits at semicolons in much of Europe, whatever the file holds.
    special = pyarrow.compute.match_substring_regex(cells, '["\t\r\n]' if separator == "\t" else '[",;\t\r\n]')
    if not to_flags(special).any():
        return cells
    quoted = joined('"', pyarrow.compute.replace_substring(cells, '"', '""'), '"')
    return pyarrow.compute.if_else(special, quoted, cells)


def _with_blank_rows(rows: Any, lines: range | Ints, *, first: int, blank: str, totals: dict[int, str]) -> Any:
    """With the blank rows and the totals that the input had between them."""
    if lines[-1] - first + 1 == len(rows):
        return rows
    picks = np.full(lines[-1] - first + 1, -1)
    picks[np.asarray(lines) - first] = np.arange(len(rows))
    between = [at for at in totals if first <= at <= lines[-1]]
    picks[np.array(between, int) - first] = len(rows) + np.arange(len(between))
    rows = pa.concat_arrays([rows, strings([totals[at] for at in between])])
    return rows.take(from_numpy(picks, picks >= 0)).fill_null(scalar(blank))
