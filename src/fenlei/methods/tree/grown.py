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

WORTHLESS = 1e-3  # of errors: a subtree that saves no more than this goes


@dataclass(frozen=True, eq=False)
class GrownTree:
    nodes: Floats  # in the form of `kernels.tree_nodes`, level by level
    subsets: Ints  # (node, code) for each value that leads to a child of a two-way category test
    many_way: bool
    levels: list[slice]

    @classmethod
    def ordered(cls, nodes: Floats, subsets: Ints, many_way: bool, roots: Sequence[int] = (0,)) -> "GrownTree":
        """Of the nodes that can be reached."""
        firsts, widths = nodes[:, FIRST].astype(np.int64), nodes[:, WIDTH].astype(np.int64)
        levels = [np.array(roots)]
        while len(children := spans(firsts[levels[-1]], widths[levels[-1]])):
            parents = np.repeat(np.arange(len(levels[-1])), widths[levels[-1]])
            levels.append(children[np.lexsort((nodes[children, CODE], parents))] if many_way else children)
        order = np.concatenate(levels)
        numbers = np.full(len(nodes), -1)
        numbers[order] = np.arange(len(order))
        nodes, subsets = nodes[order], np.column_stack([numbers[subsets[:, 0]], subsets[:, 1]])
        nodes[:, FIRST] = len(roots) + np.cumsum(widths[order]) - widths[order]
        bounds = np.cumsum([0, *map(len, levels)]).tolist()
        return cls(nodes, subsets[subsets[:, 0] >= 0], many_way, [slice(*ends) for ends in pairwise(bounds)])

    @classmethod
    def together(cls, drafts: Sequence["GrownTree"]) -> "GrownTree":
        """Several trees, whose roots come first."""
        sizes = [len(draft.nodes) for draft in drafts]
        roots = (np.cumsum(sizes) - sizes).tolist()
        nodes = np.concatenate([draft.nodes for draft in drafts])
        nodes[:, FIRST] += np.repeat(roots, sizes)
        subsets = np.concatenate(
            [draft.subsets + np.array([root, 0]) for draft, root in zip(drafts, roots, strict=True)]
        )
        return cls.ordered(nodes, subsets, drafts[0].many_way, roots)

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
        costs = (self.counts.sum(axis=1) - self.counts.max(axis=1))[:, None] + leaf_costs
        cut = np.ones(costs.shape, bool)
        for parents, children, starts in self.parents_upwards():
            below = np.add.reduceat(costs[children], starts)
            cut[parents] = costs[parents] <= below + WORTHLESS
            costs[parents] = np.minimum(costs[parents], below)
        return cut

    def cheapest(self, leaf_cost: float) -> "GrownTree":
        """The smallest subtree with the least training errors plus this cost for each leaf."""
        nodes = self.nodes.copy()
        nodes[self.cuts(np.array([leaf_cost]))[:, 0], WIDTH] = 0
        return self.ordered(nodes, self.subsets, self.many_way)

    def with_seen_thresholds(self, table: SortedTable) -> "GrownTree":
        """Lower each threshold to a value that occurs in the table, as C4.5 does."""
        nodes, features = self.nodes.copy(), table.features
        tests = np.flatnonzero((nodes[:, WIDTH] > 0) & ~_are_categories(nodes[:, COLUMN], features))
        tests = tests[np.argsort(nodes[tests, COLUMN])]
        columns, starts = np.unique(nodes[tests, COLUMN], return_index=True)
        for column, alike in zip(columns, np.split(tests, starts[1:]), strict=False):
            values = table.values(int(column))
            halfway = nodes[alike, THRESHOLD]
            # Halfway between 0.1 and 0.7 can round to just under 0.4.
            below = np.searchsorted(values, halfway, "right") - 1
            gaps = values[below + 1] - values[below]
            nodes[alike, THRESHOLD] = values[below + (values[below + 1] - halfway < 1e-9 * gaps)]
        return replace(self, nodes=nodes)

    def finished(self, features: Features, one_a_label: bool = False) -> Trees:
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
            features.terms.width,
            features.numbers.shape[1],
            tuple(map(int, features.levels)),
            one_a_label,
            self.many_way,
            columns,
            np.where(widths > 0, nodes[:, THRESHOLD], 0),
            widths,
            self.counts.astype(np.float32),
            codes[order].astype(np.int32),
            targets[order].astype(np.int32),
        )


def _are_categories(columns: Floats, features: Features) -> Bools:
    return (columns >= features.numbers.shape[1]) & (columns < features.attributes)
