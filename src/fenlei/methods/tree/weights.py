"""Rows' weights, as every kind of tree takes them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fenlei.core.features import Examples


def training_rows(parts: Sequence[Examples]) -> Examples:
    """With weights that average 1, since pruning reads a weight as a number of rows."""
    examples = Examples.stack(parts)
    if examples.weights is None:
        return examples
    weights = examples.weights.astype(float)
    return replace(examples, weights=weights / weights.mean() if np.ptp(weights) else None)
