"""Numbers and categories as vectors, for the methods that measure lengths and angles."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats, ratio
from fenlei.core.errors import require
from fenlei.core.features import Examples, Features, Names
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array
from fenlei.kernels.sparse import add

FARTHEST = 8  # standard deviations: one wild value must not drown a row's other columns
LARGEST = 1e50


def tame(numbers: Floats) -> Floats:
    """Safe to square and add up. Some programs write the largest float for "no data"."""
    return np.clip(numbers, -LARGEST, LARGEST)


def varies(spreads: Floats, means: Floats) -> Bools:
    """By more than the rounding of a constant's mean."""
    return spreads > 1e-11 * np.abs(means) + 1 / LARGEST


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
    def fit(cls, shards: Shards[Examples], angles: bool) -> "Scaling":
        counts, sums, lows, highs = np.stack(list(shards.each(_summarise)), axis=1)
        means = ratio(sums.sum(axis=0), counts.sum(axis=0))
        if angles:
            low, high = (np.where(counts.any(axis=0), end, 0) for end in (lows.min(axis=0), highs.max(axis=0)))
            return cls(True, means, low, (high - low) * varies(high - low, means))
        squares = shards.sum(lambda examples: np.nansum((tame(examples.features.numbers) - means) ** 2, axis=0))
        deviations = np.sqrt(ratio(squares, counts.sum(axis=0)))
        return cls(False, means, means, deviations * varies(deviations, means))

    def width(self, levels: tuple[int, ...]) -> int:
        return len(self.means) * (1 + self.angles) + sum(levels)

    def names(self, names: Names) -> list[str]:
        pairs = zip(names.categories, names.values, strict=True)
        return [*names.numbers] * (1 + self.angles) + [
            f"{name} = {value}" for name, values in pairs for value in values
        ]

    def apply(self, features: Features) -> Features:
        """The attributes become further terms, which together weigh about as much as a text."""
        numbers = np.where(np.isnan(features.numbers), self.means, tame(features.numbers))
        numbers = (numbers - self.origins) * ratio(self.spreads > 0, self.spreads)
        if self.angles:
            turns = np.clip(numbers, -0.5, 1.5) * (np.pi / 2)
            numbers = np.hstack([np.cos(turns), np.sin(turns)])
        values = np.hstack([np.clip(numbers, -FARTHEST, FARTHEST), features.categories >= 0]) / features.attributes**0.5
        firsts = np.cumsum([numbers.shape[1], *features.levels])
        columns = np.hstack([np.indices(numbers.shape)[1], features.categories + firsts[:-1]]) + features.terms.width
        filled, width = values != 0, features.terms.width + int(firsts[-1])
        vectors = Sparse.from_lengths(filled.sum(axis=1), columns[filled], values[filled], width)
        return Features.of_terms(add(vectors, features.terms) if features.terms.width else vectors)

    def check(self) -> None:
        for array in self.means, self.origins, self.spreads:
            check_array("the numbers' scales", array, np.float64, len(self.means))
        require((self.spreads >= 0).all(), "a number's spread is negative")


def _summarise(examples: Examples) -> Floats:
    numbers = tame(examples.features.numbers)
    lows, highs = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    return np.stack([(~np.isnan(numbers)).sum(axis=0), np.nansum(numbers, axis=0), lows, highs])
