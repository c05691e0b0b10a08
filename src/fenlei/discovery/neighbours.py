"""An encoder's say in the groups: rows are also linked through the nearest neighbours that they share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fenlei.core.sparse import Sparse
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.neighbours import nearest_rows, principal_components
from fenlei.kernels.sparse import add

NEIGHBOURS = 20
ROWS_A_NEIGHBOUR = 10  # in a small pile, twenty neighbours would reach across its groups
SAY = 3.0  # of a row's neighbours, against 1 for its terms


def with_neighbours(vectors: Sparse, texts: Sequence[str], encoder: str) -> Sparse:
    """With a further column for each of the first rows, whose `texts` are given."""
    embeddings = Encoder.open(encoder, texts).embed(texts)
    count = int(np.clip(len(texts) // ROWS_A_NEIGHBOUR, 2, NEIGHBOURS))
    nearest = nearest_rows(principal_components(embeddings), count)
    mean_mass = vectors.packed().values.sum() / len(vectors) or 1
    lengths = np.where(np.arange(len(vectors)) < len(texts), nearest.shape[1], 0)
    weights = np.full(nearest.size, SAY * mean_mass / nearest.shape[1])
    links = Sparse.from_lengths(lengths, vectors.width + nearest.ravel(), weights, width=vectors.width + len(texts))
    return add(replace(vectors, width=links.width), links)
