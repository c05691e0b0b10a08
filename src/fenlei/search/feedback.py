"""Rocchio's relevance feedback."""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.search_options import Feedback
from fenlei.core.sparse import Sparse
from fenlei.methods.rocchio import prototype

TRUST_IN_ASSUMED = 0.5  # about half of the first hits are relevant


class Query(NamedTuple):
    columns: Ints  # sorted
    weights: Floats


def widen(query: Query, documents: Sparse, relevant: int, assumed: int, feedback: Feedback) -> Query:
    """`documents` are the vectors of the relevant, then of the assumed, then of the irrelevant."""
    wanted, unwanted = relevant + assumed, len(documents) - relevant - assumed
    rows, held, values = documents.coordinates()
    columns, places = np.unique(np.append(held, query.columns), return_inverse=True)
    places, own = places[: len(held)], places[len(held) :]

    def mean(trust: list[float], count: int) -> Floats:
        shares = np.repeat(trust, [relevant, assumed, unwanted]) / max(count, 1)
        return np.bincount(places, values * shares[rows], len(columns)).astype(float)

    good, bad = mean([1, TRUST_IN_ASSUMED, 0], wanted), mean([0, 0, 1], unwanted)
    weights = prototype(good, bad, feedback.beta, feedback.gamma)
    weights[own] += feedback.alpha * query.weights
    # Negative terms are dropped, as is usual, unless they are all that the marks have to say.
    strength = weights.copy() if wanted else -weights
    strength[own] = 0
    gained = np.argsort(-strength, kind="stable")[: feedback.terms]
    kept = np.union1d(own[weights[own] > 0], gained[strength[gained] > 0])
    return Query(columns[kept], weights[kept])
