"""The SVM's dual problem on one shard."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints, scramble
from fenlei.core.features import Examples
from fenlei.engine.threads import parallel_map
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import descend, weighted_squares
from fenlei.kernels.sparse import squared_lengths

WORTH_THREADS = 200_000  # entries
BIAS = 0.5  # the value of a constant extra term; it is regularised like the others


def visits_all(number: int) -> bool:
    """Two passes in three visit only the support vectors. The other rows seldom move, and cost nearly as much."""
    return number == 0 or number % 3 == 2


class Size(NamedTuple):
    """Of one shard, or of several together."""

    rows: int
    width: int
    entries: int
    squares: float  # the rows' summed squared lengths

    def plus(self, other: "Size") -> "Size":
        return Size(
            rows=self.rows + other.rows,
            width=self.width,
            entries=self.entries + other.entries,
            squares=self.squares + other.squares,
        )


@dataclass(frozen=True, eq=False)
class Problem:
    """One shard's part of the optimisation."""

    examples: Examples
    ridges: Floats
    squares: Floats
    rates: Floats = field(default_factory=lambda: np.empty(0, np.float32))  # divide each term's penalty, if any

    @classmethod
    def of(cls, examples: Examples, costs: Floats) -> "Problem":
        rows, classes, _ = examples.labels.coordinates()
        row_costs = np.full(len(examples), costs[costs > 0].min(initial=np.inf) if costs.any() else 1)
        np.maximum.at(row_costs, rows, costs[classes])
        if examples.weights is not None:
            row_costs *= examples.weights
        return cls(examples, (0.5 / row_costs).astype(np.float32), squared_lengths(examples.features.terms))

    def with_rates(self, rates: Floats) -> "Problem":
        squares = np.empty_like(self.squares)
        weighted_squares(self.examples.features.terms.arrays, rates, squares)
        return replace(self, squares=squares, rates=rates)

    def size(self) -> Size:
        terms = self.examples.features.terms
        return Size(
            rows=len(terms), width=terms.width, entries=terms.entries, squares=float(self.squares.sum(dtype=float))
        )

    @cached_property
    def memberships(self) -> tuple[Ints, Ints]:
        """Each label's row and class."""
        return self.examples.labels.coordinates()[:2]

    def visit(self, duals: Floats, blocks: Floats, number: int, caution: float = 1.0) -> float:
        """The pass of this number, which updates the duals and the weights in place."""
        terms, labels = self.examples.features.terms, self.examples.labels
        order = np.argsort(scramble(self.examples.rows, number))

        def descend_block(at: int) -> float:
            first, block = at * LANES, blocks[at].ravel()
            lanes = min(LANES, labels.width - first)
            rows = terms.arrays, labels.arrays, self.ridges, self.squares, self.rates
            visited = order if visits_all(number) else order[duals[at].any(axis=1)[order]]
            return descend(*rows, visited, first, lanes, BIAS**2, caution, duals[at], block)

        return sum((parallel_map if len(terms.values) > WORTH_THREADS else map)(descend_block, range(len(blocks))))
