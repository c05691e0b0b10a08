"""How high the true labels stand among the candidates."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.sparse import Sparse
from fenlei.metrics.additive import Additive

DEPTH = 10  # the most candidates that any measure looks at


def rank_measures(right: Bools, sizes: Ints) -> dict[str, Floats]:
    """Each row's measures, from which of its candidates are true and how many true labels, one or more, it has."""
    hits = np.zeros((len(right), DEPTH))
    hits[:, : right.shape[1]] = right[:, :DEPTH]
    found, discounts = hits.cumsum(axis=1), 1 / np.log2(np.arange(DEPTH) + 2)
    gains, ideals = (hits * discounts).cumsum(axis=1), discounts.cumsum()
    return {
        **{f"p@{k}": found[:, k - 1] / k for k in (1, 3, 5)},
        **{f"recall@{k}": found[:, k - 1] / sizes for k in (3, 5)},
        "f1@5": 2 * found[:, 4] / (5 + sizes),
        **{f"ndcg@{k}": gains[:, k - 1] / ideals[np.minimum(sizes, k) - 1] for k in (5, DEPTH)},
    }


RANK_MEASURES = tuple(rank_measures(np.zeros((0, 0), bool), np.zeros(0, int)))


@dataclass(frozen=True, eq=False)
class RankSums(Additive):
    """Over the rows that have a true label."""

    rows: int
    sums: Floats  # in the order of RANK_MEASURES

    @classmethod
    def of(cls, truths: Sparse, candidates: Ints) -> "RankSums":
        labelled = truths.lengths > 0
        measures = rank_measures(truths.holds(candidates[:, :DEPTH])[labelled], truths.lengths[labelled])
        return cls(int(labelled.sum()), np.array([values.sum() for values in measures.values()]))

    def means(self) -> dict[str, float] | None:
        return dict(zip(RANK_MEASURES, (self.sums / self.rows).tolist(), strict=True)) if self.rows else None
