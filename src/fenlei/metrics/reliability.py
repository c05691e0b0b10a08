"""Whether stated probabilities come true."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.estimates import Estimate
from fenlei.metrics.additive import Additive
from fenlei.metrics.intervals import ratio, share_estimate

BINS = 10


@dataclass(frozen=True)
class CalibrationBin:
    rows: int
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
    def of(cls, right: Bools, probabilities: Floats) -> "Reliability":
        stated = probabilities.astype(float, copy=False)
        bins = np.searchsorted(np.arange(1, BINS) / BINS, stated)
        return cls(
            answers=np.bincount(bins, minlength=BINS),
            probabilities=np.bincount(bins, stated, BINS),
            right=np.bincount(bins, right, BINS),
            squared_errors=np.bincount(bins, (stated - right) ** 2, BINS),
        )

    def calibration(self) -> Calibration:
        used = self.answers > 0
        sizes, stated, right = self.answers[used], self.probabilities[used], self.right[used]
        return Calibration(
            brier=ratio(self.squared_errors[used].sum(), sizes.sum()),
            calibration_error=ratio(np.abs(stated - right).sum(), sizes.sum()),
            calibration=[
                CalibrationBin(size, total / size, share_estimate(hits, size))
                for size, total, hits in zip(sizes.tolist(), stated.tolist(), right.tolist(), strict=True)
            ],
        )
