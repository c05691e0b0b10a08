"""The exact k nearest rows of a table, by Euclidean distance between standard scores."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, ratio, scramble
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Examples, Features, Names, Scores
from fenlei.core.method import SelfValidation
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.engine.local import LocalShards
from fenlei.engine.threads import parallel_map, slices
from fenlei.features.tabular.moments import Moments
from fenlei.features.tabular.scaling import Scaling
from fenlei.kernels import kd_tree
from fenlei.methods.linear import strongest
from fenlei.methods.scoring import best_candidates
from fenlei.methods.voting import DistanceScorer

UNEQUAL = 2  # what a category adds to the squared distance, as it would with a column for each value
VOTE_DECAY = 4  # the farthest neighbour has e^-4 of the vote of an equal row
QUERIES = 256  # that a thread takes at once
ENOUGH_ROWS, MAX_ROWS = 2000, 200_000  # to validate on


@dataclass(frozen=True, eq=False)
class KdTree(Stored, tag="kd-tree"):
    """One shard's rows, leaf by leaf. In a leaf most flags and categories have one value, which is kept once."""

    cells: Floats
    bounds: Ints
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, points: Floats, caps: Floats) -> tuple["KdTree", Ints]:
        """With the order in which it keeps the points."""
        # Of equally near rows the first are taken, and a corpus sorts its equal rows by their labels.
        order = np.argsort(scramble(np.arange(len(points)))).astype(np.int32)
        begins_leaf = np.arange(len(points) + 1) == len(points)
        kd_tree.sort_into_leaves(points, caps, order, begins_leaf)
        bounds = np.flatnonzero(begins_leaf)
        lows, highs = np.empty((2, len(bounds) - 1, len(caps)), np.float32)
        cells = np.empty(points.size, np.float32)  # only the part that is written takes memory
        kd_tree.write_leaves(points, order, bounds, (lows, highs), cells)
        return cls(cells[: _cell_starts(bounds, lows < highs)[-1]], bounds, lows, highs), order

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @cached_property
    def leaves(self) -> kd_tree.Leaves:
        return kd_tree.Leaves(
            cells=self.cells,
            starts=_cell_starts(self.bounds, self.lows < self.highs),
            bounds=self.bounds,
            lows=self.lows,
            highs=self.highs,
            lows_by_column=self.lows.T.copy(),
            highs_by_column=self.highs.T.copy(),
        )

    def points(self, places: Ints) -> Floats:
        leaves = np.searchsorted(self.bounds, places, side="right") - 1
        points, varying = self.lows[leaves], (self.lows < self.highs)[leaves]
        firsts, sizes = self.leaves.starts[leaves] + places - self.bounds[leaves], np.diff(self.bounds)[leaves]
        cells = firsts[:, None] + (varying.cumsum(axis=1) - 1) * sizes[:, None]
        points[varying] = self.cells[cells[varying]]
        return points

    def check(self) -> None:
        check_array("bounds", self.bounds, np.int64, None)
        check_range("bounds", np.diff(self.bounds), low=1, high=kd_tree.LEAF_ROWS + 1)
        require_valid(len(self.bounds) > 1 and self.bounds[0] == 0, "bounds")
        check_array("lows", self.lows, np.float32, len(self.bounds) - 1, None)
        check_array("highs", self.highs, np.float32, *self.lows.shape)
        check_array("cells", self.cells, np.float32, self.leaves.starts[-1])


def _cell_starts(bounds: Ints, varying: Bools) -> Ints:
    return np.append(0, np.cumsum(np.diff(bounds) * varying.sum(axis=1)))


