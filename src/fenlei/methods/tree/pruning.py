"""How much of a grown tree to keep."""

from math import ceil
from statistics import NormalDist

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.kernels.tree_nodes import ESTIMATE
from fenlei.kernels.tree_pruning import Pruning, prune
from fenlei.methods.tree.growing import Grower
from fenlei.methods.tree.grown import GrownTree
from fenlei.metrics.folds import stratified_folds

FOLDS = 5
MIN_ROWS = 30  # with fewer, cross-validation is noise
ENOUGH_ROWS = 20_000  # to hold back, over all the folds
COST_STEP = 2**0.5


def by_estimated_errors(tree: GrownTree, grower: Grower, *, confidence: float, raising: bool) -> GrownTree:
    """C4.5's pruning."""
    table, rows = grower.table, len(grower.labels)
    nodes = tree.nodes.copy()
    nodes[:, ESTIMATE] = -1
    settings = Pruning(
        confidence=float(confidence),
        deviations=-NormalDist().inv_cdf(confidence),
        raising=bool(raising),
        has_missing=table.has_missing,
        min_fraction=grower.rules.min_fraction,
        labels=grower.labels,
        slots=np.full(max(table.features.levels, default=0), -1, np.int32),
    )
    pruned = prune(nodes, np.arange(rows, dtype=np.int32), grower.row_weights.copy(), table.cells, settings)
    return GrownTree.ordered(pruned, tree.subsets, many_way=tree.many_way)


def best_leaf_cost(grower: Grower) -> float:
    """CART's alpha: the largest of those with the fewest errors in cross-validation."""
    rows = len(grower.labels)
    if rows < MIN_ROWS:
        return 0
    costs = np.append(0, 0.3 * COST_STEP ** np.arange(np.log(rows) / np.log(COST_STEP)))
    folds = stratified_folds(grower.labels, np.arange(rows, dtype=np.uint64), FOLDS)
    needed = min(FOLDS, ceil(ENOUGH_ROWS * FOLDS / rows))
    errors = np.sum([_validation_errors(grower, folds == fold, costs) for fold in range(needed)], axis=0)
    return float(costs[errors <= errors.min() + 1e-9][-1])


def _validation_errors(grower: Grower, held_out: Bools, costs: Floats) -> Floats:
    """For each cost, the errors on the held-out rows of a tree grown without them and pruned at that cost."""
    tree, features = grower.grow(~held_out), grower.table.features
    stops = tree.to_scorer(features).walk(features.take(np.flatnonzero(held_out))).stops[:, 0]
    reached = np.zeros(tree.counts.shape)
    np.add.at(reached, (stops, grower.labels[held_out]), grower.row_weights[held_out])
    steps, cut = tree.parents_upwards(), tree.cuts(costs)
    for parents, children, starts in steps:
        reached[parents] += np.add.reduceat(reached[children], starts)
    as_leaf = reached.sum(axis=1) - reached[np.arange(len(reached)), tree.counts.argmax(axis=1)]
    errors = np.tile(as_leaf[:, None], len(costs))
    for parents, children, starts in steps:
        errors[parents] = np.where(cut[parents], errors[parents], np.add.reduceat(errors[children], starts))
    return errors[0]
