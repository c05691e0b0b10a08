"""The rows that a decision rule learns from, and what it reports of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, narrowed
from fenlei.core.features import Scores
from fenlei.core.json_values import inlined, optional_key
from fenlei.core.sparse import Sparse
from fenlei.metrics.sweep import Sweep


class ValidationSet(NamedTuple):
    """Rows that were scored by a method that did not see them."""

    rows: Ints  # their numbers in the corpus
    scores: Scores
    evidence: Bools
    labels: Sparse

    def take(self, which: Bools | Ints) -> "ValidationSet":
        return ValidationSet(
            rows=self.rows[which],
            scores=self.scores.take(which),
            evidence=self.evidence[which],
            labels=self.labels.take(which),
        )

    def with_evidence(self) -> "ValidationSet":
        return self if self.evidence.all() else self.take(self.evidence)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Validation rows x candidates, likeliest first."""

    classes: Ints
    probabilities: Floats
    right: Bools
    supports: Ints  # the validation rows of each class, whether or not it was among their candidates

    def pooled(self) -> Sweep:
        return Sweep.of(self.right.ravel(), self.probabilities.ravel())

    def by_class(self, min_right: int = 0) -> Iterator[tuple[int, Sweep]]:
        order = np.argsort(narrowed(self.classes.ravel()), kind="stable")
        right, probabilities = self.right.ravel()[order], self.probabilities.ravel()[order]
        bounds = np.searchsorted(self.classes.ravel()[order], np.arange(len(self.supports) + 1))
        hits = np.bincount(self.classes[self.right], minlength=len(self.supports))
        for label in np.flatnonzero((np.diff(bounds) > 0) & (hits >= min_right)).tolist():
            span = slice(bounds[label], bounds[label + 1])
            yield label, Sweep.of(right[span], probabilities[span])

    def best_only(self) -> "Candidates":
        return replace(
            self, classes=self.classes[:, :1], probabilities=self.probabilities[:, :1], right=self.right[:, :1]
        )


@dataclass(frozen=True)
class Routing:
    coverage: float  # the share of rows that are accepted
    precision: float | None  # of their answers


@dataclass(frozen=True)
class ValidationScore:
    """Each kind of task fills in its own measures."""

    rows: int
    accuracy: float | None = optional_key()
    commonest_class: float | None = optional_key()
    micro_f1: float | None = optional_key()
    on_path: float | None = optional_key()
    mean_depth: float | None = optional_key()
    routing: Routing | None = inlined(default=None)

    def routed(self, coverage: float, precision: float | None) -> "ValidationScore":
        return replace(self, routing=Routing(coverage, precision))


@dataclass(frozen=True)
class Cuts:
    """A rule's thresholds, as `show` gives them."""

    confidence: float | None = optional_key()  # the one cut of a class tree
    cuts: dict[str, float | None] | None = optional_key()  # None for a class that is never accepted
    rank_cut: int | None = optional_key()
    gains: dict[str, float] | None = optional_key()  # by which a class's probability is multiplied, to compete
