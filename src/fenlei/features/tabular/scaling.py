"""Numbers and categories as vectors, for the methods that measure lengths and angles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Floats, ratio
from fenlei.core.features import Features, Names
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.features.tabular.moments import Moments, by_rows, varies
from fenlei.kernels.columns import write_standard_scores, write_vectors
from fenlei.kernels.sparse import built


@dataclass(frozen=True, eq=False)
class Scaling(Stored, tag="scaling"):
    """A category is one column a value. A missing number is its column's mean.

    A number is its standard score or, with `angles`, a point on a quarter circle from its least value to its
    greatest. Every attribute then has length 1, and the cosine of two rows is the mean agreement of their
    attributes: 1 if equal, and 0 for different categories or for opposite ends of a range.
    """

    angles: bool
    means: Floats
    origins: Floats
    spreads: Floats

    @classmethod
    def fit(cls, moments: Moments, angles: bool) -> "Scaling":
        """From the moments of all the rows as one class."""
        counts, means = moments.counts[0], moments.means[0]
        if angles:
            low, high = (np.where(counts > 0, ends[0], 0) for ends in (moments.lows, moments.highs))
            return cls(angles=True, means=means, origins=low, spreads=(high - low) * varies(high - low, means))
        deviations = np.sqrt(ratio(moments.squares[0], counts))
        return cls(angles=False, means=means, origins=means, spreads=deviations * varies(deviations, means))

    def width(self, levels: tuple[int, ...]) -> int:
        return len(self.means) * (2 if self.angles else 1) + sum(levels)

    def names(self, names: Names) -> list[str]:
        return [*names.numbers] * (2 if self.angles else 1) + names.category_values

    def write_scores(self, numbers: Floats, out: Floats) -> None:
        """Write the standard scores to the first columns of a matrix."""
        write_standard_scores(by_rows(numbers), self._scales, out)

    def apply(self, features: Features) -> Features:
        """The attributes become further terms, which together weigh about as much as a text."""
        terms, codes = features.terms, np.require(features.categories, np.int32, ["C", "W"])
        firsts = np.cumsum([terms.width, self.width(()), *features.levels])
        most = terms.entries + len(terms) * (self.width(()) + len(features.levels)) + 1
        cells = by_rows(features.numbers), self._scales, self.angles, codes, firsts, terms.arrays
        return Features.of_terms(built(write_vectors, cells, len(terms), firsts[-1], most))

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats]:
        return by_rows(self.means), by_rows(self.origins), ratio(self.spreads > 0, self.spreads)

    def check(self) -> None:
        for array in self.means, self.origins, self.spreads:
            check_array("scales", array, np.float64, len(self.means))
        require_valid((self.spreads >= 0).all(), "spreads")
