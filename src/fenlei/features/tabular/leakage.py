"""Columns that give the label away, such as one that is filled in after the class is known."""

from dataclasses import replace

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.notes.labels import COLUMN_LEAKS_CLASS
from fenlei.core.protocols import Shards
from fenlei.features.schema.columns import Columns
from fenlei.features.tabular.attributes import category_counts
from fenlei.features.tabular.moments import Moments
from fenlei.kernels.sparse import column_counts

MIN_ROWS = 12
SLIPS = 0.01  # as a share of the rows outside the commonest class, so that a rare class does not flatter every column
ROWS_A_VALUE = 3  # with fewer, values are pure by chance


def leakage_notes(shards: Shards[Examples], columns: Columns) -> list[Message]:
    """A gap counts as a value of its own: that a cell was filled in at all can be what tells."""
    if not columns.attributes or (rows := shards.sum(len)) < MIN_ROWS:
        return []
    shards = shards.view(lambda examples: replace(examples, weights=None))
    sizes = shards.sum(lambda examples: column_counts(examples.labels))
    if sizes.sum() != rows:
        return []

    def tells(table: Ints) -> bool:
        """Of a table of values x classes."""
        table = np.vstack([table, sizes - table.sum(axis=0)])
        wrong, values = rows - table.max(axis=1).sum(), table.any(axis=1).sum()
        return bool(wrong <= SLIPS * (rows - sizes.max()) and rows >= ROWS_A_VALUE * values)

    names = [name for name, table in zip(columns.categories, category_counts(shards), strict=True) if tells(table)]
    moments = shards.sum(Moments.by_class)
    for name, *ranges in zip(columns.numbers, moments.counts.T, moments.lows.T, moments.highs.T, strict=True):
        if tells(_by_range(*ranges)):
            names.append(name)
    return [COLUMN_LEAKS_CLASS(column=name) for name in names]


def _by_range(counts: Floats, lows: Floats, highs: Floats) -> Floats:
    """Stretches of a number x classes, where classes whose ranges overlap share a stretch."""
    order = np.argsort(lows)
    stretches = np.cumsum(np.append(0, np.maximum.accumulate(highs[order])[:-1] < lows[order][1:]))
    table = np.zeros((stretches[-1] + 1, len(counts)))
    table[stretches, order] = counts[order]
    return table
