"""Ratios that may be undefined, and their 95% intervals. Undefined is NaN in an array, and None in a result."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.estimates import Estimate, defined
from fenlei.metrics.sweep import wilson

Z = 1.959963984540054
MAX_RESAMPLES, MIN_RESAMPLES = 1000, 200
MAX_CELLS = 10_000_000  # of resamples x the size of each, unless that leaves under MIN_RESAMPLES
BLOCK_CELLS = 100_000


def share_estimate(hits: float, trials: float) -> Estimate:
    return Estimate.of(quotient(hits, trials), share_interval(hits, trials))


def estimates(values: Floats, bounds: Floats) -> list[Estimate]:
    return list(map(Estimate.of, values.tolist(), bounds.tolist()))


def ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None


def quotient(numerator: Any, denominator: Any) -> Floats:
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def share_interval(hits: Any, trials: Any) -> Floats:
    """Wilson's interval, along a new last axis."""
    bounds = np.stack([wilson(hits, trials, -Z), wilson(hits, trials, Z)], axis=-1).round(15).clip(0, 1)
    return np.where(np.asarray(trials)[..., None] > 0, bounds, np.nan)


def sampled_share_interval(share: tuple[Any, Any], squares: tuple[Any, Any]) -> Floats:
    """Wilson's interval at the effective number of rows, as Korn and Graubard define it.

    `share` sums the sampling weights of the hits and of the trials, and `squares` sums their squares.
    """
    (hits, trials), (squared_hits, squared_trials) = share, squares
    rate = quotient(hits, trials)
    hit_weight, miss_weight = quotient(squared_hits, hits), quotient(squared_trials - squared_hits, trials - hits)
    mixed = (hits > 0) & (hits < trials)
    row_weight = np.where(mixed, hit_weight * (1 - rate) + miss_weight * rate, quotient(squared_trials, trials))
    return share_interval(hits / row_weight, trials / row_weight)


def resample_count(cost: int) -> int:
    """`cost` is about how many numbers it takes to measure one resample."""
    return min(max(MAX_CELLS // cost, MIN_RESAMPLES), MAX_RESAMPLES)


def resamples(sizes: Ints, total: int, *, cost: int) -> Iterator[Ints]:
    """Blocks of resamples x groups: how often each comes up in `total` draws from groups of rows of these sizes."""
    random, count = np.random.default_rng(0), resample_count(cost)
    step = max(1, BLOCK_CELLS // cost)
    for start in range(0, count, step):
        yield random.multinomial(total, sizes / sizes.sum(), min(step, count - start))


def bootstrap_estimate(value: float, replicates: Floats, lowest: float = 0) -> Estimate:
    """With the middle 95% of a bootstrap, moved to stand around the value.

    Resamples lose rare classes, which shifts an average over classes as a whole.
    """
    usable = replicates[~np.isnan(replicates)]
    if not len(usable):
        return Estimate(defined(value))
    low, middle, high = np.quantile(usable, [0.025, 0.5, 0.975])
    return Estimate.of(value, np.clip(value + np.array([low, high]) - middle, lowest, 1))
