"""From counted batches to shards in the corpus's own columns and order."""

from dataclasses import replace
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.features import Features
from fenlei.core.protocols import Shards
from fenlei.corpus.counting import CountedBatch
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.kernels.sparse import renumber

SHARD_ENTRIES = 8_000_000
USUAL_MAX_SHARDS = 24  # every batch sends every shard a piece, so past this, shards grow fourfold before they multiply


class _Piece(NamedTuple):
    """Some rows of a batch. Nothing large is copied until it is joined, or travels."""

    batch: Features
    columns: Ints | None  # the corpus's column for each of the batch's terms, unless they have them already
    rows: Ints  # in the batch
    places: Ints  # in the shard

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A piece that travels takes along its own entries, and not the whole batch's column numbers."""
        own = self.batch.take(self.rows)
        if self.columns is not None:
            own = replace(own, terms=renumber([(own.terms, self.columns)], 0))
        return _Piece, (own, None, np.arange(len(own)), self.places)


def shard_spans(entries: Ints) -> list[slice]:
    """Runs of rows with about equal numbers of entries. They depend on the data alone."""
    totals = np.cumsum(entries)
    wanted = ceil(int(totals[-1]) / SHARD_ENTRIES)
    count = max(min(wanted, USUAL_MAX_SHARDS), ceil(wanted / 4), 1)
    inner = np.searchsorted(totals, totals[-1] * np.arange(1, count) / count)
    return [slice(start, stop) for start, stop in pairwise(np.unique([0, *inner, len(entries)]).tolist())]


def to_shards(
    parts: Shards[list[CountedBatch]],
    vectorizer: RecordVectorizer,
    *,
    part_sizes: list[int],
    positions: Ints,
    spans: list[slice],
) -> Shards[Features]:
    """`positions` gives each row of the corpus its place in the input.

    The corpus is in order of fingerprint, so each shard is a fair sample however the input was sorted.
    """
    vocabulary, categories = vectorizer.vocabulary, vectorizer.categories
    width, number_columns, levels = len(vocabulary), len(vectorizer.columns.numbers), categories.levels

    def split(batches: list[CountedBatch], corpus_rows: Ints) -> list[list[_Piece]]:
        pieces: list[list[_Piece]] = [[] for _ in spans]
        first = 0
        for terms, attributes, texts in batches:
            features = Features(terms.counts, attributes.numbers, categories.encode(attributes), texts=texts)
            columns, own = vocabulary.find(terms.keys), corpus_rows[first : first + len(features)]
            for shard, span in zip(pieces, spans, strict=True):
                rows = np.flatnonzero((own >= span.start) & (own < span.stop))
                shard.append(_Piece(features, columns, rows=rows, places=own[rows] - span.start))
            first += len(own)
        return pieces

    def join(nested: list[list[_Piece]]) -> Features:
        pieces, unchanged = list(chain(*nested)), np.arange(width, dtype=np.int32)
        places = np.concatenate([piece.places for piece in pieces])
        counts = [
            (batch.terms.take(rows), unchanged if columns is None else columns) for batch, columns, rows, _ in pieces
        ]
        terms = renumber(counts, width).take(np.argsort(places))
        narrowest = np.result_type(*{piece.batch.numbers.dtype for piece in pieces})
        numbers = np.empty((len(places), number_columns), narrowest)
        codes = np.empty((len(places), len(levels)), np.int32)
        for piece in pieces:
            numbers[piece.places] = piece.batch.numbers[piece.rows]
            codes[piece.places] = piece.batch.categories[piece.rows]
        kept = [piece.batch.texts[piece.rows] for piece in pieces if piece.batch.texts is not None]
        texts = np.concatenate(kept)[np.argsort(places)] if kept else None
        return Features(terms, numbers.astype(float, copy=False), codes, levels=levels, texts=texts)

    corpus_rows = np.full(sum(part_sizes), -1)  # -1 for a row that is left out
    corpus_rows[positions] = np.arange(len(positions))
    return parts.repartition(split, join, len(spans), np.split(corpus_rows, np.cumsum(part_sizes)[:-1]))
