"""Naive Bayes over terms, categories and numbers: count, weigh, score."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, ratio
from fenlei.core.errors import require
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Examples, Features, Names, Scores
from fenlei.core.json_values import optional_key
from fenlei.core.messages import Message
from fenlei.core.method import Method, Scorer
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.core.stored import require_valid
from fenlei.features.text.selection import ClassTable
from fenlei.methods.likelihoods import Likelihoods
from fenlei.methods.linear import strongest
from fenlei.methods.sparse_linear import TermScorer, term_scorer

MIN_ALPHA = 1e-10  # "no smoothing" must still give finite logarithms


def multinomial(table: ClassTable, alpha: float, log_priors: Floats) -> TermScorer:
    counts = table.cells.values
    floor = np.log(alpha / (table.by_class(counts) + alpha * max(table.cells.width, 1)))
    lifts = counts / np.float32(alpha)
    return term_scorer(table.cells.with_values(np.log1p(lifts, out=lifts)), log_priors, floor=floor)


def complement(table: ClassTable, alpha: float, log_priors: Floats) -> TermScorer:
    """A class scores by how unlike all the other classes a text is (Rennie et al. 2003). It takes no priors."""
    counts, totals = table.cells.values, table.totals + alpha
    cells = table.cells.with_values(-np.log(np.maximum(1 - counts / totals[table.cells.indices], MIN_ALPHA)))
    floor = np.log(np.maximum(totals.sum() - table.by_class(counts), alpha))
    return term_scorer(cells, np.zeros_like(log_priors), floor=floor, shared=(np.ones_like(floor), -np.log(totals)))


def bernoulli(table: ClassTable, alpha: float, log_priors: Floats) -> TermScorer:
    """The bias is the score of a text with no terms, and a term's weight is what its presence changes."""
    held, sizes = table.cells.values.astype(float), table.sizes
    absence = np.log((table.at_cells(sizes) - held + alpha) / (table.at_cells(sizes).astype(float) + alpha))
    bias = log_priors + table.cells.width * np.log((sizes + alpha) / (sizes + 2 * alpha)) + table.by_class(absence)
    cells = table.cells.with_values(np.log1p(held / alpha) - absence)
    return term_scorer(cells, bias, floor=np.log(alpha / (sizes + alpha)))


KINDS = {"multinomial": multinomial, "complement": complement, "bernoulli": bernoulli}


@dataclass(frozen=True)
class Bayes(Method):
    kind: str = option("multinomial", Message("The model of a text's terms."), choices=tuple(KINDS))
    alpha: float | None = option(
        None, Message("Added to every count; 0 for none. By default 0.05 for terms, 1 for categories.")
    )
    balanced: bool = option(False, Message("Treat the classes as equally large."))

    attributes = "raw"
    weightings = ("counts",)
    sums_by_class = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.alpha is None or self.alpha >= 0, Message("bayes: alpha must be 0 or more."))

    def train(self, shards: Shards[Examples]) -> "TermScorer | BayesScorer":
        binary, terms = self.kind == "bernoulli", self.of_terms(shards)
        likelihoods = Likelihoods.fit(shards, self._smoothing(1))
        return BayesScorer(terms, binary, likelihoods) if binary or likelihoods else terms

    def of_terms(self, shards: Shards[Examples]) -> TermScorer:
        """Its bias holds the priors."""
        return self.of_table(shards.sum(partial(ClassTable.of, presence=self.kind == "bernoulli")))

    def of_table(self, table: ClassTable) -> TermScorer:
        sizes = table.sizes
        if self.balanced:
            factors = ratio(np.asarray(sizes.sum() / np.count_nonzero(sizes)), sizes)
            table = ClassTable(table.cells.with_values(table.cells.values * table.at_cells(factors)), sizes * factors)
        log_priors = np.log(np.maximum(table.sizes, 1e-30) / table.sizes.sum())
        return KINDS[self.kind if table.cells.width else "multinomial"](table, self._smoothing(0.05), log_priors)

    def _smoothing(self, default: float) -> float:
        return max(default if self.alpha is None else self.alpha, MIN_ALPHA)


@dataclass(frozen=True)
class BayesDescription(Description):
    likelihoods: dict[str, dict[str, float]] | None = optional_key()  # for each attribute's value, by class


@dataclass(frozen=True, eq=False)
class BayesScorer(Scorer, tag="bayes"):
    terms: TermScorer  # its bias holds the priors
    binary: bool
    likelihoods: Likelihoods | None

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        numbers, levels = self.likelihoods.shape if self.likelihoods else (0, ())
        return self.terms.shape[0], numbers, levels, self.terms.classes

    def _seen(self, features: Features) -> Features:
        if not self.binary:
            return features
        return replace(features, terms=features.terms.with_values(features.terms.values > 0))

    def scores(self, features: Features) -> Scores:
        scores = self.terms.scores(self._seen(features))
        if self.likelihoods:
            return Scores((scores.values + self.likelihoods.logarithms(features)).astype(np.float32))
        return scores

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        reasons = self.terms.explain(self._seen(row), label, names).terms or []
        if self.likelihoods:
            logs = self.likelihoods.by_attribute(row)
            cells = replace(names, terms=names.cells(row))
            reasons += strongest(np.arange(len(logs)), logs[:, label] - logs.mean(axis=1), cells)
        return Explanation(terms=sorted(reasons, key=lambda reason: -reason.weight))

    def describe(self, names: Names, top: int) -> BayesDescription:
        return BayesDescription(
            terms=self.terms.describe(names, top).terms if self.shape[0] else None,
            likelihoods=self.likelihoods.describe(names) if self.likelihoods else None,
        )

    def check(self) -> None:
        require_valid(not self.likelihoods or self.likelihoods.means.shape[1] == self.terms.classes, "likelihoods")
