"""The one sorted sweep behind ROC, precision-recall and every threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.metrics.weights import RowWeights


@dataclass(frozen=True, eq=False)
class Sweep:
    """For each distinct score, from the highest down: the rows that score that much or more."""

    cuts: Floats
    tp: Array
    fp: Array

    @classmethod
    def of(cls, truth: Bools, scores: Array, weights: RowWeights | None = None) -> "Sweep":
        if weights:
            return cls.of_weights(truth, scores, weights.values)
        everyone, positives = np.sort(scores), np.sort(scores[truth])
        firsts = np.flatnonzero(np.append(True, everyone[1:] != everyone[:-1])[: len(everyone)])
        cuts = everyone[firsts]
        tp = np.bincount(np.searchsorted(cuts, positives), minlength=len(cuts))[::-1].cumsum()
        return cls(cuts[::-1], tp, len(everyone) - firsts[::-1] - tp)

    @classmethod
    def of_weights(cls, truth: Bools, scores: Array, weights: Array) -> "Sweep":
        cuts, places = np.unique(scores, return_inverse=True)
        tp, fp = (np.bincount(places[side], weights[side], len(cuts)).astype(weights.dtype) for side in (truth, ~truth))
        return cls(cuts[::-1], tp[::-1].cumsum(), fp[::-1].cumsum())

    def take(self, places: Ints) -> "Sweep":
        return Sweep(self.cuts[places], self.tp[places], self.fp[places])

    @cached_property
    def positives(self) -> Array:
        """That score exactly each cut."""
        return _steps(self.tp)

    @cached_property
    def negatives(self) -> Array:
        return _steps(self.fp)

    def f_beta(self, beta: float, positives: int) -> Floats:
        return (1 + beta**2) * self.tp / (beta**2 * positives + self.tp + self.fp)


def _steps(totals: Array) -> Array:
    steps = totals.copy()
    steps[1:] -= totals[:-1]
    return steps


def wilson(hits: Array | float, trials: Array | float, z: float) -> Floats:
    """Wilson's bound on a proportion: the upper one, or with a negative z the lower."""
    spread = z * np.sqrt(hits * (1 - hits / np.where(trials > 0, trials, 1)) + z**2 / 4)
    return np.asarray((hits + z**2 / 2 + spread) / (trials + z**2))
