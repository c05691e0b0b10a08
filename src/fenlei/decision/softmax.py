"""A softmax over a few weighted inputs, which calibration and blending both fit."""

import numpy as np

from fenlei.core.arrays import Bools, Floats

MAX_STEPS = 40
MAX_HALVINGS = 30


def fit_softmax(inputs: Floats, truth: Bools, nonnegative: int) -> tuple[Floats, float]:
    """Newton's method for the weights of inputs x rows x candidates. The first `nonnegative` weights stay so.

    Returns the weights and the summed log-loss of the rows whose truth is among the candidates.
    """
    answerable = truth.any(axis=1)
    # Rows go last, because NumPy is slow to sum over a short last axis.
    inputs = np.ascontiguousarray(inputs[:, answerable].transpose(0, 2, 1), float)
    truth, rows = truth[answerable].T, int(answerable.sum())
    flat = inputs.reshape(len(inputs), -1)
    scales = np.sqrt(np.einsum("cn,cn->c", flat, flat) / max(truth.size, 1)) + 1e-12
    flat /= scales[:, None]
    # Platt's targets: even rows that are all right cannot justify certainty.
    targets = (truth / truth.sum(axis=0) * rows + 1 / len(truth)) / (rows + 1)
    wanted, free = np.einsum("cn,n->c", flat, targets.ravel()), np.ones(len(inputs), bool)

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        odds = np.einsum("c,ckr->kr", weights, inputs)
        highest = odds.max(axis=0)
        totals = (shares := np.exp(odds - highest)).sum(axis=0)
        return float((np.log(totals) + highest).sum() - weights @ wanted), shares / totals

    weights = np.eye(len(inputs))[0]
    loss, shares = evaluate(weights)
    for _ in range(MAX_STEPS):
        weighted = inputs * shares
        means = weighted.sum(axis=1)
        gradient = means.sum(axis=1) - wanted
        curvature = np.einsum("cn,dn->cd", weighted.reshape(flat.shape), flat) - np.einsum("cr,dr->cd", means, means)
        free[:nonnegative] = ((weights > 0) | (gradient < 0))[:nonnegative]
        step = np.zeros(len(inputs))
        step[free] = np.linalg.solve((curvature + 1e-6 * np.eye(len(inputs)))[np.ix_(free, free)], -gradient[free])
        if -step @ gradient <= 1e-5 * rows:
            break
        for halvings in range(MAX_HALVINGS):
            trial = weights + step / 2**halvings
            trial[:nonnegative] = np.maximum(trial[:nonnegative], 0)
            if (evaluated := evaluate(trial))[0] < loss:
                weights, (loss, shares) = trial, evaluated
                break
        else:
            break
    return weights / scales, loss
