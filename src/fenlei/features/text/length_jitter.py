"""Tell a method that some training rows are half as long as they are, so that it never leans hard on a length."""

from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.features import Examples
from fenlei.features.text.vocabulary import Vocabulary
from fenlei.features.text.weighting import FAINT, Weighting
from fenlei.kernels.terms import LENGTH, LENGTH_KEYS, LEVELS

ONE_ROW_IN = 7
LONG_TEXTS = 250  # distinct terms a row; among more, the length counts too little to be worth a copy of the rows
UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class LengthJitter:
    halved: Ints  # for each column of a length, that of half the length or UNKNOWN; for any other column, itself

    @classmethod
    def where_needed(cls, vocabulary: Vocabulary, weighting: Weighting, terms_a_row: float) -> "LengthJitter | None":
        if terms_a_row > LONG_TEXTS or not (weighting.weights[vocabulary.kinds == LENGTH] > FAINT).any():
            return None
        halved = np.arange(len(vocabulary), dtype=np.int32)
        for level, keys in enumerate(LENGTH_KEYS):
            columns, bands_a_doubling = vocabulary.find(keys), 2**level
            shorter = np.append(np.full(bands_a_doubling, UNKNOWN), columns[:-bands_a_doubling])
            halved[columns[columns >= 0]] = shorter[columns >= 0]
        return cls(halved)

    def apply(self, counts: Examples) -> Examples:
        """A row's length terms are its last, from the widest band to the narrowest, so unknown ones can be cut off."""
        terms = counts.features.terms
        rows = np.flatnonzero(counts.rows % ONE_ROW_IN == 0)  # the corpus's order is as good as random
        indices, ends = terms.indices.copy(), terms.ends.copy()
        for from_end in range(1, LEVELS + 1):
            rows = rows[terms.lengths[rows] >= from_end]
            places = terms.ends[rows] - from_end
            halved = self.halved[indices[places]]
            is_known = halved != UNKNOWN
            indices[places[is_known]] = halved[is_known]
            ends[rows[~is_known]] = places[~is_known]
        return replace(counts, features=replace(counts.features, terms=replace(terms, indices=indices, ends=ends)))
