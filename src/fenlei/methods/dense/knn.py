"""The nearest neighbours among embeddings. A neighbour is a small group of like rows, which votes as they would."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.dense_method import DenseMethod, DenseScorer
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array, require_valid
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import product
from fenlei.methods.dense.groups import MIN_GROUP, group_means, similar_groups


@dataclass(frozen=True)
class DenseKnn(DenseMethod):
    k: int  # rows, so a quarter as many groups
    majority: bool

    default_logit_scale = 4.0

    def train(self, rows: Floats, labels: Sparse, row_weights: Floats) -> "DenseKnnScorer":
        groups = similar_groups(rows, labels)
        sizes = np.array([len(group) for group in groups])
        members = np.concatenate(groups)
        shares = row_weights[members] / np.repeat(sizes, sizes)
        membership = Sparse.from_lengths(sizes, members, shares, width=len(rows))
        votes = product(membership, labels)
        return DenseKnnScorer(group_means(rows, groups), votes, k=ceil(self.k / MIN_GROUP), majority=self.majority)


@dataclass(frozen=True, eq=False)
class DenseKnnScorer(DenseScorer, tag="dense-knn"):
    means: Floats  # groups x columns, in 16 bits
    votes: Sparse  # groups x classes: the weights of its rows that have the class, over the group's size
    k: int
    majority: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.means.shape[1], self.votes.width

    def scores(self, rows: Floats) -> Floats:
        nearest, cosines = best((rows @ self._in_64_bits.T).astype(np.float32), self.k)
        weights = np.ones_like(cosines) if self.majority else np.maximum(cosines, 0)
        counts = np.full(len(rows), nearest.shape[1])
        ballots = Sparse.from_lengths(counts, nearest.ravel(), weights.ravel(), width=len(self.means))
        return product(ballots, self.votes).dense()

    @cached_property
    def _in_64_bits(self) -> Floats:
        return self.means.astype(float)

    def check(self) -> None:
        check_array("means", self.means, np.float16, len(self.votes), None)
        require_valid(self.k > 0 and len(self.means), "k")
