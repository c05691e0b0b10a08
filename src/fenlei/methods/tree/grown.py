"""Trees that may still be cut. Work goes a level at a time, so depth costs no stack."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.features import Features
from fenlei.kernels.tree_nodes import CODE, COLUMN, COUNTS, FIRST, THRESHOLD, WIDTH
from fenlei.methods.tree.scorer import Trees
from fenlei.methods.tree.table import SortedTable, spans

MIN_SAVING = 1e-3  # of errors: a subtree that saves no more than this goes


@dataclass(frozen=True, eq=False)
class GrownTree:
    nodes: Floats  # in the form of `kernels.tree_nodes`, level by level
    subsets: Ints  # (node, code) for each value that leads to a child of a two-way category test
    many_way: bool
    levels: list[slice]

    @classmethod
    def ordered(cls, nodes: Floats, subsets: Ints, *, many_way: bool, roots: Sequence[int] = (0,)) -> "GrownTree":
        """Of the nodes that can be reached."""
        firsts, widths = nodes[:, FIRST].astype(np.int64), nodes[:, WIDTH].astype(np.int64)
        levels = [np.array(roots)]
        while len(children := spans(firsts[levels[-1]], widths[levels[-1]])):
            parents = np.repeat(np.arange(len(levels[-1])), widths[levels[-1]])
            levels.append(children[np.lexsort((nodes[children, CODE], parents))] if many_way else children)
        order = np.concatenate(levels)
        places = np.full(len(nodes), -1)
        places[order] = np.arange(len(order))
        nodes = nodes[order]
        nodes[:, FIRST] = len(roots) + np.cumsum(widths[order]) - widths[order]
        subsets = np.column_stack([places[subsets[:, 0]], subsets[:, 1]])
        reachable = subsets[:, 0] >= 0
        bounds = np.cumsum([0, *map(len, levels)]).tolist()
        level_slices = [slice(start, stop) for start, stop in pairwise(bounds)]
        return cls(nodes=nodes, subsets=subsets[reachable], many_way=many_way, levels=level_slices)

    @classmethod
    def stack(cls, trees: Sequence["GrownTree"]) -> "GrownTree":
        """Several trees, whose roots come first."""
        sizes = [len(tree.nodes) for tree in trees]
        roots = (np.cumsum(sizes) - sizes).tolist()
        nodes = np.concatenate([tree.nodes for tree in trees])
        nodes[:, FIRST] += np.repeat(roots, sizes)
        subsets = np.concatenate([tree.subsets + np.array([root, 0]) for tree, root in zip(trees, roots, strict=True)])
        return cls.ordered(nodes, subsets, many_way=trees[0].many_way, roots=roots)

    @property
    def counts(self) -> Floats:
        return self.nodes[:, COUNTS:]

    def parents_upwards(self) -> list[tuple[Ints, slice, Ints]]:
        """From the deepest level up: its parents, their children, and where in those each one's begin."""
        steps = []
        for level, below in reversed(list(pairwise(self.levels))):
            parents = level.start + np.flatnonzero(self.nodes[level, WIDTH])
            steps.append((parents, below, self.nodes[parents, FIRST].astype(np.int64) - below.start))
        return steps

    def cuts(self, leaf_costs: Floats) -> Bools:
        """Nodes x costs: whether a node does as well as its best subtree, when each leaf costs so many errors."""
        errors = self.counts.sum(axis=1) - self.counts.max(axis=1)
        costs = errors[:, None] + leaf_costs
        cut = np.ones(costs.shape, bool)
        for parents, children, starts in self.parents_upwards():
            below = np.add.reduceat(costs[children], starts)
            cut[parents] = costs[parents] <= below + MIN_SAVING
            costs[parents] = np.minimum(costs[parents], below)
        return cut

    def pruned(self, leaf_cost: float) -> "GrownTree":
        """The smallest subtree with the least training errors plus this cost for each leaf."""
        nodes = self.nodes.copy()
        cut = self.cuts(np.array([leaf_cost]))[:, 0]
        nodes[cut, WIDTH] = 0
        return self.ordered(nodes, self.subsets, many_way=self.many_way)

    def with_seen_thresholds(self, table: SortedTable) -> "GrownTree":
        """Lower each threshold to a value that occurs in the table, as C4.5 does."""
        nodes, features = self.nodes.copy(), table.features
        tests = np.flatnonzero((nodes[:, WIDTH] > 0) & ~_are_categories(nodes[:, COLUMN], features))
        tests = tests[np.argsort(nodes[tests, COLUMN])]
        columns, starts = np.unique(nodes[tests, COLUMN], return_index=True)
        for column, column_tests in zip(columns, np.split(tests, starts[1:]), strict=False):
            values = table.values(int(column))
            halfway = nodes[column_tests, THRESHOLD]
            below = np.searchsorted(values, halfway, "right") - 1
            lower, upper = values[below], values[below + 1]
            # Halfway between 0.1 and 0.7 can round to just under 0.4.
            rounded_down = upper - halfway < 1e-9 * (upper - lower)
            nodes[column_tests, THRESHOLD] = np.where(rounded_down, upper, lower)
        return replace(self, nodes=nodes)

    def to_scorer(self, features: Features, one_a_label: bool = False) -> Trees:
        nodes, roots = self.nodes, self.levels[0].stop
        widths = nodes[:, WIDTH].astype(np.int32)
        columns = np.where(widths > 0, nodes[:, COLUMN], -1).astype(np.int32)
        parents = np.concatenate([np.full(roots, -1), np.repeat(np.arange(len(nodes)), widths)])
        targets, codes = self.subsets.T
        if self.many_way:
            targets = roots + np.flatnonzero(_are_categories(columns[parents[roots:]], features))
            codes = nodes[targets, CODE]
        order = np.lexsort((codes, parents[targets]))
        return Trees(
            terms=features.terms.width,
            numbers=features.numbers.shape[1],
            levels=tuple(map(int, features.levels)),
            one_a_label=one_a_label,
            many_way=self.many_way,
            columns=columns,
            thresholds=np.where(widths > 0, nodes[:, THRESHOLD], 0),
            widths=widths,
            counts=self.counts.astype(np.float32),
            codes=codes[order].astype(np.int32),
            targets=targets[order].astype(np.int32),
        )


def _are_categories(columns: Floats, features: Features) -> Bools:
    return (columns >= features.numbers.shape[1]) & (columns < features.attributes)
