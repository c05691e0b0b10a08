"""Add other methods' scores to a method's own, in the shares that do best on validation rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.features import Features, Scores
from fenlei.core.method import BlendMember, Method, Scorer
from fenlei.core.sparse import Sparse
from fenlei.decision.calibration import FITTED_CANDIDATES, sample_rows
from fenlei.decision.softmax import fit_softmax
from fenlei.kernels.ranking import best
from fenlei.methods.registry import name_of


class Blend(NamedTuple):
    shares: tuple[float, ...]  # of the method and then of each member; the largest is 1
    loss: float = 0.0  # on the validation rows

    @classmethod
    def fit(cls, scores: Sequence[Scores], labels: Sparse) -> "Blend":
        """`scores` are the method's and then each member's, for the same rows."""
        rows = sample_rows(scores[0], FITTED_CANDIDATES)
        columns, _ = best(scores[0].values[rows], FITTED_CANDIDATES)
        inputs = np.stack([np.take_along_axis(member.values[rows], columns, axis=1) for member in scores])
        truth = labels.take(rows).holds(scores[0].take(rows).classes_at(columns))
        weights, loss = fit_softmax(inputs - inputs[:, :, :1], truth, nonnegative=len(scores))
        missed = np.count_nonzero(~truth.any(axis=1))  # their class is not among the candidates at all
        loss = (loss + missed * 2 * np.log(FITTED_CANDIDATES)) / len(truth)
        if weights.max() <= 0:  # the rows gave nothing to go by, so the method stands alone
            return cls((1.0,) + (0.0,) * (len(scores) - 1), loss)
        return cls(tuple((weights / weights.max()).tolist()), loss)

    def apply(self, scores: Sequence[Scores]) -> Scores:
        weighted = [share * member.values for share, member in zip(self.shares, scores, strict=True)]
        return replace(scores[0], values=np.sum(weighted, axis=0))

    def by_method(self, members: Sequence[BlendMember], is_unit: Bools) -> dict[Method, Floats]:
        """For each member's method that has a share: the share of each term, and then of the bias."""
        is_unit_or_bias = np.append(is_unit, True)
        shares: dict[Method, Floats] = {}
        for member, share in zip(members, self.shares[1:], strict=True):
            if share:
                of_terms = shares.setdefault(member.method, np.zeros(len(is_unit_or_bias), np.float32))
                of_terms[is_unit_or_bias if member.units_only else ...] += share
        return shares

    def by_name(self, members: Sequence[BlendMember]) -> dict[str, float]:
        """The share that each member's method has in the weights of words and characters."""
        shares: dict[str, float] = {}
        for member, share in zip(members, self.shares[1:], strict=True):
            if share and not member.offset:
                name = name_of(member.method)
                shares[name] = round(shares.get(name, 0) + share, 4)
        return shares


NO_BLEND = Blend((1.0,))


def member_scores(member: BlendMember, scorer: Scorer, vectors: Features, *, is_unit: Bools) -> Scores:
    if member.units_only:
        terms = vectors.terms.packed()
        vectors = replace(vectors, terms=terms.with_values(np.where(is_unit[terms.indices], terms.values, 0)))
    return scorer.scores(vectors)
