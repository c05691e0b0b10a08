"""A table as a tree grows on it: one list of entries, sorted once by column and value, with no zeros in it.

An entry is a bin in its high half and a row in its low half. A bin is one value of one column, and each column
ends with a bin for its missing values. Numbers, categories and sparse terms all take this form.
"""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel

HALF = 32
ROW = (1 << HALF) - 1


class Bins(NamedTuple):
    values: Floats  # of each bin
    columns: Ints  # of each bin
    positives: Ints  # each column's first bin above zero
    gaps: Ints  # each column's last bin, for missing values


@kernel
def count_filled(cells: Floats, row_step: int, column_step: int, first: int, stop: int, counts: Ints) -> None:
    """How many cells of each column are not zero, in some rows."""
    for row in range(first, stop):
        for column in range(len(counts)):
            counts[column] += cells[np.uint64(row * row_step + column * column_step)] != 0


@kernel
def collect_filled(
    cells: Floats, row_step: int, column_step: int, first: int, stop: int, ends: Ints, rows: Ints, values: Floats
) -> None:
    """Write those cells' rows and values, each column's from its place in `ends`."""
    for row in range(first, stop):
        for column in range(len(ends)):
            value = cells[np.uint64(row * row_step + column * column_step)]
            if value != 0:
                rows[ends[column]], values[ends[column]] = row, value
                ends[column] += 1


@kernel
def number_bins(bounds: Ints, values: Floats, entries: Ints, bins: Bins, lengths: Ints) -> int:
    """Turn rows into entries, given each column's values in rising order with NaN last. Returns the bins used."""
    used = 0
    for column in range(len(bounds) - 1):
        bins.positives[column], previous = used, 0.0
        for at in range(bounds[column], bounds[column + 1]):
            value = values[at]
            lengths[entries[at]] += 1
            if value != value:
                entries[at] |= used << HALF
                continue
            if value != previous:
                bins.values[used], bins.columns[used], previous = value, column, value
                if value < 0:
                    bins.positives[column] += 1
                used += 1
            entries[at] |= (used - 1) << HALF
        bins.values[used], bins.columns[used], bins.gaps[column] = np.nan, column, used
        used += 1
    return used
