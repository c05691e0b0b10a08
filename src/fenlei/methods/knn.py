"""The exact k nearest neighbours: of texts by cosine, of a table's rows by distance."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, aligned_zeros, ratio
from fenlei.core.errors import require
from fenlei.core.explanations import Description, Explanation, Neighbour
from fenlei.core.features import Examples, Features, Names
from fenlei.core.messages import Message
from fenlei.core.method import Method, SelfValidation, Task
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.neighbours import QUERIES, add_postings, write_common
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import product, transpose, unit_factors, unit_rows
from fenlei.methods.euclidean import EuclideanScorer
from fenlei.methods.linear import strongest
from fenlei.methods.table_knn import TableKnnScorer
from fenlei.methods.voting import SHOWN, VotingScorer

if TYPE_CHECKING:
    from fenlei.methods.dense.knn import DenseKnn

COMMON = 0.04  # terms in more than this share of the rows are cheaper to score for many queries at once
LONG_ROW = 64
MAX_COSINES = 4_000_000  # of dense queries x rows, at once


@dataclass(frozen=True, eq=False)
class Postings(Stored, tag="postings"):
    """One shard's unit vectors, kept by term: the order of a text's words is not kept."""

    lists: Sparse  # terms x rows

    @cached_property
    def _split(self) -> tuple[Ints, Sparse, Sparse]:
        lists = self.lists
        common = lists.lengths > COMMON * lists.width
        numbering = np.where(common, np.cumsum(common) - 1, -1).astype(np.int32)
        rare = replace(lists, ends=np.where(common, lists.starts, lists.ends))
        return numbering, transpose(lists.take(common)), rare

    def nearest(self, queries: Sparse, k: int) -> tuple[Ints, Floats]:
        numbering, common, rare = self._split
        dense = aligned_zeros(common.width * QUERIES)
        scores = np.empty((min(QUERIES, len(queries)), rare.width), np.float32)
        found = []
        for rows in slices(len(queries), QUERIES):
            block = queries.take(rows)
            write_common(block.arrays, numbering, common.arrays, dense, scores[: len(block)])
            add_postings(block.arrays, rare.arrays, scores)
            found.append(best(scores[: len(block)], k))
        return np.vstack([rows for rows, _ in found]), np.vstack([values for _, values in found])


@dataclass(frozen=True)
class Knn(Method):
    k: int = option(20, Message("How many neighbours."))
    vote: str | None = option(None, Message("What a neighbour adds to its class."), choices=("similarity", "majority"))
    distance: str | None = option(
        None,
        Message("Euclidean distance scales nothing. By default the cosine or, on a table, standard scores."),
        choices=("cosine", "euclidean"),
    )
    on_table: bool = field(default=False, repr=False)  # with no text, and no distance named

    scores_are_votes = True
    default_logit_scale = 4.0
    lazy = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.k > 0, Message("knn: k must be 1 or more."))

    @property
    def attributes(self) -> str:  # type: ignore[override]
        return "raw" if self.on_table or self.distance == "euclidean" else "angles"

    @property
    def weightings(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("counts",) if self.distance == "euclidean" else Method.weightings

    @property
    def majority(self) -> bool:
        return self.vote == "majority" if self.vote else self.distance == "euclidean"

    @property
    def validates_itself(self) -> bool:  # type: ignore[override]
        return self.on_table

    def for_task(self, task: Task) -> "Knn":
        return replace(self, on_table=not task.has_text and self.distance is None)

    def train_and_validate(self, shards: Shards[Examples], *, all_rows: bool) -> tuple[TableKnnScorer, SelfValidation]:
        scorer = TableKnnScorer.fit(shards, k=self.k, majority=self.majority)
        return scorer, scorer.leave_one_out(all_rows=all_rows)

    def train(self, shards: Shards[Examples]) -> VotingScorer:
        if self.on_table:
            return TableKnnScorer.fit(shards, k=self.k, majority=self.majority)
        if self.distance == "euclidean":
            return shards.gather(lambda parts: EuclideanScorer.of(Examples.stack(parts), self.k, self.majority))
        return self.by_cosine(shards)

    def by_cosine(self, shards: Shards[Examples]) -> "KnnScorer":
        postings, labels, rows = zip(*shards.each(_index), strict=True)
        return KnnScorer(postings, Sparse.stack(labels), np.concatenate(rows), k=self.k, majority=self.majority)

    def dense_counterpart(self) -> "DenseKnn":
        from fenlei.methods.dense.knn import DenseKnn

        return DenseKnn(self.k, majority=self.majority)


def _index(examples: Examples) -> tuple[Postings, Sparse, Ints]:
    terms = examples.features.terms
    return Postings(transpose(terms, unit_factors(terms))), examples.weighted_labels.packed(), examples.rows


@dataclass(frozen=True, eq=False)
class KnnScorer(VotingScorer, tag="knn"):
    shards: tuple[Postings, ...]
    labels: Sparse
    rows: Ints
    k: int
    majority: bool

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return len(self.shards[0].lists), 0, (), self.labels.width

    def neighbours(self, queries: Sparse, k: int) -> tuple[Ints, Floats]:
        """Each query's nearest rows and their cosines, nearest first."""
        firsts = np.cumsum([0] + [shard.lists.width for shard in self.shards])
        parallel_map(lambda shard: shard._split, self.shards)

        def merged(some: slice) -> tuple[Ints, Floats]:
            units = unit_rows(queries.take(some))
            found = [shard.nearest(units, k) for shard in self.shards]
            places, cosines = best(np.hstack([cosines for _, cosines in found]), k)
            rows = np.hstack([rows + first for (rows, _), first in zip(found, firsts, strict=False)])
            return np.take_along_axis(rows, places, axis=1), cosines

        rows, cosines = zip(*parallel_map(merged, slices(len(queries), 4 * QUERIES)), strict=True)
        return np.vstack(rows), np.vstack(cosines)

    def nearest(self, features: Features, k: int) -> tuple[Ints, Floats]:
        return self.neighbours(features.terms, k)

    def dense_scores(self, matrix: Array) -> Floats | None:
        """Between long, dense rows, such as embeddings, BLAS finds the cosines soonest."""
        if self._columns is None:
            return None
        with np.errstate(all="ignore"):
            queries = matrix.astype(np.float32)
            lengths = np.linalg.norm(queries, axis=1, keepdims=True)
        if not np.isfinite(lengths).all():
            return None
        units = ratio(queries, lengths)
        runs = slices(len(units), max(MAX_COSINES // len(self.labels), QUERIES))
        return np.vstack([self.tally(*best(units[run] @ self._columns, self.k)).values for run in runs])

    @cached_property
    def _columns(self) -> Floats | None:
        """Terms x rows, if the rows are long and mostly filled."""
        width, entries = self.shape[0], sum(shard.lists.entries for shard in self.shards)
        if width < LONG_ROW or 2 * entries < width * len(self.labels):
            return None
        return np.hstack([shard.lists.to_scipy().toarray() for shard in self.shards])

    def votes(self, nearness: Floats) -> Floats:
        return nearness != 0 if self.majority else np.maximum(nearness, 0)

    def neighbour(self, row: int, nearness: float, names: Names) -> Neighbour:
        return self._named(row, names, similarity=nearness)

    def similar(self, row: Features, names: Names) -> list[Neighbour]:
        rows, cosines = self.neighbours(row.terms, min(self.k, SHOWN))
        pairs = zip(rows[0].tolist(), cosines[0].tolist(), strict=True)
        return [self.neighbour(neighbour, cosine, names) for neighbour, cosine in pairs if cosine > 0]

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        rows = self.neighbours(row.terms, self.k)[0][0]
        voters = rows[self.labels.take(rows).holds(np.full((len(rows), 1), label))[:, 0]]
        columns, values = row.terms.row(0)
        is_voter = np.isin(np.arange(len(self.labels)), voters)
        shared = self._class_sums(Sparse.one_hot(np.where(is_voter, 0, -1), 1), columns).dense()[0]
        return Explanation(terms=strongest(columns, values * shared, names), neighbours=self.similar(row, names))

    def describe(self, names: Names, top: int) -> Description:
        sums = self._class_sums(self.labels, np.arange(self.shape[0]))
        mean = np.bincount(sums.indices, sums.values, sums.width) / len(self.labels)
        sizes = transpose(self.labels).lengths
        leads = {}
        for label in range(len(sums)):
            columns, values = sums.row(label)
            above_mean = values / max(sizes[label], 1) - mean[columns]
            leads[names.classes[label]] = strongest(columns, above_mean, names, count=top)
        return Description(terms=leads)

    def _class_sums(self, labels: Sparse, columns: Ints) -> Sparse:
        """Classes x some terms."""
        rows = Sparse.stack([transpose(shard.lists.take(columns)) for shard in self.shards])
        return product(transpose(labels), rows)

    def check(self) -> None:
        check_array("rows", self.rows, np.int64, len(self.labels))
        require_valid(self.k > 0 and len({len(shard.lists) for shard in self.shards}) == 1, "k")
        require_valid(sum(shard.lists.width for shard in self.shards) == len(self.labels), "shards")
