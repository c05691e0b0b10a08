"""DeLong's variance of the AUC and his tests, in O(n log n)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.estimates import Estimate, defined
from fenlei.engine.threads import parallel_map
from fenlei.metrics.curves import area
from fenlei.metrics.intervals import Z
from fenlei.metrics.significance import DifferenceTest, z_test
from fenlei.metrics.sweep import Sweep


@dataclass(frozen=True)
class AucEstimate:
    auc: float
    auc_ci: tuple[float, float] | None
    auc_variance: float | None

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.auc, self.auc_ci)


@dataclass(frozen=True, kw_only=True)
class PairedAucTest(DifferenceTest):
    covariance: float | None


class Placements(NamedTuple):
    """For each row, in the rows' order: the share of the other side that it is rightly ordered against."""

    positives: Floats
    negatives: Floats


def _by_cut(sweep: Sweep) -> list[tuple[Array, Floats]]:
    """For the positives and then the negatives, at each cut: their number, and their placement."""
    positives, negatives = np.diff(sweep.tp, prepend=0), np.diff(sweep.fp, prepend=0)
    return [
        (positives, 1 - (sweep.fp - negatives / 2) / sweep.fp[-1]),
        (negatives, (sweep.tp - positives / 2) / sweep.tp[-1]),
    ]


def variance(sweep: Sweep) -> float:
    if min(sweep.tp[-1], sweep.fp[-1]) < 2:
        return nan
    auc = area(sweep)
    return sum(
        float((sizes * (places - auc) ** 2).sum() / sizes.sum() / (sizes.sum() - 1)) for sizes, places in _by_cut(sweep)
    )


def estimate(sweep: Sweep) -> AucEstimate:
    auc, auc_variance = area(sweep), variance(sweep)
    margin = Z * sqrt(auc_variance)
    interval = Estimate.of(auc, np.clip([auc - margin, auc + margin], 0, 1)).interval
    return AucEstimate(auc, interval, defined(auc_variance))


def placements(truth: Bools, columns: Sequence[Array]) -> list[Placements]:
    """Of each column of scores."""

    def of_column(scores: Array) -> Placements:
        sides = []
        for side, (sizes, places) in zip((truth, ~truth), _by_cut(Sweep.of(truth, scores)), strict=True):
            by_row = np.empty(sizes.sum())
            by_row[np.argsort(scores[side])[::-1]] = np.repeat(places, sizes)
            sides.append(by_row)
        return Placements(*sides)

    return parallel_map(of_column, columns)


def paired_test(first: Placements, second: Placements) -> PairedAucTest:
    """For two scores of the same rows."""
    difference_variance = covariance = nan
    if min(map(len, first)) >= 2:
        sides = list(zip(first, second, strict=True))
        difference_variance = sum(float((a - b).var(ddof=1)) / len(a) for a, b in sides)
        covariance = sum(float(np.cov(a, b)[0, 1]) / len(a) for a, b in sides)
    test = z_test(float((first.positives - second.positives).mean()), difference_variance)
    return PairedAucTest(difference=test.difference, z=test.z, p=test.p, covariance=defined(covariance))


def unpaired_test(first: Sweep, second: Sweep) -> DifferenceTest:
    """For scores of different rows, with Welch's degrees of freedom."""
    from scipy.special import stdtr

    variances = np.array([variance(first), variance(second)])
    rows = np.array([sweep.tp[-1] + sweep.fp[-1] for sweep in (first, second)])
    test = z_test(area(first) - area(second), variances.sum())
    if test.z is None or not variances.sum():
        return test
    freedom = variances.sum() ** 2 / (variances**2 / (rows - 1)).sum()
    return replace(test, p=float(2 * stdtr(freedom, -abs(test.z))))
