"""Columns that give the label away, such as one that is filled in after the class is known."""

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.features import Examples
from fenlei.core.protocols import Shards
from fenlei.features.attributes import category_counts
from fenlei.features.columns import Columns

FEWEST_ROWS = 12
PURITY = 0.995
ROWS_A_VALUE = 3  # with fewer, values are pure by chance


def giveaways(shards: Shards[Examples], columns: Columns) -> list[str]:
    if not columns.attributes or (rows := shards.sum(len)) < FEWEST_ROWS:
        return []
    names = [
        name
        for name, table in zip(columns.categories, category_counts(shards), strict=True)
        if table.max(axis=1).sum() >= PURITY * max(rows, table.sum()) and rows >= ROWS_A_VALUE * len(table)
    ]
    for name, (lows, negated_highs) in zip(columns.numbers, np.fmin.reduce(list(shards.each(_ranges))), strict=True):
        order = np.argsort(lows)
        if (-negated_highs[order][:-1] < lows[order][1:]).all():
            names.append(name)
    return [
        f"Column {name!r} alone gives every row's class. If it is not known beforehand, drop it with --ignore."
        for name in names
    ]


def _ranges(examples: Examples) -> Floats:
    """Numbers x (least, negated greatest) x classes."""
    classes, numbers = examples.labels.first(), examples.features.numbers
    ranges = np.empty((numbers.shape[1], 2, examples.labels.width))
    for label in range(examples.labels.width):
        own = numbers[classes == label]
        ranges[:, 0, label], ranges[:, 1, label] = (
            np.fmin.reduce(own, initial=np.nan),
            -np.fmax.reduce(own, initial=np.nan),
        )
    return ranges
