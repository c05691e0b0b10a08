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
from fenlei.features.scaling import tame, varies

LEAST_VARIANCE = 1e-3  # as a share of the column's: a class that happens to be constant must not veto other values
FURTHEST_BEHIND = 1000  # in log-likelihood: one wild value must not round the other columns away
MOST_VALUES_SHOWN = 100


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
        variances = np.maximum(np.where(counts > 1, ratio(squares, counts - 1), spread), LEAST_VARIANCE * spread)
        varying = varies(np.sqrt(spread), overall)
        means, variances = np.where(varying, means, overall), np.where(varying, variances, 1)
        tables = category_counts(shards)
        return cls(means, variances, tuple(np.log((table + alpha) / (table + alpha).sum(axis=0)) for table in tables))

    @property
    def shape(self) -> tuple[int, tuple[int, ...]]:
        return len(self.means), tuple(map(len, self.tables))

    def logarithms(self, features: Features) -> Iterator[Floats]:
        """Rows x classes for each attribute in turn, up to a constant in each row. A missing value says nothing."""
        for numbers, means, variances in zip(tame(features.numbers).T, self.means, self.variances, strict=True):
            logs = -0.5 * ((numbers[:, None] - means) ** 2 / variances + np.log(variances))
            yield np.nan_to_num(np.maximum(logs - logs.max(axis=1, keepdims=True), -FURTHEST_BEHIND))
        for codes, table in zip(features.categories.T, self.tables, strict=True):
            yield table[codes] * (codes >= 0)[:, None] if len(table) else np.zeros((len(codes), table.shape[1]))

    def describe(self, names: Names) -> dict[str, Any]:
        def by_class(values: Array) -> dict[str, float]:
            return {name: float(f"{value:.4g}") for name, value in zip(names.classes, values, strict=False)}

        lines: dict[str, dict[str, float]] = {}
        for name, means, variances in zip(names.numbers, self.means, self.variances, strict=True):
            lines |= {f"{name}: mean": by_class(means), f"{name}: deviation": by_class(np.sqrt(variances))}
        for name, values, table in zip(names.categories, names.values, self.tables, strict=True):
            likeliest = np.sort(np.argsort(-table.max(axis=1), kind="stable")[:MOST_VALUES_SHOWN])
            lines |= {f"{name} = {values[code]}": by_class(np.exp(table[code])) for code in likeliest}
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
    for at, column in enumerate(tame(examples.features.numbers).T):
        values = column[rows] if centres is None else (column[rows] - centres[at, classes]) ** 2
        for moment, weights in zip(moments, (~np.isnan(values), np.nan_to_num(values)), strict=True):
            moment[at] = np.bincount(classes, weights, examples.labels.width)
    return moments
