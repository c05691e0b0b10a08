"""A corpus's rows through a pretrained encoder, wherever its shards are."""

from typing import NamedTuple

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.features.embedding.encoder import TEXTS_AT_ONCE, Encoder
from fenlei.methods.dense.cascade import has_words
from fenlei.training.fitting import select_rows

SAMPLED_TEXTS = 500  # to tell the language by


class EmbeddedRows(NamedTuple):
    rows: Ints  # their numbers in the corpus, rising
    vectors: Floats  # rows x layers x width
    labels: Sparse
    weights: Floats
    has_words: Bools

    def labelled_as(self, corpus: Corpus) -> "EmbeddedRows":
        """With the labels and weights that another version of their corpus gives them."""
        _, labels, weights = zip(*corpus.shards.each(_about_rows), strict=True)
        return self._replace(labels=Sparse.stack(labels).take(self.rows), weights=np.concatenate(weights)[self.rows])


def open_encoder(corpus: Corpus, name: str) -> Encoder:
    require(
        corpus.columns.text, Message("An encoder reads text, and there is no column of text. Name one with --text.")
    )
    sample = corpus.shards.only([0]).each(lambda examples: examples.features.kept_texts[:SAMPLED_TEXTS])
    return Encoder.open(name, next(sample))


def embed_rows(corpus: Corpus, rows: Bools, encoder: Encoder) -> EmbeddedRows:
    """Also the rows made of a scheme's names. Encoding is slow, so the work is dealt out in far smaller parts."""
    chosen = corpus.shards.view(lambda examples: select_rows(examples, rows))
    numbers, labels, weights = zip(*chosen.each(_about_rows), strict=True)
    firsts = np.cumsum([0, *map(len, numbers)]).tolist()
    total = firsts.pop()
    starts = range(0, total, TEXTS_AT_ONCE)

    def split(examples: Examples, first: int) -> list[Array]:
        texts = examples.features.kept_texts
        return [texts[max(start - first, 0) : max(start + TEXTS_AT_ONCE - first, 0)] for start in starts]

    parts = chosen.repartition(split, np.concatenate, len(starts), firsts)
    results = parts.each(lambda texts: (encoder.embed(texts.tolist()), has_words(texts)))
    vectors, worded = np.empty((total, len(encoder.layers), encoder.width), np.float16), np.empty(total, bool)
    tracked = progress.track(
        results, Message("Encoding the texts"), Message("texts"), total=total, size=lambda result: len(result[0])
    )
    for start, result in zip(starts, tracked, strict=True):
        run = slice(start, start + TEXTS_AT_ONCE)
        vectors[run], worded[run] = result
    return EmbeddedRows(
        np.concatenate(numbers), vectors, labels=Sparse.stack(labels), weights=np.concatenate(weights), has_words=worded
    )


def _about_rows(examples: Examples) -> tuple[Ints, Sparse, Floats]:
    weights = np.ones(len(examples)) if examples.weights is None else examples.weights
    return examples.rows, examples.labels, weights.astype(np.float32)
