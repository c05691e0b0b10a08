"""Any number of labels a row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.decision.precision import precision_cuts
from fenlei.decision.rule import Choice, Decision, Ranking
from fenlei.decision.thresholds import EVEN, rcut
from fenlei.decision.validation import Candidates, ValidationScore


@dataclass(frozen=True, eq=False)
class MultilabelDecision(Decision):
    """The answer is every label that reaches its cut, or else a fixed number of the likeliest."""

    may_be_empty: bool = False  # whether training had rows with no label, so that none is an answer too

    default_thresholds = "scut"

    @property
    def multilabel(self) -> bool:
        return True

    def choose(self, ranking: Ranking) -> Choice:
        if self.cuts is None:
            chosen, sure = np.zeros(ranking.classes.shape, bool), np.ones(len(ranking.classes), bool)
            chosen[:, : self.rank_cut] = ranking.classes[:, : self.rank_cut] >= 0
        else:
            chosen = self._passing(ranking)
            sure = is_sure(chosen, ranking.probabilities, self.may_be_empty)
            chosen[:, 0] |= ~sure
        return Choice(chosen, sure, weakest_confidence(chosen, ranking.probabilities))

    def at_precision(self, candidates: Candidates, target: float) -> Self:
        return replace(self, cuts=precision_cuts(candidates, target))

    def with_rank_cut(self, candidates: Candidates, beta: float) -> Self:
        return replace(self, rank_cut=rcut(candidates, beta))

    def _score(self, predictions: Predictions, right: Bools, labels: Sparse) -> ValidationScore:
        answers = predictions.chosen.sum()
        return ValidationScore(len(labels), micro_f1=float(2 * right.sum() / max(answers + labels.entries, 1)))


def is_sure(chosen: Bools, probabilities: Floats, may_be_empty: bool) -> Bools:
    """A row is sure of the labels that it has or, if that is an answer, of having none."""
    return chosen.any(axis=1) | (may_be_empty & (probabilities[:, 0] < EVEN))


def weakest_confidence(chosen: Bools, probabilities: Floats) -> Floats:
    """The probability of each row's least likely label; with none, that the likeliest is indeed absent."""
    weakest = np.where(chosen, probabilities, 1).min(axis=1)
    return np.where(chosen.any(axis=1), weakest, 1 - probabilities[:, 0])
