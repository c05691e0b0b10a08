"""The one sorted sweep behind ROC, precision-recall and every threshold."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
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
        tp = len(positives) - np.searchsorted(positives, cuts)
        return cls(cuts[::-1], tp[::-1], (len(everyone) - firsts - tp)[::-1])

    @classmethod
    def of_weights(cls, truth: Bools, scores: Array, weights: Array) -> "Sweep":
        cuts, places = np.unique(scores, return_inverse=True)
        tp, fp = (np.bincount(places[side], weights[side], len(cuts)).astype(weights.dtype) for side in (truth, ~truth))
        return cls(cuts[::-1], tp[::-1].cumsum(), fp[::-1].cumsum())

    def f_beta(self, beta: float, positives: int) -> Floats:
        return (1 + beta**2) * self.tp / (beta**2 * positives + self.tp + self.fp)


def wilson(hits: Array | float, trials: Array | float, z: float) -> Floats:
    """Wilson's bound on a proportion: the upper one, or with a negative z the lower."""
    spread = z * np.sqrt(hits * (1 - hits / np.where(trials > 0, trials, 1)) + z**2 / 4)
    return np.asarray((hits + z**2 / 2 + spread) / (trials + z**2))
