"""A threshold for each class, from the candidates of validation rows (Yang 2001)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.metrics.sweep import Sweep, wilson

NEVER = 2.0  # above any probability
TRUST = 10  # a class with this many validation rows has its own cut and the common one in equal parts
TIERS = (10, 30, 100)  # of validation rows, parting classes of different sizes
Z = 1.0  # standard errors of allowance for chance
EVEN = 0.5  # however easy its class, an answer that is more likely wrong than right is not accepted


@dataclass(frozen=True, eq=False)
class Trials:
    """Rows x candidates, likeliest first."""

    classes: Ints
    probabilities: Floats
    right: Bools
    supports: Ints  # the validation rows of each class, whether or not it was among their candidates

    def pooled(self) -> Sweep:
        return Sweep.of(self.right.ravel(), self.probabilities.ravel())

    def by_class(self, least_right: int = 0) -> Iterator[tuple[int, Sweep]]:
        order = np.argsort(self.classes.ravel(), kind="stable")
        right, probabilities = self.right.ravel()[order], self.probabilities.ravel()[order]
        bounds = np.searchsorted(self.classes.ravel()[order], np.arange(len(self.supports) + 1))
        hits = np.bincount(self.classes[self.right], minlength=len(self.supports))
        for label in np.flatnonzero((np.diff(bounds) > 0) & (hits >= least_right)).tolist():
            span = slice(bounds[label], bounds[label + 1])
            yield label, Sweep.of(right[span], probabilities[span])

    def first(self, count: int) -> "Trials":
        return Trials(self.classes[:, :count], self.probabilities[:, :count], self.right[:, :count], self.supports)


def scut(trials: Trials, beta: float) -> Floats:
    """Each class's best F-beta. A rare class leans on the best cut for classes of its size, and those on all."""
    common = _best_cut(trials.pooled(), beta, int(trials.supports.sum()))
    cuts, tiers = np.full(len(trials.supports), common), np.searchsorted(TIERS, trials.supports, "right")

    def leaning(sweep: Sweep, support: int, prior: float) -> float:
        found = len(sweep.tp) and sweep.tp[-1] > 1
        return (support * _best_cut(sweep, beta, support) + TRUST * prior) / (support + TRUST) if found else prior

    for tier in np.unique(tiers):
        among = (tiers[trials.classes] == tier) & (trials.classes >= 0)
        sweep = Sweep.of(trials.right[among], trials.probabilities[among])
        cuts[tiers == tier] = leaning(sweep, int(trials.supports[tiers == tier].sum()), common)
    for label, sweep in trials.by_class(least_right=2):
        cuts[label] = leaning(sweep, int(trials.supports[label]), cuts[label])
    return cuts


def rcut(trials: Trials, beta: float) -> int:
    """How many candidates of each row give the best micro F-beta."""
    found = trials.right.sum(axis=0).cumsum()
    answered = len(trials.right) * np.arange(1, len(found) + 1)
    return int(np.argmax(found / (beta**2 * trials.supports.sum() + answered))) + 1


def pcut(trials: Trials, shares: Floats) -> Floats:
    """Each class is answered for the same share of the rows that it had in training."""
    cuts = np.full(len(shares), EVEN)
    for label, sweep in trials.by_class():
        if quota := round(shares[label] * len(trials.right)):
            cuts[label] = _between(sweep, int(np.argmin(np.abs(sweep.tp + sweep.fp - quota))))
    return cuts


def precision_cuts(trials: Trials, target: float) -> Floats:
    """For each class, the lowest cut at which its precision is shown to reach the target, or NEVER.

    A class with too few rows to show that by itself takes the cut that all classes show together, provided
    that its own rows there reach the target. No class's cut is under EVEN.
    """
    common = lowest_safe_cut(trials.pooled(), target)
    cuts = np.full(len(trials.supports), NEVER)
    for label, sweep in trials.by_class(least_right=1):
        cuts[label] = lowest_safe_cut(sweep, target)
        if cuts[label] == NEVER and common != NEVER:
            reached = np.flatnonzero((sweep.tp >= target * (sweep.tp + sweep.fp)) & (sweep.cuts >= common))
            if len(reached):
                cuts[label] = (
                    common if sweep.cuts[reached[-1] + 1 :].max(initial=0) < common else sweep.cuts[reached[-1]]
                )
    return cuts


def lowest_safe_cut(sweep: Sweep, target: float) -> float:
    safe = np.flatnonzero((wilson(sweep.tp, sweep.tp + sweep.fp, -Z) >= target) & (sweep.cuts >= EVEN))
    return max(_between(sweep, int(safe[-1])), EVEN) if len(safe) else NEVER


def _best_cut(sweep: Sweep, beta: float, positives: int) -> float:
    return _between(sweep, int(np.argmax(sweep.f_beta(beta, positives))))


def _between(sweep: Sweep, at: int) -> float:
    """Halfway to the next lower score: the rows say nothing about where in that gap the cut belongs."""
    return float(sweep.cuts[at : at + 2].astype(float).mean())
