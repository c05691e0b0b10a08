"""What scaling, Bayes and the search for leakage need to know of a table's numbers."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats, ratio
from fenlei.core.features import Examples
from fenlei.core.sparse import Sparse
from fenlei.kernels.columns import LARGEST, add_ranges, add_squares


def by_rows(numbers: Floats) -> Floats:
    """In the one layout that the kernels are compiled for."""
    return np.require(numbers, np.float64, ["C", "W"])


def varies(spreads: Floats, means: Floats) -> Bools:
    """By more than the rounding of a constant's mean."""
    return spreads > 1e-11 * np.abs(means) + 1 / LARGEST


@dataclass(frozen=True, eq=False)
class Moments:
    """Classes x numbers, over the values that are known. Shards add with `+`."""

    counts: Floats
    means: Floats
    squares: Floats  # the summed squared distances from the mean
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, numbers: Floats, labels: Sparse) -> "Moments":
        numbers, shape = by_rows(numbers), (labels.width, numbers.shape[1])
        counts, sums, squares, lows, highs = (np.full(shape, start, float) for start in (0, 0, 0, np.inf, -np.inf))
        add_ranges(numbers, labels.arrays, counts, sums, lows, highs)
        add_squares(numbers, labels.arrays, means := ratio(sums, counts), squares)
        return cls(counts=counts, means=means, squares=squares, lows=lows, highs=highs)

    @classmethod
    def by_class(cls, examples: Examples) -> "Moments":
        return cls.of(examples.features.numbers, examples.weighted_labels)

    @classmethod
    def overall(cls, numbers: Floats, rows: Bools | None = None) -> "Moments":
        """Of some rows, or all, as one class."""
        codes = np.zeros(len(numbers), np.int32) if rows is None else np.where(rows, 0, -1)
        return cls.of(numbers, Sparse.one_hot(codes, 1))

    @property
    def flags(self) -> Bools:
        """The columns that hold 0 and 1 and nothing else. Between those ends, any other value lowers the variance."""
        ends_fit = (self.lows.min(axis=0) == 0) & (self.highs.max(axis=0) == 1)
        shortfall = (self.counts * self.means * (1 - self.means) - self.squares).sum(axis=0)
        return np.asarray(ends_fit & (shortfall <= 1e-9 * self.counts.sum(axis=0)))

    def __add__(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque 1983."""
        counts, apart = self.counts + other.counts, other.means - self.means
        share = ratio(other.counts, counts)
        squares = self.squares + other.squares + apart**2 * self.counts * share
        lows, highs = np.minimum(self.lows, other.lows), np.maximum(self.highs, other.highs)
        return Moments(counts=counts, means=self.means + apart * share, squares=squares, lows=lows, highs=highs)
