"""Two-way trees over bins, in flat arrays. `kernels.ensemble_walk` gives the form of a split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.methods.ensemble.binning import Binning, read_only

NO_TREE_SKIPPED = np.empty((0, 0), bool)


@dataclass(frozen=True, eq=False)
class BinaryTrees(Stored, tag="binary-trees"):
    roots: Ints  # a split, or ~leaf
    splits: Ints  # splits x (column, test, left child, right child)
    left_shares: Floats  # of each split's training rows
    subsets: Array  # the bits of the category tests
    leaves: Sparse  # leaves x classes

    @classmethod
    def stack(cls, parts: Sequence["BinaryTrees"]) -> "BinaryTrees":
        from fenlei.kernels.ensemble_walk import renumber

        splits = np.concatenate([part.splits for part in parts])
        roots = []
        first_split = first_word = first_leaf = 0
        for part in parts:
            renumber(splits[first_split : first_split + len(part.splits)], first_split, first_word, first_leaf)
            roots.append(np.where(part.roots >= 0, part.roots + first_split, part.roots - first_leaf))
            first_split += len(part.splits)
            first_word += len(part.subsets)
            first_leaf += len(part.leaves)
        return cls(
            roots=np.concatenate(roots),
            splits=splits,
            left_shares=np.concatenate([part.left_shares for part in parts]),
            subsets=np.concatenate([part.subsets for part in parts]),
            leaves=Sparse.stack([part.leaves for part in parts]),
        )

    def sums(self, bins: Array, skip: Bools = NO_TREE_SKIPPED) -> Floats:
        """Rows x classes: the sum of the leaves that each row reaches. `skip` is trees x rows."""
        from fenlei.kernels.ensemble_walk import add_leaves

        sums = np.zeros((len(bins), self.leaves.width))
        add_leaves(*self._structure, self.leaves.arrays, bins, skip, sums)
        return sums

    def node_values(self, label: int) -> tuple[Floats, Floats]:
        """What each split, on average, and each leaf gives to one class."""
        from fenlei.kernels.ensemble_walk import node_values

        return node_values(read_only(self.splits), read_only(self.left_shares), self.leaves.arrays, label)

    def contributions(
        self, values: tuple[Floats, Floats], bins: Array, *, skip: Bools = NO_TREE_SKIPPED, by_residual: bool = False
    ) -> Floats:
        """How far each column moves some rows' values from those of the roots, summed over the trees and rows."""
        from fenlei.kernels.ensemble_walk import add_contributions

        by_column = np.zeros(bins.shape[1])
        add_contributions(*self._structure, *values, bins, skip, by_residual, by_column)
        return by_column

    def root_values(self, values: tuple[Floats, Floats]) -> Floats:
        split_values, leaf_values = values
        return np.concatenate([split_values[self.roots[self.roots >= 0]], leaf_values[~self.roots[self.roots < 0]]])

    def drop_unused_edges(self, binning: Binning) -> Binning:
        """The binning without the edges at which no tree cuts. The splits are changed in place to match it."""
        from fenlei.kernels.ensemble_walk import drop_edges

        used = np.repeat(binning.category_bins > 0, np.diff(binning.bounds))
        bounds = drop_edges(self.splits, binning.bounds, used)
        return replace(binning, edges=binning.edges[used], bounds=bounds)

    @property
    def _structure(self) -> tuple[Ints, Ints, Array]:
        return read_only(self.roots), read_only(self.splits), read_only(self.subsets)

    def check(self) -> None:
        check_array("roots", self.roots, np.int32, None)
        check_array("splits", self.splits, np.int32, None, 4)
        check_array("left_shares", self.left_shares, np.float32, len(self.splits))
        check_array("subsets", self.subsets, np.uint32, None)
        children = self.splits[:, 2:]
        check_range("roots", self.roots, low=-len(self.leaves), high=len(self.splits))
        check_range("a split's child", children, low=-len(self.leaves), high=len(self.splits))
        comes_later = children > np.arange(len(self.splits), dtype=np.int32)[:, None]
        require_valid((comes_later | (children < 0)).all(), "children")

    def check_tests(self, binning: Binning) -> None:
        columns, tests = self.splits[:, 0], self.splits[:, 1]
        check_range("a split's column", columns, low=0, high=len(binning.columns))
        by_subset = tests < 0
        bins = binning.category_bins[columns[by_subset]]
        last_words = ~tests[by_subset] + (bins - 1) // 32
        require_valid((bins > 0).all() and (last_words < len(self.subsets)).all(), "subsets")
