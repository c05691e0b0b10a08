"""A threshold for each class, from the candidates of validation rows (Yang 2001)."""

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.decision.validation import Candidates
from fenlei.metrics.sweep import Sweep

NEVER = 2.0  # above any probability
PRIOR_ROWS = 10  # a class with this many validation rows has its own cut and the common one in equal parts
TIERS = (10, 30, 100)  # of validation rows, separating classes of different sizes
EVEN = 0.5  # however easy its class, an answer that is more likely wrong than right is not accepted


def scut(candidates: Candidates, beta: float) -> Floats:
    """Each class's best F-beta. A rare class leans on the best cut for classes of its size, and those on all."""
    common = _best_cut(candidates.pooled(), beta, int(candidates.supports.sum()))
    cuts, tiers = np.full(len(candidates.supports), common), np.searchsorted(TIERS, candidates.supports, "right")

    def shrunk_cut(sweep: Sweep, support: int, prior: float) -> float:
        if not len(sweep.tp) or sweep.tp[-1] < 2:
            return prior
        return (support * _best_cut(sweep, beta, support) + PRIOR_ROWS * prior) / (support + PRIOR_ROWS)

    for tier in np.unique(tiers):
        among = (tiers[candidates.classes] == tier) & (candidates.classes >= 0)
        sweep = Sweep.of(candidates.right[among], candidates.probabilities[among])
        cuts[tiers == tier] = shrunk_cut(sweep, int(candidates.supports[tiers == tier].sum()), common)
    for label, sweep in candidates.by_class(min_right=2):
        cuts[label] = shrunk_cut(sweep, int(candidates.supports[label]), cuts[label])
    return cuts


def rcut(candidates: Candidates, beta: float) -> int:
    """How many candidates of each row give the best micro F-beta."""
    found = candidates.right.sum(axis=0).cumsum()
    answered = len(candidates.right) * np.arange(1, len(found) + 1)
    return int(np.argmax(found / (beta**2 * candidates.supports.sum() + answered))) + 1


def pcut(candidates: Candidates, shares: Floats) -> Floats:
    """Each class is answered for the same share of the rows that it had in training."""
    cuts = np.full(len(shares), EVEN)
    for label, sweep in candidates.by_class():
        if quota := round(shares[label] * len(candidates.right)):
            cuts[label] = cut_below(sweep, int(np.argmin(np.abs(sweep.tp + sweep.fp - quota))))
    return cuts


def _best_cut(sweep: Sweep, beta: float, positives: int) -> float:
    return cut_below(sweep, int(np.argmax(sweep.f_beta(beta, positives))))


def cut_below(sweep: Sweep, at: int) -> float:
    """Halfway to the next lower score: the rows say nothing about where in that gap the cut belongs."""
    return float(sweep.cuts[at : at + 2].astype(float).mean())
