"""How some rows' embeddings lie towards each other."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.engine.threads import slices
from fenlei.features.embedding.standardiser import Standardiser, unit_length
from fenlei.kernels.ranking import best

COMPONENTS = 256
FIRST_LAYER_WEIGHT = 0.5  # against 1 for the last
MAX_FITTED_ROWS = 4000  # to find the axes on
ROWS_AT_ONCE = 1000


def principal_components(embeddings: Floats) -> Floats:
    """Rows x axes, the main axis first. The axes are found by subspace iteration (Halko et al. 2011)."""
    layers = embeddings.transpose(1, 0, 2)
    weights = np.geomspace(1, FIRST_LAYER_WEIGHT, len(layers), dtype=np.float32)[::-1]
    scaled = (weight * Standardiser.fit(layer).apply(layer) for weight, layer in zip(weights, layers, strict=True))
    rows = unit_length(np.hstack(list(scaled)))
    sample = rows[:MAX_FITTED_ROWS]
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(COMPONENTS, rows.shape[1])), np.float32)
    for _ in range(2):
        basis, _ = np.linalg.qr(sample.T @ (sample @ basis))
    projected = rows @ basis
    _, axes = np.linalg.eigh(projected.T @ projected)
    return projected @ np.ascontiguousarray(axes[:, ::-1])


def nearest_rows(coordinates: Floats, count: int) -> Ints:
    """Each row's nearest rows by cosine, with itself among them."""
    rows = unit_length(coordinates)
    return np.concatenate([best(rows[run] @ rows.T, count)[0] for run in slices(len(rows), ROWS_AT_ONCE)])
