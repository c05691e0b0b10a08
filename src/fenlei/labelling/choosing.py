"""Which unlabelled rows would teach the model most."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.predictions import NO_EVIDENCE, Predictions

RANDOM_START_A_CLASS = 20
MAX_RANDOM_START = 1000
MAX_RANDOM_START_WITH_ENCODER = 200  # it knows the classes after a few rows of each


def random_start(classes: int, *, has_encoder: bool) -> int:
    """How many labels come before any row is picked. Until it has seen typical rows, a model's doubts are noise."""
    return min(RANDOM_START_A_CLASS * classes, MAX_RANDOM_START_WITH_ENCODER if has_encoder else MAX_RANDOM_START)


def uncertainty_order(predictions: Predictions) -> Ints:
    """The rows by their margin, the narrowest first, with the classes taking turns.

    The narrowest margins of all tend to lie between the same two classes, and would teach the same thing many times.
    """
    margins = _margins(predictions)
    by_margin = np.argsort(margins, kind="stable")
    classes = predictions.ranked[by_margin, 0]
    turns = np.empty(len(classes), int)
    for label in np.unique(classes):
        turns[classes == label] = np.arange(np.count_nonzero(classes == label))
    is_blank = predictions.status[by_margin] == NO_EVIDENCE
    return by_margin[np.lexsort([turns, is_blank])]


def _margins(predictions: Predictions) -> Floats:
    """The lead of the likeliest class. With several labels a row, how near any of them is to even odds."""
    probabilities = predictions.probabilities
    if predictions.multilabel:
        return np.abs(probabilities - 0.5).min(axis=1)
    return probabilities[:, 0] - probabilities[:, 1]
