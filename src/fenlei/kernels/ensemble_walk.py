"""Turn cells into bins, and send rows of bins down many two-way trees.

A split is four integers. Its children are other splits, which come after it, or leaves, written `~leaf`. Its test is
`2 * last bin that goes left + whether a missing value goes right` for a number, and `~start` for a category, whose
bins that go right are the set bits of the subsets from word `start` on.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Rows
from fenlei.kernels.compiler import borrowing, kernel

COLUMN, TEST, LEFT, RIGHT = range(4)
MISSING = 0  # the bin of a missing value
WORD = 32  # bits in a word of a subset
BLOCK = 256  # rows that move down a tree together
signed = cast(Callable[[Any], int], np.int64)  # in Numba, `int` leaves an unsigned integer unsigned


@kernel
def find_bins(cells: Floats, edges: Floats, bounds: Ints, bins: Array) -> None:
    """A cell's bin is 1, and 1 more for each of its column's edges that lies below it."""
    values, places = np.empty(BLOCK, np.float64), np.empty(BLOCK, np.int64)
    for start in range(0, len(cells), BLOCK):
        count = min(BLOCK, len(cells) - start)
        for column in range(cells.shape[1]):
            first, remaining = bounds[column], bounds[column + 1] - bounds[column]
            for row in range(count):
                values[row], places[row] = cells[np.uint64(start + row), column], first
            # A binary search, a step at a time for the whole block, so that no step waits for the one before.
            while remaining:
                half = (remaining + 1) // 2
                for row in range(count):
                    below = edges[np.uint64(places[row] + half - 1)] < values[row]
                    places[row] += half & -signed(below)  # branch-free
                remaining -= half
            for row in range(count):
                known = values[row] == values[row]
                bins[np.uint64(start + row), column] = 1 + places[row] - first if known else MISSING


@borrowing
def goes_right(test: int, bin_: int, subsets: Array, any_categories: bool) -> int:
    """1 or 0. Branch-free: both kinds of test are worked out, since the processor cannot guess which comes next."""
    by_number = signed(bin_ > test >> 1) | (signed(bin_ == MISSING) & test)
    if not any_categories:
        return int(by_number)
    is_category = test >> 63  # all ones, or none
    word = subsets[np.uint64((~test + (bin_ >> 5)) & is_category)]
    by_category = signed(word) >> (bin_ & 31) & 1
    return int((by_category & is_category) | (by_number & ~is_category))


@borrowing
def _step(
    fields: Ints, subsets: Array, any_categories: bool, bins: Array, rows: Array, nodes: Ints, count: int
) -> None:
    """Move some rows one level down. `fields` are the splits, flat."""
    for at in range(count):
        split = 4 * signed(np.uint32(nodes[at]))
        bin_ = signed(bins[rows[at], np.uint32(fields[np.uint64(split + COLUMN)])])
        side = goes_right(signed(fields[np.uint64(split + TEST)]), bin_, subsets, any_categories)
        nodes[at] = fields[np.uint64(split + LEFT + side)]


@kernel
def add_leaves(roots: Ints, splits: Ints, subsets: Array, leaves: Rows, bins: Array, skip: Bools, sums: Floats) -> None:
    """Add to `sums` (rows x classes) the values of the leaves that the rows reach.

    `skip` (trees x rows) says which trees to leave out for each row, unless it is empty. A block of rows
    moves a level at a time, with no branch to guess, so the processor waits for many splits at once.
    """
    starts, ends, classes, values = leaves
    rows, nodes, reached = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    fields, skipping = splits.ravel(), len(skip) > 0
    for tree in range(len(roots)):
        for start in range(0, len(bins), BLOCK):
            block, count = bins[start : start + BLOCK], 0
            for row in range(len(block)):
                rows[count], nodes[count], reached[row] = row, roots[tree], roots[tree]
                count += not (skipping and skip[tree, start + row])
            while count and roots[tree] >= 0:
                if len(subsets):
                    _step(fields, subsets, True, block, rows, nodes, count)
                else:
                    _step(fields, subsets, False, block, rows, nodes, count)
                moving = np.uint64(0)
                for at in range(count):  # branch-free: a row that has reached its leaf is overwritten
                    row, child = rows[at], nodes[at]
                    rows[moving], nodes[moving], reached[row] = row, child, child
                    moving += np.uint64(child >= 0)
                count = signed(moving)
            for row in range(len(block)):
                if skipping and skip[tree, start + row]:
                    continue
                leaf = np.uint32(~reached[row])
                for entry in range(np.uint64(starts[leaf]), np.uint64(ends[leaf])):
                    sums[np.uint64(start + row), np.uint32(classes[entry])] += values[entry]


@borrowing
def _value(node: int, split_values: Floats, leaf_values: Floats) -> float:
    return float(split_values[node] if node >= 0 else leaf_values[~node])


@kernel
def node_values(splits: Ints, left_shares: Floats, leaves: Rows, label: int) -> tuple[Floats, Floats]:
    """For one class, each split's mean value over the training rows that reached it, and each leaf's value."""
    starts, ends, classes, entries = leaves
    leaf_values = np.zeros(len(starts), np.float32)
    for leaf in range(len(starts)):
        for entry in range(starts[leaf], ends[leaf]):
            if classes[entry] == label:
                leaf_values[leaf] = entries[entry]
    values = np.empty(len(splits), np.float32)
    for node in range(len(splits) - 1, -1, -1):
        left, right = _value(splits[node, LEFT], values, leaf_values), _value(splits[node, RIGHT], values, leaf_values)
        values[node] = right + left_shares[node] * (left - right)
    return values, leaf_values


@kernel
def add_contributions(
    roots: Ints,
    splits: Ints,
    subsets: Array,
    split_values: Floats,
    leaf_values: Floats,
    bins: Array,
    skip: Bools,
    by_residual: bool,
    by_column: Floats,
) -> None:
    """Credit each step's change of value to the column that it tested (Saabas 2014), over all trees and rows.

    With `by_residual`, a step counts by how far the value was from 1. Steps towards a node's commonest class then earn
    nothing unless they tell its rows from the others.
    """
    for tree in range(len(roots)):
        for row in range(len(bins)):
            if len(skip) and skip[tree, row]:
                continue
            node = roots[tree]
            while node >= 0:
                column = splits[node, COLUMN]
                side = goes_right(signed(splits[node, TEST]), signed(bins[row, column]), subsets, len(subsets) > 0)
                child = splits[node, LEFT + side]
                step = _value(child, split_values, leaf_values) - split_values[node]
                by_column[column] += step * (1 - split_values[node]) if by_residual else step
                node = child


@kernel
def renumber(splits: Ints, first_split: int, first_word: int, first_leaf: int) -> None:
    """Make room for other trees' splits, subsets and leaves before these."""
    for node in range(len(splits)):
        splits[node, TEST] -= first_word if splits[node, TEST] < 0 else 0
        for side in (LEFT, RIGHT):
            splits[node, side] += first_split if splits[node, side] >= 0 else -first_leaf


@kernel
def drop_edges(splits: Ints, bounds: Ints, used: Bools) -> Ints:
    """Mark the edges at which some split cuts, and number the thresholds by those alone. Returns their bounds."""
    for node in range(len(splits)):
        last_left = splits[node, TEST] >> 1
        if last_left > MISSING:
            used[bounds[splits[node, COLUMN]] + last_left - 1] = True
    used_before = np.zeros(len(used) + 1, np.int64)
    for edge in range(len(used)):
        used_before[edge + 1] = used_before[edge] + used[edge]
    for node in range(len(splits)):
        first, last_left = bounds[splits[node, COLUMN]], splits[node, TEST] >> 1
        if last_left > MISSING:
            splits[node, TEST] = 2 * (used_before[first + last_left] - used_before[first]) + (splits[node, TEST] & 1)
    return used_before[bounds]
