"""Cells as small whole numbers, which is how an ensemble's trees read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, sorted_distinct
from fenlei.core.features import Features
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.engine.threads import parallel_map, slices
from fenlei.methods.ensemble.columns import DenseColumns

MAX_EDGES = 2**14  # of a column; with more distinct values, the edges are quantiles
CELLS_A_JOB = 1 << 18


@dataclass(frozen=True, eq=False)
class Binning(Stored, tag="binning"):
    """A missing value is in bin 0. Any other is in bin 1, and 1 more for each of its column's edges below it."""

    columns: DenseColumns
    edges: Floats  # column by column, rising
    bounds: Ints  # of each column's edges

    @classmethod
    def fit(cls, columns: DenseColumns, features: Features) -> "Binning":
        """With edges halfway between the values that occur."""
        cells = [column for block in columns.blocks(features) for column in block.T]
        return cls.of(columns, parallel_map(_halfway_points, cells))

    @classmethod
    def of(cls, columns: DenseColumns, edges: Sequence[Floats]) -> "Binning":
        """From each column's edges. A category's are replaced, so that each code has a bin."""
        edges = [
            np.arange(columns.code_count(column) - 1) + 0.5 if column in columns.categories else own
            for column, own in enumerate(edges)
        ]
        return cls(columns, np.concatenate([np.empty(0), *edges]), np.cumsum([0, *map(len, edges)], dtype=np.int64))

    @cached_property
    def category_bins(self) -> Ints:
        """How many bins each column has if it is a category, or else 0."""
        is_category = np.isin(np.arange(len(self.columns)), self.columns.categories)
        return np.where(is_category, np.diff(self.bounds) + 2, 0)

    def apply(self, features: Features) -> Array:
        """Rows x columns."""
        from fenlei.kernels.ensemble_walk import find_bins

        bins = np.empty((len(features), len(self.columns)), np.uint16)
        edges, bounds = read_only(self.edges), read_only(self.bounds)

        def fill(rows: slice) -> None:
            find_bins(self.columns.matrix(features.take(rows)), edges, bounds, bins[rows])

        parallel_map(fill, slices(len(features), max(CELLS_A_JOB // max(len(self.columns), 1), 1)))
        return bins

    def check(self) -> None:
        check_array("edges", self.edges, np.float64, None, infinite=True)
        check_array("bounds", self.bounds, np.int64, len(self.columns) + 1)
        sizes = np.diff(self.bounds)
        whole = self.bounds[0] == 0 and self.bounds[-1] == len(self.edges)
        require_valid(whole and ((sizes >= 0) & (sizes < 2**16 - 2)).all(), "edges")


def read_only(array: Array) -> Array:
    """A loaded model's arrays are read-only, and Numba would compile a kernel for each kind."""
    view = array.view()
    view.flags.writeable = False
    return view


def _halfway_points(column: Floats) -> Floats:
    values = np.sort(column).astype(np.float64, copy=False)
    values = values[: np.searchsorted(values, np.nan)]
    distinct = sorted_distinct(values)
    below = np.arange(len(distinct) - 1)
    if len(below) > MAX_EDGES:
        quantiles = values[np.arange(MAX_EDGES) * len(values) // MAX_EDGES]
        below = sorted_distinct(np.searchsorted(distinct[:-2], quantiles))
    lower, upper = distinct[below], distinct[below + 1]
    halfway = lower / 2 + upper / 2
    return np.where(halfway < upper, halfway, lower)  # between neighbouring floats, the lower
