"""A bounded sample of the rows that were evaluated, for curves and examples."""

from dataclasses import dataclass, fields

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys, scramble
from fenlei.metrics.outcomes import Outcomes

SAMPLE_ROWS = 100_000
SAMPLE_CELLS = 3_000_000  # of rows x classes


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows whose positions have the lowest hashes, so that batching plays no part. Batches add with `+`."""

    outcomes: Outcomes
    positions: Ints
    confidence: Floats
    mistake_probabilities: Floats  # of a row's first missed label and its first false one; NaN if not known
    hits: Ints  # how many of the answers are right
    probabilities: Floats  # rows x the classes that get curves
    truths: Bools  # of the same shape
    examples: Array  # of objects: an `Example` for a row that is wrong, if the text was at hand

    def __len__(self) -> int:
        return len(self.positions)

    def __add__(self, other: "Sample") -> "Sample":
        if len(self) == self.limit:
            other = other._take(np.flatnonzero(other.hashes < self.hashes.max()))
        arrays = (np.concatenate(pair) for pair in zip(self._arrays, other._arrays, strict=True))
        return Sample(Outcomes.stack([self.outcomes, other.outcomes]), *arrays).bounded()

    @property
    def hashes(self) -> Keys:
        return scramble(self.positions)

    @property
    def limit(self) -> int:
        return min(SAMPLE_ROWS, SAMPLE_CELLS // max(self.probabilities.shape[1], 1))

    def bounded(self) -> "Sample":
        if len(self) <= self.limit:
            return self
        return self._take(np.sort(np.argpartition(self.hashes, self.limit)[: self.limit]))

    @property
    def _arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def _take(self, rows: Ints) -> "Sample":
        return Sample(self.outcomes.take(rows), *(array[rows] for array in self._arrays))
