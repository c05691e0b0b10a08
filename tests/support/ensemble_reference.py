"""Slow, plain versions of what the ensembles' kernels do."""

from itertools import combinations

import numpy as np


def goes_right(trees, split, bins):
    column, test, _, _ = trees.splits[split].tolist()
    value = int(bins[column])
    if test < 0:
        return bool(int(trees.subsets[~test + value // 32]) >> value % 32 & 1)
    return bool(test % 2) if value == 0 else value > test // 2


def path(trees, root, bins):
    """The splits that a row passes, and then its leaf."""
    nodes = [int(root)]
    while nodes[-1] >= 0:
        nodes.append(int(trees.splits[nodes[-1], 3 if goes_right(trees, nodes[-1], bins) else 2]))
    return nodes


def leaf_values(trees, bins):
    """Rows x trees x classes."""
    leaves = trees.leaves.dense()
    return np.array([[leaves[~path(trees, root, row)[-1]] for root in trees.roots] for row in bins])


def gini_left(labels, weights, right):
    """The impurity of both sides, by weight."""
    sides = (np.bincount(labels[side], weights[side]) for side in (right, ~right))
    return sum(counts.sum() - (counts**2).sum() / counts.sum() for counts in sides)


def divisions(bins, is_category):
    """Every way in which a test on one column can divide some rows. Bin 0 is a missing value."""
    values = np.unique(bins).tolist()
    if is_category:
        sides = [np.isin(bins, chosen) for size in range(1, len(values)) for chosen in combinations(values, size)]
    else:
        sides = [(bins > value) | ((bins == 0) & missing) for value in values for missing in (False, True)]
    return [side for side in sides if side.any() and not side.all()]
