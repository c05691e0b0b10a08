"""How much a term counts: in a document by BM25, and in a query by its kind and its burstiness."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.search.lexicon import BIGRAM, CHARACTER, FUNCTION_WORD, PHRASE, WORD

# A character lies in two bigrams, and a phrase repeats its words, so neither counts in full.
_SHARE_OF_KIND = {WORD: 1, BIGRAM: 1, CHARACTER: 0.5, PHRASE: 0.25, FUNCTION_WORD: 0.1}
SHARES = np.array([share for _, share in sorted(_SHARE_OF_KIND.items())], np.float32)


def inverse_frequencies(document_frequencies: Ints, documents: int) -> Floats:
    return np.log1p((documents - document_frequencies + 0.5) / (document_frequencies + 0.5)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Bm25(Stored, tag="bm25"):
    k1: float
    b: float
    lengths: Floats  # of each document, as a multiple of the mean
    occurrences: Floats  # of each column, in all the documents

    def saturation(self, counts: Floats, rows: Ints) -> Floats:
        """Of counts in some documents. Times the inverse frequency, it is a term's BM25 weight."""
        return counts / (counts + self.k1 * (1 - self.b + self.b * self.lengths[rows]))

    def check(self) -> None:
        check_array("lengths", self.lengths, np.float32, None)
        check_array("occurrences", self.occurrences, np.float32, None)
        require_valid(self.k1 >= 0 and 0 <= self.b <= 1 and (self.lengths >= 0).all(), "bm25")
        require_valid((self.occurrences >= 1).all(), "occurrences")


def emphasis(kinds: Array, occurrences: Floats, document_frequencies: Ints) -> Floats:
    """A term's weight in a query. A word that names a subject recurs where it occurs, and a turn of phrase does not."""
    return SHARES[kinds] * np.sqrt(occurrences / document_frequencies, dtype=np.float32)
