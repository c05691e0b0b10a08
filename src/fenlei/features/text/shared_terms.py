"""Rows as the terms that they share with other rows, for work that has few labels or none to weigh terms by."""

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.features import Features
from fenlei.core.sparse import Sparse
from fenlei.features.text.weighting import Weighting
from fenlei.kernels.sparse import column_counts


def shared_terms(counts: Sparse, factors: Floats, *, idf_power: float) -> Sparse:
    """Unit tf-idf vectors of the terms that two rows or more hold, and whose factor is above 0."""
    documents = column_counts(counts)
    idf = np.log((1 + len(counts)) / (1 + documents)) + 1
    weights = np.where(documents > 1, factors * idf**idf_power, 0).astype(np.float32)
    vectors, _ = Weighting("tfidf", 0, weights, telling=weights > 0).apply(Features.of_terms(counts))
    return vectors.terms
