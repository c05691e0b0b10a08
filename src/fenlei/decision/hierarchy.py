"""From the probabilities of classes to those of every node above them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.decision.validation import Candidates
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import product, transpose
from fenlei.taxonomy.taxonomy import Taxonomy

PRIOR_ROWS = 10  # a level with few validation answers keeps about the reach of the level above


@dataclass(frozen=True, eq=False)
class Hierarchy(Stored, tag="hierarchy"):
    """Its first nodes are the classes that the method scores; the rest are their ancestors."""

    scored: int
    paths: Sparse  # nodes x nodes: each node's ancestors from the top down, and itself
    answerable: Bools
    reach: Floats  # by level, the share of the summed probability that holds: new records bring numbers never seen
    exact_reach: float = 1.0  # the same share for a class's own probability

    @classmethod
    def of(cls, classes: Sequence[str], taxonomy: Taxonomy) -> tuple["Hierarchy", tuple[str, ...]]:
        """With the nodes' labels."""
        paths = {label: taxonomy.path(label) for label in classes}
        paths |= {path[at]: path[: at + 1] for path in list(paths.values()) for at in range(len(path))}
        matrix = numbered_paths(list(paths.values()), list(paths))
        answerable = np.array(list(map(taxonomy.is_answer, paths)))
        tree = cls(scored=len(classes), paths=matrix, answerable=answerable, reach=np.ones(matrix.lengths.max()))
        return tree, tuple(paths)

    @cached_property
    def depths(self) -> Ints:
        """From 1. The entry after the last node, which -1 reads, is 0."""
        return np.append(self.paths.lengths, 0)

    def likeliest_nodes(self, classes: Ints, probabilities: Floats, count: int) -> tuple[Ints, Floats]:
        """Each row's likeliest nodes, padded with -1. A node has its subtree's sum, so none outranks its parent."""
        rows = len(classes)
        count = min(count, len(self.paths))
        leaves = Sparse.from_even_rows(np.maximum(classes, 0), probabilities, len(self.paths))
        sums = product(leaves, self.paths)
        at, nodes, values = sums.coordinates()
        shape = rows, max(count, sums.lengths.max(initial=0))
        padded_nodes, padded = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
        places = at, np.arange(len(at)) - sums.starts[at]
        padded_nodes[places], padded[places] = nodes, np.minimum(values, 1) * self.reach[self.depths[nodes] - 1]
        columns, _ = best(padded * (1 - 1e-6 * self.depths[padded_nodes]).astype(np.float32), count)  # parents first
        return np.take_along_axis(padded_nodes, columns, axis=1), np.take_along_axis(padded, columns, axis=1)

    def fitted(self, candidates: Candidates) -> "Hierarchy":
        """With the reach that validation rows show."""
        likely = candidates.probabilities >= 0.5
        levels = self.depths[candidates.classes[likely]] - 1
        claimed = np.bincount(levels, candidates.probabilities[likely], len(self.reach))
        held = np.bincount(levels, candidates.right[likely], len(self.reach))
        reach = [1.0]
        for claim, hits in zip(claimed, held, strict=True):
            reach.append(min(reach[-1], (hits + PRIOR_ROWS * reach[-1]) / (claim + PRIOR_ROWS)))
        return replace(self, reach=np.array(reach[1:]))

    def deepest(self, nodes: Ints, passing: Bools) -> Bools:
        """The deepest of each row's passing nodes."""
        deepest = np.argmax(np.where(passing, self.depths[nodes], 0), axis=1)
        return passing & (np.arange(nodes.shape[1]) == deepest[:, None])

    def each_deepest(self, nodes: Ints, passing: Bools) -> Bools:
        """Every passing node that has no passing node below it."""
        return passing & ~self._above(nodes, passing)

    def full_classes(self, classes: Ints, probabilities: Floats, count: int) -> tuple[Ints, Floats]:
        """Each row's likeliest classes of which none is an ancestor of another, padded with -1."""
        from fenlei.kernels.antichain import pick_unrelated

        picks = np.full((len(classes), count), -1)
        pick_unrelated(classes.astype(np.int32), self.paths.arrays, self.answerable.copy(), picks)
        picked = np.where(picks >= 0, np.take_along_axis(classes, picks, axis=1), -1)
        shares = np.take_along_axis(probabilities, picks, axis=1) * self.exact_reach
        return picked, np.where(picks >= 0, shares, 0).astype(np.float32)

    def offering_order(self, nodes: Ints, chosen: Bools) -> Ints:
        """The candidates of format 1: first the answer, then the classes below it, then its rivals."""
        passed_over = self._above(nodes, chosen) | ~self.answerable[nodes]
        elsewhere = ~self._at_or_below(nodes, chosen)
        return np.lexsort((elsewhere, passed_over.astype(int) - chosen, nodes < 0), axis=1)

    def _above(self, nodes: Ints, chosen: Bools) -> Bools:
        """Which of each row's nodes are ancestors of its chosen ones."""
        marked = Sparse.from_lengths(chosen.sum(axis=1), nodes[chosen], width=len(self.paths))
        return product(marked, replace(self.paths, ends=self.paths.ends - 1)).holds(nodes)

    def _at_or_below(self, nodes: Ints, chosen: Bools) -> Bools:
        answers = Sparse.from_lengths(chosen.sum(axis=1), nodes[chosen], width=len(self.paths))
        rows, columns = np.nonzero(nodes >= 0)
        places, ancestors, _ = self.paths.take(nodes[rows, columns]).coordinates()
        answer_keys = answers.coordinates()[0] * answers.width + answers.indices
        hit = np.isin(rows[places] * answers.width + ancestors, answer_keys)
        below = np.zeros(nodes.shape, bool)
        below[rows[places[hit]], columns[places[hit]]] = True
        return below

    @cached_property
    def subtrees(self) -> Sparse:
        """Nodes x the scored classes at or below each."""
        return transpose(self.paths.take(slice(self.scored)))

    def check(self) -> None:
        require_valid(0 < self.scored <= len(self.paths) == self.paths.width, "scored")
        check_array("answerable", self.answerable, np.bool_, len(self.paths))
        check_array("reach", self.reach, np.float64, None)
        check_range("paths", self.paths.lengths, low=1, high=len(self.reach) + 1)


def numbered_paths(paths: Sequence[Sequence[str]], nodes: Sequence[str]) -> Sparse:
    """Paths x nodes. Steps that are not among the nodes are passed over."""
    numbers = {node: number for number, node in enumerate(nodes)}
    rows = [[numbers[step] for step in path if step in numbers] for path in paths]
    return Sparse.from_lists(rows, len(nodes))
