"""What growing and pruning share: a table of nodes, and the division of a node's rows among its branches."""

from typing import cast

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.kernels.compiler import inline, kernel

# A growing node is a row of floats, so that one array grows as the tree does. Its children are the WIDTH rows from
# FIRST. CODE is the value that leads to it from a many-way split. The classes' weights follow from COUNTS on.
COLUMN, THRESHOLD, FIRST, WIDTH, CODE, ESTIMATE, HEIGHT, COUNTS = range(8)
UNKNOWN = -1  # the branch of a row whose value is missing
TINY = 1e-6  # a weight that is no more than rounding
ZERO = cast(int, np.int64(0))  # Numba compiles a function again for an argument that starts as a plain 0
_GOLDEN = 0.6180339887498949


@inline
def seek(ordered: Array, low: int, high: int, wanted: float) -> int:
    """The first place in low:high whose value is at least `wanted`, or `high`."""
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def enlarged(table: Floats, rows: int) -> Floats:
    """The table, or a copy of it with room for this many rows."""
    if rows <= len(table):
        return table
    larger = np.zeros((2 * rows, table.shape[1]), np.float64)
    for row in range(len(table)):
        for field in range(table.shape[1]):
            larger[row, field] = table[row, field]
    return larger


@kernel
def weight_and_errors(counts: Floats) -> tuple[float, float]:
    """Of a leaf that answers with its commonest class."""
    total = most = 0.0
    for count in counts:
        total += count
        most = count if count > most else most
    return total, total - most


@kernel
def divide(
    rows: Ints, weights: Floats, branches: Ints, sizes: Floats, min_fraction: float
) -> tuple[Ints, Ints, Ints, Floats]:
    """The branches' bounds, each row's place within its branch, and the rows and weights of all the branches.

    A row whose branch is unknown joins every branch, at the front, in proportion to `sizes`, to which the known
    rows are added first. If its pieces would average less than `min_fraction`, it goes whole to one branch
    instead, and `branches` says which: otherwise the pieces multiply without bound.
    """
    width, shared, total = len(sizes), 0, 0.0
    bounds, limits = np.zeros(width + 1, np.int32), np.zeros(width, np.float64)
    for at in range(len(rows)):
        if branches[at] != UNKNOWN:
            sizes[branches[at]] += weights[at]
    for branch in range(width):
        total += sizes[branch] + 1e-100
        limits[branch] = total
    for at in range(len(rows)):
        if branches[at] == UNKNOWN and weights[at] < min_fraction * width:
            draw = at * _GOLDEN - int(at * _GOLDEN)  # evenly spread between 0 and 1, with no seed
            branches[at] = seek(limits, ZERO, width - 1, draw * total)
        shared += branches[at] == UNKNOWN
    places, piece = np.empty(len(rows), np.int32), 0
    for at in range(len(rows)):
        if branches[at] == UNKNOWN:
            places[at] = piece
            piece += 1
        else:
            places[at] = shared + bounds[branches[at] + 1]
            bounds[branches[at] + 1] += 1
    for branch in range(width):
        bounds[branch + 1] += bounds[branch] + shared
    out_rows, out_weights = np.empty(bounds[width], np.int32), np.empty(bounds[width], np.float64)
    for at in range(len(rows)):
        if branches[at] != UNKNOWN:
            place = bounds[branches[at]] + places[at]
            out_rows[place], out_weights[place] = rows[at], weights[at]
            continue
        for branch in range(width):
            place = bounds[branch] + places[at]
            out_rows[place], out_weights[place] = rows[at], weights[at] * (sizes[branch] + 1e-100) / total
    return bounds, places, out_rows, out_weights
