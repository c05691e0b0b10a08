"""Whether stated probabilities come true."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.estimates import Estimate
from fenlei.metrics.additive import Additive
from fenlei.metrics.intervals import estimates, ratio, sampled_share_interval, share_interval
from fenlei.metrics.weights import RowWeights

BINS = 10


@dataclass(frozen=True)
class CalibrationBin:
    rows: float
    probability: float  # the mean of those stated
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    brier: float | None
    calibration_error: float | None
    calibration: list[CalibrationBin]


@dataclass(frozen=True, eq=False)
class Reliability(Additive):
    """Sums over equal bins of probability."""

    answers: Array
    probabilities: Floats
    right: Floats
    squared_errors: Floats

    @classmethod
    def of(cls, right: Bools, probabilities: Floats, weights: Array | None = None) -> "Reliability":
        stated = probabilities.astype(float, copy=False)
        bins = np.searchsorted(np.arange(1, BINS) / BINS, stated)

        def by_bin(values: Array) -> Floats:
            return np.bincount(bins, values if weights is None else values * weights, BINS)

        answers = np.bincount(bins, weights, BINS)
        return cls(
            answers=answers if weights is None else answers.astype(weights.dtype),
            probabilities=by_bin(stated),
            right=by_bin(right),
            squared_errors=by_bin((stated - right) ** 2),
        )

    def calibration(self, squares: "Reliability | None" = None) -> Calibration:
        """With sampling weights, `squares` holds the sums by their squares."""
        used = self.answers > 0
        sizes, stated, right = self.answers[used], self.probabilities[used], self.right[used]
        if squares is None:
            bounds = share_interval(right, sizes)
        else:
            bounds = sampled_share_interval((right, sizes), (squares.right[used], squares.answers[used]))
        bins = map(CalibrationBin, sizes.tolist(), (stated / sizes).tolist(), estimates(right / sizes, bounds))
        return Calibration(
            brier=ratio(self.squared_errors[used].sum(), sizes.sum()),
            calibration_error=ratio(np.abs(stated - right).sum(), sizes.sum()),
            calibration=list(bins),
        )


def calibration_of(right: Bools, probabilities: Floats, weights: RowWeights | None = None) -> Calibration:
    squares = None
    if weights and weights.sampling is not None:
        squares = Reliability.of(right, probabilities, weights.squares)
    return Reliability.of(right, probabilities, weights.values if weights else None).calibration(squares)
