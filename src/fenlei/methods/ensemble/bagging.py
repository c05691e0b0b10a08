"""Grow a forest's trees, each on a bootstrap sample of one binned table."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, scramble
from fenlei.core.sparse import Sparse
from fenlei.kernels.ensemble_walk import MISSING, WORD
from fenlei.kernels.forest_growth import CONSTANTS, GROUPS, Rules, Sample, Table, Tree, grow
from fenlei.kernels.forest_splits import BUCKETS, Workspace
from fenlei.methods.ensemble.trees import BinaryTrees


@dataclass(frozen=True, eq=False)
class BinnedTable:
    """The rows are in an order that depends only on what they hold, so a shuffled table gives the same forest."""

    bins: Array  # rows x columns
    category_bins: Ints
    order: Ints  # where each row was

    @classmethod
    def of(cls, bins: Array, category_bins: Ints, labels: Ints) -> "BinnedTable":
        hashes = np.einsum("rc,c->r", bins, scramble(np.arange(bins.shape[1])))
        order = np.argsort(hashes + scramble(labels, seed=1), kind="stable")
        return cls(bins[order], category_bins, order)

    @cached_property
    def by_column(self) -> Array:
        return np.ascontiguousarray(self.bins.T)

    @cached_property
    def flags(self) -> tuple[Ints, Array]:
        """The columns with just two values, packed into bits: each column's place among them, and words x rows."""
        two_values = (self.by_column.min(axis=1) > MISSING) & (self.by_column.max(axis=1) <= 2)
        columns = np.flatnonzero(two_values & (self.category_bins == 0))
        numbers = np.full(len(self.category_bins), -1)
        numbers[columns] = np.arange(len(columns))
        words = np.zeros((ceil(len(columns) / WORD), len(self.bins)), np.uint32)
        for flag, column in enumerate(columns.tolist()):
            words[flag // WORD] |= (self.by_column[column] == 2).astype(np.uint32) << flag % WORD
        return numbers, words


class Bagging:
    """The trees of one task: all the classes of a table, or one label against the rest."""

    def __init__(self, table: BinnedTable, labels: Ints, *, classes: int, weights: Floats | None, rules: Rules) -> None:
        """`labels` and `weights` are in the rows' first order."""
        labels = labels[table.order].astype(np.int32)
        self.classes, self.rules = classes, rules
        flag_numbers, flags = table.flags
        self.table = Table(
            by_row=table.bins.ravel(),
            by_column=table.by_column.ravel(),
            labels=labels,
            levels=table.category_bins,
            flag_numbers=flag_numbers,
            flags=flags,
        )
        self.by_class = np.argsort(labels, kind="stable").astype(np.uint32)
        self.class_weights, self.chances = np.ones(classes), None
        if weights is not None:
            self._split_weights(weights[table.order][self.by_class], labels[self.by_class])

    def _split_weights(self, weights: Floats, labels: Ints) -> None:
        """Within a class, weights are the rows' chances to be drawn. Between classes, they multiply the votes.

        Drawing a class more often would hardly move the answers of trees whose leaves are pure, and would leave its
        rows out of too few bags to validate on.
        """
        rows = np.bincount(labels, minlength=self.classes)
        sums = np.bincount(labels, weights, self.classes)
        self.class_weights = np.where(rows > 0, sums / np.maximum(rows, 1), 1)
        relative = weights / self.class_weights[labels]
        if not np.allclose(relative, 1):
            self.chances = relative / relative.sum()

    def draw(self, random: np.random.Generator) -> Ints:
        """How often each row of the table is in a bootstrap sample."""
        count = len(self.by_class)
        draws = np.empty(count, np.int32)
        if self.chances is None:
            draws[self.by_class] = np.bincount(random.integers(count, size=count), minlength=count)
        else:
            draws[self.by_class] = random.multinomial(count, self.chances)
        return draws

    def grow(self, seed: tuple[int, ...]) -> tuple[BinaryTrees, Array]:
        """A tree, and a bit for each row that is set if the tree was grown on it."""
        random = np.random.default_rng(seed)
        draws = self.draw(random)
        in_bag = draws > 0
        rows = np.compress(in_bag.take(self.by_class), self.by_class)
        words = ceil(self.table.levels.max(initial=0) / WORD)
        sample = Sample(
            draws=draws,
            rows=rows,
            spare=np.empty_like(rows),
            columns=np.arange(len(self.table.levels)),
            labels=np.empty(self.classes, np.int32),
            subset=np.empty(2 * words, np.uint32),
            stack=np.empty((len(rows) + 1, CONSTANTS + GROUPS), np.int64),
            random=random.integers(2**64, size=1, dtype=np.uint64),
        )
        return self._grow_on(sample, words), np.packbits(in_bag, bitorder="little")

    def _grow_on(self, sample: Sample, words: int) -> BinaryTrees:
        rows, classes = len(sample.rows), self.classes
        buckets = max(BUCKETS, words * WORD)
        work = Workspace(
            classes=np.empty(rows, np.uint32),
            weights=np.empty(rows, np.int32),
            bins=np.empty(rows, np.uint16),
            flags=np.empty((len(self.table.flags), rows), np.uint32),
            varying_flags=np.empty(len(self.table.flags), np.int64),
            totals=np.empty(classes, np.int32),
            starts=np.empty(classes + 1, np.int64),
            left=np.empty(classes, np.int32),
            histogram=np.zeros(buckets * classes, np.int32),
            order=np.empty(buckets + 1, np.int32),
            keys=np.empty(buckets),
            places=np.zeros(buckets, np.int32),
        )
        tree = Tree(  # only the pages that are written take memory
            splits=np.empty((rows, 4), np.int32),
            left_shares=np.empty(rows, np.float32),
            subsets=np.empty(rows * words, np.uint32),
            leaf_lengths=np.empty(rows, np.int32),
            leaf_classes=np.empty(rows, np.int32),
            leaf_shares=np.empty(rows, np.float32),
        )
        root, splits, used_words, leaves, entries = grow(self.table, self.rules, sample, work, tree, classes)
        pure = Sparse.one_hot(np.arange(classes), classes)
        mixed = Sparse.from_lengths(
            tree.leaf_lengths[:leaves], tree.leaf_classes[:entries], tree.leaf_shares[:entries], width=classes
        )
        return BinaryTrees(
            roots=np.array([root], np.int32),
            splits=tree.splits[:splits].copy(),
            left_shares=tree.left_shares[:splits].copy(),
            subsets=tree.subsets[:used_words].copy(),
            leaves=Sparse.stack([pure, mixed]),
        )
