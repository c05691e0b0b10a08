"""Scores to probabilities, learned on rows that the method did not see. The order of a row's classes never changes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.features import Scores
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, require_valid
from fenlei.decision.softmax import fit_softmax
from fenlei.kernels.ranking import best

MAX_CELLS = 150_000  # of rows x candidates: a few numbers need no more
FITTED_CANDIDATES = 12  # with independent probabilities, only each row's best candidates are worth fitting


@dataclass(frozen=True)
class Calibration(Stored, ABC, tag="calibration"):
    """Log-odds are a weighted sum of a few rising functions of the score."""

    weights: tuple[float, ...]
    unit: float = 1.0  # the usual lead of the best class over the next

    exclusive: ClassVar[bool]  # whether a row's probabilities add up to 1
    other_weights: ClassVar[tuple[float, ...]]  # beside the first, where there are no rows to fit them on

    @classmethod
    def fixed(cls, logit_scale: float) -> Self:
        return cls((logit_scale, *cls.other_weights))

    @classmethod
    @abstractmethod
    def fit(cls, scores: Scores, labels: Sparse) -> Self: ...

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats: ...

    def shares(self, values: Floats) -> Floats:
        """Probabilities for a row with one label, which add up to 1 at most."""
        return self.probabilities(values)

    @staticmethod
    def _inputs(values: Floats, unit: float) -> list[Floats]:
        """How far a score is behind its row's best, plainly and damped."""
        behind = values - values.max(axis=1, keepdims=True)
        return [behind, -np.log1p(behind * (-4 / unit))]

    @classmethod
    def _examples(cls, scores: Scores, labels: Sparse, candidates: int) -> tuple[Floats, Bools, float]:
        """The inputs of each row's best candidates, which of those are right, and the unit."""
        columns, values = best(scores.values, candidates)
        leads = values[:, 0] - values[:, min(1, values.shape[1] - 1)]
        unit = float(np.median(leads[leads > 0])) if leads.any() else 1.0
        inputs = np.stack([np.take_along_axis(part, columns, axis=1) for part in cls._inputs(scores.values, unit)])
        return inputs, labels.holds(scores.classes_at(columns)), unit

    def _log_odds(self, values: Floats) -> Floats:
        first, *others = self._inputs(values, self.unit)
        odds = self.weights[0] * first
        for weight, part in zip(self.weights[1:], others, strict=True):
            odds = odds + weight * part
        return odds

    def state(self) -> dict[str, Any]:
        return {"exclusive": self.exclusive} | super().state()

    @classmethod
    def restore(cls, **state: Any) -> "Calibration":
        kind = SoftmaxCalibration if state.pop("exclusive") else SigmoidCalibration
        kind = VoteShares if state.pop("votes", False) else kind
        return kind(**state)

    def check(self) -> None:
        require_valid(len(self.weights) == 1 + len(self.other_weights) and self.unit > 0, "weights")
        require_valid(min(self.weights[:4]) >= 0, "weights")


class SoftmaxCalibration(Calibration):
    """Classes compete. With the second weight 0 this is temperature scaling; that weight lets overconfident scores,
    such as those of Bayes, flatten out.
    """

    exclusive = True
    other_weights = (0.0,)

    @classmethod
    def fit(cls, scores: Scores, labels: Sparse) -> Self:
        classes = scores.values.shape[1]
        rows = sample_rows(scores, classes)
        inputs, truth, unit = cls._examples(scores.take(rows), labels.take(rows), classes)
        return cls(tuple(fit_softmax(inputs, truth, nonnegative=2)[0].tolist()), unit)

    def probabilities(self, values: Floats) -> Floats:
        odds = np.exp(self._log_odds(values))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class VoteShares(SoftmaxCalibration):
    """For scores that are votes, until there are rows to learn from: 2 votes against 1 are two thirds."""

    @classmethod
    def fit(cls, scores: Scores, labels: Sparse) -> Any:
        return SoftmaxCalibration.fit(scores, labels)

    def probabilities(self, values: Floats) -> Floats:
        votes = np.where(values.any(axis=1, keepdims=True), values, 1)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def state(self) -> dict[str, Any]:
        return {"votes": True} | super().state()


class SigmoidCalibration(Calibration):
    """Each class is judged by itself."""

    exclusive = False
    other_weights = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def fit(cls, scores: Scores, labels: Sparse) -> Self:
        rows = sample_rows(scores, FITTED_CANDIDATES, max_cells=MAX_CELLS // 2)  # each is doubled below
        inputs, truth, unit = cls._examples(scores.take(rows), labels.take(rows), FITTED_CANDIDATES)
        # Each candidate competes with "no", whose log-odds are 0.
        inputs = np.stack([inputs, np.zeros_like(inputs)], axis=-1).reshape(len(inputs), -1, 2)
        truth = np.stack([truth, ~truth], axis=-1).reshape(-1, 2)
        return cls(tuple(fit_softmax(inputs, truth, nonnegative=4)[0].tolist()), unit)

    def probabilities(self, values: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(np.minimum(-self._log_odds(values), 80))))

    def shares(self, values: Floats) -> Floats:
        probabilities = self.probabilities(values)
        return probabilities / np.maximum(probabilities.sum(axis=1, keepdims=True), 1)

    @staticmethod
    def _inputs(values: Floats, unit: float) -> list[Floats]:
        """Also the distance behind the best as a share of the row's usual one, the score itself, and 1."""
        behind, damped = Calibration._inputs(values, unit)
        return [behind, damped, behind / (1e-9 - behind.mean(axis=1, keepdims=True)), values, np.ones_like(values)]


def sample_rows(scores: Scores, candidates: int, *, max_cells: int = MAX_CELLS) -> slice:
    """Evenly spaced rows, enough to fit a few weights on."""
    return slice(None, None, max(1, len(scores) * min(candidates, scores.values.shape[1]) // max_cells))
