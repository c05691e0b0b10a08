"""The best two-way test on one column of a forest's node, by the Gini index, with nothing sorted.

A number's bins are counted in up to 64 buckets, laid over the range that the node's own rows span, so the buckets get
finer as the tree gets deeper. Each value of a category is a bucket. Bucket 0 holds the missing values.

A test's score is the sum over both sides of (sum of squared class weights) / weight: the higher, the purer.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.kernels.compiler import borrowing
from fenlei.kernels.ensemble_walk import MISSING, signed

BUCKETS = 64  # the bits of the integer that says which are filled
NO_TEST = -1.0  # in place of a score
UNREAD = -1


class Workspace(NamedTuple):
    """The first four hold a value for each row of the node."""

    classes: Array  # numbered among those that the node has
    weights: Ints
    bins: Array  # in the column that is being tried
    flags: Array  # words x rows
    varying_flags: Ints  # of each word, the bits in which the rows differ; UNREAD until a flag in it is drawn
    totals: Ints  # of each class
    starts: Ints  # where each class's rows start, and then where the last one's stop
    left: Ints  # of each class
    histogram: Ints  # buckets x classes, flat; all zero between uses
    order: Ints  # of the filled buckets
    keys: Floats  # by which a category's buckets are put in order
    places: Ints  # 1 for a category's filled buckets; all zero between uses


@borrowing
def gather(column: Array, step: int, rows: Array, bins: Array) -> tuple[int, int, bool]:
    """Copy the rows' bins. Returns the lowest and highest that are known, and whether any is missing."""
    for at in range(len(rows)):
        bins[at] = column[np.uint64(rows[at] * step)]
    lowest, lowest_known, highest = np.uint16(0xFFFF), np.uint16(0xFFFF), np.uint16(0)
    for at in range(len(rows)):
        lowest, highest = min(lowest, bins[at]), max(highest, bins[at])
        lowest_known = min(lowest_known, np.uint16(bins[at] - 1))  # a missing value wraps round to the top
    return signed(lowest_known) + 1, signed(highest), lowest == MISSING


@borrowing
def _sweep(work: Workspace, filled: int, classes: int, total: int, min_leaf: int) -> tuple[float, int]:
    """The best score of a cut in the order of the buckets, and how many buckets lie to its left."""
    histogram, order, totals, left = work.histogram, work.order, work.totals, work.left
    best, cut, size = NO_TEST, 0, 0.0
    if classes == 2:  # most nodes, and worth keeping in registers
        first = second = 0.0
        for at in range(filled - 1):
            first += histogram[np.uint64(2 * order[at])]
            second += histogram[np.uint64(2 * order[at] + 1)]
            left_squares = first**2 + second**2
            right_squares = (totals[0] - first) ** 2 + (totals[1] - second) ** 2
            score = _score(left_squares, right_squares, first + second, total, min_leaf)
            cut = at + 1 if score > best else cut
            best = max(best, score)
        return best, cut
    for label in range(classes):
        left[label] = 0
    for at in range(filled - 1):
        left_squares = right_squares = 0.0
        for label in range(classes):
            weight = histogram[np.uint64(order[at] * classes + label)]
            left[label] += weight
            size += weight
            left_squares += float(left[label]) ** 2
            right_squares += float(totals[label] - left[label]) ** 2
        score = _score(left_squares, right_squares, size, total, min_leaf)
        cut = at + 1 if score > best else cut
        best = max(best, score)
    return best, cut


@borrowing
def _score(left_squares: float, right_squares: float, size: float, total: int, min_leaf: int) -> float:
    rest = total - size
    score = (left_squares * rest + right_squares * size) / (size * rest)
    return score if min(size, rest) >= min_leaf else NO_TEST


@borrowing
def _clear(work: Workspace, filled: int, classes: int) -> None:
    histogram, order = work.histogram, work.order
    for label in range(classes):
        for at in range(filled):
            histogram[np.uint64(order[at] * classes + label)] = 0


