"""Fitted ensembles. Each adds up the leaves that a row reaches, and they differ in what the sums mean."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil

import numpy as np

from fenlei.core.arrays import Floats, ratio
from fenlei.core.explanations import ColumnShare, Description, Explanation
from fenlei.core.features import Features, Names, Scores
from fenlei.core.messages import tr
from fenlei.core.method import Scorer
from fenlei.core.stored import check_array, require_valid
from fenlei.engine.threads import parallel_map, slices, thread_count
from fenlei.methods.ensemble.binning import Binning
from fenlei.methods.ensemble.trees import BinaryTrees

MIN_ROWS_A_JOB = 512
MAX_CELLS_A_JOB = 2_000_000  # of bins and sums. A tree is fetched once a job, so long jobs are faster
MAX_TERMS_EXPLAINED = 10
MIN_VOTE = 0.002  # so that a class for which no tree votes has a logarithm


@dataclass(frozen=True)
class Importance:
    column: str
    importance: float  # a share of 1


@dataclass(frozen=True, kw_only=True)
class EnsembleDescription(Description):
    tree_count: int
    splits: int
    importances: list[Importance]


@dataclass(frozen=True, eq=False)
class Ensemble(Scorer):
    binning: Binning
    trees: BinaryTrees
    one_a_label: bool  # whether each label has its own trees, or the classes compete
    importances: Floats  # of the binning's columns

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        columns = self.binning.columns
        return columns.terms, columns.numbers, columns.levels, self.trees.leaves.width

    @property
    @abstractmethod
    def tree_weight(self) -> float:
        """What one tree's leaf counts for in an explanation."""

    def sums(self, features: Features) -> Floats:
        """Rows x classes."""
        longest = MAX_CELLS_A_JOB // (len(self.binning.columns) + self.trees.leaves.width)
        jobs = thread_count() * max(ceil(len(features) / (thread_count() * longest + 1)), 1)
        runs = slices(len(features), max(ceil(len(features) / jobs), MIN_ROWS_A_JOB))
        return np.concatenate(parallel_map(lambda rows: self.trees.sums(self.binning.apply(features.take(rows))), runs))

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        values = self._node_values(label)
        shares = self.tree_weight * self.trees.contributions(values, self.binning.apply(row))
        baseline = self.tree_weight * self.trees.root_values(values).sum(dtype=float)
        columns = self.binning.columns
        column_names = columns.names(names)
        cells: list[float | str | None] = [None if np.isnan(cell) else cell for cell in columns.matrix(row)[0].tolist()]
        for at, code in enumerate(row.categories[0].tolist()):
            cells[columns.numbers + at] = names.values[at][code] if code >= 0 else None
        listed = self._ranked(np.abs(shares), MAX_TERMS_EXPLAINED)
        parts = [ColumnShare(column_names[at], cells[at], round(float(shares[at]), 6)) for at in listed]
        if other_terms := round(float(np.delete(shares, listed).sum()), 6):
            parts.append(ColumnShare(tr("other terms"), None, other_terms))
        return Explanation(columns=parts, baseline=round(float(baseline), 6))

    def describe(self, names: Names, top: int) -> EnsembleDescription:
        column_names = self.binning.columns.names(names)
        listed = self._ranked(self.importances, top)
        return EnsembleDescription(
            tree_count=len(self.trees.roots),
            splits=len(self.trees.splits),
            importances=[Importance(column_names[at], round(float(self.importances[at]), 6)) for at in listed],
        )

    def _ranked(self, sizes: Floats, max_terms: int) -> list[int]:
        """Every attribute and the largest terms, largest first."""
        order = np.argsort(-sizes, kind="stable")
        is_term = order >= self.binning.columns.categories.stop
        among_best = (np.cumsum(is_term) <= max_terms) & (sizes[order] > 0)
        return list(order[~is_term | among_best].tolist())

    @cached_property
    def _node_values(self) -> Callable[[int], tuple[Floats, Floats]]:
        return lru_cache(maxsize=32)(self.trees.node_values)

    def __getstate__(self) -> dict[str, object]:
        return self.state()  # without the cache, which does not pickle

    def check(self) -> None:
        check_array("importances", self.importances, np.float64, len(self.binning.columns))
        self.trees.check_tests(self.binning)


@dataclass(frozen=True, eq=False)
class ForestScorer(Ensemble, tag="forest"):
    """A leaf holds its classes' shares, and the forest's vote is their mean."""

    voters: int  # the trees that vote on a class
    class_weights: Floats  # multiply the votes; with trees for each label, the odds

    @property
    def tree_weight(self) -> float:
        return 1 / self.voters

    def probabilities(self, features: Features) -> Floats:
        return self._weighted(self.sums(features) / self.voters)

    def scores(self, features: Features) -> Scores:
        return self.scores_of(self.sums(features) / self.voters)

    def scores_of(self, votes: Floats) -> Scores:
        return Scores(np.log(self._weighted(votes) + MIN_VOTE).astype(np.float32))

    def _weighted(self, votes: Floats) -> Floats:
        weighted = votes * self.class_weights
        return ratio(weighted, weighted + 1 - votes if self.one_a_label else weighted.sum(axis=1, keepdims=True))

    def check(self) -> None:
        super().check()
        check_array("class_weights", self.class_weights, np.float64, self.trees.leaves.width)
        require_valid(self.voters > 0 and (self.class_weights > 0).all(), "voters")
        require_valid((self.trees.leaves.values >= 0).all(), "trees")


@dataclass(frozen=True, eq=False)
class BoostScorer(Ensemble, tag="boost"):
    """The leaves add up to log-odds."""

    @property
    def tree_weight(self) -> float:
        halved = self.trees.leaves.width == 2 and not self.one_a_label  # each class holds half of the log-odds
        return 2.0 if halved else 1.0

    def scores(self, features: Features) -> Scores:
        return Scores(log_probabilities(self.sums(features), self.one_a_label))


def log_probabilities(logits: Floats, one_a_label: bool) -> Floats:
    totals = np.logaddexp(0, logits) if one_a_label else np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return np.asarray(logits - totals, np.float32)


def as_shares(importances: Floats) -> Floats:
    """A column that did harm counts as 0."""
    positive = np.maximum(importances, 0)
    return ratio(positive, positive.sum())
