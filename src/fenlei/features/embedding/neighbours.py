"""How some rows' embeddings lie towards each other."""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.engine.threads import slices
from fenlei.features.embedding.standardiser import Standardiser, unit_length
from fenlei.kernels.ranking import best

COMPONENTS = 256
MAX_FITTED_ROWS = 4000  # to find the axes on
ROWS_AT_ONCE = 1000


class Components(NamedTuple):
    coordinates: Floats  # rows x axes
    squares: Floats  # the sum of squares along each axis, largest first


def principal_components(embeddings: Floats) -> Components:
    """Of the last layer."""
    states = embeddings[:, -1]
    rows = Standardiser.fit(states).apply(states)
    sample = rows[:MAX_FITTED_ROWS]
    _, axes = np.linalg.eigh(sample.T @ sample)
    coordinates = rows @ np.ascontiguousarray(axes[:, ::-1][:, :COMPONENTS])
    return Components(coordinates, np.sum(coordinates**2, axis=0))


def nearest_rows(coordinates: Floats, count: int) -> Ints:
    """Each row's nearest rows by cosine, with itself among them."""
    rows = unit_length(coordinates)
    return np.concatenate([best(rows[run] @ rows.T, count)[0] for run in slices(len(rows), ROWS_AT_ONCE)])
