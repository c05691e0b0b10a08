"""A threshold for each class, from the candidates of validation rows (Yang 2001)."""

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.decision.validation import Candidates
from fenlei.metrics.sweep import Sweep, wilson

NEVER = 2.0  # above any probability
PRIOR_ROWS = 10  # a class with this many validation rows has its own cut and the common one in equal parts
TIERS = (10, 30, 100)  # of validation rows, separating classes of different sizes
Z = 1.0  # standard errors of allowance for chance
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
            cuts[label] = _between(sweep, int(np.argmin(np.abs(sweep.tp + sweep.fp - quota))))
    return cuts


def precision_cuts(candidates: Candidates, target: float) -> Floats:
    """For each class, the lowest cut at which its precision is shown to reach the target, or NEVER.

    A class with too few rows to show that by itself takes the cut that all classes show together, provided
    that its own rows there reach the target. No class's cut is under EVEN.
    """
    common = lowest_safe_cut(candidates.pooled(), target)
    cuts = np.full(len(candidates.supports), NEVER)
    for label, sweep in candidates.by_class(min_right=1):
        cuts[label] = lowest_safe_cut(sweep, target)
        if cuts[label] == NEVER and common != NEVER:
            reached = np.flatnonzero((sweep.tp >= target * (sweep.tp + sweep.fp)) & (sweep.cuts >= common))
            if len(reached):
                next_lower = sweep.cuts[reached[-1] + 1 :].max(initial=0)
                cuts[label] = common if next_lower < common else sweep.cuts[reached[-1]]
    return cuts


def lowest_safe_cut(sweep: Sweep, target: float) -> float:
    safe = np.flatnonzero((wilson(sweep.tp, sweep.tp + sweep.fp, -Z) >= target) & (sweep.cuts >= EVEN))
    return max(_between(sweep, int(safe[-1])), EVEN) if len(safe) else NEVER


def _best_cut(sweep: Sweep, beta: float, positives: int) -> float:
    return _between(sweep, int(np.argmax(sweep.f_beta(beta, positives))))


def _between(sweep: Sweep, at: int) -> float:
    """Halfway to the next lower score: the rows say nothing about where in that gap the cut belongs."""
    return float(sweep.cuts[at : at + 2].astype(float).mean())
