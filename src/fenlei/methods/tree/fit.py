"""One tree for all the classes or, where rows have several labels, one tree for each."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.engine.threads import parallel_map
from fenlei.features.text.selection import ClassTable, information_gain
from fenlei.kernels.sparse import column_counts, compress, transpose
from fenlei.methods.tree.algorithms import TreeMethod
from fenlei.methods.tree.growing import Grower
from fenlei.methods.tree.grown import GrownTree
from fenlei.methods.tree.scorer import Trees
from fenlei.methods.tree.table import SortedTable

MAX_CLASSES_AT_ANY_SIZE = 256
MAX_COUNTS = 50_000_000  # rows x classes


def fit_trees(examples: Examples, method: TreeMethod) -> Trees:
    features, labels = examples.features, examples.labels
    single_label = bool((labels.lengths == 1).all())
    require(
        not single_label or labels.width <= MAX_CLASSES_AT_ANY_SIZE or len(labels) * labels.width <= MAX_COUNTS,
        f"{labels.width:,} classes in {len(labels):,} rows are too many for a tree, which counts every class at "
        "every node. Check that the label is the right column, or use --method svm.",
    )
    table = SortedTable.of(features)
    grower = partial(Grower, table, criterion=method.criterion, min_leaf=method.min_leaf, max_depth=method.max_depth)
    if single_label:
        return method.build(grower(labels.first(), labels.width)).to_scorer(features)
    rows_by_label = transpose(labels)
    terms_by_label = ClassTable.of(examples, presence=True).cells
    documents = column_counts(features.terms)

    def tree_of(label: int) -> GrownTree:
        has_label = np.zeros(len(labels), np.int32)
        has_label[rows_by_label.row(label)[0]] = 1
        terms, positives = terms_by_label.row(label)
        gains = _gains(positives, documents[terms], np.bincount(has_label, minlength=2))
        ranked = terms[np.lexsort((terms, -gains))]
        best_terms = np.sort(ranked[: method.terms])
        columns = np.concatenate([np.arange(features.attributes), features.attributes + best_terms])
        return method.build(grower(has_label, classes=2, columns=columns))

    trees = parallel_map(tree_of, range(labels.width))
    return GrownTree.stack(trees).to_scorer(features, one_a_label=True)


def _gains(positives: Floats, documents: Ints, class_sizes: Ints) -> Floats:
    """Each term's information gain for one label against the rest."""
    cells = compress(np.stack([documents - positives, positives]))
    return information_gain(ClassTable(cells, class_sizes.astype(float)))
