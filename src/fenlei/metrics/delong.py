"""DeLong's variance of the AUC and his tests, in O(n log n)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.estimates import Estimate, defined
from fenlei.engine.threads import parallel_map
from fenlei.metrics.curves import area
from fenlei.metrics.intervals import Z
from fenlei.metrics.significance import DifferenceTest, NamePair, z_test
from fenlei.metrics.sweep import Sweep
from fenlei.metrics.weights import RowWeights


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
    positives, negatives = sweep.positives, sweep.negatives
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
    return _estimate(area(sweep), variance(sweep))


def weighted_estimate(sweep: Sweep, truth: Bools, scores: Array, *, weights: RowWeights | None) -> AucEstimate:
    """`sweep` is of these rows."""
    if weights is None:
        return estimate(sweep)
    placed = _placements(truth, scores, sweep, weighted=True)
    return _estimate(area(sweep), _covariance(placed, placed, _sides(truth, weights)))


def _estimate(auc: float, auc_variance: float) -> AucEstimate:
    margin = Z * sqrt(auc_variance)
    interval = Estimate.of(auc, np.clip([auc - margin, auc + margin], 0, 1)).interval
    return AucEstimate(auc, interval, defined(auc_variance))


def paired_tests(
    truth: Bools, scores: Mapping[str, Array], weights: RowWeights | None = None
) -> dict[NamePair, DifferenceTest]:
    """Of every pair of scores of the same rows."""
    if len(scores) < 2:
        return {}

    def placements(column: Array) -> Placements:
        return _placements(truth, column, Sweep.of(truth, column, weights), weighted=weights is not None)

    placed = dict(zip(scores, parallel_map(placements, list(scores.values())), strict=True))
    sides = _sides(truth, weights) if weights else None
    return {(a, b): _paired_test(placed[a], placed[b], sides) for a, b in combinations(scores, 2)}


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


def _placements(truth: Bools, scores: Array, sweep: Sweep, *, weighted: bool) -> Placements:
    ascending, sides = sweep.cuts[::-1], []
    for side, (sizes, by_cut) in zip((truth, ~truth), _by_cut(sweep), strict=True):
        own = scores[side]
        order, by_row = np.argsort(own), np.empty(len(own))
        if weighted:
            by_row[order] = by_cut[::-1][np.searchsorted(ascending, own[order])]
        else:  # the sizes count the rows at each cut, which saves the search
            by_row[order[::-1]] = np.repeat(by_cut, sizes)
        sides.append(by_row)
    return Placements(*sides)


def _sides(truth: Bools, weights: RowWeights) -> list[RowWeights]:
    return [weights.take(truth), weights.take(~truth)]


def _covariance(first: Placements, second: Placements, sides: list[RowWeights]) -> float:
    """Of two AUCs of weighted rows."""
    return sum(weights.covariance_of_means(a, b) for weights, a, b in zip(sides, first, second, strict=True))


def _paired_test(first: Placements, second: Placements, sides: list[RowWeights] | None) -> PairedAucTest:
    gaps = Placements(first.positives - second.positives, first.negatives - second.negatives)
    difference = sides[0].mean(gaps.positives) if sides else float(gaps.positives.mean())
    if sides:
        gap_variance, covariance = _covariance(gaps, gaps, sides), _covariance(first, second, sides)
    elif min(map(len, gaps)) < 2:
        gap_variance = covariance = nan
    else:
        gap_variance = sum(float(side.var(ddof=1)) / len(side) for side in gaps)
        covariance = sum(float(np.cov(a, b)[0, 1]) / len(a) for a, b in zip(first, second, strict=True))
    test = z_test(difference, gap_variance)
    return PairedAucTest(difference=test.difference, z=test.z, p=test.p, covariance=defined(covariance))
