"""Whether stated probabilities come true."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.metrics.intervals import Result, by_row, plain, quotient, share_interval

BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """Sums over equal bins of probability. Batches add with `+`."""

    sums: Floats  # bins of: answers, their probabilities, the right ones, and squared errors

    @classmethod
    def of(cls, right: Bools, probabilities: Floats) -> "Reliability":
        stated = probabilities.astype(float, copy=False)
        bins = np.searchsorted(np.arange(1, BINS) / BINS, stated)
        return cls(np.array([np.bincount(bins, each, BINS) for each in (None, stated, right, (stated - right) ** 2)]))

    def __add__(self, other: "Reliability") -> "Reliability":
        return Reliability(self.sums + other.sums)

    def measures(self) -> Result:
        sizes, stated, right, squares = self.sums[:, self.sums[0] > 0]
        observed = {"observed": right / sizes, "observed_ci": share_interval(right, sizes)}
        bins = by_row({"rows": sizes.astype(int), "probability": stated / sizes} | observed)
        return {
            "brier": plain(quotient(squares.sum(), sizes.sum())),
            "calibration_error": plain(quotient(np.abs(stated - right).sum(), sizes.sum())),
            "calibration": bins,
        }
