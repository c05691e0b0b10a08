"""ROC and precision-recall curves, and the figures that sum them up."""

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.metrics.intervals import Result
from fenlei.metrics.sweep import Sweep

POINTS = 120  # of a curve in a result


def roc_points(sweep: Sweep) -> tuple[Floats, Floats]:
    """False-positive and true-positive rates, from the origin."""
    return np.append(0, sweep.fp / sweep.fp[-1]), np.append(0, sweep.tp / sweep.tp[-1])


def precision_recall_points(sweep: Sweep) -> tuple[Floats, Floats]:
    """Recall and precision."""
    return sweep.tp / sweep.tp[-1], sweep.tp / np.maximum(sweep.tp + sweep.fp, 1)


def area(sweep: Sweep) -> float:
    """Under the ROC curve. Whole numbers until the last step keep it exact."""
    twice_won = np.diff(sweep.fp, prepend=0) @ (sweep.tp + np.append(0, sweep.tp[:-1]))
    return int(twice_won) / (2 * int(sweep.tp[-1]) * int(sweep.fp[-1]))


def partial_area(sweep: Sweep, axis: str, low: float, high: float) -> tuple[float, float]:
    """Over a range of specificity or sensitivity: as it is, and on McClish's scale, where chance is 0.5."""
    false_rate, true_rate = roc_points(sweep)
    x, y = (true_rate, 1 - false_rate) if axis == "sensitivity" else (1 - false_rate[::-1], true_rate[::-1])
    starts, ends, widths = x[:-1].clip(low, high), x[1:].clip(low, high), np.diff(x)
    heights = y[:-1] + np.diff(y) * ((starts + ends) / 2 - x[:-1]) / np.where(widths > 0, widths, 1)
    raw, chance = float(((ends - starts) * heights).sum()), (high - low) * (1 - (low + high) / 2)
    return raw, (1 + (raw - chance) / (high - low - chance)) / 2


def mean_precision(sweep: Sweep) -> float:
    """Average precision: over the positives, of the precision where each is found."""
    recall, precision = precision_recall_points(sweep)
    return float((np.diff(recall, prepend=0) * precision).sum())


def even_point(sweep: Sweep) -> float:
    """Where precision equals recall: as many rows are called as are positive. A tie across it is shared out."""
    return float(np.interp(sweep.tp[-1], np.append(0, sweep.tp + sweep.fp), np.append(0, sweep.tp)) / sweep.tp[-1])


def drawn(sweep: Sweep) -> Result:
    """Both curves, with few enough points to keep in a result."""
    roc, (recall, precision) = roc_points(sweep), precision_recall_points(sweep)
    return {
        "roc": thinned(false_positive_rate=roc[0], sensitivity=roc[1]),
        "precision_recall": thinned(recall=np.append(0, recall), precision=np.append(precision[0], precision)),
    }


def thinned(**columns: Array) -> dict[str, list[float]]:
    """Points at even distances along the line through the first two columns, ends included."""
    x, y, *_ = columns.values()
    kept: Ints = np.arange(len(x))
    if len(x) > POINTS:
        travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
        after = np.searchsorted(travelled, np.linspace(0, travelled[-1], POINTS // 2))
        kept = np.unique([0, *np.maximum(after - 1, 0), *after, len(x) - 1])  # both ends of a long step
    return {name: column[kept].astype(float).round(6).tolist() for name, column in columns.items()}
