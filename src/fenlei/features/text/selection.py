"""How much each term tells about the class, from the documents of each class that hold it.

Each score treats a term as a two-way split of the documents. Only the table's filled cells are visited, so the
cost does not grow as terms x classes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, ratio
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.messages import Message, listed
from fenlei.core.sparse import Sparse
from fenlei.kernels.sparse import add, add_at, column_counts, product, transpose


@dataclass(frozen=True, eq=False)
class ClassTable:
    """Classes x terms, summed over each class's rows. A row with several labels counts once under each."""

    cells: Sparse
    sizes: Floats  # the rows of each class

    @classmethod
    def of(cls, examples: Examples, presence: bool) -> "ClassTable":
        """Of the terms' values or, with `presence`, of how many rows hold each."""
        labels = examples.weighted_labels
        if not examples.features.terms.width:
            return cls(Sparse.empty(labels.width), labels.column_sums())
        return cls(product(transpose(labels), examples.features.terms, presence), labels.column_sums())

    def __add__(self, other: "ClassTable") -> "ClassTable":
        return ClassTable(add(self.cells, other.cells), self.sizes + other.sizes)

    def at_cells(self, by_class: Array) -> Floats:
        """A value for each class, repeated for each of its filled cells."""
        return np.repeat(by_class.astype(np.float32), self.cells.lengths)

    def by_term(self, at_cells: Array) -> Floats:
        sums = np.zeros(self.cells.width)
        add_at(self.cells.indices, at_cells, sums)
        return sums

    def by_class(self, at_cells: Array) -> Floats:
        spans = zip(self.cells.starts.tolist(), self.cells.ends.tolist(), strict=True)
        return np.array([at_cells[start:end].sum(dtype=float) for start, end in spans])

    @cached_property
    def totals(self) -> Floats:
        return self.by_term(self.cells.values)


def x_log_x(counts: Array) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1e-30)))


def _counts(table: ClassTable) -> tuple[Floats, Floats, Floats, float]:
    """Each cell's count and its class's size, each term's documents, and all documents."""
    held = table.cells.values.astype(float)
    return held, table.at_cells(table.sizes).astype(float), table.totals, float(table.sizes.sum())


def chi_square(table: ClassTable) -> Floats:
    held, sizes, holding, total = _counts(table)
    return ratio(total**2 * (table.by_term(held**2 / sizes) - holding**2 / total), holding * (total - holding))


def information_gain(table: ClassTable) -> Floats:
    held, sizes, _, total = _counts(table)
    joint = table.by_term(x_log_x(held) + x_log_x(sizes - held) - x_log_x(sizes))
    return np.maximum(joint / total + split_information(table), 0)


def split_information(table: ClassTable) -> Floats:
    share = table.totals / table.sizes.sum()
    return -x_log_x(share) - x_log_x(1 - share)


def gain_ratio(table: ClassTable) -> Floats:
    return ratio(information_gain(table), split_information(table))


def gini_decrease(table: ClassTable) -> Floats:
    held, sizes, holding, total = _counts(table)
    squares = (table.sizes**2).sum()
    without = squares + table.by_term((sizes - held) ** 2 - sizes**2)
    return (ratio(table.by_term(held**2), holding) + ratio(without, total - holding) - squares / total) / total


def mutual_information(table: ClassTable) -> Floats:
    """Pointwise, in bits, with the class that the term favours most (Yang and Pedersen 1997)."""
    held, sizes, holding, total = _counts(table)
    lift = np.ones(table.cells.width)
    np.maximum.at(lift, table.cells.indices, held * total / (sizes * holding[table.cells.indices]))
    return np.log2(lift)


SCORES: dict[str, Callable[[ClassTable], Floats]] = {
    "chi2": chi_square,
    "gain": information_gain,
    "gain-ratio": gain_ratio,
    "gini": gini_decrease,
    "mi": mutual_information,
    "df": lambda table: table.totals,
}


def concentration(table: ClassTable) -> Floats:
    """1 - H / log K, where H is the entropy of a term's smoothed, size-balanced spread over the K classes."""
    classes = int(np.count_nonzero(table.sizes))
    if classes < 2:
        return np.ones(table.cells.width)
    smoothing = np.array(1 / classes, np.float32)
    balanced = table.cells.values * table.at_cells(ratio(np.asarray(table.sizes.sum() / classes), table.sizes))
    total = table.by_term(balanced) + 1
    cells = table.by_term(x_log_x(balanced + smoothing)) + (classes - column_counts(table.cells)) * x_log_x(smoothing)
    return np.maximum(1 - (np.log2(total) - cells / total) / np.log2(classes), 1e-4)


@dataclass(frozen=True)
class Selection:
    by: str
    count: int

    @classmethod
    def parse(cls, spec: str) -> "Selection":
        by, _, count = spec.partition(":")
        require(
            by in SCORES and count.isdecimal() and len(count) < 12 and int(count) > 0,
            Message(
                "Cannot select by {spec!r}. Give a score ({scores}) and a number of terms, as in chi2:5000.",
                spec=spec,
                scores=listed(SCORES),
            ),
        )
        return cls(by, int(count))

    def best(self, table: ClassTable, among: Ints) -> Ints:
        """The best of some columns, in their old order. Of equals, the commoner term wins."""
        return np.sort(among[np.argsort(-SCORES[self.by](table)[among], kind="stable")[: self.count]])
