"""Scores to probabilities, learned on rows that the method did not see. The order of a row's classes never changes."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.errors import require
from fenlei.core.features import Scores
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored
from fenlei.decision.softmax import fit_softmax
from fenlei.kernels.ranking import best

MAX_CELLS = 150_000  # of rows x candidates: a few numbers need no more
FITTED_CANDIDATES = 12  # with independent probabilities, only each row's best candidates are worth fitting


@dataclass(frozen=True)
class Calibration(Stored, tag="calibration"):
    """Log-odds are a weighted sum of a few rising functions of the score; see `_inputs`.

    With the second weight 0, the exclusive form is temperature scaling. The second input lets overconfident
    scores, such as those of Bayes, flatten out.
    """

    exclusive: bool  # whether a row's probabilities add up to 1
    weights: tuple[float, ...]
    unit: float = 1.0  # the usual lead of the best class over the next

    @classmethod
    def fixed(cls, sharpness: float, exclusive: bool) -> "Calibration":
        return cls(exclusive, (sharpness, 0.0) if exclusive else (sharpness, 0.0, 0.0, 0.0, 1.0))

    @classmethod
    def fit(cls, scores: Scores, labels: Sparse, exclusive: bool) -> "Calibration":
        rows = sample_rows(scores, scores.values.shape[1] if exclusive else 2 * FITTED_CANDIDATES)
        columns, values = best(scores.values[rows], scores.values.shape[1] if exclusive else FITTED_CANDIDATES)
        truth = labels.take(rows).holds(scores.take(rows).classes_at(columns))
        leads = values[:, 0] - values[:, min(1, values.shape[1] - 1)]
        unit = float(np.median(leads[leads > 0])) if leads.any() else 1.0
        of_all_classes = _inputs(scores.values[rows], unit, exclusive)
        inputs = np.stack([np.take_along_axis(values, columns, axis=1) for values in of_all_classes])
        if not exclusive:  # each candidate then competes with "no", whose log-odds are 0
            inputs = np.stack([inputs, np.zeros_like(inputs)], axis=-1).reshape(len(inputs), -1, 2)
            truth = np.stack([truth, ~truth], axis=-1).reshape(-1, 2)
        return cls(exclusive, tuple(fit_softmax(inputs, truth, nonnegative=4)[0].tolist()), unit)

    def probabilities(self, values: Floats) -> Floats:
        inputs = _inputs(values, self.unit, self.exclusive)
        odds = self.weights[0] * inputs[0]
        for weight, values in zip(self.weights[1:], inputs[1:], strict=True):
            odds = odds + weight * values
        if not self.exclusive:
            return np.asarray(1 / (1 + np.exp(np.minimum(-odds, 80))))
        shares = np.exp(odds)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def check(self) -> None:
        require(len(self.weights) == (2 if self.exclusive else 5) and self.unit > 0, "the calibration is incomplete")
        require(min(self.weights[:4]) >= 0, "the calibration reverses the scores")


def _inputs(values: Floats, unit: float, exclusive: bool) -> list[Floats]:
    """How far a score is behind its row's best, plainly and damped.

    Where classes do not compete, also that distance as a share of the row's usual one, the score itself, and 1.
    """
    behind = values - values.max(axis=1, keepdims=True)
    inputs = [behind, -np.log1p(behind * (-4 / unit))]
    if exclusive:
        return inputs
    return [*inputs, behind / (1e-9 - behind.mean(axis=1, keepdims=True)), values, np.ones_like(values)]


def sample_rows(scores: Scores, candidates: int) -> slice:
    """Evenly spaced rows, enough to fit a few weights on."""
    return slice(None, None, max(1, len(scores) * min(candidates, scores.values.shape[1]) // MAX_CELLS))
