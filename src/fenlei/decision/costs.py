"""Where some errors matter more than others, each class's probability is multiplied by a gain before they compete.

With true probabilities the best gain is the cost of missing the class (Elkan 2001). Probabilities are least exact
for a rare class, so validation rows have their say as well.
"""

from collections.abc import Callable, Iterable

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.decision.thresholds import PRIOR_ROWS
from fenlei.decision.validation import Candidates

SHIFTS = np.linspace(-7, 7, 141)  # of a class's log-gain, to try
RIVALS = 10  # of each row's candidates, that a gain could make its answer

# From the right answers and all the answers of each class, both as shifts x classes: how good each shift is.
Merit = Callable[[Floats, Floats], Floats]


def gains_for_costs(candidates: Candidates, costs: Floats) -> Floats:
    return _ascend(candidates, np.log(costs), np.flatnonzero(costs != 1), merit=lambda right, _: right @ costs)


def gains_for_beta(candidates: Candidates, beta: float) -> Floats:
    """For the best F-beta: that of the rarer of two classes, or else the mean over the classes."""
    supports = candidates.supports
    rarest_first = np.argsort(supports, kind="stable")
    judged = rarest_first[:1] if len(supports) == 2 else rarest_first

    def f_beta(right: Floats, answered: Floats) -> Floats:
        return ratio((1 + beta**2) * right, beta**2 * supports + answered)[:, judged].mean(axis=1)

    free = [label for label in rarest_first[:-1].tolist() if supports[label] > 1]
    return _ascend(candidates, np.zeros(len(supports)), free, merit=f_beta)


def _ascend(candidates: Candidates, log_gains: Floats, free: Iterable[int], *, merit: Merit) -> Floats:
    """Move each free class's log-gain in turn to its best value, less far for a class with few rows."""
    classes, right = candidates.classes[:, :RIVALS], candidates.right[:, :RIVALS]
    logs = np.where(classes >= 0, np.log(np.maximum(candidates.probabilities[:, :RIVALS], 1e-30)), -np.inf)
    rows, width = np.arange(len(classes)), len(log_gains)
    for label in free:
        scores, is_own = logs + log_gains[classes], classes == label
        rival = np.where(is_own, -np.inf, scores).argmax(axis=1)
        behind = scores[rows, rival] - np.where(is_own, scores, -np.inf).max(axis=1)
        won_at = np.searchsorted(SHIFTS, behind, "right")  # the first shift with which the class is the answer
        rivals = np.maximum(classes[rows, rival], 0)

        hits = _kept_by_rivals(won_at, rivals, right[rows, rival], width=width)
        answers = _kept_by_rivals(won_at, rivals, np.ones(len(rows)), width=width)
        hits[:, label] = np.bincount(won_at, (right & is_own).any(axis=1), len(SHIFTS) + 1).cumsum()[:-1]
        answers[:, label] = np.bincount(won_at, minlength=len(SHIFTS) + 1).cumsum()[:-1]
        merits = merit(hits, answers)
        best = SHIFTS[merits >= merits.max() - 1e-9]
        support = candidates.supports[label]
        log_gains[label] += best[np.abs(best).argmin()] * support / (support + PRIOR_ROWS)
    return np.exp(log_gains)


def _kept_by_rivals(won_at: Ints, rivals: Ints, values: Floats, *, width: int) -> Floats:
    """Shifts x classes: the sum of the values of the rows that each rival still wins."""
    lost = np.bincount(won_at * width + rivals, values, (len(SHIFTS) + 1) * width).reshape(-1, width).cumsum(axis=0)
    return lost[-1] - lost[:-1]
