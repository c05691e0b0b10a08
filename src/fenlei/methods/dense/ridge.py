"""Kernel ridge regression on the classes, with the kernel exp(cosine).

The kernel is split in two. Its linear term is exact. The rest is approximated by Nyström's method, with the means
of small groups of rows as landmarks, which is about as accurate as keeping every row. What the approximation
misses of a row counts as its noise, as in FITC (Snelson and Ghahramani 2006).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.dense_method import DenseMethod, DenseScorer
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array
from fenlei.engine.threads import slices
from fenlei.methods.dense.groups import MIN_GROUP, group_means, similar_groups

NOISE = 0.1
JITTER = 1e-3  # keeps the landmarks' kernel positive definite in 32 bits
MAX_LANDMARKS = 2500
MAX_WEIGHTS = 20_000_000  # of landmarks x classes
ROWS_AT_ONCE = 2048


def nonlinear_kernel(rows: Floats, landmarks: Floats) -> Floats:
    cosines = rows @ landmarks.T
    return np.exp(cosines) - cosines


@dataclass(frozen=True)
class KernelRidge(DenseMethod):
    default_logit_scale = 10.0

    def train(self, rows: Floats, labels: Sparse, row_weights: Floats) -> "KernelScorer":
        from scipy.linalg import cholesky, solve_triangular

        most = min(MAX_LANDMARKS, MAX_WEIGHTS // labels.width)
        groups = similar_groups(rows, labels, size=max(MIN_GROUP, ceil(len(rows) / most)))[:most]
        stored_landmarks = group_means(rows, groups)
        landmarks = stored_landmarks.astype(np.float32)
        root = cholesky(
            nonlinear_kernel(landmarks, landmarks) + JITTER * np.eye(len(groups), dtype=np.float32), lower=True
        )

        def features(run: slice) -> Floats:
            """Their inner products approximate the kernel."""
            kernel = nonlinear_kernel(rows[run], landmarks)
            whitened = solve_triangular(root, kernel.T, lower=True, overwrite_b=True, check_finite=False)
            return np.hstack([rows[run], whitened.T])

        width = rows.shape[1]
        weights, bias = _ridge(features, labels, row_weights, columns=width + len(landmarks))
        weights[width:] = solve_triangular(root, weights[width:], lower=True, trans="T")
        return KernelScorer(stored_landmarks, weights, bias)


def _ridge(
    features: Callable[[slice], Floats], labels: Sparse, row_weights: Floats, *, columns: int
) -> tuple[Floats, Floats]:
    """The weights and the bias, by a system over the rows or over the columns, whichever are fewer."""
    from scipy.linalg import cho_factor, cho_solve
    from scipy.linalg.blas import ssyrk  # the upper triangle of a Gram matrix, summed in place

    def penalised_solve(gram: Floats, targets: Floats) -> Floats:
        gram[np.diag_indices_from(gram)] += 1
        factor = cho_factor(gram, overwrite_a=True, check_finite=False)
        return cho_solve(factor, targets, check_finite=False)

    def scaled(run: slice) -> tuple[Floats, Floats]:
        """Some rows' features, each scaled by the root of its weight over its noise, and those scales."""
        block = features(run)
        missed = np.maximum(np.e - np.einsum("rc,rc->r", block, block), 0)
        scales = np.sqrt(row_weights[run] / (NOISE + missed))[:, None]
        block *= scales
        return block, scales

    shares = labels.to_scipy().T.dot(row_weights) / row_weights.sum()
    if len(labels) <= columns:
        everything, scales = scaled(slice(None))
        targets = scales * (labels.dense() - shares)
        return everything.T @ penalised_solve(ssyrk(1, everything.T, trans=True), targets), shares
    gram = np.zeros((columns, columns), np.float32, order="F")
    moments = np.zeros((columns, labels.width), np.float32)
    for run in slices(len(labels), ROWS_AT_ONCE):
        block, scales = scaled(run)
        gram = ssyrk(1, block.T, beta=1, c=gram, overwrite_c=True)
        block *= scales
        moments += labels.take(run).to_scipy().T.dot(block).T - np.outer(block.sum(axis=0), shares)
    return penalised_solve(gram, moments), shares


@dataclass(frozen=True, eq=False)
class KernelScorer(DenseScorer, tag="dense-kernel"):
    """With no landmarks it is linear."""

    landmarks: Floats  # landmarks x columns, in 16 bits
    weights: Floats  # (columns, then landmarks) x classes
    bias: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.landmarks.shape[1], len(self.bias)

    def scores(self, rows: Floats) -> Floats:
        landmarks, weights = self._in_64_bits
        return np.hstack([rows, nonlinear_kernel(rows, landmarks)]) @ weights + self.bias

    @cached_property
    def _in_64_bits(self) -> tuple[Floats, Floats]:
        return self.landmarks.astype(float), self.weights.astype(float)

    def check(self) -> None:
        check_array("landmarks", self.landmarks, np.float16, None, None)
        check_array("bias", self.bias, np.float32, None)
        check_array("weights", self.weights, np.float32, sum(self.landmarks.shape), len(self.bias))
