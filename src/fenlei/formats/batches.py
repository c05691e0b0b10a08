"""Records of a bounded size."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fenlei.core.cells import Texts, from_numpy, is_text, whole
from fenlei.core.notes.problems import CELL_TOO_LARGE
from fenlei.core.records import BATCH_BYTES, MAX_DOCUMENT_BYTES, Records

T = TypeVar("T")


def runs(items: Iterable[T], cost: Callable[[T], int], limit: float) -> Iterator[list[T]]:
    """Consecutive items, cut wherever their cost reaches `limit`. The cuts depend on the items alone."""
    run, total = [], 0
    for item in items:
        run.append(item)
        total += cost(item)
        if total >= limit:
            yield run
            run, total = [], 0
    if run:
        yield run


def batches(records: Records) -> Iterator[Records]:
    """A table that was read whole, in runs of about BATCH_BYTES. One empty run if it has no rows."""
    step = max(1, BATCH_BYTES * len(records) // max(records.table.nbytes, 1))
    for start in range(0, max(len(records), 1), step):
        lines = None if records.lines is None else records.lines[start : start + step]
        yield replace(records, table=records.table.slice(start, step), first=records.first + start, lines=lines)


def without_long_cells(records: Records) -> Records:
    """A cell past the limit is emptied, and its row gets a problem."""
    table, problems = records.table, dict(records.problems)
    if table.nbytes <= MAX_DOCUMENT_BYTES:
        return records
    for at, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if not is_text(cells):
            continue
        too_long = np.diff(Texts.from_arrow(cells).offsets) > MAX_DOCUMENT_BYTES
        if too_long.any():
            kept_rows = from_numpy(np.arange(len(cells)), valid=~too_long)
            table = table.set_column(at, name, whole(cells).take(kept_rows))
            why = CELL_TOO_LARGE(column=name, megabytes=MAX_DOCUMENT_BYTES >> 20)
            problems |= dict.fromkeys(np.flatnonzero(too_long).tolist(), why)
    return replace(records, table=table, problems=problems)
