"""Sparse rows against dense weights, sixteen classes at a time.

A block of weights is a flat array: term t's lanes start at `t * LANES`, and the bias is one more term.
"""

import numpy as np

from fenlei.core.arrays import Floats, Ints, Rows
from fenlei.kernels.compiler import borrowing, kernel
from fenlei.kernels.lanes import LANES, add_scaled, load, prefetch, store, times, zeros

RUN = 16  # the entries of a row that fill a cache line


@borrowing
def _dot(rows: Rows, row: int, upcoming: int, block: Floats, out: Floats) -> None:
    """Meanwhile the entries of the row that comes next are fetched, from `upcoming` on."""
    starts, ends, indices, values = rows
    even, odd = zeros(), zeros()  # two sums, so that each addition need not wait for the one before
    start, end = starts[row], ends[row]
    rest = end - (end - start) % RUN
    prefetch(indices, upcoming)
    prefetch(values, upcoming)
    for first in range(start, rest, RUN):
        prefetch(indices, upcoming + first - start + RUN)
        prefetch(values, upcoming + first - start + RUN)
        for offset in range(RUN):
            entry = np.uint64(first + offset)
            even, odd = odd, add_scaled(even, values[entry], load(block, indices[entry] * LANES))
    for at in range(np.uint64(rest), np.uint64(end)):
        even, odd = odd, add_scaled(even, values[at], load(block, indices[at] * LANES))
    store(out, 0, add_scaled(even, np.float32(1), odd))


@borrowing
def _add_row(rows: Rows, row: int, upcoming: int, steps: Floats, rates: Floats, block: Floats) -> None:
    """The row's own weights are in the cache by now, so those of the next row are fetched meanwhile."""
    starts, ends, indices, values = rows
    step = load(steps, 0)
    ahead = np.uint64(min(upcoming - starts[row], len(indices) - ends[row]))  # wraps around if it is negative
    for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
        place = indices[at] * LANES
        prefetch(block, indices[at + ahead] * LANES)
        value = values[at] * rates[np.uint64(indices[at])] if len(rates) else values[at]
        store(block, place, add_scaled(load(block, place), value, step))


@kernel
def multiply(rows: Rows, block: Floats, scores: Floats, first: int) -> None:
    """Write the block's scores to the columns of `scores` from `first` on."""
    starts, ends, _, _ = rows
    sums, bias = np.empty(LANES, np.float32), len(block) - LANES
    for row in range(len(starts)):
        _dot(rows, row, ends[row], block, sums)
        for lane in range(min(LANES, scores.shape[1] - first)):
            scores[row, first + lane] = sums[lane] + block[bias + lane]


@kernel
def descend(
    rows: Rows,
    labels: Rows,
    ridges: Floats,
    squares: Floats,
    rates: Floats,
    order: Ints,
    first: int,
    lanes: int,
    bias_square: float,
    damping: float,
    duals: Floats,
    block: Floats,
) -> float:
    """One pass of dual coordinate descent on the squared hinge (Hsieh et al. 2008).

    The lanes are the classes from `first` on, each against the rest. A row's ridge is 1 / 2C, and `squares` are
    the rows' squared lengths. `damping` is above 1 when other shards' updates will be added to these (CoCoA+).
    `rates`, unless empty, divide each term's penalty, and `squares` must then be weighted by them.
    Returns the sum of the squared projected gradients, which is 0 at the optimum.
    """
    starts = rows[0]
    label_starts, label_ends, classes, _ = labels
    sums, signs, steps = np.empty(LANES, np.float32), np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    bias, violation = len(block) - LANES, 0.0
    for turn in range(len(order)):
        row, upcoming = order[turn], starts[order[min(turn + 1, len(order) - 1)]]
        _dot(rows, row, upcoming, block, sums)
        for lane in range(LANES):
            signs[lane], steps[lane] = -1, 0
        for at in range(label_starts[row], label_ends[row]):
            if 0 <= classes[at] - first < LANES:
                signs[classes[at] - first] = 1
        curvature, moved = np.float32(damping * (squares[row] + bias_square) + ridges[row]), np.float32(0)
        for lane in range(lanes):
            dual = duals[row, lane]
            gradient = signs[lane] * (sums[lane] + block[bias + lane]) - np.float32(1) + ridges[row] * dual
            change = max(-dual, -gradient / curvature)
            duals[row, lane], steps[lane] = dual + change, damping * change * signs[lane]
            moved += change * change
        if moved > 0:
            violation += float(moved * curvature * curvature)
            _add_row(rows, row, upcoming, steps, rates, block)
            store(block, bias, add_scaled(load(block, bias), np.float32(bias_square), load(steps, 0)))
    return violation


