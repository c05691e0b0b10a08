"""The best test at one node, from one pass over its sorted entries.

Impurity is measured by weight: rows x entropy, or rows x Gini index. Both follow from a sum over the classes, of
c log c or of c squared, which changes by one term when a row changes sides.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.kernels.compiler import borrowing, kernel
from fenlei.kernels.tree_entries import HALF, ROW, Bins
from fenlei.kernels.tree_nodes import TINY, ZERO, seek
from fenlei.kernels.tree_subsets import best_subset

GAIN, GAIN_RATIO, GINI = range(3)
START, END, CUT, MERIT, RATIO, GAP = range(6)  # what is noted of each column that can still be tested
TIE = 1e-9  # a row's share of a difference that is only rounding; of equal tests the first wins
MAX_MIN_LEAF = 25  # C4.5 wants a tenth of the rows per class on each side of a threshold, but never more than this
NEAR_AVERAGE = 1e-3


class Rules(NamedTuple):
    criterion: int
    min_leaf: float  # a weight
    max_weight: float  # of a row
    max_depth: int
    min_fraction: float  # see `divide`
    nominal: Bools  # which columns are categories
    many_valued: Bools  # those with so many values that C4.5 leaves them out of the average gain
    logs: Floats  # c log c for whole numbers


@borrowing
def _term(count: float, gini: bool, logs: Floats) -> float:
    if gini:
        return count * count
    whole = np.int64(count)
    if whole == count:
        return logs[np.uint64(whole)]
    return count * log2(count) if count > 0 else 0.0


@borrowing
def _impurity(size: float, terms: float, gini: bool, logs: Floats) -> float:
    return size - terms / size if gini else _term(size, gini, logs) - terms


@borrowing
def _bin_start(entries: Ints, start: int, stop: int, wanted: int) -> int:
    """Where a bin's entries begin. Most terms have few, so look near first."""
    reach = 1
    while start + reach < stop and entries[start + reach] < wanted << HALF:
        reach *= 4
    return seek(entries, start, start + reach if start + reach < stop else stop, wanted << HALF)


@borrowing
def _clear(side: Floats, entries: Ints, start: int, stop: int, labels: Ints) -> None:
    """Set the counts to zero, by the entries or by the classes, whichever are fewer."""
    if stop - start < len(side):
        for at in range(start, stop):
            side[labels[entries[at] & ROW]] = 0
    else:
        for label in range(len(side)):
            side[label] = 0


@borrowing
def _sweep(
    entries: Ints,
    start: int,
    stop: int,
    rising: bool,
    labels: Ints,
    weights: Floats,
    known: Floats,
    side: Floats,
    total: float,
    terms: float,
    least: float,
    gini: bool,
    logs: Floats,
) -> tuple[float, int, float, int]:
    """Move entries to one side, from either end. Zeros are never moved, so they need not be listed.

    Returns the least impurity, the last entry moved and the weight moved by then, and how many cuts were tried.
    """
    step, at, last = (1, start, stop - 1) if rising else (-1, stop - 1, start)
    slack = -step * TIE * total
    best, cut, cut_size, tried = np.inf, 0, 0.0, 0
    size, ours, theirs = 0.0, 0.0, terms
    for _ in range(stop - start):
        entry = entries[np.uint64(at)]
        label, weight = np.uint32(labels[entry & ROW]), weights[entry & ROW]
        moved = side[label]
        left = known[label] - moved
        side[label] = moved + weight
        ours += _term(moved + weight, gini, logs) - _term(moved, gini, logs)
        theirs += _term(left - weight, gini, logs) - _term(left, gini, logs)
        size += weight
        ends_bin = at == last or (entries[np.uint64(at + step)] ^ entry) > ROW
        if ends_bin and least <= size <= total - least:
            tried += 1
            cost = _impurity(size, ours, gini, logs) + _impurity(total - size, theirs, gini, logs)
            if cost < best + slack:
                best, cut, cut_size = cost, at, size
        at += step
    _clear(side, entries, start, stop, labels)
    return best, cut, cut_size, tried


@kernel
def _many_ways(
    entries: Ints, labels: Ints, weights: Floats, side: Floats, least: float, logs: Floats
) -> tuple[float, float]:
    """The entropy left by a branch for each value, and the sum of c log c over the branches' sizes."""
    terms, size, sizes, large, start = 0.0, 0.0, 0.0, 0, 0
    for at in range(len(entries)):
        side[labels[entries[at] & ROW]] += weights[entries[at] & ROW]
        size += weights[entries[at] & ROW]
        if at + 1 == len(entries) or (entries[at + 1] ^ entries[at]) > ROW:
            few = at - start < len(side)
            for other in range(at + 1 - start if few else len(side)):
                label = labels[entries[start + other] & ROW] if few else other
                terms += _term(side[label], False, logs)
                side[label] = 0
            sizes += _term(size, False, logs)
            if size >= least:
                large += 1
            size, start = 0.0, at + 1
    return sizes - terms if large >= 2 else np.inf, sizes


@kernel
def two_ways(entries: Ints, labels: Ints, weights: Floats, classes: int, least: float) -> tuple[float, Ints]:
    """The Gini impurity left by the best two sets of values, and the side of each value present."""
    count = 1
    for at in range(1, len(entries)):
        count += (entries[at] ^ entries[at - 1]) > ROW
    table, totals, value = np.zeros((count, classes), np.float64), np.zeros(classes, np.float64), 0
    for at in range(len(entries)):
        value += at > 0 and (entries[at] ^ entries[at - 1]) > ROW
        table[value, labels[entries[at] & ROW]] += weights[entries[at] & ROW]
        totals[labels[entries[at] & ROW]] += weights[entries[at] & ROW]
    sides = np.zeros(count, np.int32)
    return best_subset(table, totals, least, sides), sides


