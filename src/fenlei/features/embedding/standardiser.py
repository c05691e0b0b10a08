"""From an encoder's states to directions that a method can compare."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.stored import Stored, check_array

SMOOTHING = 0.1  # of the median variance, added to each: some columns are constant but for rounding


@dataclass(frozen=True, eq=False)
class Standardiser(Stored, tag="standardiser"):
    """Raw states all point much the same way, so their cosines say little until the mean is taken out."""

    means: Floats
    scales: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> "Standardiser":
        columns = vectors.reshape(len(vectors), -1).astype(np.float32)
        variances = columns.var(axis=0)
        return cls(columns.mean(axis=0), 1 / np.sqrt(variances + SMOOTHING * np.median(variances) + 1e-12))

    def apply(self, vectors: Floats) -> Floats:
        """Rows of length 1, with the layers side by side."""
        rows = vectors.reshape(len(vectors), len(self.means)) - self.means
        rows *= self.scales
        return unit_length(rows)

    def check(self) -> None:
        check_array("means", self.means, np.float32, None)
        check_array("scales", self.scales, np.float32, len(self.means))


def unit_length(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
