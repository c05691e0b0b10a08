"""DeLong's variance of the AUC and his tests, in O(n log n)."""

from math import nan, sqrt

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.metrics.curves import area
from fenlei.metrics.intervals import Result, Z
from fenlei.metrics.significance import z_test
from fenlei.metrics.sweep import Sweep


def _placements(sweep: Sweep) -> list[tuple[Array, Floats]]:
    """For each side, at each cut: its rows, and the share of the other side that they are rightly ordered against."""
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
        float((sizes * (places - auc) ** 2).sum() / sizes.sum() / (sizes.sum() - 1))
        for sizes, places in _placements(sweep)
    )


def estimate(sweep: Sweep) -> Result:
    auc, spread = area(sweep), variance(sweep)
    return {"auc": auc, "auc_ci": np.clip(auc + Z * sqrt(spread) * np.array([-1, 1]), 0, 1), "auc_variance": spread}


def row_placements(truth: Bools, scores: Array, sweep: Sweep) -> list[Floats]:
    """The placement of each positive and of each negative, in the rows' order."""
    placed = []
    for side, (sizes, places) in zip((truth, ~truth), _placements(sweep), strict=True):
        placed.append(np.empty(sizes.sum()))
        placed[-1][np.argsort(scores[side])[::-1]] = np.repeat(places, sizes)
    return placed


def paired_test(first: list[Floats], second: list[Floats]) -> Result:
    """From two scores' placements of the same rows."""
    pairs = list(zip(first, second, strict=True))
    difference = float((first[0] - second[0]).mean())
    if min(map(len, first)) < 2:
        return z_test(difference, nan) | {"covariance": nan}
    spread = sum(float((a - b).var(ddof=1)) / len(a) for a, b in pairs)
    covariance = sum(float(np.cov(a, b)[0, 1]) / len(a) for a, b in pairs)
    return z_test(difference, spread) | {"covariance": covariance}


def unpaired_test(first: Sweep, second: Sweep) -> Result:
    """For scores of different rows, with Welch's degrees of freedom."""
    from scipy.special import stdtr

    spreads = np.array([variance(first), variance(second)])
    rows = np.array([sweep.tp[-1] + sweep.fp[-1] for sweep in (first, second)])
    test = z_test(area(first) - area(second), spreads.sum())
    if spreads.sum() > 0:
        test["p"] = 2 * stdtr(spreads.sum() ** 2 / (spreads**2 / (rows - 1)).sum(), -abs(test["z"]))
    return test
