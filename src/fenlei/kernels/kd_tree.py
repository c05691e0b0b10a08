"""Exact nearest neighbours among dense points, which are kept in the leaves of a k-d tree (Bentley 1975).

A squared distance is the sum of the columns' squared differences, each cut off at its column's `cap`.
"""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import borrowing, kernel
from fenlei.kernels.lanes import prefetch

LEAF_ROWS = 256
PROBES = 32  # the rows of a node that choose its split
ROWS_AHEAD = 8


class Leaves(NamedTuple):
    cells: Floats  # for each leaf, the columns that vary in it, one after another
    starts: Ints  # of each leaf's cells
    bounds: Ints  # of each leaf's rows
    lows: Floats  # leaves x columns
    highs: Floats
    lows_by_column: Floats  # the same, transposed
    highs_by_column: Floats


@kernel
def _widest_column(points: Floats, caps: Floats, rows: Ints) -> tuple[int, float]:
    """The column in which a few of the rows differ most, and their mean in it."""
    spreads, means = np.zeros(len(caps), np.float32), np.zeros(len(caps), np.float32)
    step = len(rows) // (PROBES + 1)
    for probe in range(PROBES):
        one, other = points[rows[probe * step]], points[rows[(probe + 1) * step]]
        for column in range(len(caps)):
            spreads[column] += min((one[column] - other[column]) ** 2, caps[column])
            means[column] += one[column] / PROBES
    widest = np.argmax(spreads)
    return int(widest), means[widest]


@kernel
def _partition(values: Floats, cut: float, rows: Ints) -> int:
    """Move the rows whose value is under the cut to the front, and count them."""
    count = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[count] = rows[count], row
        count += values[row] < cut
    return count


@kernel
def sort_into_leaves(points: Floats, caps: Floats, order: Ints, begins_leaf: Ints) -> None:
    """Rearrange `order`, the numbers of the points, and mark where each leaf begins in it."""
    nodes = [(0, len(order))]
    while nodes:
        start, end = nodes.pop()
        begins_leaf[start] = True
        if end - start > LEAF_ROWS:
            rows = order[start:end]
            column, cut = _widest_column(points, caps, rows)
            below = _partition(points[:, column], cut, rows)
            if min(below, len(rows) - below) < len(rows) // (4 * PROBES):  # the rows are nearly all equal
                below = len(rows) // 2
            nodes.append((start + below, end))
            nodes.append((start, start + below))


@kernel
def write_leaves(points: Floats, order: Ints, bounds: Ints, boxes: tuple[Floats, Floats], cells: Floats) -> None:
    """Write each leaf's lowest and highest values (leaves x columns), and then each column that varies in it."""
    end, (all_lows, all_highs) = 0, boxes
    for leaf in range(len(bounds) - 1):
        rows, lows, highs = order[bounds[leaf] : bounds[leaf + 1]], all_lows[leaf], all_highs[leaf]
        lows[:], highs[:] = np.inf, -np.inf
        for at in range(len(rows)):
            prefetch(points, rows[min(at + ROWS_AHEAD, len(rows) - 1)] * len(lows))
            point = points[rows[at]]
            for column in range(len(lows)):
                lows[column], highs[column] = min(lows[column], point[column]), max(highs[column], point[column])
        for column in range(len(lows)):
            if lows[column] < highs[column]:
                for at in range(len(rows)):
                    cells[np.uint64(end + at)] = points[np.uint64(rows[at]), column]
                end += len(rows)


@borrowing
def _box_distances(query: Floats, caps: Floats, lows: Floats, highs: Floats, squares: Floats) -> None:
    """From a query to the box around each leaf. No point in the leaf can be nearer."""
    squares[:] = 0
    for column in range(len(caps)):
        value, cap = query[column], caps[column]
        for leaf in range(len(squares)):
            gap = max(lows[column, leaf] - value, value - highs[column, leaf], np.float32(0))
            squares[leaf] += min(gap * gap, cap)


@borrowing
def _distances(query: Floats, caps: Floats, lows: Floats, highs: Floats, cells: Floats, squares: Floats) -> None:
    """From a query to the points of one leaf, whose cells come first in `cells`."""
    shared, start = np.float32(0), 0
    squares[:] = 0
    for column in range(len(caps)):
        value, cap = query[column], caps[column]
        if lows[column] < highs[column]:
            for at in range(len(squares)):
                gap = cells[np.uint64(start + at)] - value
                squares[at] += min(gap * gap, cap)
            start += len(squares)
        else:
            shared += min((lows[column] - value) ** 2, cap)
    for at in range(len(squares)):
        squares[at] += shared


@borrowing
def _keep_nearest(found: Floats, first: int, rows: Ints, squares: Floats) -> None:
    """Merge the distances of the rows from `first` on into a query's nearest so far."""
    for offset in range(len(found)):
        at = len(squares) - 1
        if found[offset] < squares[at]:
            while at > 0 and squares[at - 1] > found[offset]:
                rows[at], squares[at] = rows[at - 1], squares[at - 1]
                at -= 1
            rows[at], squares[at] = first + offset, found[offset]


@kernel
def search(queries: Floats, caps: Floats, leaves: Leaves, first: int, rows: Ints, squares: Floats) -> None:
    """Merge a tree's points, numbered from `first`, into each query's nearest `rows` and their squared distances.

    A query begins with its nearest leaf, which rules most others out. Each leaf is then read once for all the queries.
    """
    cells, starts, bounds, lows, highs, lows_by_column, highs_by_column = leaves
    to_boxes, found = np.empty((len(queries), len(bounds) - 1), np.float32), np.empty(LEAF_ROWS, np.float32)

    def visit(query: int, leaf: int) -> None:
        size = bounds[leaf + 1] - bounds[leaf]
        _distances(queries[query], caps, lows[leaf], highs[leaf], cells[starts[leaf] :], found[:size])
        _keep_nearest(found[:size], first + bounds[leaf], rows[query], squares[query])
        to_boxes[query, leaf] = np.inf

    for query in range(len(queries)):
        _box_distances(queries[query], caps, lows_by_column, highs_by_column, to_boxes[query])
        visit(query, int(np.argmin(to_boxes[query])))
    for leaf in range(len(bounds) - 1):
        for query in range(len(queries)):
            if to_boxes[query, leaf] < squares[query, -1]:
                visit(query, leaf)
