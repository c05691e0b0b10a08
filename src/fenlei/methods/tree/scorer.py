"""Finished trees, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, ratio
from fenlei.core.explanations import Explanation
from fenlei.core.features import Features, Names, Scores
from fenlei.core.method import Scorer
from fenlei.core.stored import check_array, check_range, require_valid

if TYPE_CHECKING:
    from fenlei.kernels.tree_walk import Routes
    from fenlei.methods.tree.outline import TreesDescription

MAX_PRIOR_WEIGHT = 2.0  # rows' worth of its parent's shares that a node takes on, at most
MIN_SHARE = 1e-6


class Walk(NamedTuple):
    shares: Floats  # rows x trees x classes
    stops: Ints  # rows x trees: the node where most of the row stops


@dataclass(frozen=True, eq=False)
class Trees(Scorer, tag="trees"):
    """One tree, or one for each label with the classes "no" and "yes".

    The nodes come level by level, roots first, so a node's children follow from the numbers of children. A
    many-way test has children only for the values that reached it: any other value takes the test's own shares.
    """

    terms: int
    numbers: int
    levels: tuple[int, ...]
    one_a_label: bool
    many_way: bool
    columns: Ints  # what each node tests, numbered through the numbers, categories and terms; -1 in a leaf
    thresholds: Floats  # up to which a value goes to the first child
    widths: Ints  # how many children each node has
    counts: Floats  # nodes x classes: the training rows
    codes: Ints  # the values of category tests, in order of node and value
    targets: Ints  # the child that each of those leads to

    @cached_property
    def roots(self) -> int:
        return len(self.widths) - int(self.widths.sum())

    @cached_property
    def firsts(self) -> Ints:
        """Each node's first child."""
        return self.roots + np.cumsum(self.widths) - self.widths

    @cached_property
    def parents(self) -> Ints:
        """A root is its own."""
        return np.concatenate([np.arange(self.roots), np.repeat(np.arange(len(self.widths)), self.widths)])

    @cached_property
    def bounds(self) -> Ints:
        """Of each node's codes."""
        return np.searchsorted(self.parents[self.targets], np.arange(len(self.widths) + 1))

    @cached_property
    def generations(self) -> list[slice]:
        """The nodes at each depth."""
        found = [slice(0, self.roots)]
        while (start := found[-1].stop) < len(self.widths):
            found.append(slice(start, int(self.firsts[start])))
        return found

    @cached_property
    def tests_category(self) -> Bools:
        return (self.columns >= self.numbers) & (self.columns < self.numbers + len(self.levels))

    @cached_property
    def shares(self) -> Floats:
        """2 x nodes x classes: first smoothed, and then plain.

        A smoothed node leans to its parent, which ranks the classes that it never saw and makes a small leaf less
        sure than a large one, but never by enough to change its answer.
        """
        counts = self.counts.astype(np.float64)
        sizes = counts.sum(axis=1, keepdims=True)
        top_two = np.sort(counts, axis=1)[:, -2:]
        lead = top_two[:, -1:] - top_two[:, :1]
        prior_weight = np.clip(0.9 * lead, 1e-4, MAX_PRIOR_WEIGHT)
        plain = ratio(counts, sizes)
        smoothed = plain.copy()
        for level in self.generations[1:]:
            smoothed[level] = counts[level] + prior_weight[level] * smoothed[self.parents[level]]
            smoothed[level] /= sizes[level] + prior_weight[level]
        return np.stack([smoothed, np.where(sizes > 0, plain, smoothed)]).astype(np.float32)

    @cached_property
    def routes(self) -> "Routes":
        from fenlei.kernels.tree_walk import STEP, Routes

        steps = np.empty(len(self.widths), STEP)
        steps["column"], steps["first"], steps["threshold"] = self.columns, self.firsts, self.thresholds
        sizes = self.counts.sum(axis=1, dtype=np.float64) + 1e-100
        siblings = np.bincount(self.parents[self.roots :], sizes[self.roots :], len(sizes))
        return Routes(  # copies are writable even in a loaded model, which saves a second compilation
            steps=steps,
            widths=self.widths.copy(),
            fractions=ratio(sizes, siblings[self.parents]),
            bounds=self.bounds,
            codes=self.codes.copy(),
            targets=self.targets.copy(),
            many_way=self.many_way,
            shares=self.shares,
        )

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        classes = self.roots if self.one_a_label else self.counts.shape[1]
        return self.terms, self.numbers, self.levels, classes

    def walk(self, features: Features, smoothed: bool = True) -> Walk:
        """Send each row down each tree."""
        from fenlei.kernels.tree_walk import Cells, walk

        shares = np.zeros((len(features), self.roots, self.counts.shape[1]), np.float32)
        stops = np.empty(shares.shape[:2], np.int32)
        walk(self.routes, Cells.of(features), smoothed, np.zeros(self.terms, np.float32), shares, stops)
        return Walk(shares, stops)

    def scores(self, features: Features) -> Scores:
        shares = self.walk(features).shares
        probabilities = shares[:, :, 1] if self.one_a_label else shares[:, 0]
        return Scores(np.log(probabilities + np.float32(MIN_SHARE)))

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        from fenlei.methods.tree.outline import decision_path

        return Explanation(path=decision_path(self, row, root=label if self.one_a_label else 0, names=names))

    def describe(self, names: Names, top: int) -> "TreesDescription":
        from fenlei.methods.tree.outline import describe

        return describe(self, names)

    def check(self) -> None:
        check_array("widths", self.widths, np.int32, None)
        nodes = len(self.widths)
        check_array("columns", self.columns, np.int32, nodes)
        check_array("thresholds", self.thresholds, np.float64, nodes)
        check_array("counts", self.counts, np.float32, nodes, 2 if self.one_a_label else None)
        check_array("codes", self.codes, np.int32, None)
        check_array("targets", self.targets, np.int32, len(self.codes))
        check_range("widths", self.widths, low=0, high=nodes)
        check_range("columns", self.columns, low=-1, high=self.numbers + len(self.levels) + self.terms)
        require_valid(self.counts.size and self.counts.min() >= 0, "counts")
        require_valid(self.roots == 1 or (self.roots > 1 and self.one_a_label), "roots")
        require_valid((self.firsts > np.arange(nodes)).all(), "firsts")
        two_unless_leaf = np.where(self.columns >= 0, 2, 0)
        wanted = np.where(self.tests_category, np.maximum(self.widths, 2), two_unless_leaf)
        require_valid(np.array_equal(self.widths, wanted), "widths")
        check_range("targets", self.targets, low=self.roots, high=nodes)
        tests = self.parents[self.targets]
        require_valid(self.tests_category[tests].all() and (np.diff(tests) >= 0).all(), "tests_category")
        levels = np.array(self.levels, np.int64)[self.columns[tests] - self.numbers]
        require_valid(((self.codes >= 0) & (self.codes < levels)).all(), "codes")
        led_to = np.isin(np.arange(self.roots, nodes), self.targets)
        require_valid(not self.many_way or len(self.targets) == led_to.sum(), "many_way")
        require_valid(np.array_equal(led_to, self.tests_category[self.parents[self.roots :]]), "tests_category")
