"""The measures of a score that have no formula for their interval, and a bootstrap of them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.metrics.curves import average_precision, break_even, partial_area
from fenlei.metrics.intervals import resamples
from fenlei.metrics.options import PartialRange
from fenlei.metrics.sweep import Sweep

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
    truth: Bools, scores: Mapping[str, Array], measure: Callable[[str, Sweep], Measures]
) -> dict[str, dict[str, Floats]]:
    """Each score's measures on the same resamples, which keep the numbers of positives and negatives."""
    positives, negatives = (_spaced(np.flatnonzero(side), list(scores.values())) for side in (truth, ~truth))
    rows, split = np.concatenate([positives, negatives]), len(positives)
    ranks = {name: np.unique(-values[rows].astype(float), return_inverse=True) for name, values in scores.items()}
    positive_blocks = resamples(np.ones(len(positives), int), int(truth.sum()), cost=4 * len(rows), seed=0)
    negative_blocks = resamples(np.ones(len(negatives), int), int((~truth).sum()), cost=4 * len(rows), seed=1)
    found: dict[str, list[Measures]] = {name: [] for name in scores}
    for blocks in zip(positive_blocks, negative_blocks, strict=True):
        for positive_draws, negative_draws in zip(*blocks, strict=True):
            for name, (negated_cuts, places) in ranks.items():
                tp = np.bincount(places[:split], positive_draws, len(negated_cuts)).cumsum()
                fp = np.bincount(places[split:], negative_draws, len(negated_cuts)).cumsum()
                found[name].append(measure(name, Sweep(-negated_cuts, tp, fp)))
    return {name: {key: np.array([one[key] for one in own]) for key in own[0]} for name, own in found.items()}


def _spaced(rows: Ints, columns: Sequence[Array]) -> Ints:
    """At most RESAMPLED rows, evenly spread in order of score, so that the order of the input plays no part."""
    keys = [column[rows] for column in reversed(columns)]
    order = np.lexsort(keys) if len(rows) < 100 * RESAMPLED else np.argsort(keys[-1])
    count = min(len(rows), RESAMPLED)
    return rows[order[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]]
