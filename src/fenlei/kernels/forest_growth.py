"""Grow one tree of a forest, in the form of `ensemble_walk`.

The grower of single trees keeps every column in order at every node, since it tries them all. A forest's node tries
only a few, so here only the rows are divided, and each column that is drawn is read afresh.
"""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.kernels.compiler import allocation_free, borrowing
from fenlei.kernels.ensemble_walk import COLUMN, LEFT, MISSING, RIGHT, TEST, WORD, goes_right, signed
from fenlei.kernels.forest_splits import (
    NO_TEST,
    UNREAD,
    Workspace,
    gather,
    gather_flags,
    split_category,
    split_flag,
    split_number,
)

START, STOP, DEPTH, PARENT, SIDE, CONSTANTS = range(6)  # of a waiting node; CONSTANTS is one field for each group
GROUPS = 2  # a table's attributes and a text's terms are drawn apart, so that the many do not drown the few
MAX_ROWS_BY_ROW = 1024
FLAG_TEST = 2  # bin 1 goes left


class Table(NamedTuple):
    by_row: Array  # the bins, flat
    by_column: Array  # the same, transposed
    labels: Ints  # of each row
    levels: Ints  # how many bins each column has if it is a category, or else 0
    flag_numbers: Ints  # each column's place among the flags, which are numbers with only bins 1 and 2; or -1
    flags: Array  # words x rows, with a bit for each flag that is set in bin 2


class Rules(NamedTuple):
    groups: Ints  # the bounds of the groups of columns
    tries: Ints  # how many columns of each group to try at a node
    min_leaf: int
    max_depth: int


class Sample(NamedTuple):
    """What the tree is grown on. The grower changes all but `draws`."""

    draws: Ints  # how often each row of the table was drawn
    rows: Array  # those that were, in order of class
    spare: Array  # as long as `rows`
    columns: Ints  # all of them. In each group, those known to be constant at the current node come first
    labels: Ints  # the classes that the current node has
    subset: Array  # of the best test so far
    stack: Ints
    random: Array  # one word of state


class Tree(NamedTuple):
    """Room for the largest tree that could be grown. The leaves 0 to classes - 1 are the pure ones, and not listed."""

    splits: Ints
    left_shares: Floats
    subsets: Array
    leaf_lengths: Ints
    leaf_classes: Ints
    leaf_shares: Floats


@borrowing
def _random_below(state: Array, limit: int) -> int:
    """From the high half of a linear congruential generator, with Knuth's multiplier."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return signed((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@borrowing
def _count_classes(table: Table, sample: Sample, rows: Array, work: Workspace) -> tuple[int, int]:
    """Note the rows' classes and weights. Returns the number of classes and the total weight."""
    classes, total, previous = 0, 0, -1
    for at in range(len(rows)):
        label = table.labels[rows[at]]
        if label != previous:
            sample.labels[classes], work.totals[classes], previous = label, total, label
            work.starts[classes] = at
            classes += 1
        work.classes[at], work.weights[at] = classes - 1, sample.draws[rows[at]]
        total += sample.draws[rows[at]]
    work.starts[classes] = len(rows)
    for label in range(classes):  # from where each class starts to how much it weighs
        following = work.totals[label + 1] if label + 1 < classes else total
        work.totals[label] = following - work.totals[label]
    return classes, total


@borrowing
def _read(table: Table, column: int, rows: Array, bins: Array) -> tuple[int, int, bool]:
    """A small node's rows stay in the cache for all of its subtree, so those are read by row."""
    if len(rows) <= MAX_ROWS_BY_ROW:
        cells, step = table.by_row[column:], len(table.levels)
    else:
        cells, step = table.by_column[column * len(table.labels) :], 1
    return gather(cells, step, rows, bins)


@borrowing
def _flag_varies(table: Table, flag: int, rows: Array, work: Workspace) -> bool:
    word = flag // WORD
    if work.varying_flags[word] == UNREAD:
        work.varying_flags[word] = gather_flags(table.flags[word], rows, work.flags[word])
    return bool(work.varying_flags[word] >> flag % WORD & 1)


