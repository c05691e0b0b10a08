"""The confusion matrix, and every measure that follows from it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.metrics.intervals import quotient, share_interval

Pair = tuple[str | None, str | None]


@dataclass(frozen=True, eq=False)
class Counts:
    """Each class against the rest, along the last axis. An axis before it holds resamples."""

    tp: Floats
    fp: Floats
    fn: Floats
    rows: Any
    exact: Any  # rows whose answer is wholly right
    overlap: Any  # the sum of the rows' own F1

    @property
    def support(self) -> Floats:
        return self.tp + self.fn

    @property
    def tn(self) -> Floats:
        return np.asarray(self.rows)[..., None] - self.tp - self.fp - self.fn

    def pooled(self) -> "Counts":
        tp, fp, fn = (cells.sum(axis=-1, keepdims=True) for cells in (self.tp, self.fp, self.fn))
        return Counts(tp, fp, fn, self.rows * self.tp.shape[-1], self.exact, self.overlap)

    def shares(self) -> dict[str, tuple[Floats, Floats]]:
        """The measures that are so many out of so many."""
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        return {
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "false_positive_rate": (fp, tn + fp),
            "negative_predictive_value": (tn, tn + fn),
        }

    def f_beta(self, beta: float) -> Floats:
        return quotient((1 + beta**2) * self.tp, beta**2 * self.support + self.tp + self.fp)

    def f_beta_interval(self, beta: float) -> Floats:
        """Wilson's interval on hits out of hits and errors, turned into F-beta by what an average error weighs."""
        miss = beta**2 / (1 + beta**2)
        errors, squares = miss * self.fn + (1 - miss) * self.fp, miss**2 * self.fn + (1 - miss) ** 2 * self.fp
        weight = np.where(errors > 0, quotient(squares, errors), max(miss, 1 - miss))
        share = share_interval(self.tp, self.tp + errors / weight)
        return share / (share + weight[..., None] * (1 - share))

    def by_class(self, beta: float) -> dict[str, Floats]:
        ratios = {name: quotient(*share) for name, share in self.shares().items()}
        return ratios | {name: self.f_beta(weight) for name, weight in f_scores(beta).items()}

    def overall(self, beta: float, multilabel: bool) -> dict[str, Floats]:
        """An average leaves out the classes for which its measure is undefined."""
        measures = {"accuracy": quotient(self.exact, self.rows)}
        pooled, support = self.pooled().by_class(beta), self.support
        present = support + self.fp > 0
        for name, values in self.by_class(beta).items():
            defined = ~np.isnan(values)
            values = np.where(defined, values, 0)
            measures[f"micro_{name}"] = pooled[name][..., 0]
            for kind, weights in ("macro", defined & present), ("weighted", defined * support):
                measures[f"{kind}_{name}"] = quotient((values * weights).sum(axis=-1), weights.sum(axis=-1))
        if multilabel:
            return measures | {"exact_match": measures["accuracy"], "document_f1": quotient(self.overlap, self.rows)}
        return measures | {"balanced_accuracy": measures["macro_recall"]} | self._agreement()

    def _agreement(self) -> dict[str, Floats]:
        """Giving no answer counts as one more class, which is never true."""
        rows, support, answered = np.asarray(self.rows, float), self.support * 1.0, (self.tp + self.fp) * 1.0
        chance = (support * answered).sum(axis=-1)
        excess = self.exact * rows - chance
        answers_vary = rows**2 - (answered**2).sum(axis=-1) - (rows - answered.sum(axis=-1)) ** 2
        truths_vary = rows**2 - (support**2).sum(axis=-1)
        return {
            "mcc": quotient(excess, np.sqrt(np.maximum(answers_vary * truths_vary, 0))),
            "kappa": quotient(excess, rows**2 - chance),
        }


def f_scores(beta: float) -> dict[str, float]:
    return {"f1": 1.0} | ({"f_beta": beta} if beta != 1 else {})


@dataclass(frozen=True)
class Confusion:
    """Only the cells that are not empty. Batches add with `+`.

    A cell is a truth and an answer, which is None if there was none. With several labels a row, each label is
    a hit (c, c), a miss (c, None) or a false alarm (None, c).
    """

    cells: Counter[Pair]
    alone: Counter[str | None]  # rows that have this label and no other
    rows: int
    exact: int
    overlap: float

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    @property
    def names(self) -> list[str]:
        return sorted({name for pair in self.cells for name in pair if name is not None})

    def counts(self) -> Counts:
        numbering = {name: code for code, name in enumerate([*self.names, None])}
        hits, truths, answers = np.zeros((3, len(numbering)), np.int64)
        for (truth, answer), size in self.cells.items():
            truths[numbering[truth]] += size
            answers[numbering[answer]] += size
            hits[numbering[truth]] += size * (truth == answer)
        return Counts(hits[:-1], (answers - hits)[:-1], (truths - hits)[:-1], self.rows, self.exact, self.overlap)

    def matrix(self, rename: Callable[[str], str] = str) -> dict[str, dict[str, int]]:
        """For each true class, its rows by answer. The key "" stands for no answer."""
        merged: Counter[tuple[str, ...]] = Counter()
        for pair, size in self.cells.items():
            merged[tuple(rename(name) if name else "" for name in pair)] += size
        matrix: dict[str, dict[str, int]] = {}
        for (truth, answer), size in sorted(merged.items()):
            matrix.setdefault(truth, {})[answer] = size
        return matrix
