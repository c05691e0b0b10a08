"""One tree for all the classes or, where rows have several labels, one tree for each."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.features import Examples
from fenlei.engine.threads import parallel_map
from fenlei.features.text.selection import ClassTable, information_gain
from fenlei.kernels.sparse import column_counts, compress
from fenlei.methods.tree.algorithms import TreeMethod
from fenlei.methods.tree.growing import Grower
from fenlei.methods.tree.grown import GrownTree
from fenlei.methods.tree.scorer import Trees
from fenlei.methods.tree.table import SortedTable
from fenlei.methods.tree.targets import Targets


def fit_trees(examples: Examples, method: TreeMethod) -> Trees:
    features, targets = examples.features, Targets.of(examples.labels)
    grower = partial(
        Grower,
        SortedTable.of(features),
        classes=targets.classes,
        criterion=method.criterion,
        min_leaf=method.min_leaf,
        max_depth=method.max_depth,
        weights=examples.weights,
    )
    if not targets.one_a_label:
        return method.build(grower(targets[0])).to_scorer(features)
    terms_by_label = ClassTable.of(examples, presence=True).cells
    documents = column_counts(features.terms)

    def tree_of(label: int) -> GrownTree:
        has_label = targets[label]
        terms, positives = terms_by_label.row(label)
        gains = _gains(positives, documents[terms], np.bincount(has_label, minlength=2))
        ranked = terms[np.lexsort((terms, -gains))]
        best_terms = np.sort(ranked[: method.terms])
        columns = np.concatenate([np.arange(features.attributes), features.attributes + best_terms])
        return method.build(grower(has_label, columns=columns))

    trees = parallel_map(tree_of, range(len(targets)))
    return GrownTree.stack(trees).to_scorer(features, one_a_label=True)


def _gains(positives: Floats, documents: Ints, class_sizes: Ints) -> Floats:
    """Each term's information gain for one label against the rest."""
    cells = compress(np.stack([documents - positives, positives]))
    return information_gain(ClassTable(cells, class_sizes.astype(float)))
