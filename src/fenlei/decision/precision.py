"""Cuts that keep a promised precision, from however many validation rows there are."""

from math import ceil

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.decision.thresholds import EVEN, NEVER, cut_below
from fenlei.decision.validation import Candidates
from fenlei.metrics.sweep import Sweep, wilson

# The share of errors must be within the allowed one by one standard error, and within 1.2 times that by two. At a
# target of 95%, that makes 95% likely and 94% nearly certain.
MARGINS = ((1.0, 1.0), (2.0, 1.2))
CURVE_ROWS = 100  # with this many accepted rows, their own errors and the fitted curve's count alike
POOLED_ROWS = 50  # a class's precision is drawn towards that of all classes, by this many rows' worth
OWN_ROWS = 1000  # a class with this many accepted rows may go below the common cut on their strength alone
GROWTH = (1.5, 2, 2.5, 3)  # of the rows; beyond that, the model improves more than its sample grows
CURVE_PRIOR = np.diag([0.25, 4.0])  # the precision of the belief that probabilities are true: intercept 0, slope 1


def precision_cuts(candidates: Candidates, target: float) -> Floats:
    """For each class, the lowest cut at which all classes together, and the class itself, reach the target.

    A cut chosen for each class alone would take in every class's lucky run, so a class tries by itself only if it has
    many rows, or if the classes cannot reach the target together. A class that cannot reach it gets NEVER.
    """
    pooled = candidates.pooled()
    common = _common_cut(pooled, target)
    cuts = np.full(len(candidates.supports), NEVER)
    for label, sweep in candidates.by_class(min_right=1):
        if common == NEVER:
            cuts[label] = _own_cut(sweep, target)
        else:
            shared = _class_cut(sweep, pooled, common=common, target=target)
            cuts[label] = min(shared, _own_cut(sweep, target, min_accepted=OWN_ROWS))
    return cuts


def is_safe(hits: Array, answers: Array, target: float) -> Bools:
    """By the counts alone, with Wilson's bound."""
    return np.all([1 - wilson(hits, answers, -z) <= excess * (1 - target) for z, excess in MARGINS], axis=0)


def min_answers(target: float) -> int:
    """How many accepted answers it takes to show the target, if none is wrong."""
    return max(ceil(z**2 * (1 / (excess * (1 - target)) - 1)) for z, excess in MARGINS)


def rows_needed(candidates: Candidates, target: float) -> int:
    """About how many validation rows would show the target, if the surest answers stay as good as they look."""
    sweep, rows = candidates.best_only().pooled(), len(candidates.right)
    answers = sweep.tp + sweep.fp
    hits = answers * sweep.tp / (answers + 0.5)  # a short run without errors proves little
    for factor in GROWTH:
        if is_safe(hits * factor, answers * factor, target)[sweep.cuts >= EVEN].any():
            break
    return max(ceil(rows * factor), min_answers(target))


def _own_cut(sweep: Sweep, target: float, min_accepted: int = 0) -> float:
    answers = sweep.tp + sweep.fp
    safe = np.flatnonzero(is_safe(sweep.tp, answers, target) & (sweep.cuts >= EVEN) & (answers >= min_accepted))
    return max(cut_below(sweep, int(safe[-1])), EVEN) if len(safe) else NEVER


def _common_cut(sweep: Sweep, target: float) -> float:
    """Few errors are too noisy to place a cut by, so a curve that all the answers inform steadies their count."""
    likely = sweep.cuts >= EVEN
    answers, errors = (sweep.tp + sweep.fp)[likely], sweep.fp[likely]
    if not len(answers):
        return NEVER
    expected, sampling_variance, curve_variance = _error_curve(sweep.cuts[likely], sweep.tp[likely], errors)
    own_share = answers / (answers + CURVE_ROWS)
    estimate = own_share * errors + (1 - own_share) * expected
    relative_error = np.sqrt(own_share**2 * sampling_variance + (1 - own_share**2) * curve_variance) / expected
    safe = answers >= target / (1 - target)  # with fewer, even one error would break the promise
    for z, excess in MARGINS:
        safe &= estimate * np.exp(np.minimum(z * relative_error, 50)) <= excess * (1 - target) * answers
    return max(cut_below(sweep, int(np.flatnonzero(safe)[-1])), EVEN) if safe.any() else NEVER


def _error_curve(cuts: Floats, hits: Array, errors: Array) -> tuple[Floats, Floats, Floats]:
    """A logistic regression of being right on the stated log-odds, from the running counts down to each cut.

    For each cut: the errors that it expects, their sampling variance, and the variance of that expectation.
    """
    right, rows = np.diff(hits, prepend=0), np.diff(hits + errors, prepend=0)
    stated = np.minimum(cuts.astype(float), 0.999)
    inputs = np.column_stack([np.ones(len(cuts)), np.log(stated / (1 - stated))])
    prior = np.array([0.0, 1.0])
    weights = np.zeros(2)
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        variances = rows * chances * (1 - chances)
        curvature = inputs.T @ (inputs * variances[:, None]) + CURVE_PRIOR
        step = np.linalg.solve(curvature, inputs.T @ (right - rows * chances) - CURVE_PRIOR @ (weights - prior))
        weights += step
        if np.abs(step).max() < 1e-6:
            break
    slopes = np.cumsum(inputs * variances[:, None], axis=0)
    curve_variance = np.einsum("ri,ij,rj->r", slopes, np.linalg.inv(curvature), slopes)
    return np.cumsum(rows * (1 - chances)), np.cumsum(variances), curve_variance


def _class_cut(own: Sweep, pooled: Sweep, *, common: float, target: float) -> float:
    """The lowest cut from `common` up at which the class's precision, drawn towards the pooled one, is enough."""
    cuts = np.append(own.cuts[own.cuts >= common], common)
    answered = np.searchsorted(-own.cuts, -cuts, "right")
    hits, answers = np.append(0, own.tp)[answered], np.append(0, own.tp + own.fp)[answered]
    at = np.searchsorted(-pooled.cuts, -cuts, "right") - 1
    overall = np.maximum(pooled.tp[at] / (pooled.tp[at] + pooled.fp[at]), target)
    enough = np.flatnonzero(hits + POOLED_ROWS * overall >= target * (answers + POOLED_ROWS))
    return float(cuts[enough[-1]]) if len(enough) else NEVER
