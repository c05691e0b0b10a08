"""From counts to the vectors that a method sees. Everything here is refitted in each fold."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.features import Examples, Features
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.features.tabular.scaling import Scaling
from fenlei.features.text.selection import ClassTable, Selection, concentration
from fenlei.kernels.sparse import column_counts, holds_any, renumber, weigh
from fenlei.kernels.terms import LENGTH, UNIT


class Scheme(NamedTuple):
    """A term weighs (1 + repeats x ln tf) x idf^idf_power x concentration^concentration_power."""

    idf_power: float
    concentration_power: float
    minor: float = 1  # the factor of punctuation and of pieces of words
    opening: float = 0  # a text's first term gains this share; the gain is half by the OPENING-th distinct term
    length: float = 0  # the factor of the bands that a text's length lies in
    repeats: float = 1
    min_concentration: float = 0


SCHEMES = {
    "supervised": Scheme(0.75, 0.5, minor=0.5, opening=1),
    "light": Scheme(0.2, 0.4, minor=0.6, opening=1, length=0.5, repeats=0.6, min_concentration=0.01),
    "tfidf": Scheme(1, 0),
    "counts": Scheme(0, 0),
}
OPENING = 50  # saved models rely on it
FAINT = 1e-6
SHORT = 200  # distinct terms
SCATTERED = 100_000  # a few rows among this many entries are copied out, and not weighed where they lie
_LOGS = np.log(np.maximum(np.arange(256), 1))


@dataclass(frozen=True, eq=False)
class TermStatistics:
    rows: int
    documents: Ints  # how many rows hold each term
    table: ClassTable

    @classmethod
    def of(cls, examples: Examples) -> "TermStatistics":
        """Rows count once here, whatever their weight: one heavy row does not make its terms common."""
        table = ClassTable.of(replace(examples, weights=None), presence=True)
        one_each = (examples.labels.lengths == 1).all()
        return cls(len(examples), table.totals if one_each else column_counts(examples.features.terms), table)

    def __add__(self, other: "TermStatistics") -> "TermStatistics":
        return TermStatistics(self.rows + other.rows, self.documents + other.documents, self.table + other.table)

    @cached_property
    def idf(self) -> Floats:
        return (np.log((1 + self.rows) / (1 + self.documents)) + 1).astype(np.float32)

    @cached_property
    def concentration(self) -> Floats:
        return concentration(self.table).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Weighting(Stored, tag="weighting"):
    scheme: str
    opening: float
    weights: Floats  # of each term in the vocabulary; 0 if it is not used
    telling: Bools  # the words and characters seen in training: a text with none of them is no evidence
    scaling: Scaling | None = None
    short: int = 0  # a text with no more distinct terms than this has no opening
    repeats: float = 1  # a count of n is worth 1 + repeats x ln n

    @classmethod
    def fit(
        cls, statistics: TermStatistics, kinds: Array, scheme: str, min_df: int = 1, selection: Selection | None = None
    ) -> "Weighting":
        chosen = SCHEMES[scheme]
        known = statistics.documents >= min_df
        by_kind = np.array([1, 1, chosen.minor, chosen.minor, chosen.length], np.float32)
        weights = by_kind[kinds] * statistics.idf**chosen.idf_power
        weights[~known] = 0
        if chosen.concentration_power:
            weights *= np.maximum(statistics.concentration, chosen.min_concentration) ** chosen.concentration_power
        if selection:
            best = selection.best(statistics.table, np.flatnonzero(known & (kinds != LENGTH)))
            weights[~np.isin(np.arange(len(weights)), best)] = 0
        return cls(scheme, chosen.opening, weights, telling=known & (kinds == UNIT), repeats=chosen.repeats)

    @cached_property
    def used(self) -> Ints:
        """The vocabulary's column for each column of the vectors."""
        return np.flatnonzero(self.weights)

    @property
    def is_unit(self) -> Bools:
        """Which columns of the vectors are words or characters."""
        return self.telling[self.used]

    @cached_property
    def _columns(self) -> Ints:
        return np.where(self.weights > 0, np.cumsum(self.weights > 0, dtype=np.int32) - 1, np.int32(-1))

    @cached_property
    def _factors(self) -> tuple[Floats, Floats, Floats]:
        ranks = np.arange(20 * OPENING if self.opening else 0, dtype=np.float32)
        logs = (1 + self.repeats * _LOGS).astype(np.float32)
        return self.weights[self.used], logs, 1 + np.float32(self.opening * OPENING) / (OPENING + ranks)

    def for_multilabel(self, kinds: Array) -> "Weighting":
        """A length tells how many labels a text has, and hardly which. A short text gives its labels one after
        another, so its opening does not lead. Repeats count in full, as they tell a subject from a passing mention.
        """
        return replace(self, weights=np.where(kinds == LENGTH, np.float32(0), self.weights), short=SHORT, repeats=1)

    def with_faint_terms(self) -> "Weighting":
        """With unused terms given next to no weight in place of none, so that vectors share the counts' columns."""
        return replace(self, weights=np.maximum(self.weights, np.float32(FAINT)))

    def apply(self, counts: Features) -> tuple[Features, Bools]:
        """The vectors, and which rows hold any evidence."""
        return self.vectors(counts), self.evidence(counts)

    def evidence(self, counts: Features) -> Bools:
        found = np.empty(len(counts), bool)
        holds_any(counts.terms.arrays, self.telling, found)
        if counts.attributes:
            found |= (counts.categories >= 0).any(axis=1) | ~np.isnan(counts.numbers[:, :1]).all(axis=1)
            doubtful = np.flatnonzero(~found)  # few, so the other numbers need not be read
            found[doubtful] = ~np.isnan(counts.numbers[doubtful]).all(axis=1)
        return found

    def vectors(self, counts: Features) -> Features:
        terms = counts.terms
        scattered = len(terms.values) > SCATTERED and 2 * terms.entries < len(terms.values)
        if len(self.used) < terms.width or scattered:
            terms = renumber([(terms, self._columns)], len(self.used))
        if self.scheme != "counts":
            values = np.empty(len(terms.values), np.float32) if terms is counts.terms else terms.values
            weigh(terms.arrays, *self._factors, self.short, float(self.repeats), values)
            terms = terms.with_values(values)
        features = Features(terms, counts.numbers, counts.categories, levels=counts.levels)
        return self.scaling.apply(features) if self.scaling else features

    def examples(self, counts: Examples) -> Examples:
        return replace(counts, features=self.vectors(counts.features))

    def needed(self) -> Ints:
        """The terms that a model must know: the rest can leave the vocabulary."""
        return np.flatnonzero((self.weights > 0) | self.telling)

    def take(self, columns: Ints) -> "Weighting":
        return replace(self, weights=self.weights[columns], telling=self.telling[columns])

    def check(self) -> None:
        require_valid(self.scheme in SCHEMES and 0 <= self.opening < 100, "scheme")
        check_array("weights", self.weights, np.float32, None)
        require_valid(0 <= self.repeats <= 1, "repeats")
        check_array("telling", self.telling, np.bool_, len(self.weights))
        check_range("weights", self.weights, low=0, high=1000)