@borrowing
def split_number(
    work: Workspace, rows: int, classes: int, total: int, min_leaf: int, low: int, high: int, any_missing: bool
) -> tuple[float, int]:
    """The best score, and its test in the form of `ensemble_walk`. The threshold is the end of a bucket."""
    histogram, order, bins, labels, weights = work.histogram, work.order, work.bins, work.classes, work.weights
    shift = max(64 - leading_zeros(high - low) - 6, 0)
    if (high - low) >> shift == BUCKETS - 1:  # bucket 0 is taken
        shift += 1
    before = low - (1 << shift)
    mask = np.uint64(0)
    for at in range(rows):
        bin_ = signed(bins[at])
        bucket = (bin_ - before) >> shift if bin_ != MISSING else 0
        histogram[np.uint64(bucket * classes + labels[at])] += weights[at]
        mask |= np.uint64(1) << np.uint64(bucket)
    filled = 0
    while mask:
        order[filled] = trailing_zeros(mask)
        mask &= mask - np.uint64(1)
        filled += 1
    best, cut = _sweep(work, filled, classes, total, min_leaf)
    last_bucket, missing_right = order[max(cut - 1, 0)], 0
    if any_missing:  # they went left; try them on the right
        for at in range(filled - 1):
            order[at] = order[at + 1]
        order[filled - 1] = 0
        score, cut = _sweep(work, filled, classes, total, min_leaf)
        if score > best + 1e-9 and cut < filled - 1:
            best, last_bucket, missing_right = score, order[cut - 1], 1
    _clear(work, filled, classes)
    last_bin = before + ((last_bucket + 1) << shift) - 1 if last_bucket else MISSING
    return best, 2 * last_bin + missing_right


@borrowing
def gather_flags(word: Array, rows: Array, flags: Array) -> int:
    """Copy the rows' flags, 32 columns at once. Returns the bits in which the rows differ."""
    for at in range(len(rows)):
        flags[at] = word[rows[at]]
    varying = np.uint32(0)
    for at in range(len(rows)):
        varying = np.uint32(varying | (flags[at] ^ flags[0]))
    return signed(varying)


@borrowing
def split_flag(work: Workspace, word: int, bit: int, classes: int, total: int, min_leaf: int) -> float:
    """The score of a column with just two values, such as a one-hot one. It needs no histogram."""
    left_squares = right_squares = size = 0.0
    for label in range(classes):
        start, stop = work.starts[label], work.starts[label + 1]
        flags, weights = work.flags[word, start:stop], work.weights[start:stop]
        left = np.int32(0)
        for at in range(len(flags)):
            is_set = np.int32(flags[at] >> np.uint32(bit) & 1)
            left = np.int32(left + weights[at] * (1 - is_set))  # branch-free
        size += left
        left_squares += float(left) ** 2
        right_squares += float(work.totals[label] - left) ** 2
    return _score(left_squares, right_squares, size, total, min_leaf)


@borrowing
def split_category(
    work: Workspace, rows: int, classes: int, total: int, min_leaf: int, by_class: int
) -> tuple[float, int, int]:
    """The best score, how many of the bins in `work.order` go left, and how many it holds.

    The values are put in order of one class's share, which is exact with two classes (Breiman et al. 1984).
    """
    histogram, order, keys, places = work.histogram, work.order, work.keys, work.places
    bins, labels, weights = work.bins, work.classes, work.weights
    filled = np.uint64(0)
    for at in range(rows):
        bin_ = bins[at]
        histogram[np.uint64(bin_ * classes + labels[at])] += weights[at]
        order[filled] = bin_
        filled += np.uint64(1 - places[bin_])  # branch-free: a bin that is already listed is overwritten
        places[bin_] = 1
    count = signed(filled)
    for at in range(count):
        bin_, size = order[at], 0
        places[bin_] = 0
        for label in range(classes):
            size += histogram[np.uint64(bin_ * classes + label)]
        # Ties go by bin, so that the order of the rows does not matter.
        keys[bin_] = histogram[bin_ * classes + by_class] / size + 1e-12 * bin_
    _sort(order, count, keys)
    best, cut = _sweep(work, count, classes, total, min_leaf)
    _clear(work, count, classes)
    return best, cut, count


@borrowing
def _sort(order: Ints, count: int, keys: Floats) -> None:
    """Shell's sort, which for a few values is an insertion sort."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, count):
            moved, place = order[at], at
            while place >= gap and keys[np.uint32(order[place - gap])] > keys[np.uint32(moved)]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = moved
        gap //= 3
