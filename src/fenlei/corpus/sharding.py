"""From counted batches to shards in the corpus's own columns and order."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.features import Examples, Features
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.corpus.counting import Counted
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.kernels.sparse import renumber

SHARD_ENTRIES = 8_000_000
USUAL_MAX_SHARDS = 24  # every batch sends every shard a piece, so past this, shards grow fourfold before they multiply


class _Piece(NamedTuple):
    """Some rows of a batch. Nothing large is copied until it is joined, or travels."""

    features: Features  # of the whole batch
    columns: Ints | None  # the corpus's column for each of the batch's terms, unless they have them already
    at: Ints
    labels: Sparse
    rows: Ints

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A piece that travels takes along its own entries, and not the whole batch's column numbers."""
        own = self.features.take(self.at)
        own = own if self.columns is None else replace(own, terms=renumber([(own.terms, self.columns)], 0))
        return _Piece, (own, None, np.arange(len(own)), self.labels, self.rows)


def deal(
    parts: Shards[list[Counted]],
    part_sizes: list[int],
    rows: Ints,
    labels: Sparse,
    entries: Ints,
    vectorizer: RecordVectorizer,
) -> Shards[Examples]:
    """`rows` gives each row that was read its number in the corpus, or -1; `entries` are in the corpus's order.

    That order is by fingerprint, so each shard is a fair sample however the input was sorted, and the shards
    depend on the data alone.
    """
    totals = np.cumsum(entries)
    wanted = -(-int(totals[-1]) // SHARD_ENTRIES)
    count = max(min(wanted, USUAL_MAX_SHARDS), -(-wanted // 4), 1)
    bounds = np.unique([0, *np.searchsorted(totals, totals[-1] * np.arange(1, count) / count), len(entries)])
    vocabulary, categories = vectorizer.vocabulary, vectorizer.categories
    width, quantities, levels = len(vocabulary), len(vectorizer.columns.numbers), categories.levels

    def split(batches: list[Counted], numbers: Ints, part_labels: Sparse) -> list[list[_Piece]]:
        pieces: list[list[_Piece]] = [[] for _ in bounds[1:]]
        first = 0
        for batch in batches:
            features = Features(batch.terms, batch.attributes.numbers, categories.encode(batch.attributes))
            columns = vocabulary.find(batch.keys)
            own = numbers[first : first + len(batch.terms)]
            for shard, low, high in zip(pieces, bounds, bounds[1:], strict=False):
                at = np.flatnonzero((own >= low) & (own < high))
                shard.append(_Piece(features, columns, at, part_labels.take(first + at), own[at]))
            first += len(own)
        return pieces

    def join(nested: list[list[_Piece]]) -> Examples:
        pieces = list(chain(*nested))
        same, own = np.arange(width, dtype=np.int32), np.concatenate([piece.rows for piece in pieces])
        order, first = np.argsort(own), own.min()
        terms = renumber(
            [(whole.terms.take(at), same if columns is None else columns) for whole, columns, at, *_ in pieces], width
        )
        numbers, codes = np.empty((len(own), quantities)), np.empty((len(own), len(levels)), np.int32)
        for features, _, at, _, places in pieces:
            numbers[places - first], codes[places - first] = features.numbers[at], features.categories[at]
        own_labels = Sparse.stack([piece.labels for piece in pieces]).take(order).packed()
        return Examples(Features(terms.take(order), numbers, codes, levels), own_labels, own[order])

    firsts = np.cumsum([0, *part_sizes])
    spans = list(map(slice, firsts, firsts[1:]))
    return parts.deal(
        split, join, len(bounds) - 1, (rows[span] for span in spans), (labels.take(span) for span in spans)
    )