@borrowing
def _note_subset(work: Workspace, cut: int, filled: int, subset: Array) -> None:
    """Set the bits of the bins that go left, and after those of the bins that go right."""
    words = len(subset) // 2
    for word in range(len(subset)):
        subset[word] = 0
    for at in range(filled):
        bin_ = work.order[at]
        subset[bin_ // WORD + (0 if at < cut else words)] |= 1 << bin_ % WORD


@borrowing
def _best_test(
    table: Table, rules: Rules, sample: Sample, work: Workspace, rows: Array, classes: int, total: int, constants: Ints
) -> tuple[int, int]:
    """The column, or -1, and a number's test. A category's is left in `sample.subset`. Updates `constants`."""
    columns = sample.columns
    best, best_column, best_test = -np.inf, -1, 0
    squares = 0.0
    for label in range(classes):
        squares += float(work.totals[label]) ** 2
    gini = 1 - squares / total**2
    for word in range(len(work.varying_flags)):
        work.varying_flags[word] = UNREAD
    for group in range(GROUPS):
        first, untried, tried = rules.groups[group], rules.groups[group + 1], 0
        while first + constants[group] < untried and (tried < rules.tries[group] or best_column < 0):
            varying = first + constants[group]
            drawn = varying + _random_below(sample.random, untried - varying)
            column = columns[drawn]
            flag = table.flag_numbers[column]
            if flag >= 0:
                low, high, any_missing = 1, 2 if _flag_varies(table, flag, rows, work) else 1, False
            else:
                low, high, any_missing = _read(table, column, rows, work.bins)
            if high == MISSING or (low == high and not any_missing):
                columns[drawn], columns[varying] = columns[varying], column
                constants[group] += 1
                continue
            untried, tried = untried - 1, tried + 1
            columns[drawn], columns[untried] = columns[untried], column
            if not table.levels[column]:
                if flag >= 0:
                    score, test = split_flag(work, flag // WORD, flag % WORD, classes, total, rules.min_leaf), FLAG_TEST
                else:
                    score, test = split_number(work, len(rows), classes, total, rules.min_leaf, low, high, any_missing)
                if score != NO_TEST and score > best:
                    best, best_column, best_test = score, column, test
                continue
            by_class = work.classes[_random_below(sample.random, len(rows))]
            score, cut, filled = split_category(work, len(rows), classes, total, rules.min_leaf, by_class)
            # Among many values some set looks good by chance, so each further value pays its expected gain.
            by_chance = (filled - 2) * gini / (classes - 1) * total / len(rows)
            if score != NO_TEST and score - by_chance > best:
                best, best_column = score - by_chance, column
                _note_subset(work, cut, filled, sample.subset[: 2 * _words(table, column)])
    return best_column, best_test


@borrowing
def _words(table: Table, column: int) -> int:
    return (table.levels[column] + WORD - 1) // WORD


@borrowing
def _partition(rows: Array, work: Workspace, test: int, subsets: Array, spare: Array) -> tuple[int, int]:
    """Move the rows that go left to the front, each side still in order. Returns their number and weight."""
    lefts = rights = np.uint64(0)
    weight = 0
    for at in range(len(rows)):
        side = goes_right(test, signed(work.bins[at]), subsets, test < 0)
        # Branch-free: the row is written to both sides, and only one of them moves on.
        rows[lefts] = spare[rights] = rows[at]
        lefts, rights = lefts + np.uint64(1 - side), rights + np.uint64(side)
        weight += work.weights[at] * (1 - side)
    for at in range(rights):
        rows[lefts + at] = spare[at]
    return signed(lefts), weight


@borrowing
def _centred(bins: Array, test: int, more_go_right: bool) -> int:
    """The same test with its threshold halfway between the sides. If no value is missing, one joins the larger side."""
    last_left, missing_right = np.uint16(test >> 1), test & 1
    if last_left == MISSING:
        return test
    below = above = lowest = np.uint16(0xFFFF)
    for at in range(len(bins)):  # the distance to a bin on the other side wraps round to the top
        below = min(below, np.uint16(last_left - bins[at]))
        above = min(above, np.uint16(bins[at] - last_left - 1))
        lowest = min(lowest, bins[at])
    if lowest != MISSING:
        missing_right = signed(more_go_right)
    return 2 * (signed(last_left) + (signed(above) - signed(below)) // 2) + missing_right


@allocation_free
def grow(
    table: Table, rules: Rules, sample: Sample, work: Workspace, tree: Tree, pure_leaves: int
) -> tuple[int, int, int, int, int]:
    """Returns the root, and how many splits, words of subsets, listed leaves and classes of those it has."""
    stack = sample.stack
    root = splits = words = leaves = entries = 0
    stack[0, :] = 0
    stack[0, STOP], stack[0, PARENT] = len(sample.rows), -1
    waiting = 1
    while waiting:
        waiting -= 1
        task = stack[waiting]
        start, stop, depth, parent, side = task[START], task[STOP], task[DEPTH], task[PARENT], task[SIDE]
        rows = sample.rows[start:stop]
        column, test, classes, total = -1, 0, 1, 0
        if table.labels[rows[0]] != table.labels[rows[-1]]:
            classes, total = _count_classes(table, sample, rows, work)
            if depth < rules.max_depth and total >= 2 * rules.min_leaf:
                column, test = _best_test(table, rules, sample, work, rows, classes, total, task[CONSTANTS:])

        if classes == 1:
            node = ~table.labels[rows[0]]
        elif column < 0:
            node = ~(pure_leaves + leaves)
            tree.leaf_lengths[leaves] = classes
            for label in range(classes):
                tree.leaf_classes[entries + label] = sample.labels[label]
                tree.leaf_shares[entries + label] = work.totals[label] / total
            leaves, entries = leaves + 1, entries + classes
        else:
            node, size = splits, _words(table, column)
            _read(table, column, rows, work.bins)
            if size:
                test = ~words
                for word in range(size):
                    tree.subsets[words + word] = sample.subset[size + word]
            lefts, left_weight = _partition(rows, work, test, tree.subsets, sample.spare)
            more_go_right = 2 * left_weight < total
            if not size:
                test = _centred(work.bins[: len(rows)], test, more_go_right)
            elif more_go_right:  # and so do the values that no row here has
                for word in range(size):
                    tree.subsets[words + word] = ~sample.subset[word]
            tree.splits[node, COLUMN], tree.splits[node, TEST] = column, test
            tree.left_shares[node] = left_weight / total
            splits, words = splits + 1, words + size
            task[DEPTH], task[PARENT] = depth + 1, node
            for field in range(len(task)):
                stack[waiting + 1, field] = task[field]
            task[START], task[SIDE] = start + lefts, RIGHT
            stack[waiting + 1, STOP], stack[waiting + 1, SIDE] = start + lefts, LEFT
            waiting += 2
        if parent < 0:
            root = node
        else:
            tree.splits[parent, side] = node
    return root, splits, words, leaves, entries
