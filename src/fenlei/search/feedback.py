"""Rocchio's relevance feedback."""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.search_options import Feedback
from fenlei.core.sparse import Sparse
from fenlei.methods.rocchio import prototype

ASSUMED_WEIGHT = 0.5  # about half of the first hits are relevant


class Query(NamedTuple):
    columns: Ints  # sorted
    weights: Floats


def expand_query(query: Query, documents: Sparse, *, relevant: int, assumed: int, feedback: Feedback) -> Query:
    """`documents` are the vectors of the relevant, then of the assumed, then of the irrelevant."""
    wanted, unwanted = relevant + assumed, len(documents) - relevant - assumed
    rows, document_columns, values = documents.coordinates()
    columns, places = np.unique(np.append(document_columns, query.columns), return_inverse=True)
    places, typed = places[: len(document_columns)], places[len(document_columns) :]

    def mean(group_weights: list[float], count: int) -> Floats:
        shares = np.repeat(group_weights, [relevant, assumed, unwanted]) / max(count, 1)
        return np.bincount(places, values * shares[rows], len(columns)).astype(float)

    good, bad = mean([1, ASSUMED_WEIGHT, 0], wanted), mean([0, 0, 1], unwanted)
    weights = prototype(good, bad, beta=feedback.beta, gamma=feedback.gamma)
    weights[typed] += feedback.alpha * query.weights
    # Negative terms are dropped, as is usual, unless they are all that the marks have to say.
    strength = weights.copy() if wanted else -weights
    strength[typed] = 0
    gained = np.argsort(-strength, kind="stable")[: feedback.terms]
    kept = np.union1d(typed[weights[typed] > 0], gained[strength[gained] > 0])
    return Query(columns[kept], weights[kept])
