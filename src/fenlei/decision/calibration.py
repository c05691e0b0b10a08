"""Scores to probabilities, learned on rows that the method did not see. The order of a row's classes never changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.errors import require
from fenlei.core.features import Scores
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored
from fenlei.kernels.ranking import best

MAX_CELLS = 150_000  # of rows x candidates: a few numbers need no more
RIVALS = 12  # with independent probabilities, only each row's best candidates are worth fitting


@dataclass(frozen=True)
class Calibration(Stored, tag="calibration"):
    """Log-odds are a weighted sum of a few rising functions of the score; see `_clues`.

    With the second weight 0, the exclusive form is temperature scaling. The second clue lets overconfident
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
        rows = _sample(scores, scores.values.shape[1] if exclusive else 2 * RIVALS)
        columns, values = best(scores.values[rows], scores.values.shape[1] if exclusive else RIVALS)
        truth = labels.take(rows).holds(scores.take(rows).classes_at(columns))
        leads = values[:, 0] - values[:, min(1, values.shape[1] - 1)]
        unit = float(np.median(leads[leads > 0])) if leads.any() else 1.0
        clues = np.stack(
            [np.take_along_axis(clue, columns, 1) for clue in _clues(scores.values[rows], unit, exclusive)]
        )
        if not exclusive:  # each candidate then competes with "no", whose log-odds are 0
            clues = np.stack([clues, 0 * clues], axis=-1).reshape(len(clues), -1, 2)
            truth = np.stack([truth, ~truth], axis=-1).reshape(-1, 2)
        return cls(exclusive, tuple(fit_softmax(clues, truth, rising=4)[0].tolist()), unit)

    def probabilities(self, values: Floats) -> Floats:
        clues = _clues(values, self.unit, self.exclusive)
        odds = sum(
            (weight * clue for weight, clue in zip(self.weights[1:], clues[1:], strict=True)),
            self.weights[0] * clues[0],
        )
        if not self.exclusive:
            return np.asarray(1 / (1 + np.exp(np.minimum(-odds, 80))))
        shares = np.exp(odds)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def check(self) -> None:
        require(len(self.weights) == (2 if self.exclusive else 5) and self.unit > 0, "the calibration is incomplete")
        require(min(self.weights[:4]) >= 0, "the calibration reverses the scores")


def _clues(values: Floats, unit: float, exclusive: bool) -> list[Floats]:
    """How far a score is behind its row's best, plainly and damped.

    Where classes do not compete, also that distance as a share of the row's usual one, the score itself, and 1.
    """
    behind = values - values.max(axis=1, keepdims=True)
    clues = [behind, -np.log1p(behind * (-4 / unit))]
    if exclusive:
        return clues
    return [*clues, behind / (1e-9 - behind.mean(axis=1, keepdims=True)), values, np.ones_like(values)]


def blend_shares(members: Sequence[Scores], labels: Sparse) -> tuple[Floats, float]:
    """The shares in which to add several methods' scores, and the loss of the sum: lower is better."""
    rows = _sample(members[0], RIVALS)
    columns, _ = best(members[0].values[rows], RIVALS)
    clues = np.stack([np.take_along_axis(member.values[rows], columns, axis=1) for member in members])
    truth = labels.take(rows).holds(members[0].take(rows).classes_at(columns))
    shares, loss = fit_softmax(clues - clues[:, :, :1], truth, rising=len(members))
    lost = np.count_nonzero(~truth.any(axis=1))  # their class is not among the rivals at all
    return shares, (loss + lost * 2 * np.log(RIVALS)) / len(truth)


def fit_softmax(clues: Floats, truth: Bools, rising: int) -> tuple[Floats, float]:
    """Newton's method for the weights of clues x rows x candidates. The first `rising` weights stay 0 or more.

    Returns the weights and the summed log-loss of the rows whose truth is among the candidates.
    """
    answerable = truth.any(axis=1)
    # Rows go last, because NumPy is slow to sum over a short last axis.
    clues = np.ascontiguousarray(clues[:, answerable].transpose(0, 2, 1), float)
    truth, rows = truth[answerable].T, int(answerable.sum())
    flat = clues.reshape(len(clues), -1)
    scales = np.sqrt(np.einsum("cn,cn->c", flat, flat) / max(truth.size, 1)) + 1e-12
    flat /= scales[:, None]
    # Platt's targets: even rows that are all right cannot justify certainty.
    targets = (truth / truth.sum(axis=0) * rows + 1 / len(truth)) / (rows + 1)
    wanted, free = np.einsum("cn,n->c", flat, targets.ravel()), np.ones(len(clues), bool)

    def judge(weights: Floats) -> tuple[float, Floats]:
        odds = np.einsum("c,ckr->kr", weights, clues)
        highest = odds.max(axis=0)
        totals = (shares := np.exp(odds - highest)).sum(axis=0)
        return float((np.log(totals) + highest).sum() - weights @ wanted), shares / totals

    weights = np.eye(len(clues))[0]
    loss, shares = judge(weights)
    for _ in range(40):
        weighted = clues * shares
        means = weighted.sum(axis=1)
        gradient = means.sum(axis=1) - wanted
        curvature = np.einsum("cn,dn->cd", weighted.reshape(flat.shape), flat) - np.einsum("cr,dr->cd", means, means)
        free[:rising] = ((weights > 0) | (gradient < 0))[:rising]
        step = np.zeros(len(clues))
        step[free] = np.linalg.solve((curvature + 1e-6 * np.eye(len(clues)))[np.ix_(free, free)], -gradient[free])
        if -step @ gradient <= 1e-5 * rows:
            break
        for halvings in range(30):
            trial = weights + step / 2**halvings
            trial[:rising] = np.maximum(trial[:rising], 0)
            if (judged := judge(trial))[0] < loss:
                weights, (loss, shares) = trial, judged
                break
        else:
            break
    return weights / scales, loss


def _sample(scores: Scores, candidates: int) -> slice:
    return slice(None, None, max(1, len(scores) * min(candidates, scores.values.shape[1]) // MAX_CELLS))