@kernel
def find_splits(
    entries: Ints, labels: Ints, weights: Floats, counts: Floats, bins: Bins, rules: Rules, found: Floats
) -> int:
    """Note each column's best test in `found`, leaving out columns that can never divide these rows again.

    MERIT is the impurity removed for each row, or -1 if no test is allowed here. GAP is how many of the column's
    values a threshold steps over. Returns how many columns were noted.
    """
    gini, c45, logs, min_leaf = rules.criterion == GINI, rules.criterion == GAIN_RATIO, rules.logs, rules.min_leaf
    values, columns, positives, gaps = bins
    nominal, known, side = rules.nominal, np.zeros(len(counts), np.float64), np.zeros(len(counts), np.float64)
    weight = all_terms = 0.0
    for label in range(len(counts)):
        known[label], weight = counts[label], weight + counts[label]
        all_terms += _term(counts[label], gini, logs)
    noted = end = ZERO
    while end < len(entries):
        start, column = end, columns[entries[end] >> HALF]
        stop = end = _bin_start(entries, start, len(entries), gaps[column])
        while end < len(entries) and entries[end] >> HALF == gaps[column]:
            end += 1
        zeros = end - start < len(labels)
        too_few = (stop - start) * rules.max_weight < min_leaf
        if too_few or (not zeros and (entries[start] ^ entries[stop - 1]) <= ROW):
            continue
        total, terms = weight, all_terms
        for at in range(stop, end):
            known[labels[entries[at] & ROW]] -= weights[entries[at] & ROW]
            total -= weights[entries[at] & ROW]
        if end > stop:
            terms = 0.0
            for count in known:
                terms += _term(count, gini, logs)
        found[noted, GAP] = 0
        best, threshold, sizes, penalty, least = np.inf, 0.0, 0.0, 0.0, min_leaf - TINY
        if nominal[column] and gini:
            best = two_ways(entries[start:stop], labels, weights, len(counts), least)[0]
        elif nominal[column]:
            best, sizes = _many_ways(entries[start:stop], labels, weights, side, least, logs)
        else:
            tenth = 0.1 * total / len(counts)
            if c45 and tenth > min_leaf:
                least = max(min(tenth, MAX_MIN_LEAF), min_leaf) - TINY
            middle = _bin_start(entries, start, stop, positives[column]) if zeros else stop
            cuts = 0
            for rising in (True, False):
                low, high = (start, middle) if rising else (middle, stop)
                if (high - low) * rules.max_weight < least:
                    continue
                cost, cut, size, tried = _sweep(
                    entries, low, high, rising, labels, weights, known, side, total, terms, least, gini, logs
                )
                cuts += tried
                if cost < best - TIE * total:
                    beyond = cut + 1 if rising else cut - 1
                    if low <= beyond < high:
                        far = entries[beyond] >> HALF
                        far_value = values[far]
                    else:  # the zeros come next
                        far = positives[column] if rising else positives[column] - 1
                        far_value = 0.0
                    threshold = _halfway(values[entries[cut] >> HALF], far_value)
                    found[noted, GAP] = abs((entries[cut] >> HALF) - far)
                    best, sizes = cost, _term(size, gini, logs) + _term(total - size, gini, logs)
            penalty = log2(float(cuts)) if c45 and cuts else 0.0  # the cost of naming one of them (Quinlan 1996)
        before = _impurity(total, terms, gini, logs)
        merit = (before - best - penalty) / weight
        # A test that gains nothing may open the way for one that does, unless the known rows are all of one class.
        allowed = best < np.inf and ((merit > TINY or nominal[column]) if c45 else before > TINY)
        found[noted, START], found[noted, END], found[noted, CUT] = start, end, threshold
        found[noted, MERIT] = max(merit, 0.0) if allowed else -1.0
        if c45 and allowed:  # the missing values count as one more branch
            split_information = _term(weight, gini, logs) - sizes - _term(weight - total, gini, logs)
            found[noted, RATIO] = merit * weight / split_information
        noted += 1
        if end > stop:
            for label in range(len(counts)):
                known[label] = counts[label]
    return noted


@borrowing
def _halfway(one: float, other: float) -> float:
    """Between neighbouring floats, the lower."""
    middle = one / 2 + other / 2
    return middle if middle < max(one, other) else min(one, other)


@kernel
def choose(found: Floats, entries: Ints, bins: Bins, rules: Rules) -> int:
    """The noted column to test, or -1. C4.5 takes the best ratio among those of at least average gain.

    Small nodes often have several perfect tests. CART takes the one with the widest gap, which holds up best.
    """
    min_merit, field, best, margin = 0.0, MERIT, -1.0, TIE
    if rules.criterion == GAIN_RATIO:
        total, count = 0.0, 0
        for at in range(len(found)):
            column = bins.columns[entries[int(found[at, START])] >> HALF]
            if found[at, MERIT] >= 0 and not rules.many_valued[column]:
                total, count = total + found[at, MERIT], count + 1
        if not count:
            return -1
        min_merit = max(total / count - NEAR_AVERAGE, 0.0)
        field, best, margin = RATIO, 0.0, TINY
    chosen = -1
    for at in range(len(found)):
        wider = rules.criterion == GINI and chosen >= 0 and found[at, GAP] > found[chosen, GAP]
        to_beat = best - margin if wider else best + margin
        if found[at, MERIT] >= min_merit and found[at, field] > to_beat:
            chosen, best = at, found[at, field]
    return chosen
