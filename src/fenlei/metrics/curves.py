"""ROC and precision-recall curves, and the figures that sum them up."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.metrics.options import PartialRange
from fenlei.metrics.sweep import Sweep

POINTS = 120  # of a curve in a result
STEPS = 5000  # along each axis, from which those of a long curve are chosen


@dataclass(frozen=True)
class RocCurve:
    false_positive_rate: list[float]
    sensitivity: list[float]


@dataclass(frozen=True)
class PrecisionRecallCurve:
    recall: list[float]
    precision: list[float]


@dataclass(frozen=True)
class Curves:
    roc: RocCurve
    precision_recall: PrecisionRecallCurve


def roc_points(sweep: Sweep) -> tuple[Floats, Floats]:
    """False-positive and true-positive rates, from the origin."""
    return np.append(0, sweep.fp / sweep.fp[-1]), np.append(0, sweep.tp / sweep.tp[-1])


def precision_recall_points(sweep: Sweep) -> tuple[Floats, Floats]:
    """Recall and precision."""
    return sweep.tp / sweep.tp[-1], _precisions(sweep)


def _precisions(sweep: Sweep) -> Floats:
    """0 where no row is called, as at the first cuts of a resample."""
    called = np.add(sweep.tp, sweep.fp, dtype=float)
    return np.divide(sweep.tp, called, out=called, where=called > 0)


def area(sweep: Sweep) -> float:
    """Under the ROC curve. Whole numbers until the last step keep it exact."""
    twice_won = 2 * (sweep.negatives @ sweep.tp) - sweep.negatives @ sweep.positives
    return twice_won.item() / (2 * sweep.tp[-1].item() * sweep.fp[-1].item())


def partial_area(sweep: Sweep, span: PartialRange) -> tuple[float, float]:
    """Over a range of specificity or sensitivity: as it is, and on McClish's scale, where chance is 0.5."""
    false_rate, true_rate = roc_points(sweep)
    x, y = (true_rate, 1 - false_rate) if span.axis == "sensitivity" else (1 - false_rate[::-1], true_rate[::-1])
    low, high = span.low, span.high
    starts, ends, widths = x[:-1].clip(low, high), x[1:].clip(low, high), np.diff(x)
    middles = (starts + ends) / 2
    heights = y[:-1] + np.diff(y) * (middles - x[:-1]) / np.where(widths > 0, widths, 1)
    raw = float(((ends - starts) * heights).sum())
    chance = (high - low) * (1 - (low + high) / 2)
    return raw, (1 + (raw - chance) / (high - low - chance)) / 2


def average_precision(sweep: Sweep) -> float:
    """The mean, over the positives, of the precision where each is found."""
    return float(np.einsum("c,c->", sweep.positives, _precisions(sweep)) / sweep.tp[-1])


def break_even(sweep: Sweep) -> float:
    """Where precision equals recall: as many rows are called as are positive. A tie across it is shared out."""
    called, positives = sweep.tp + sweep.fp, sweep.tp[-1]
    at = called.searchsorted(positives)
    share_positive = sweep.positives[at] / (sweep.positives[at] + sweep.negatives[at])
    return float((sweep.tp[at] - (called[at] - positives) * share_positive) / positives)


def curves_of(sweep: Sweep) -> Curves:
    """Both curves, with few enough points to keep in a result."""
    if len(sweep.cuts) > 4 * STEPS:
        sweep = sweep.take(_step_ends(sweep))
    recall, precision = precision_recall_points(sweep)
    return Curves(
        RocCurve(*thinned(*roc_points(sweep))),
        PrecisionRecallCurve(*thinned(np.append(0, recall), np.append(precision[0], precision))),
    )


def _step_ends(sweep: Sweep) -> Ints:
    """The cuts on either side of evenly spaced numbers of positives and of negatives. They outline both curves."""
    after = np.concatenate([np.searchsorted(side, _levels(side)) for side in (sweep.tp, sweep.fp)])
    return np.unique(np.concatenate([after, np.maximum(after - 1, 0), [len(sweep.cuts) - 1]]))


def _levels(totals: Array) -> Array:
    return np.linspace(0, totals[-1], STEPS, dtype=totals.dtype)


def thinned(x: Array, y: Array, *others: Array) -> list[list[float]]:
    """Each column, at even distances along the line through x and y, ends included."""
    kept: Ints = np.arange(len(x))
    if len(x) > POINTS:
        travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
        after = np.searchsorted(travelled, np.linspace(0, travelled[-1], POINTS // 2))
        kept = np.unique([0, *np.maximum(after - 1, 0), *after, len(x) - 1])  # both ends of a long step
    return [column[kept].astype(float).round(6).tolist() for column in (x, y, *others)]
