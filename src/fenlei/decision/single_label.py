"""One class a row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array
from fenlei.decision.calibration import SigmoidCalibration, SoftmaxCalibration
from fenlei.decision.costs import gains_for_beta, gains_for_costs
from fenlei.decision.precision import precision_cuts
from fenlei.decision.rule import Choice, Decision, Ranking
from fenlei.decision.validation import Candidates, Cuts, ValidationScore, ValidationSet
from fenlei.kernels.sparse import column_counts


@dataclass(frozen=True, eq=False)
class SingleLabelDecision(Decision):
    """The answer is the likeliest class that reaches its cut or, with gains, the class that is worth most."""

    gains: Floats | None = None

    @property
    def multilabel(self) -> bool:
        return False

    def choose(self, ranking: Ranking) -> Choice:
        chosen, sure = np.zeros(ranking.classes.shape, bool), np.ones(len(ranking.classes), bool)
        if self.gains is None:
            chosen[:, 0] = True
        else:
            worth = ranking.probabilities * self.gains[ranking.classes]
            chosen[np.arange(len(chosen)), worth.argmax(axis=1)] = True
        if self.cuts is not None:
            passing = self._passing(ranking)
            passing &= (passing.cumsum(axis=1) == 1) if self.gains is None else chosen
            sure[:] = passing.any(axis=1)
            chosen[sure] = passing[sure]
        return Choice(chosen, sure, ranking.probabilities[chosen])

    def calibrated(self, validation: ValidationSet) -> Self:
        """Where only each row's best candidates are scored, the true class may be none of them."""
        all_scored = validation.scores.values.shape[1] == len(self.classes)
        kind = SoftmaxCalibration if all_scored else SigmoidCalibration
        return replace(self, calibration=kind.fit(validation.scores, validation.labels))

    def at_precision(self, candidates: Candidates, target: float) -> Self:
        return replace(self, cuts=precision_cuts(candidates.best_only(), target))

    def with_costs(self, costs: Floats, candidates: Candidates | None) -> Self:
        return replace(self, gains=gains_for_costs(candidates, costs) if candidates else costs)

    def with_beta(self, beta: float, candidates: Candidates) -> Self:
        return replace(self, gains=gains_for_beta(candidates, beta))

    def describe(self) -> Cuts:
        if self.gains is None:
            return super().describe()
        gains = zip(self.classes, self.gains.tolist(), strict=True)
        return replace(super().describe(), gains={name: gain for name, gain in gains if gain != 1})

    def check(self) -> None:
        super().check()
        if self.gains is not None:
            check_array("gains", self.gains, np.float64, len(self.classes))

    def _score(self, predictions: Predictions, right: Bools, labels: Sparse) -> ValidationScore:
        rows = len(labels)
        return ValidationScore(
            rows, accuracy=float(right.sum() / rows), commonest_class=float(column_counts(labels).max() / rows)
        )

    def _probabilities(self, scores: Floats) -> Floats:
        return self.calibration.shares(scores)

    def _candidates_needed(self, top: int) -> int:
        return top if self.cuts is None and self.gains is None else super()._candidates_needed(top)
