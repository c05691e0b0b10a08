"""What Bayes learns of a table: how often each class has each category, and a normal curve for each number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, ratio
from fenlei.core.errors import require
from fenlei.core.features import Examples, Features, Names
from fenlei.core.protocols import Shards
from fenlei.core.stored import Stored, check_array
from fenlei.features.attributes import category_counts

LEAST_VARIANCE = 1e-3  # as a share of the column's: a class that happens to be constant must not veto other values


@dataclass(frozen=True, eq=False)
class Likelihoods(Stored, tag="likelihoods"):
    means: Floats  # numbers x classes
    variances: Floats
    tables: tuple[Floats, ...]  # for each category, log P(value | class) as values x classes

    @classmethod
    def fit(cls, shards: Shards[Examples], alpha: float) -> "Likelihoods | None":
        if not next(shards.only([0]).each(lambda examples: examples.features.attributes)):
            return None
        counts, sums = shards.sum(partial(_moments, centres=None))
        overall = ratio(sums.sum(axis=1), counts.sum(axis=1))[:, None]
        means = np.where(counts > 0, ratio(sums, counts), overall)
        _, squares = shards.sum(partial(_moments, centres=means))
        spread = ratio((squares + counts * (means - overall) ** 2).sum(axis=1), counts.sum(axis=1))[:, None]
        spread = np.where(spread > 0, spread, 1)
        variances = np.maximum(np.where(counts > 1, ratio(squares, counts - 1), spread), LEAST_VARIANCE * spread)
        tables = category_counts(shards)
        return cls(means, variances, tuple(np.log((table + alpha) / (table + alpha).sum(axis=0)) for table in tables))

    @property
    def shape(self) -> tuple[int, tuple[int, ...]]:
        return len(self.means), tuple(map(len, self.tables))

    def logarithms(self, features: Features) -> Iterator[Floats]:
        """Rows x classes for each attribute in turn. A missing value says nothing."""
        for numbers, means, variances in zip(features.numbers.T, self.means, self.variances, strict=True):
            distances = np.clip(numbers[:, None] - means, -1e15, 1e15) ** 2 / variances
            yield np.nan_to_num(-0.5 * (np.minimum(distances, 1e30) + np.log(2 * np.pi * variances)))
        for codes, table in zip(features.categories.T, self.tables, strict=True):
            yield np.vstack([table, np.zeros(table.shape[1])])[codes]

    def describe(self, names: Names) -> dict[str, Any]:
        def by_class(values: Array) -> dict[str, float]:
            return {name: float(f"{value:.4g}") for name, value in zip(names.classes, values, strict=False)}

        lines: dict[str, dict[str, float]] = {}
        for name, means, variances in zip(names.numbers, self.means, self.variances, strict=True):
            lines |= {f"{name}: mean": by_class(means), f"{name}: deviation": by_class(np.sqrt(variances))}
        for name, values, table in zip(names.categories, names.values, self.tables, strict=True):
            lines |= {f"{name} = {value}": by_class(np.exp(row)) for value, row in zip(values, table, strict=True)}
        return {"likelihoods": lines}

    def check(self) -> None:
        check_array("means", self.means, np.float64, None, None)
        check_array("variances", self.variances, np.float64, *self.means.shape)
        require((self.variances > 0).all(), "a variance is not positive")
        for table in self.tables:
            check_array("a category's likelihoods", table, np.float64, None, self.means.shape[1])


def _moments(examples: Examples, centres: Floats | None) -> Floats:
    """For numbers x classes: how many are known, and their sum or else their squared distances from the centres."""
    rows, classes, _ = examples.labels.coordinates()
    moments = np.zeros((2, examples.features.numbers.shape[1], examples.labels.width))
    for at, column in enumerate(examples.features.numbers.T):
        values = column[rows] if centres is None else (column[rows] - centres[at, classes]) ** 2
        for moment, weights in zip(moments, (~np.isnan(values), np.nan_to_num(values)), strict=True):
            moment[at] = np.bincount(classes, weights, examples.labels.width)
    return moments
