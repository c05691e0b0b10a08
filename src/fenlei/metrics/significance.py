"""Whether a difference is more than chance. Every p is two-sided."""

from collections.abc import Sequence
from math import copysign, erfc, inf, isnan, nan, sqrt

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.metrics.intervals import Result, Z

ALPHA = 0.05


def z_test(difference: float, variance: float) -> Result:
    error = sqrt(max(variance, 0))
    z = nan if isnan(difference + error) else difference / error if error else difference and copysign(inf, difference)
    bounds = [difference - Z * error, difference + Z * error]
    return {"difference": difference, "difference_ci": bounds, "z": z, "p": erfc(abs(z) / sqrt(2))}


def bootstrap_test(difference: float, first: Floats, second: Floats) -> Result:
    """From the two sides' measures on the same resamples."""
    differences = (first - second)[~np.isnan(first - second)]
    return z_test(difference, float(differences.var(ddof=1)) if len(differences) > 1 else nan)


def mcnemar(first_right: Bools, second_right: Bools) -> Result:
    """The exact test, on the rows that only one of the two gets right."""
    wins, losses = int((first_right & ~second_right).sum()), int((second_right & ~first_right).sum())
    rows, steps = len(first_right), np.arange(min(wins, losses))
    log_ways = np.append(0, np.cumsum(np.log((wins + losses - steps) / (steps + 1))))
    p = min(1.0, 2 * float(np.exp(log_ways - (wins + losses) * np.log(2)).sum()))
    normal = z_test((wins - losses) / rows, (wins + losses - (wins - losses) ** 2 / rows) / rows**2)
    return {name: normal[name] for name in ("difference", "difference_ci")} | {
        "only_a": wins,
        "only_b": losses,
        "z": (wins - losses) / sqrt(max(wins + losses, 1)),
        "p": p,
    }


def holm(ps: Sequence[float]) -> Floats:
    """Each p, corrected for the number of tests."""
    order, adjusted = np.argsort(ps), np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.asarray(ps, float)[order] * np.arange(len(ps), 0, -1))
    return np.minimum(adjusted, 1)


def corrected(tests: Sequence[Result]) -> list[Result]:
    adjusted = holm([test["p"] for test in tests]).tolist()
    return [test | {"p_adjusted": p, "significant": p < ALPHA} for test, p in zip(tests, adjusted, strict=True)]
