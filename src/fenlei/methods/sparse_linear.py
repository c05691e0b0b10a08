"""The weights of Bayes and Rocchio for many classes, in the room that each class's own terms take."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import MANY_CLASSES, Features, Names, Scores
from fenlei.core.method import Scorer
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array
from fenlei.kernels.sparse import product, squared_lengths, transpose
from fenlei.methods.linear import LinearScorer, strongest


@dataclass(frozen=True, eq=False)
class SparseLinearScorer(Scorer, tag="sparse-linear"):
    """weight[term, class] = postings[term, class] + floor[class] + by_term[term] x by_class[class]"""

    postings: Sparse
    bias: Floats
    floor: Floats
    by_class: Floats
    by_term: Floats
    cosine: bool = False  # whether a row is divided by its length

    @property
    def classes(self) -> int:
        return self.postings.width

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return len(self.postings), 0, (), self.classes

    def weights(self, columns: Ints | slice = slice(None)) -> Floats:
        """Terms x classes."""
        return self.postings.take(columns).dense() + self.floor + np.outer(self.by_term[columns], self.by_class)

    def scores(self, features: Features) -> Scores:
        rows, terms, counts = features.terms.coordinates()
        values = product(features.terms, self.postings).dense()
        values += np.outer(np.bincount(rows, counts, len(features)), self.floor)
        values += np.outer(np.bincount(rows, counts * self.by_term[terms], len(features)), self.by_class)
        values += self.bias
        if self.cosine:
            values /= np.maximum(np.sqrt(squared_lengths(features.terms)), 1e-30)[:, None]
        return Scores(values)

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        columns, values = row.terms.row(0)
        own = self.postings.take(columns).dense()
        leads = self._leads(label, columns, own[:, label] - own.mean(axis=1))
        return Explanation(terms=strongest(columns, values * leads, names))

    def describe(self, names: Names, top: int) -> Description:
        """A class's strongest terms are among its own."""
        by_class = transpose(self.postings)
        means, terms = by_class.column_sums() / self.classes, {}
        for label, name in enumerate(names.classes):
            columns, values = by_class.row(label)
            terms[name] = strongest(columns, self._leads(label, columns, values - means[columns]), names, count=top)
        return Description(terms=terms)

    def _leads(self, label: int, columns: Ints, of_postings: Floats) -> Floats:
        """How far some terms' weights for a class lie above their mean over the classes."""
        shared = self.by_term[columns] * (self.by_class[label] - self.by_class.mean())
        return of_postings + shared + (self.floor[label] - self.floor.mean())

    def check(self) -> None:
        for array in self.bias, self.floor, self.by_class:
            check_array("weights", array, np.float32, self.classes)
        check_array("by_term", self.by_term, np.float32, len(self.postings))


TermScorer = LinearScorer | SparseLinearScorer


def term_scorer(
    cells: Sparse, bias: Array, *, floor: Array | None = None, shared: tuple[Array, Array] | None = None
) -> TermScorer:
    """As `LinearScorer.assemble`, but a weight for every term and class is kept only where the classes are few."""
    if len(cells) <= MANY_CLASSES:
        return LinearScorer.assemble(cells, bias, floor, shared=shared)
    by_class, by_term = shared or (np.zeros(len(cells)), np.zeros(cells.width))
    return SparseLinearScorer(
        postings=transpose(cells),
        bias=bias.astype(np.float32),
        floor=np.zeros(len(cells), np.float32) if floor is None else floor.astype(np.float32),
        by_class=by_class.astype(np.float32),
        by_term=by_term.astype(np.float32),
    )
