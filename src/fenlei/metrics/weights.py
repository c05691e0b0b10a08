"""Weights of rows. Whole numbers are counts of rows that are alike; any others are sampling weights."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.errors import require
from fenlei.core.messages import Message

MAX_ROWS = 4_000_000_000  # up to here, the pairs of rows behind an AUC can be counted in 64 bits
STEP = 2.0**-30  # sums of its multiples are exact, so that a cell with no rows comes out as 0


@dataclass(frozen=True, eq=False)
class RowWeights:
    """A count is so many observations, and narrows an interval. A sampling weight only says how much one matters."""

    counts: Ints
    sampling: Floats | None = None  # with a mean of 1

    @classmethod
    def of(cls, weights: Floats, where: Message | str = "weight") -> "RowWeights":
        """From numbers above 0."""
        if (weights != weights.round()).any():
            steps = np.maximum((weights / weights.mean() / STEP).round(), 1)
            return cls(np.ones(len(weights), np.int64), steps * STEP)
        require(
            weights.sum() <= MAX_ROWS,
            Message(
                "{where}: the counts add up to more than the limit of {limit:,} rows.", where=where, limit=MAX_ROWS
            ),
        )
        return cls(weights.astype(np.int64))

    @property
    def kind(self) -> str:
        return "counts" if self.sampling is None else "sampling"

    @property
    def values(self) -> Array:
        return self.scaled(self.counts)

    @property
    def squares(self) -> Array:
        """For each row, the sum of its observations' squared weights."""
        return self.scaled(self.values)

    def scaled(self, draws: Array) -> Array:
        """The weight of each row, when it is observed so many times."""
        return draws if self.sampling is None else draws * self.sampling

    def take(self, rows: Array) -> "RowWeights":
        return RowWeights(self.counts[rows], None if self.sampling is None else self.sampling[rows])

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.values))

    def covariance_of_means(self, first: Floats, second: Floats) -> float:
        """By linearisation. It is undefined for one observation."""
        observations = int(self.counts.sum())
        if observations < 2:
            return np.nan
        products = self.squares * (first - self.mean(first)) * (second - self.mean(second))
        return float(products.sum()) / float(self.values.sum()) ** 2 * observations / (observations - 1)


def total(values: Array, weights: RowWeights | None) -> float:
    """The weighted sum. It is an int when the values and the weights are whole."""
    return (values if weights is None else values * weights.values).sum().item()


def taken(weights: RowWeights | None, rows: Array) -> RowWeights | None:
    return weights.take(rows) if weights else None
