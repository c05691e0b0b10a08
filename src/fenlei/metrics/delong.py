"""DeLong's variance of the AUC and his tests, in O(n log n)."""

from collections.abc import Sequence
from math import nan, sqrt

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.engine.threads import parallel_map
from fenlei.metrics.curves import area
from fenlei.metrics.intervals import Result, Z
from fenlei.metrics.significance import z_test
from fenlei.metrics.sweep import Sweep


def _by_cut(sweep: Sweep) -> list[tuple[Array, Floats]]:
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
        float((sizes * (places - auc) ** 2).sum() / sizes.sum() / (sizes.sum() - 1)) for sizes, places in _by_cut(sweep)
    )


def estimate(sweep: Sweep) -> Result:
    auc, squared = area(sweep), variance(sweep)
    return {"auc": auc, "auc_ci": np.clip(auc + Z * sqrt(squared) * np.array([-1, 1]), 0, 1), "auc_variance": squared}


def placements(truth: Bools, columns: Sequence[Array]) -> list[list[Floats]]:
    """For each score: the placement of each positive and of each negative, in the rows' order."""

    def placed(scores: Array) -> list[Floats]:
        found = []
        for side, (sizes, places) in zip((truth, ~truth), _by_cut(Sweep.of(truth, scores)), strict=True):
            found.append(np.empty(sizes.sum()))
            found[-1][np.argsort(scores[side])[::-1]] = np.repeat(places, sizes)
        return found

    return parallel_map(placed, columns)


def paired_test(first: list[Floats], second: list[Floats]) -> Result:
    """From two scores' placements of the same rows."""
    pairs = list(zip(first, second, strict=True))
    difference = float((first[0] - second[0]).mean())
    if min(map(len, first)) < 2:
        return z_test(difference, nan) | {"covariance": nan}
    squared = sum(float((a - b).var(ddof=1)) / len(a) for a, b in pairs)
    covariance = sum(float(np.cov(a, b)[0, 1]) / len(a) for a, b in pairs)
    return z_test(difference, squared) | {"covariance": covariance}


def unpaired_test(first: Sweep, second: Sweep) -> Result:
    """For scores of different rows, with Welch's degrees of freedom."""
    from scipy.special import stdtr

    variances = np.array([variance(first), variance(second)])
    rows = np.array([sweep.tp[-1] + sweep.fp[-1] for sweep in (first, second)])
    test = z_test(area(first) - area(second), variances.sum())
    if variances.sum() > 0:
        test["p"] = 2 * stdtr(variances.sum() ** 2 / (variances**2 / (rows - 1)).sum(), -abs(test["z"]))
    return test
