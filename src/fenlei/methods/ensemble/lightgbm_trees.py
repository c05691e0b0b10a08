"""LightGBM's trees in our own arrays, so that a saved model needs no LightGBM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, sorted_distinct
from fenlei.core.sparse import Sparse
from fenlei.kernels.ensemble_walk import MISSING, WORD
from fenlei.methods.ensemble.binning import Binning
from fenlei.methods.ensemble.columns import DenseColumns
from fenlei.methods.ensemble.trees import BinaryTrees

if TYPE_CHECKING:
    from lightgbm import Booster

BY_CATEGORY, MISSING_GOES_LEFT, SAW_MISSING = 1, 2, 8  # the bits of LightGBM's `decision_type`


@dataclass(frozen=True, eq=False)
class LightGbmTree:
    """As in LightGBM's model text. A child is a split or `~leaf`, as it is in ours."""

    columns: Ints
    thresholds: Floats  # of a category's split, the number of its subset
    kinds: Ints
    children: Ints  # splits x 2
    subset_bounds: Ints
    subsets: Array  # bits for the codes that go left
    split_rows: Floats
    leaf_rows: Floats
    leaf_values: Floats

    @classmethod
    def all_of(cls, booster: "Booster") -> Iterator["LightGbmTree"]:
        """Round by round, and class by class within a round."""
        trees, _, _ = booster.model_to_string().partition("\nend of trees")
        return map(cls._parse, trees.split("\nTree=")[1:])

    @classmethod
    def _parse(cls, text: str) -> "LightGbmTree":
        lines = dict(line.split("=") for line in text.splitlines() if "=" in line)

        def values(key: str, dtype: type) -> Array:
            return np.array(lines.get(key, "").split(), dtype)

        return cls(
            columns=values("split_feature", np.int32),
            thresholds=values("threshold", float),
            kinds=values("decision_type", np.int32),
            children=np.column_stack([values("left_child", np.int32), values("right_child", np.int32)]),
            subset_bounds=values("cat_boundaries", np.int64),
            subsets=values("cat_threshold", np.uint32),
            split_rows=values("internal_count", float),
            leaf_rows=values("leaf_count", float),
            leaf_values=values("leaf_value", float),
        )

    def left_shares(self) -> Floats:
        rows = np.concatenate([self.split_rows, self.leaf_rows[::-1]])  # so that ~leaf counts from the end
        return (rows[self.children[:, 0]] / self.split_rows).astype(np.float32)

    def codes_to_the_left(self, split: int) -> Ints:
        subset = int(self.thresholds[split])
        words = self.subsets[self.subset_bounds[subset] : self.subset_bounds[subset + 1]]
        return np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little"))


def convert(
    boosters: Sequence["Booster"], columns: DenseColumns, *, classes: int, one_a_label: bool
) -> tuple[Binning, BinaryTrees]:
    """From one booster for all the classes, or from one for each label."""
    by_booster = [list(LightGbmTree.all_of(booster)) for booster in boosters]
    tested = np.concatenate([tree.columns for trees in by_booster for tree in trees])
    thresholds = np.concatenate([tree.thresholds for trees in by_booster for tree in trees])
    binning = Binning.of(columns, [sorted_distinct(thresholds[tested == column]) for column in range(len(columns))])
    converted = []
    for label, trees in enumerate(by_booster):
        for number, tree in enumerate(trees):
            if one_a_label:
                leaves = _leaves(tree.leaf_values, {label: 1.0}, classes)
            elif classes == 2:  # half of the log-odds goes to each class, so that either can be explained
                leaves = _leaves(tree.leaf_values, {0: -0.5, 1: 0.5}, classes)
            else:
                leaves = _leaves(tree.leaf_values, {number % classes: 1.0}, classes)
            converted.append(_binned(tree, leaves, binning))
    return binning, BinaryTrees.stack(converted)


def _leaves(values: Floats, factors: dict[int, float], classes: int) -> Sparse:
    """Each value goes to some classes, times their factors."""
    lengths, indices = np.full(len(values), len(factors)), np.tile(list(factors), len(values))
    return Sparse.from_lengths(lengths, indices, np.outer(values, list(factors.values())).ravel(), width=classes)


def _binned(tree: LightGbmTree, leaves: Sparse, binning: Binning) -> BinaryTrees:
    tests: list[int] = []
    subsets: list[int] = []
    for split, (column, kind) in enumerate(zip(tree.columns.tolist(), tree.kinds.tolist(), strict=True)):
        if kind & BY_CATEGORY:
            tests.append(~len(subsets))
            subsets += _subset(tree.codes_to_the_left(split), binning.category_bins[column]).tolist()
            continue
        threshold = tree.thresholds[split]
        edges = binning.edges[binning.bounds[column] : binning.bounds[column + 1]]
        last_left = MISSING + 1 + int(np.searchsorted(edges, threshold))
        # In a column that had no missing value in training, LightGBM reads one as 0.
        missing_left = kind & MISSING_GOES_LEFT if kind & SAW_MISSING else threshold >= 0
        tests.append(2 * last_left + (0 if missing_left else 1))
    return BinaryTrees(
        roots=np.array([0 if tests else ~0], np.int32),
        splits=np.column_stack([tree.columns, tests, tree.children]).astype(np.int32),
        left_shares=tree.left_shares(),
        subsets=np.array(subsets, np.uint32),
        leaves=leaves,
    )


def _subset(codes_to_the_left: Ints, bins: int) -> Array:
    """All else goes right, and so does a missing value."""
    goes_right = np.ones(ceil(bins / WORD) * WORD, bool)
    goes_right[MISSING + 1 + codes_to_the_left] = False
    return np.packbits(goes_right, bitorder="little").view("<u4")
