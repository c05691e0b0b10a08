"""From counted batches to shards in the corpus's own columns and order."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.features import Examples, Features
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.corpus.counting import Counted
from fenlei.features.encoder import Encoder
from fenlei.kernels.sparse import renumber

SHARD_ENTRIES = 8_000_000
USUAL_MOST_SHARDS = 24  # every batch sends every shard a piece, so past this, shards grow fourfold before they multiply


class _Piece(NamedTuple):
    terms: Sparse
    columns: Ints | None  # the corpus's column for each of the batch's, unless the terms have them already
    numbers: Floats
    categories: Ints
    labels: Sparse
    rows: Ints

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A piece that travels takes along its own entries, and not the whole batch's column numbers."""
        terms = self.terms if self.columns is None else renumber([(self.terms, self.columns)], 0)
        return _Piece, (terms, None, *self[2:])


def deal(
    parts: Shards[list[Counted]], part_sizes: list[int], rows: Ints, labels: Sparse, entries: Ints, encoder: Encoder
) -> Shards[Examples]:
    """`rows` gives each row that was read its number in the corpus, or -1; `entries` are in the corpus's order.

    That order is by fingerprint, so each shard is a fair sample however the input was sorted, and the shards
    depend on the data alone.
    """
    totals = np.cumsum(entries)
    wanted = -(-int(totals[-1]) // SHARD_ENTRIES)
    count = max(min(wanted, USUAL_MOST_SHARDS), -(-wanted // 4), 1)
    bounds = np.unique([0, *np.searchsorted(totals, totals[-1] * np.arange(1, count) / count), len(entries)])
    vocabulary, categories = encoder.vocabulary, encoder.categories
    width, levels = len(vocabulary), categories.levels

    def split(batches: list[Counted], numbers: Ints, part_labels: Sparse) -> list[list[_Piece]]:
        pieces: list[list[_Piece]] = [[] for _ in bounds[1:]]
        first = 0
        for batch in batches:
            columns, codes = vocabulary.find(batch.keys), categories.encode(batch.attributes)
            own = numbers[first : first + len(batch.terms)]
            for shard, low, high in zip(pieces, bounds, bounds[1:], strict=False):
                at = np.flatnonzero((own >= low) & (own < high))
                attributes = batch.attributes.numbers[at], codes[at]
                shard.append(_Piece(batch.terms.take(at), columns, *attributes, part_labels.take(first + at), own[at]))
            first += len(own)
        return pieces

    def join(nested: list[list[_Piece]]) -> Examples:
        terms, columns, numbers, codes, own_labels, own_rows = zip(
            *(piece for pieces in nested for piece in pieces), strict=True
        )
        same = np.arange(width, dtype=np.int32)
        stacked = renumber(
            [(part, same if own is None else own) for part, own in zip(terms, columns, strict=True)], width
        )
        features = Features(stacked, np.concatenate(numbers), np.concatenate(codes), levels)
        examples = Examples(features, Sparse.stack(own_labels), np.concatenate(own_rows))
        ordered = examples.take(np.argsort(examples.rows))
        return replace(ordered, labels=ordered.labels.packed())

    firsts = np.cumsum([0, *part_sizes])
    spans = list(map(slice, firsts, firsts[1:]))
    return parts.deal(
        split, join, len(bounds) - 1, (rows[span] for span in spans), (labels.take(span) for span in spans)
    )
