"""One class a row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.decision.calibration import SigmoidCalibration, SoftmaxCalibration
from fenlei.decision.rule import Choice, Decision, Ranking
from fenlei.decision.thresholds import precision_cuts
from fenlei.decision.validation import Candidates, ValidationScore, ValidationSet
from fenlei.kernels.sparse import column_counts


@dataclass(frozen=True, eq=False)
class SingleLabelDecision(Decision):
    """The answer is the likeliest class that reaches its cut."""

    @property
    def multilabel(self) -> bool:
        return False

    def choose(self, ranking: Ranking) -> Choice:
        sure: Bools
        if self.cuts is None:
            chosen, sure = np.zeros(ranking.classes.shape, bool), np.ones(len(ranking.classes), bool)
            chosen[:, 0] = True
        else:
            passing = self._passing(ranking)
            chosen, sure = passing & (passing.cumsum(axis=1) == 1), np.asarray(passing.any(axis=1))
            chosen[:, 0] |= ~sure
        return Choice(chosen, sure, ranking.probabilities[chosen])

    def calibrated(self, validation: ValidationSet) -> Self:
        """Where only each row's best candidates are scored, the true class may be none of them."""
        all_scored = validation.scores.values.shape[1] == len(self.classes)
        kind = SoftmaxCalibration if all_scored else SigmoidCalibration
        return replace(self, calibration=kind.fit(validation.scores, validation.labels))

    def at_precision(self, candidates: Candidates, target: float) -> Self:
        return replace(self, cuts=precision_cuts(candidates.best_only(), target))

    def _score(self, predictions: Predictions, right: Bools, labels: Sparse) -> ValidationScore:
        rows = len(labels)
        return ValidationScore(
            rows, accuracy=float(right.sum() / rows), commonest_class=float(column_counts(labels).max() / rows)
        )

    def _probabilities(self, scores: Floats) -> Floats:
        return self.calibration.shares(scores)

    def _candidates_needed(self, top: int) -> int:
        return top if self.cuts is None else super()._candidates_needed(top)