@kernel
def fill(floors: Floats, factors: Floats, by_term: Floats, block: Floats) -> None:
    """block[term, lane] = floors[lane] + factors[lane] x by_term[term]"""
    for term in range(len(by_term)):
        store(block, term * LANES, add_scaled(load(floors, 0), by_term[term], load(factors, 0)))


@kernel
def add_weights(weights: Floats, offset: np.float32, shares: Floats, sums: Floats) -> None:
    for term in range(len(weights) // LANES):
        share = shares[term]
        for lane in range(LANES):
            at = np.uint64(term * LANES + lane)
            sums[at] += (weights[at] - offset) * share


@kernel
def weighted_squares(rows: Rows, rates: Floats, squares: Floats) -> None:
    """Write each row's sum of value x value x the term's rate."""
    starts, ends, indices, values = rows
    for row in range(len(starts)):
        even = odd = np.float32(0)
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            even, odd = odd, even + values[at] * values[at] * rates[np.uint64(indices[at])]
        squares[row] = even + odd


@kernel
def largest_weights(block: Floats, largest: Floats) -> None:
    """Raise each term's entry in `largest` to the size of its largest weight in the block."""
    bits, largest_bits = block.view(np.int32), largest.view(np.int32)  # sizes compare as their bits do, and faster
    for term in range(len(largest)):
        size = largest_bits[term]
        for lane in range(LANES):
            size = max(size, np.int32(bits[np.uint64(term * LANES + lane)] & 0x7FFFFFFF))
        largest_bits[term] = size


@kernel
def squared_norms(block: Floats, penalties: Floats) -> Floats:
    """Each lane's sum of weight x weight x the term's penalty."""
    sums, total = np.empty(LANES, np.float32), zeros()
    for term in range(len(penalties)):
        weights = load(block, term * LANES)
        total = add_scaled(total, penalties[term], times(weights, weights))
    store(sums, 0, total)
    return sums


@kernel
def scale(block: Floats, by_term: Floats, by_lane: Floats) -> None:
    for term in range(len(by_term)):
        scaled = add_scaled(zeros(), by_term[term], load(block, term * LANES))
        store(block, term * LANES, times(scaled, load(by_lane, 0)))


@kernel
def scatter(table: Rows, first: int, block: Floats) -> None:
    """Add the rows of a classes x terms table, from `first` on, to the lanes of a block."""
    starts, ends, indices, values = table
    for lane in range(min(LANES, len(starts) - first)):
        for at in range(starts[first + lane], ends[first + lane]):
            block[np.uint64(indices[at] * LANES + lane)] += values[at]


@kernel
def prune(block: Floats, share: float, terms: Ints) -> tuple[Ints, Ints, Floats]:
    """A block as CSR, lanes x `terms`, keeping the weights that are at cutoffs this share of their lane's largest."""
    cutoffs = np.zeros(LANES, np.float32)
    bounds = np.zeros(LANES + 2, np.int64)
    for term in range(len(terms)):
        for lane in range(LANES):
            size = abs(block[np.uint64(term * LANES + lane)]) * np.float32(share)
            cutoffs[lane] = size if size > cutoffs[lane] else cutoffs[lane]
    for term in range(len(terms)):
        for lane in range(LANES):
            bounds[lane + 2] += abs(block[np.uint64(term * LANES + lane)]) > cutoffs[lane]
    for lane in range(LANES):
        bounds[lane + 2] += bounds[lane + 1]
    indices = np.empty(bounds[LANES + 1], np.int32)
    values = np.empty(len(indices), np.float32)
    for term in range(len(terms)):
        for lane in range(LANES):
            weight = block[np.uint64(term * LANES + lane)]
            if abs(weight) > cutoffs[lane]:
                indices[bounds[lane + 1]], values[bounds[lane + 1]] = terms[term], weight
                bounds[lane + 1] += 1
    return bounds[:-1], indices, values
