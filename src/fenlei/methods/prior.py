"""A blend member that scores each class by its size alone."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.features import Examples
from fenlei.core.method import Method
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.methods.linear import LinearScorer

MIN_SPREAD = 0.2  # of the logarithms of the sizes; a share would blow smaller differences up into chance offsets


@dataclass(frozen=True)
class Prior(Method):
    """The other members treat the classes as equally large. This one's share gives large classes their due."""

    def train(self, shards: Shards[Examples]) -> LinearScorer:
        sizes = shards.sum(lambda examples: examples.weighted_labels.column_sums())
        width = shards.sum(lambda examples: examples.features.terms.width, max)
        logs = np.log((1 + sizes) / (1 + sizes.max()))
        spread = np.sqrt(np.cov(logs, aweights=sizes, ddof=0))
        no_terms = Sparse.from_lists([[] for _ in sizes], width=width)
        return LinearScorer.assemble(no_terms, bias=logs if spread >= MIN_SPREAD else np.zeros_like(logs))
