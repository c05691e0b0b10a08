"""The measures of a score that have no formula for their interval, and a bootstrap of them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.metrics.curves import average_precision, break_even, partial_area
from fenlei.metrics.intervals import resamples
from fenlei.metrics.options import PartialRange
from fenlei.metrics.sweep import Sweep
from fenlei.metrics.weights import RowWeights

RESAMPLED = 5000  # rows of each side that stand for the rest
Measures = dict[str, float]


def curve_measures(sweep: Sweep, span: PartialRange | None, is_probability: bool) -> Measures:
    measures = {"average_precision": average_precision(sweep), "break_even": break_even(sweep)}
    if span:
        measures["partial_auc"], measures["partial_auc_corrected"] = partial_area(sweep, span)
    if is_probability:
        positives, negatives = np.diff(sweep.tp, prepend=0), np.diff(sweep.fp, prepend=0)
        squared_errors = positives * (1 - sweep.cuts) ** 2 + negatives * sweep.cuts**2
        measures["brier"] = float(squared_errors.sum() / (sweep.tp[-1] + sweep.fp[-1]))
    return measures


def bootstrap(
    truth: Bools, scores: Mapping[str, Array], measure: Callable[[str, Sweep], Measures], *, weights: RowWeights | None
) -> dict[str, dict[str, Floats]]:
    """Each score's measures on the same resamples, which keep the numbers of positives and negatives."""
    weights = weights or RowWeights(np.broadcast_to(1, len(truth)))
    positives, negatives = (_spaced(np.flatnonzero(side), list(scores.values()), weights) for side in (truth, ~truth))
    rows, split = np.concatenate([positives, negatives]), len(positives)
    ranks = {name: np.unique(-values[rows].astype(float), return_inverse=True) for name, values in scores.items()}
    cost, positive_weights, negative_weights = 4 * len(rows), weights.take(positives), weights.take(negatives)
    positive_blocks = resamples(np.ones(len(positives), int), int(weights.counts[truth].sum()), cost=cost, seed=0)
    negative_blocks = resamples(np.ones(len(negatives), int), int(weights.counts[~truth].sum()), cost=cost, seed=1)
    found: dict[str, list[Measures]] = {name: [] for name in scores}
    for blocks in zip(positive_blocks, negative_blocks, strict=True):
        for positive_draws, negative_draws in zip(*blocks, strict=True):
            for name, (negated_cuts, places) in ranks.items():
                tp = np.bincount(places[:split], positive_weights.scaled(positive_draws), len(negated_cuts)).cumsum()
                fp = np.bincount(places[split:], negative_weights.scaled(negative_draws), len(negated_cuts)).cumsum()
                found[name].append(measure(name, Sweep(-negated_cuts, tp, fp)))
    return {name: {key: np.array([one[key] for one in own]) for key in own[0]} for name, own in found.items()}


def _spaced(rows: Ints, columns: Sequence[Array], weights: RowWeights) -> Ints:
    """The rows of at most RESAMPLED observations, spread evenly by score so that their order plays no part."""
    keys = [column[rows] for column in reversed(columns)]
    if weights.sampling is not None:
        keys.insert(0, weights.sampling[rows])
    ordered = rows[np.lexsort(keys) if len(rows) < 100 * RESAMPLED else np.argsort(keys[-1])]
    ends = weights.counts[ordered].cumsum()
    count = min(int(ends[-1]), RESAMPLED)
    picked = ((np.arange(count) + 0.5) * ends[-1] / count).astype(int)
    return ordered[np.searchsorted(ends, picked, side="right")]
