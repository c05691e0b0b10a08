"""How high the true labels stand among the candidates."""

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints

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
