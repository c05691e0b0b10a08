"""The measures of a score that have no formula for their interval, and a bootstrap of them."""

from collections.abc import Callable, Iterable, Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.metrics.curves import average_precision, break_even, partial_area
from fenlei.metrics.intervals import resample_count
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
        squared_errors = sweep.positives * (1 - sweep.cuts) ** 2 + sweep.negatives * sweep.cuts**2
        measures["brier"] = float(squared_errors.sum() / (sweep.tp[-1] + sweep.fp[-1]))
    return measures


class _Sample(NamedTuple):
    """At most RESAMPLED observations of one side, spread evenly by score so that their order plays no part."""

    scores: list[Array]
    weights: RowWeights
    observations: int  # that they stand for

    @classmethod
    def of(cls, side: Bools, columns: Iterable[Array], weights: RowWeights | None) -> "_Sample":
        scores = [column[side] for column in columns]
        if weights is None and len(scores) == 1:  # values sort many times faster than rows do
            picked = np.sort(scores[0])[_spaced(len(scores[0]))]
            return cls([picked], RowWeights(np.ones(len(picked), int)), len(scores[0]))
        weights = weights.take(side) if weights else RowWeights(np.ones(len(scores[0]), int))
        keys = scores[::-1] if weights.sampling is None else [weights.sampling, *scores[::-1]]
        order = np.lexsort(keys) if len(scores[0]) < 100 * RESAMPLED else np.argsort(scores[0])
        ends = weights.counts[order].cumsum()
        rows = order[np.searchsorted(ends, _spaced(int(ends[-1])), side="right")]
        return cls([values[rows] for values in scores], weights.take(rows), int(ends[-1]))

    def resampled(self, random: np.random.Generator) -> Array:
        """The weight of each in one resample."""
        size = len(self.scores[0])
        if size == self.observations:
            return self.weights.scaled(np.bincount(random.integers(size, size=size), minlength=size))
        # Among thousands, only the mean and the variance of how often each is drawn matter. Two values give both.
        mean = self.observations / size
        draws = mean - sqrt(mean) + 2 * sqrt(mean) * random.integers(2, size=size, dtype=bool)
        return self.weights.scaled(draws * (self.observations / draws.sum()))


def _spaced(observations: int) -> Ints:
    count = min(observations, RESAMPLED)
    return ((np.arange(count) + 0.5) * observations / count).astype(int)


def bootstrap(
    truth: Bools, scores: Mapping[str, Array], measure: Callable[[str, Sweep], Measures], *, weights: RowWeights | None
) -> dict[str, dict[str, Floats]]:
    """Each score's measures on the same resamples, which keep the numbers of positives and negatives."""
    positives, negatives = (_Sample.of(side, scores.values(), weights) for side in (truth, ~truth))
    sampled = [np.concatenate(sides, dtype=float) for sides in zip(positives.scores, negatives.scores, strict=True)]
    ranks = {name: np.unique(-values, return_inverse=True) for name, values in zip(scores, sampled, strict=True)}
    random, split = np.random.default_rng(0), len(positives.scores[0])
    found: dict[str, list[Measures]] = {name: [] for name in scores}
    for _ in range(resample_count(cost=4 * len(sampled[0]))):
        of_positives, of_negatives = positives.resampled(random), negatives.resampled(random)
        for name, (negated_cuts, places) in ranks.items():
            tp = np.bincount(places[:split], of_positives, len(negated_cuts)).cumsum()
            fp = np.bincount(places[split:], of_negatives, len(negated_cuts)).cumsum()
            found[name].append(measure(name, Sweep(-negated_cuts, tp, fp)))
    return {name: {key: np.array([one[key] for one in own]) for key in own[0]} for name, own in found.items()}
