"""Ratios that may be undefined, and their 95% intervals. NaN stands for undefined until a result is made plain."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.metrics.sweep import wilson

Z = 1.959963984540054
Result = dict[str, Any]  # of JSON values
MAX_RESAMPLES, MIN_RESAMPLES = 1000, 200
EFFORT = 10_000_000  # of resamples x the size of each, above the fewest
BLOCK = 100_000


def quotient(numerator: Any, denominator: Any) -> Floats:
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def share_interval(hits: Any, trials: Any) -> Floats:
    """Wilson's interval, along a new last axis."""
    bounds = np.stack([wilson(hits, trials, -Z), wilson(hits, trials, Z)], axis=-1).round(15).clip(0, 1)
    return np.where(np.asarray(trials)[..., None] > 0, bounds, np.nan)


def resamples(sizes: Ints, total: int, cost: int, seed: int = 0) -> Iterator[Ints]:
    """Blocks of resamples x kinds of row: how often each kind comes up in `total` draws from rows of these sizes."""
    random = np.random.default_rng(seed)
    count, step = int(np.clip(EFFORT // cost, MIN_RESAMPLES, MAX_RESAMPLES)), max(1, BLOCK // cost)
    for start in range(0, count, step):
        yield random.multinomial(total, sizes / sizes.sum(), min(step, count - start))


def spread_interval(estimate: float, replicates: Floats, least: float = 0) -> Floats:
    """The middle 95% of a bootstrap, moved to stand around the estimate.

    Resamples lose rare classes, which shifts an average over classes as a whole.
    """
    defined = replicates[~np.isnan(replicates)]
    if not len(defined):
        return np.full(2, np.nan)
    low, middle, high = np.quantile(defined, [0.025, 0.5, 0.975])
    return np.clip(estimate + np.array([low, high]) - middle, least, 1)


def plain(value: Any) -> Any:
    """As JSON values, with None for what is undefined. An interval with an undefined end is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [plain(item) for item in value]
        return None if items == [None, None] else items
    return None if isinstance(value, float) and not isfinite(value) else value


def by_row(columns: dict[str, Array]) -> list[Result]:
    """Columns of equal length as a plain record for each row."""
    cells = [column.tolist() if np.isfinite(column).all() else map(plain, column) for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
