"""Fit a random forest, and score each row by the trees that did not see it."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.features import MANY_CLASSES, Examples, Scores
from fenlei.core.messages import Message
from fenlei.core.method import SelfValidation
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import parallel_imap, parallel_map, slices
from fenlei.kernels.forest_growth import Rules
from fenlei.methods.ensemble.bagging import Bagging, BinnedTable
from fenlei.methods.ensemble.binning import Binning
from fenlei.methods.ensemble.columns import DenseColumns
from fenlei.methods.ensemble.scorer import ForestScorer, as_shares
from fenlei.methods.ensemble.trees import BinaryTrees
from fenlei.methods.scoring import best_candidates
from fenlei.methods.tree.targets import Targets

if TYPE_CHECKING:
    from fenlei.methods.ensemble.methods import Forest

IMPORTANCE_ROWS = 4096  # at most; each tree has not seen about a third of them
MAX_VALIDATION_ROWS = 200_000
ROWS_A_JOB = 8192


@dataclass(frozen=True, eq=False)
class GrownForest:
    """The trees of one target: all the classes, or one label against the rest."""

    trees: BinaryTrees
    bags: Array  # a bit for each tree and row of the binned table, set if the tree was grown on the row
    class_weights: Floats
    importances: Floats


def fit_forest(examples: Examples, method: "Forest", *, validate: bool) -> tuple[ForestScorer, SelfValidation | None]:
    targets = Targets.of(examples.labels, multilabel=method.multilabel)
    columns = DenseColumns.fit(examples, method.terms)
    binning = Binning.fit(columns, examples.features)
    table = BinnedTable.of(binning.apply(examples.features), binning.category_bins, examples.labels.first())
    rules = _rules(method, columns, len(examples))
    forests = []
    for number, labels in enumerate(targets):
        bagging = Bagging(table, labels, classes=targets.classes, weights=examples.weights, rules=rules)
        seeds = [(method.chosen_seed, number, tree) for tree in range(method.trees)]
        forests.append(_grow(bagging, table, seeds))
    if targets.one_a_label:
        trees = BinaryTrees.stack([_as_label(forest.trees, at, len(forests)) for at, forest in enumerate(forests)])
        class_weights = np.array([forest.class_weights[1] / forest.class_weights[0] for forest in forests])
    else:
        trees, class_weights = forests[0].trees, forests[0].class_weights
    scorer = ForestScorer(
        binning=binning,
        trees=trees,
        one_a_label=targets.one_a_label,
        importances=as_shares(np.sum([forest.importances for forest in forests], axis=0)),
        voters=method.trees,
        class_weights=class_weights,
    )
    validation = _out_of_bag(scorer, forests, table, numbers=examples.rows) if validate else None
    return replace(scorer, binning=trees.drop_unused_edges(binning)), validation


def _rules(method: "Forest", columns: DenseColumns, rows: int) -> Rules:
    attributes, terms = columns.categories.stop, len(columns.used_terms)
    tries = [sqrt(count) if method.columns is None else method.columns * count for count in (attributes, terms)]
    return Rules(
        groups=np.array([0, attributes, attributes + terms]),
        tries=np.maximum(np.array(tries, np.int64), 1),
        min_leaf=int(method.min_leaf),
        max_depth=int(method.max_depth or rows),
    )


def _grow(bagging: Bagging, table: BinnedTable, seeds: list[tuple[int, int, int]]) -> GrownForest:
    grown = list(
        progress.track(
            parallel_imap(bagging.grow, seeds), Message("Growing a forest"), Message("trees"), total=len(seeds)
        )
    )
    trees, bags = BinaryTrees.stack([tree for tree, _ in grown]), np.stack([bag for _, bag in grown])
    del grown
    return GrownForest(trees, bags, bagging.class_weights, importances=_importances(trees, bags, table, bagging))


def _importances(trees: BinaryTrees, bags: Array, table: BinnedTable, bagging: Bagging) -> Floats:
    """How far each column moves the votes towards the true class of rows that a tree did not see (Li et al. 2019).

    The usual fall in impurity is measured on a tree's own rows, and so rewards any column with many values.
    """
    rows = _spread(len(table.bins), IMPORTANCE_ROWS)
    labels = bagging.table.labels[rows]
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:MANY_CLASSES]

    def of_class(label: int) -> Floats:
        own = rows[labels == label]
        return trees.contributions(trees.node_values(label), table.bins[own], skip=_in_bag(bags, own), by_residual=True)

    return np.asarray(np.sum(parallel_map(of_class, commonest.tolist()), axis=0))


def _out_of_bag(
    scorer: ForestScorer, forests: list[GrownForest], table: BinnedTable, *, numbers: Ints
) -> SelfValidation | None:
    """Of the rows that, in every forest, some tree did not see. `numbers` are the rows' numbers in the corpus."""

    def votes(forest: GrownForest, rows: Ints) -> Floats:
        in_bag = _in_bag(forest.bags, rows)
        voters = len(in_bag) - in_bag.sum(axis=0)
        return forest.trees.sums(table.bins[rows], skip=in_bag) / voters[:, None]

    def score(rows: Ints) -> Scores:
        if scorer.one_a_label:
            return best_candidates(scorer.scores_of(np.column_stack([votes(one, rows)[:, 1] for one in forests])))
        return best_candidates(scorer.scores_of(votes(forests[0], rows)))

    in_every_bag = np.bitwise_or.reduce([np.bitwise_and.reduce(forest.bags) for forest in forests])
    rows = np.flatnonzero(np.unpackbits(~in_every_bag, count=len(table.bins), bitorder="little"))
    if not len(rows):
        return None
    rows = rows[_spread(len(rows), MAX_VALIDATION_ROWS)]
    scores = Scores.stack(parallel_map(score, [rows[run] for run in slices(len(rows), ROWS_A_JOB)]))
    return SelfValidation(numbers[table.order[rows]], scores)


def _spread(count: int, limit: int) -> Ints:
    """At most `limit` of so many places, evenly spaced."""
    taken = min(count, limit)
    return np.arange(taken) * count // max(taken, 1)


def _in_bag(bags: Array, rows: Ints) -> Array:
    """Trees x rows."""
    return np.ascontiguousarray(bags[:, rows // 8] >> (rows % 8).astype(np.uint8) & 1, bool)


def _as_label(trees: BinaryTrees, label: int, labels: int) -> BinaryTrees:
    """Yes-or-no trees whose votes for yes go to one of many labels."""
    yes = trees.leaves.dense()[:, 1]
    leaves = Sparse.one_hot(np.where(yes > 0, label, -1), labels).with_values(yes[yes > 0])
    return replace(trees, leaves=leaves)
