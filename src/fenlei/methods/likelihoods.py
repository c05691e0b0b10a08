"""What Bayes learns of a table: how often each class has each category, and a normal curve for each number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Floats, ratio
from fenlei.core.features import Examples, Features, Names
from fenlei.core.protocols import Shards
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.features.tabular.attributes import category_counts
from fenlei.features.tabular.moments import Moments, by_rows, varies
from fenlei.kernels.columns import add_normal_logs

MIN_VARIANCE = 1e-3  # as a share of the column's: a class that happens to be constant must not veto other values
MAX_VALUES_SHOWN = 100


@dataclass(frozen=True, eq=False)
class Likelihoods(Stored, tag="likelihoods"):
    means: Floats  # numbers x classes
    variances: Floats
    tables: tuple[Floats, ...]  # for each category, log P(value | class) as values x classes

    @classmethod
    def fit(cls, shards: Shards[Examples], alpha: float) -> "Likelihoods | None":
        if not next(shards.only([0]).each(lambda examples: examples.features.attributes)):
            return None
        moments = shards.sum(Moments.by_class)
        counts, squares = moments.counts.T, moments.squares.T
        overall = ratio((counts * moments.means.T).sum(axis=1), counts.sum(axis=1))[:, None]
        means = np.where(counts > 0, moments.means.T, overall)
        spread = ratio((squares + counts * (means - overall) ** 2).sum(axis=1), counts.sum(axis=1))[:, None]
        variances = np.maximum(np.where(counts > 1, ratio(squares, counts - 1), spread), MIN_VARIANCE * spread)
        varying = varies(np.sqrt(spread), overall)
        means, variances = np.where(varying, means, overall), np.where(varying, variances, 1)
        tables = category_counts(shards)
        return cls(means, variances, tuple(np.log((table + alpha) / (table + alpha).sum(axis=0)) for table in tables))

    @property
    def shape(self) -> tuple[int, tuple[int, ...]]:
        return len(self.means), tuple(map(len, self.tables))

    def logarithms(self, features: Features) -> Floats:
        """Rows x classes, summed over the attributes, up to a constant in each row. A missing value says nothing."""
        logs = np.zeros((len(features), self.means.shape[1]))
        add_normal_logs(by_rows(features.numbers), by_rows(self.means), by_rows(self.variances), logs)
        return sum(self._of_categories(features), logs)

    def by_attribute(self, row: Features) -> Floats:
        """One row's logarithms, as attributes x classes."""
        logs = np.zeros(self.means.shape)
        for at in range(len(logs)):
            add_normal_logs(row.numbers[:, [at]], self.means[[at]], self.variances[[at]], logs[at : at + 1])
        return np.vstack([logs, *self._of_categories(row)])

    def _of_categories(self, features: Features) -> Iterator[Floats]:
        for codes, table in zip(features.categories.T, self.tables, strict=True):
            with_missing = np.vstack([table, np.zeros(table.shape[1])])  # the code -1 reads the last row
            yield with_missing[codes]

    def describe(self, names: Names) -> dict[str, dict[str, float]]:
        def by_class(values: Array) -> dict[str, float]:
            return {name: float(f"{value:.4g}") for name, value in zip(names.classes, values, strict=False)}

        lines: dict[str, dict[str, float]] = {}
        for name, means, variances in zip(names.numbers, self.means, self.variances, strict=True):
            lines |= {f"{name}: mean": by_class(means), f"{name}: deviation": by_class(np.sqrt(variances))}
        for name, values, table in zip(names.categories, names.values, self.tables, strict=True):
            likeliest = np.sort(np.argsort(-table.max(axis=1), kind="stable")[:MAX_VALUES_SHOWN])
            lines |= {f"{name} = {values[code]}": by_class(np.exp(table[code])) for code in likeliest}
        return lines

    def check(self) -> None:
        check_array("means", self.means, np.float64, None, None)
        check_array("variances", self.variances, np.float64, *self.means.shape)
        require_valid((self.variances > 0).all(), "variances")
        for table in self.tables:
            check_array("a category's likelihoods", table, np.float64, None, self.means.shape[1])
