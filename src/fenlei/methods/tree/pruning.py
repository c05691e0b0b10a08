"""How much of a grown tree to keep."""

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


def by_estimated_errors(draft: GrownTree, grower: Grower, confidence: float, raising: bool) -> GrownTree:
    """C4.5's pruning."""
    table, rows, nodes = grower.table, len(grower.labels), draft.nodes.copy()
    nodes[:, ESTIMATE] = -1
    deviations, slots = -NormalDist().inv_cdf(confidence), np.full(max(table.features.levels, default=0), -1, np.int32)
    how = Pruning(
        float(confidence), deviations, bool(raising), table.has_gaps, grower.rules.grain, grower.labels, slots
    )
    pruned = prune(nodes, np.arange(rows, dtype=np.int32), np.ones(rows), table.cells, how)
    return GrownTree.ordered(pruned, draft.subsets, draft.many_way)


def best_leaf_cost(grower: Grower) -> float:
    """CART's alpha: the largest of those with the fewest errors in cross-validation."""
    rows = len(grower.labels)
    if rows < MIN_ROWS:
        return 0
    costs = np.append(0, 0.3 * COST_STEP ** np.arange(np.log(rows) / np.log(COST_STEP)))
    folds = stratified_folds(grower.labels, np.arange(rows, dtype=np.uint64), FOLDS)
    needed = min(FOLDS, -(-ENOUGH_ROWS * FOLDS // rows))
    errors = np.sum([_held_errors(grower, folds == fold, costs) for fold in range(needed)], axis=0)
    return float(costs[errors == errors.min()][-1])


def _held_errors(grower: Grower, held: Bools, costs: Floats) -> Floats:
    """For each cost, the errors on the held rows of the cheapest subtree of a tree grown without them."""
    draft, features = grower.grow(~held), grower.table.features
    stops = draft.finished(features).walk(features.take(np.flatnonzero(held)))[1][:, 0]
    reached = np.zeros(draft.counts.shape)
    np.add.at(reached, (stops, grower.labels[held]), 1)
    steps, cut = draft.parents_upwards(), draft.cuts(costs)
    for parents, children, starts in steps:
        reached[parents] += np.add.reduceat(reached[children], starts)
    as_leaf = reached.sum(axis=1) - reached[np.arange(len(reached)), draft.counts.argmax(axis=1)]
    errors = np.tile(as_leaf[:, None], len(costs))
    for parents, children, starts in steps:
        errors[parents] = np.where(cut[parents], errors[parents], np.add.reduceat(errors[children], starts))
    return errors[0]
