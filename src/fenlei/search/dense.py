"""Documents as embeddings, whose likeness to a query is blended with BM25."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.search_options import Feedback
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.language import FOR_SEARCHING
from fenlei.features.embedding.standardiser import unit_length
from fenlei.kernels.ranking import best
from fenlei.methods.rocchio import prototype
from fenlei.search.feedback import ASSUMED_WEIGHT

DENSE_SHARE = 0.4
SAMPLED_TEXTS = 500  # to tell the language by
RESCORED_HITS = 100
NEIGHBOURS = 3
NEIGHBOURS_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class DenseIndex(Stored, tag="dense-index"):
    encoder: Encoder
    vectors: Floats  # documents x width, in 16 bits: of length 1, or 0 for a blank text

    @classmethod
    def build(cls, name: str, texts: Sequence[str]) -> "DenseIndex":
        encoder = Encoder.open(name, texts[:: 1 + len(texts) // SAMPLED_TEXTS], auto=FOR_SEARCHING)
        encoder = replace(encoder, layers=encoder.layers[-1:])  # sentence encoders are trained on the last
        return cls(encoder, _directions(encoder, texts).astype(np.float16))

    def query(self, text: str) -> Floats:
        return _directions(self.encoder, [text])[0]

    def moved(
        self, query: Floats, *, relevant: list[int], assumed: list[int], irrelevant: list[int], feedback: Feedback
    ) -> Floats:
        """Rocchio's formula, as `expand_query` applies it to the terms."""
        total = self._in_32_bits[relevant].sum(axis=0) + ASSUMED_WEIGHT * self._in_32_bits[assumed].sum(axis=0)
        wanted = total / max(len(relevant) + len(assumed), 1)
        change = prototype(wanted, self._mean(irrelevant), beta=feedback.beta, gamma=feedback.gamma)
        return feedback.alpha * query + change

    def blend(self, query: Floats, by_terms: Floats) -> Floats:
        """Each document's score, from 0 to 1. Either kind of score is taken as a share of its best."""
        cosines = self._in_32_bits @ query
        by_meaning = cosines - np.median(cosines)  # in some encoders even unrelated texts are close
        scores = DENSE_SHARE * _share_of_best(by_meaning) + (1 - DENSE_SHARE) * _share_of_best(by_terms)
        [first], [first_scores] = best(scores[None], RESCORED_HITS)
        first = first[first_scores > 0]
        if len(first) > NEIGHBOURS:
            scores[first] += NEIGHBOURS_SHARE * (self._neighbours_mean(first, scores) - scores[first])
        return scores

    def _neighbours_mean(self, rows: Ints, scores: Floats) -> Floats:
        """Of the scores of each row's nearest among the others. Like documents tend to be relevant together."""
        vectors = self._in_32_bits[rows]
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -1)
        nearest, _ = best(cosines, NEIGHBOURS)
        return scores[rows][nearest].mean(axis=1)

    def _mean(self, rows: list[int]) -> Floats:
        return self._in_32_bits[rows].sum(axis=0) / max(len(rows), 1)

    @cached_property
    def _in_32_bits(self) -> Floats:
        return self.vectors.astype(np.float32)

    def check(self) -> None:
        require_valid(len(self.encoder.layers) == 1, "encoder")
        check_array("embeddings", self.vectors, np.float16, None, self.encoder.width)


def _directions(encoder: Encoder, texts: Sequence[str]) -> Floats:
    directions = unit_length(encoder.embed(texts)[:, 0].astype(np.float32))
    directions[[not any(map(str.isalnum, text)) for text in texts]] = 0
    return directions


def _share_of_best(scores: Floats) -> Floats:
    return (np.maximum(scores, 0) / max(scores.max(), 1e-12)).astype(np.float32)
