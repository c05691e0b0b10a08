"""Rocchio's prototypes among embeddings."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.dense_method import DenseMethod
from fenlei.core.sparse import Sparse
from fenlei.features.embedding.standardiser import unit_length
from fenlei.methods.dense.ridge import KernelScorer


@dataclass(frozen=True)
class DenseRocchio(DenseMethod):
    beta: float
    gamma: float

    default_logit_scale = 10.0

    def train(self, rows: Floats, labels: Sparse, row_weights: Floats) -> KernelScorer:
        members, weighted = labels.to_scipy().T, row_weights[:, None] * rows
        sums, sizes = members.dot(weighted), members.dot(row_weights)[:, None]
        own = sums / np.maximum(sizes, 1e-6)
        others = (weighted.sum(axis=0) - sums) / np.maximum(row_weights.sum() - sizes, 1e-6)
        prototypes = unit_length(self.beta * own - self.gamma * others).astype(np.float32)
        no_landmarks = np.empty((0, rows.shape[1]), np.float16)
        return KernelScorer(no_landmarks, prototypes.T, bias=np.zeros(labels.width, np.float32))
