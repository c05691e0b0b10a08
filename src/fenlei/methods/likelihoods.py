"""What Bayes learns of a table: how often each class has each category, and a normal curve for each number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, ratio
from fenlei.core.features import Examples, Features, Names
from fenlei.core.protocols import Shards
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.features.tabular.attributes import category_counts
from fenlei.features.tabular.moments import Moments, by_rows, varies
from fenlei.kernels.columns import add_normal_logs

MIN_VARIANCE = 1e-3  # as a share of the column's: a class that happens to be constant must not veto other values
MIN_CHANCE = 1e-15
MAX_VALUES_SHOWN = 100


def normal_curves(moments: Moments, *, pooled: bool = False) -> tuple[Floats, Floats]:
    """Means and variances, as numbers x classes. If `pooled`, the classes share a variance."""
    counts, squares = moments.counts.T, moments.squares.T
    overall = ratio((counts * moments.means.T).sum(axis=1), counts.sum(axis=1))[:, None]
    means = np.where(counts > 0, moments.means.T, overall)
    spread = ratio((squares + counts * (means - overall) ** 2).sum(axis=1), counts.sum(axis=1))[:, None]
    if pooled:
        variances = ratio(squares.sum(axis=1), counts.sum(axis=1))[:, None] * np.ones_like(means)
    else:
        variances = np.where(counts > 1, ratio(squares, counts - 1), spread)
    varying = varies(np.sqrt(spread), overall)
    return np.where(varying, means, overall), np.where(varying, np.maximum(variances, MIN_VARIANCE * spread), 1)


@dataclass(frozen=True, eq=False)
class Likelihoods(Stored, tag="likelihoods"):
    means: Floats  # numbers x classes
    variances: Floats
    tables: tuple[Floats, ...]  # for each category, log P(value | class) as values x classes
    flags: tuple[int, ...] = ()  # the numbers that are 0 or 1, which no curve fits: their means are the chances of a 1

    @classmethod
    def fit(cls, shards: Shards[Examples], alpha: float) -> "Likelihoods | None":
        if not next(shards.only([0]).each(lambda examples: examples.features.attributes)):
            return None
        moments = shards.sum(Moments.by_class)
        means, variances = normal_curves(moments)
        chances = (moments.counts * moments.means + alpha) / (moments.counts + 2 * alpha)
        means[moments.flags] = chances.T[moments.flags].clip(MIN_CHANCE, 1 - MIN_CHANCE)
        tables = tuple(np.log((table + alpha) / (table + alpha).sum(axis=0)) for table in category_counts(shards))
        return cls(means, variances, tables, flags=tuple(np.flatnonzero(moments.flags).tolist()))

    @cached_property
    def is_flag(self) -> Bools:
        return np.isin(np.arange(len(self.means)), self.flags)

    @property
    def shape(self) -> tuple[int, tuple[int, ...]]:
        return len(self.means), tuple(map(len, self.tables))

    def logarithms(self, features: Features) -> Floats:
        """Rows x classes, summed over the attributes, up to a constant in each row. A missing value says nothing."""
        logs = np.zeros((len(features), self.means.shape[1]))
        add_normal_logs(by_rows(features.numbers), by_rows(self.means), by_rows(self.variances), self.is_flag, logs)
        return sum(self._of_categories(features), logs)

    def by_attribute(self, row: Features) -> Floats:
        """One row's logarithms, as attributes x classes."""
        logs = np.zeros(self.means.shape)
        for at in range(len(logs)):
            curves = self.means[[at]], self.variances[[at]], self.is_flag[[at]]
            add_normal_logs(row.numbers[:, [at]], *curves, logs[at : at + 1])
        return np.vstack([logs, *self._of_categories(row)])

    def _of_categories(self, features: Features) -> Iterator[Floats]:
        for codes, table in zip(features.categories.T, self.tables, strict=True):
            with_missing = np.vstack([table, np.zeros(table.shape[1])])  # the code -1 reads the last row
            yield with_missing[codes]

    def describe(self, names: Names) -> dict[str, dict[str, float]]:
        def by_class(values: Array) -> dict[str, float]:
            return {name: float(f"{value:.4g}") for name, value in zip(names.classes, values, strict=False)}

        lines: dict[str, dict[str, float]] = {}
        for name, means, variances, flag in zip(names.numbers, self.means, self.variances, self.is_flag, strict=True):
            if flag:
                lines |= {f"{name} = 0": by_class(1 - means), f"{name} = 1": by_class(means)}
            else:
                lines |= {f"{name}: mean": by_class(means), f"{name}: deviation": by_class(np.sqrt(variances))}
        for name, values, table in zip(names.categories, names.values, self.tables, strict=True):
            likeliest = np.sort(np.argsort(-table.max(axis=1), kind="stable")[:MAX_VALUES_SHOWN])
            lines |= {f"{name} = {values[code]}": by_class(np.exp(table[code])) for code in likeliest}
        return lines

    def check(self) -> None:
        check_array("means", self.means, np.float64, None, None)
        check_array("variances", self.variances, np.float64, *self.means.shape)
        require_valid((self.variances > 0).all(), "variances")
        chances = self.means[self.is_flag]
        require_valid(((chances > 0) & (chances < 1)).all(), "flags")
        for table in self.tables:
            check_array("a category's likelihoods", table, np.float64, None, self.means.shape[1])
