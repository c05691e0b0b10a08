"""The columns that an ensemble's trees may test, as a dense table of numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.core.features import Examples, Features, Names
from fenlei.core.stored import Stored, check_array, check_range, require_valid

MAX_VALUES = 1023  # of a category; the rarest beyond these count as missing
MAX_TERM_CELLS = 100_000_000  # rows x terms


@dataclass(frozen=True, eq=False)
class DenseColumns(Stored, tag="dense-columns"):
    """The numbers, then the categories as codes, then some of the terms. NaN is a missing value."""

    terms: int
    numbers: int
    levels: tuple[int, ...]
    codes: Ints  # the code of each value of each category, in a row; -1 if it counts as missing
    used_terms: Ints

    @classmethod
    def fit(cls, examples: Examples, max_terms: int) -> "DenseColumns":
        features = examples.features
        codes = [_codes(column, levels) for column, levels in zip(features.categories.T, features.levels, strict=True)]
        affordable = max(MAX_TERM_CELLS // len(examples), 1)
        return cls(
            terms=features.terms.width,
            numbers=features.numbers.shape[1],
            levels=tuple(map(int, features.levels)),
            codes=np.concatenate([np.empty(0, np.int32), *codes]),
            used_terms=_best_terms(examples, min(max_terms, affordable)).astype(np.int32),
        )

    def __len__(self) -> int:
        return self.categories.stop + len(self.used_terms)

    @property
    def categories(self) -> range:
        return range(self.numbers, self.numbers + len(self.levels))

    def code_count(self, column: int) -> int:
        return min(self.levels[column - self.numbers], MAX_VALUES)

    def names(self, names: Names) -> list[str]:
        terms = [f'"{names.terms[term]}"' for term in self.used_terms.tolist()]
        return [*names.numbers[: self.numbers], *names.categories, *terms]

    def blocks(self, features: Features) -> list[Floats]:
        """The numbers, the categories and the terms, each as rows x columns."""
        firsts = np.cumsum([0, *self.levels])[:-1]
        places = np.where(features.categories < 0, -1, features.categories + firsts)
        terms = np.zeros((len(features), len(self.used_terms)), np.float32)
        if len(self.used_terms):
            rows, term_numbers, values = features.terms.coordinates()
            columns = self._term_columns[term_numbers]
            used = columns >= 0
            np.add.at(terms, (rows[used], columns[used]), values[used])
        return [features.numbers, self._code_cells[places], terms]

    def matrix(self, features: Features) -> Floats:
        return np.ascontiguousarray(np.concatenate(self.blocks(features), axis=1, dtype=np.float64))

    @cached_property
    def _code_cells(self) -> Floats:
        """The last one stands for a missing value."""
        return np.append(np.where(self.codes < 0, np.nan, self.codes), np.nan).astype(np.float32)

    @cached_property
    def _term_columns(self) -> Ints:
        columns = np.full(self.terms, -1, np.int32)
        columns[self.used_terms] = np.arange(len(self.used_terms))
        return columns

    def check(self) -> None:
        require_valid(min(self.terms, self.numbers, *self.levels) >= 0, "terms")
        check_array("codes", self.codes, np.int32, sum(self.levels))
        check_array("used_terms", self.used_terms, np.int32, None)
        check_range("used_terms", self.used_terms, low=0, high=self.terms)


def _codes(column: Ints, levels: int) -> Ints:
    if levels <= MAX_VALUES:
        return np.arange(levels, dtype=np.int32)
    rows = np.bincount(column[column >= 0], minlength=levels)
    codes = np.full(levels, -1, np.int32)
    codes[np.argsort(-rows, kind="stable")[:MAX_VALUES]] = np.arange(MAX_VALUES)
    return codes


def _best_terms(examples: Examples, count: int) -> Ints:
    """The classes take turns to name the term of theirs with the highest chi-square, so small classes have some too."""
    if examples.features.terms.width <= count:
        return np.arange(examples.features.terms.width)
    from fenlei.features.text.selection import ClassTable
    from fenlei.kernels.sparse import column_counts

    table, rows = ClassTable.of(examples, presence=True), len(examples)
    classes, terms, both = table.cells.coordinates()
    with_term, with_class = column_counts(examples.features.terms)[terms].astype(float), table.sizes[classes]
    excess = rows * both.astype(float) - with_term * with_class
    chi_square = ratio(excess**2, with_term * (rows - with_term) * with_class * (rows - with_class))
    order = np.lexsort((terms, -chi_square, classes))
    turns = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    named = terms[order[np.argsort(turns, kind="stable")]]
    first_namings = np.sort(np.unique(named, return_index=True)[1])
    return np.sort(named[first_namings[:count]])
