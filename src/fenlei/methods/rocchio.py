"""Rocchio: the class with the nearest prototype."""

from dataclasses import dataclass, field, replace
from functools import partial
from operator import and_
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fenlei.core.arrays import Array, ratio
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.method import Method, Task
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.features.text.selection import ClassTable
from fenlei.methods.centroids import CentroidScorer
from fenlei.methods.sparse_linear import TermScorer, term_scorer

if TYPE_CHECKING:
    from fenlei.methods.dense.rocchio import DenseRocchio

Vector = TypeVar("Vector", Array, float)


def prototype(relevant: Vector, others: Vector, beta: float, gamma: float) -> Vector:
    """From the mean of the relevant documents and the mean of the others. Relevance feedback uses it too."""
    return beta * relevant - gamma * others


@dataclass(frozen=True)
class Rocchio(Method):
    beta: float = option(16.0, Message("The weight of a class's own documents."))
    gamma: float = option(4.0, Message("The weight, subtracted, of all the others."))
    balanced: bool = option(False, Message("On a table with no text, treat the classes as equally large."))
    on_table: bool = field(default=False, repr=False)  # then it takes the nearest centroid, and needs no prototypes

    sums_by_class = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.beta > 0 and self.gamma >= 0, Message("rocchio: beta must be above 0, and gamma 0 or more."))

    @property
    def attributes(self) -> str:  # type: ignore[override]
        return "raw" if self.on_table else "angles"

    @property
    def default_logit_scale(self) -> float:  # type: ignore[override]
        return 1.0 if self.on_table else 10.0

    def for_task(self, task: Task) -> "Rocchio":
        return replace(self, on_table=not task.has_text)

    def train(self, shards: Shards[Examples]) -> TermScorer | CentroidScorer:
        if self.on_table:
            return CentroidScorer.fit(shards, balanced=self.balanced)
        table = shards.sum(partial(ClassTable.of, presence=False))
        one_each = shards.sum(lambda examples: (examples.labels.lengths == 1).all(), and_)
        return self.of_table(table, None if one_each else shards.sum(_as_one_class))

    def dense_counterpart(self) -> "DenseRocchio":
        from fenlei.methods.dense.rocchio import DenseRocchio

        return DenseRocchio(self.beta, self.gamma)

    def of_table(self, table: ClassTable, everything: ClassTable | None = None) -> TermScorer:
        """`everything` sums all the rows, where the table does not count each just once."""
        total, rows = (everything or table).totals, (everything or table).sizes.sum()
        # The others' sum is the total less the class's own, so a prototype is `own` x its sums + `shared` x the total.
        per_member, per_other = ratio(np.sign(table.sizes), table.sizes), ratio(np.ones(1), rows - table.sizes)
        own = prototype(per_member, -per_other, beta=self.beta, gamma=self.gamma)
        shared = prototype(np.zeros_like(per_member), per_other, beta=self.beta, gamma=self.gamma)
        sums = table.cells.values.astype(float)
        squares = own**2 * table.by_class(sums**2) + shared**2 * (total @ total)
        squares += 2 * own * shared * table.by_class(sums * total[table.cells.indices])
        scale = ratio(np.ones(1), np.sqrt(np.maximum(squares, 0)))
        cells = table.cells.with_values(sums * table.at_cells(own * scale))
        return replace(term_scorer(cells, np.zeros_like(own), shared=(shared * scale, total)), cosine=True)


def _as_one_class(examples: Examples) -> ClassTable:
    labels = examples.labels.one_hot(np.zeros(len(examples), np.int32), 1)
    return ClassTable.of(replace(examples, labels=labels), presence=False)
