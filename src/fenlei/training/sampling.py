"""The validation rows that choices, estimates and thresholds may rest on."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.messages import Message
from fenlei.core.notes.training import NEARLY_ALL_PICKED, PICKED_ROWS
from fenlei.corpus.corpus import Corpus

MIN_ROWS = 30


def representative_sample(corpus: Corpus, rows: Ints) -> Ints:
    """Places among some validation rows. Rows that were picked for being hard would make every estimate too low."""
    places = np.flatnonzero(corpus.representative[rows])
    if len(places) < MIN_ROWS:
        places = np.arange(len(rows))
    if corpus.weights is None:
        return places
    weights, classes = corpus.weights[rows[places]], corpus.labels.matrix.take(rows[places]).first()
    order = np.lexsort((weights, classes))  # so that each class gets its exact share
    return np.sort(places[order[by_weight(weights[order])]])


def by_weight(weights: Floats) -> Ints:
    """A systematic sample of rows in proportion to their weights, as large as their effective number (Kish 1965).

    Whatever is then measured on it is a weighted measure, and about as uncertain as it should be.
    """
    size = round(weights.sum() ** 2 / (weights**2).sum())
    return np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) * weights.sum() / size)


def sampling_notes(corpus: Corpus, rows: Ints) -> list[Message]:
    representative = corpus.representative[rows]
    if representative.all():
        return []
    if representative.sum() < MIN_ROWS:
        return [NEARLY_ALL_PICKED]
    picked = np.count_nonzero(corpus.training_rows & ~corpus.representative)
    return [PICKED_ROWS(rows=int(picked))]