@dataclass(frozen=True, eq=False)
class TableKnnScorer(DistanceScorer, tag="table-knn"):
    scaling: Scaling
    levels: tuple[int, ...]
    trees: tuple[KdTree, ...]
    labels: Sparse
    rows: Ints
    k: int
    majority: bool

    @classmethod
    def fit(cls, shards: Shards[Examples], *, k: int, majority: bool) -> "TableKnnScorer":
        scaling = Scaling.fit(shards.sum(lambda examples: Moments.overall(examples.features.numbers)), angles=False)
        trees, labels, rows, levels = zip(*shards.each(partial(_index, scaling=scaling)), strict=True)
        filled = tuple(tree for tree in trees if len(tree))
        return cls(scaling, levels[0], filled, Sparse.stack(labels), np.concatenate(rows), k=k, majority=majority)

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return 0, len(self.scaling.means), self.levels, self.labels.width

    def nearest(self, features: Features, k: int) -> tuple[Ints, Floats]:
        return self._nearest_to(_points(features, self.scaling), k)

    def votes(self, nearness: Floats) -> Floats:
        """One each; or shares that fall with distance along a normal curve, as wide as the neighbourhood is."""
        if self.majority:
            return np.ones_like(nearness)
        weights = np.exp(-VOTE_DECAY * ratio(nearness, nearness[:, -1:]) ** 2)
        return ratio(weights, weights.sum(axis=1, keepdims=True))

    def leave_one_out(self, *, all_rows: bool) -> SelfValidation:
        """Evenly spaced training rows, each scored by the others."""
        count = min(MAX_ROWS if all_rows else ENOUGH_ROWS, len(self.rows))
        picked = np.sort(np.argsort(self.rows)[np.arange(count) * len(self.rows) // count])

        def scored(run: slice) -> Scores:
            places, distances = self._nearest_to(self._kept_points(picked[run]), self.k + 1)
            # The row itself goes last and is dropped. Among its many equals it may not have been found.
            others = np.argsort(places == picked[run, None], axis=1, kind="stable")[:, :-1]
            return best_candidates(self.tally(*(np.take_along_axis(own, others, 1) for own in (places, distances))))

        return SelfValidation(self.rows[picked], Scores.stack([scored(run) for run in slices(count, ENOUGH_ROWS)]))

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        """A cell weighs its agreement with the neighbours of the class: 1 with each that has the same."""
        places = self.nearest(row, self.k)[0][0]
        voters = places[self.labels.take(places).holds(np.full((len(places), 1), label))[:, 0]]
        squares = (self._kept_points(np.sort(voters)) - _points(row, self.scaling)) ** 2
        agreement = np.maximum(1 - squares / UNEQUAL, 0).sum(axis=0)
        terms = strongest(np.arange(len(agreement)), agreement, replace(names, terms=names.cells(row)))
        return Explanation(terms=terms, neighbours=self.similar(row, names))

    def describe(self, names: Names, top: int) -> Description:
        from fenlei.methods.centroids import CentroidScorer

        scores, codes = np.hsplit(self._kept_points(np.arange(len(self.rows))), [len(self.scaling.means)])
        features = Features.of_table(scores, (codes / UNEQUAL).astype(np.int32), self.levels)
        return CentroidScorer.fit(LocalShards.of(Examples(features, self.labels, self.rows))).describe(names, top)

    @cached_property
    def _firsts(self) -> list[int]:
        return list(accumulate(map(len, self.trees), initial=0))

    def _kept_points(self, places: Ints) -> Floats:
        """Of some of its own rows, whose places are sorted."""
        by_tree = zip(self.trees, np.split(places, np.searchsorted(places, self._firsts[1:-1])), strict=True)
        return np.vstack([tree.points(own - first) for (tree, own), first in zip(by_tree, self._firsts, strict=False)])

    def _nearest_to(self, points: Floats, k: int) -> tuple[Ints, Floats]:
        shape, caps = (len(points), min(k, len(self.rows))), _caps(self.scaling, self.levels)
        places, squares = np.zeros(shape, np.int64), np.full(shape, np.inf, np.float32)

        def search(run: slice) -> None:
            for tree, first in zip(self.trees, self._firsts, strict=False):
                kd_tree.search(points[run], caps, tree.leaves, first, places[run], squares[run])

        parallel_map(search, slices(len(points), QUERIES))
        return places, np.sqrt(squares)

    def check(self) -> None:
        check_array("rows", self.rows, np.int64, len(self.labels))
        width = len(self.scaling.means) + len(self.levels)
        require_valid(all(tree.lows.shape[1] == width for tree in self.trees), "trees")
        require_valid(self.k > 0 and self._firsts[-1] == len(self.labels) > 0, "labels")


def _points(features: Features, scaling: Scaling) -> Floats:
    """The numbers' standard scores, and then the categories' codes, far enough apart to reach their cap."""
    points = np.empty((len(features), features.attributes), np.float32)
    scaling.write_scores(features.numbers, points)
    points[:, len(scaling.means) :] = UNEQUAL * features.categories
    return points


def _caps(scaling: Scaling, levels: tuple[int, ...]) -> Floats:
    return np.repeat(np.array([np.inf, UNEQUAL], np.float32), [len(scaling.means), len(levels)])


def _index(examples: Examples, scaling: Scaling) -> tuple[KdTree, Sparse, Ints, tuple[int, ...]]:
    levels = examples.features.levels
    tree, order = KdTree.of(_points(examples.features, scaling), _caps(scaling, levels))
    return tree, examples.weighted_labels.take(order).packed(), examples.rows[order], levels
