"""The two sets of a category's values that leave the least Gini impurity (Breiman et al. 1984)."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel
from fenlei.kernels.tree_nodes import TINY

MAX_TO_TRY_ALL = 12  # values; 2,047 subsets
MAX_AXES = 16
MAX_REFINEMENTS = 8


@kernel
def best_subset(table: Floats, totals: Floats, least: float, sides: Ints) -> float:
    """The impurity left, by weight, for a table of values x classes. Writes each value's side, 0 or 1.

    With two classes the best subset is a run of the values in order of one class's share. With more, every
    subset of a few values is tried. Many values are put in order of each class's share in turn, and then along
    the line between the two sides found, for as long as that helps (Chou 1991).
    """
    count, classes = table.shape
    side, direction, keys = np.zeros(classes, np.float64), np.zeros(classes, np.float64), np.zeros(count, np.float64)
    order, axes, present = np.empty(count, np.int32), np.empty(classes, np.int32), 0
    _argsort(totals, axes)
    best, tie = np.inf, 0.0
    for total in totals:
        tie += 1e-9 * total
        if total > TINY:
            present += 1
    if present > 2 and count <= MAX_TO_TRY_ALL:
        for step in range(1, 1 << (count - 1)):  # a Gray code moves one value at a time
            subset, value = step ^ (step >> 1), 0
            while not step >> value & 1:
                value += 1
            sign = 1.0 if subset >> value & 1 else -1.0
            cost = _move(table[value], sign, side, totals, least)
            if cost < best - tie:
                best = cost
                for value in range(count):
                    sides[value] = subset >> value & 1
        return best
    first_rounds = 1 if present <= 2 else min(present, MAX_AXES)
    refinements = 0 if present <= 2 else MAX_REFINEMENTS
    for turn in range(first_rounds + refinements):
        if turn < first_rounds:
            for label in range(classes):
                direction[label] = label == axes[classes - 1 - turn]
        else:
            _between(table, sides, direction)
        for value in range(count):
            size = along = 0.0
            for label in range(classes):
                size += table[value, label]
                along += table[value, label] * direction[label]
            keys[value] = along / size
        _argsort(keys, order)
        for label in range(classes):
            side[label] = 0
        cut = -1
        for at in range(count - 1):
            cost = _move(table[order[at]], 1.0, side, totals, least)
            # Where nothing is gained, halve the values: peeling them off one by one would take quadratic time.
            if cost < best + (tie if turn == 0 and 2 * at < count else -tie):
                best, cut = cost, at
        if cut >= 0:
            for at in range(count):
                sides[order[at]] = at > cut
        elif turn >= first_rounds or (turn == first_rounds - 1 and best == np.inf):
            break  # refining no longer helps, or there is nothing to refine
    return best


@kernel
def _move(counts: Floats, sign: float, side: Floats, totals: Floats, least: float) -> float:
    """Move a value's rows into or out of one side, and give the impurity of both sides."""
    size = rest = ours = theirs = 0.0
    for label in range(len(side)):
        side[label] += sign * counts[label]
        other = totals[label] - side[label]
        size, rest = size + side[label], rest + other
        ours, theirs = ours + side[label] ** 2, theirs + other**2
    return size + rest - ours / size - theirs / rest if size >= least and rest >= least else np.inf


@kernel
def _between(table: Floats, sides: Ints, direction: Floats) -> None:
    """The classes' shares on one side, less those on the other."""
    sizes = np.zeros(2, np.float64)
    for value in range(len(table)):
        for label in range(len(direction)):
            sizes[sides[value]] += table[value, label]
    for label in range(len(direction)):
        direction[label] = 0
        for value in range(len(table)):
            share = table[value, label] / sizes[sides[value]]
            direction[label] += share if sides[value] else -share


@kernel
def _argsort(keys: Floats, order: Ints) -> None:
    """Shell's sort: NumPy's argsort takes longer to compile than all the rest of this file."""
    for at in range(len(keys)):
        order[at] = at
    gap = len(keys)
    while gap > 1:
        gap = gap * 5 // 11 | 1
        for at in range(gap, len(keys)):
            moved, place = order[at], at
            while place >= gap and keys[order[place - gap]] > keys[moved]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = moved
