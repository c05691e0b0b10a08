"""The exact k nearest neighbours by Euclidean distance, with nothing scaled, as textbooks work it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Examples, Features, Names
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array, require_valid
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.columns import LARGEST
from fenlei.methods.voting import DistanceScorer

MAX_DISTANCES = 2_000_000  # of queries x rows, for a thread at once


@dataclass(frozen=True, eq=False)
class EuclideanScorer(DistanceScorer, tag="euclidean-knn"):
    """A category adds 1 to the squared distance unless both rows have the same value. A missing number is the mean."""

    terms: Sparse
    numbers: Floats
    categories: Ints
    levels: tuple[int, ...]
    labels: Sparse
    rows: Ints
    k: int
    majority: bool

    @classmethod
    def of(cls, examples: Examples, k: int, majority: bool) -> "EuclideanScorer":
        features = examples.features
        numbers = np.clip(features.numbers, -LARGEST, LARGEST, dtype=float)
        known = ~np.isnan(numbers)
        means = ratio(np.nansum(numbers, axis=0), known.sum(axis=0))
        return cls(
            terms=features.terms.packed(),
            numbers=np.ascontiguousarray(np.where(known, numbers, means)),
            categories=np.ascontiguousarray(features.categories),
            levels=features.levels,
            labels=examples.weighted_labels.packed(),
            rows=examples.rows,
            k=k,
            majority=majority,
        )

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return self.terms.width, self.numbers.shape[1], self.levels, self.labels.width

    def nearest(self, features: Features, k: int) -> tuple[Ints, Floats]:
        def of_run(queries: slice) -> tuple[Ints, Floats]:
            squares = self._squared_distances(features.take(queries))
            rows = _smallest(squares, min(k, len(self.labels)))
            return rows, np.sqrt(np.take_along_axis(squares, rows, axis=1))

        runs = slices(len(features), max(MAX_DISTANCES // len(self.labels), 1))
        rows, distances = zip(*parallel_map(of_run, runs), strict=True)
        return np.vstack(rows), np.vstack(distances)

    def votes(self, nearness: Floats) -> Floats:
        """One each; or 1 / distance², scaled so that the nearest has 1. An equal row then leaves the others none."""
        if self.majority:
            return np.ones_like(nearness)
        return np.where(nearness > 0, ratio(nearness[:, :1], nearness) ** 2, 1)

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        return Explanation(neighbours=self.similar(row, names))

    def describe(self, names: Names, top: int) -> Description:
        return Description()

    @cached_property
    def _postings(self) -> tuple[Any, Floats]:
        """Terms x rows, and the rows' squared lengths."""
        vectors = self.terms.to_scipy().astype(float)
        return vectors.T.tocsr(), np.asarray(vectors.power(2).sum(axis=1)).ravel()

    @cached_property
    def _means(self) -> Floats:
        return np.asarray(self.numbers.mean(axis=0))

    def _squared_distances(self, queries: Features) -> Floats:
        from scipy.spatial.distance import cdist

        numbers = np.where(np.isnan(queries.numbers), self._means, queries.numbers.clip(-LARGEST, LARGEST))
        squares: Floats = cdist(numbers, self.numbers, "sqeuclidean")
        for asked, known in zip(queries.categories.T, self.categories.T, strict=True):
            squares += (asked[:, None] != known) | (known < 0)
        if self.terms.width:
            (postings, lengths), vectors = self._postings, queries.terms.to_scipy().astype(float)
            own_lengths = np.asarray(vectors.power(2).sum(axis=1))
            squares += np.maximum(own_lengths + lengths - 2 * (vectors @ postings).toarray(), 0)
        return squares

    def check(self) -> None:
        size = len(self.labels)
        check_array("rows", self.rows, np.int64, size)
        check_array("numbers", self.numbers, np.float64, size, None)
        check_array("categories", self.categories, np.int32, size, len(self.levels))
        require_valid(self.k > 0 and len(self.terms) == size > 0, "k")


def _smallest(values: Floats, count: int) -> Ints:
    """The columns of each row's smallest values, in order."""
    columns = np.sort(np.argpartition(values, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)
