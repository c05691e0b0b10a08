"""The confusion matrix, and every measure that follows from it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.metrics.additive import Additive
from fenlei.metrics.intervals import quotient, sampled_share_interval, share_interval

Pair = tuple[str | None, str | None]
Matrix = dict[str, dict[str, int]]  # for each true class, its rows by answer; the answer "" is none


@dataclass(frozen=True, eq=False)
class Counts:
    """Each class against the rest, along the last axis. An axis before it holds resamples."""

    tp: Floats
    fp: Floats
    fn: Floats
    rows: Any
    exact: Any  # rows whose answer is wholly right
    row_f1: Any  # the sum of the rows' own F1

    @property
    def support(self) -> Floats:
        return self.tp + self.fn

    @property
    def tn(self) -> Floats:
        return np.asarray(self.rows)[..., None] - self.tp - self.fp - self.fn

    def pooled(self) -> "Counts":
        tp, fp, fn = (cells.sum(axis=-1, keepdims=True) for cells in (self.tp, self.fp, self.fn))
        return replace(self, tp=tp, fp=fp, fn=fn, rows=self.rows * self.tp.shape[-1])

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
        errors = miss * self.fn + (1 - miss) * self.fp
        squares = miss**2 * self.fn + (1 - miss) ** 2 * self.fp
        weight = np.where(errors > 0, quotient(squares, errors), max(miss, 1 - miss))
        share = share_interval(self.tp, self.tp + errors / weight)
        return share / (share + weight[..., None] * (1 - share))

    def intervals(self, beta: float, squares: "Counts | None" = None) -> dict[str, Floats]:
        """Of the measures in `by_class`. With sampling weights, `squares` holds the counts of their squares."""
        if squares is None:
            bounds = {name: share_interval(*share) for name, share in self.shares().items()}
            return bounds | {name: self.f_beta_interval(weight) for name, weight in f_scores(beta).items()}
        bounds = {name: sampled_share_interval(share, squares.shares()[name]) for name, share in self.shares().items()}
        for name, weight in f_scores(beta).items():
            miss = weight**2 / (1 + weight**2)
            trials = self.tp + miss * self.fn + (1 - miss) * self.fp
            squared_trials = squares.tp + miss**2 * squares.fn + (1 - miss) ** 2 * squares.fp
            bounds[name] = sampled_share_interval((self.tp, trials), (squares.tp, squared_trials))
        return bounds

    def by_class(self, beta: float) -> dict[str, Floats]:
        ratios = {name: quotient(*share) for name, share in self.shares().items()}
        return ratios | {name: self.f_beta(weight) for name, weight in f_scores(beta).items()}

    def averages(self, beta: float) -> dict[str, Floats]:
        """Accuracy and the averages. An average leaves out the classes for which its measure is undefined."""
        measures = {"accuracy": quotient(self.exact, self.rows)}
        pooled, support = self.pooled().by_class(beta), self.support
        present = support + self.fp > 0
        for name, values in self.by_class(beta).items():
            defined = ~np.isnan(values)
            values = np.where(defined, values, 0)
            measures[f"micro_{name}"] = pooled[name][..., 0]
            class_weights = {"macro": np.where(defined & present, 1, 0), "weighted": np.where(defined, support, 0)}
            for kind, weights in class_weights.items():
                measures[f"{kind}_{name}"] = quotient((values * weights).sum(axis=-1), weights.sum(axis=-1))
        return measures

    def agreement(self) -> dict[str, Floats]:
        """MCC and kappa. Giving no answer counts as one more class, which is never true."""
        rows, support, answered = (np.asarray(cells, float) for cells in (self.rows, self.support, self.tp + self.fp))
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


@dataclass(frozen=True, eq=False)
class Confusion(Additive):
    """Only the cells that are not empty.

    A cell is a truth and an answer, which is None if there was none. In multi-label data, each label is
    a hit (c, c), a miss (c, None) or a false alarm (None, c).
    """

    cells: Counter[Pair]
    alone: Counter[str | None]  # rows that have this label and no other
    rows: float  # all these counts are whole unless the rows have sampling weights
    exact: float
    row_f1: float

    @property
    def names(self) -> list[str]:
        return sorted({name for pair in self.cells for name in pair if name is not None})

    def counts(self) -> Counts:
        numbering = {name: code for code, name in enumerate([*self.names, None])}
        hits, truths, answers = np.zeros((3, len(numbering)), type(self.rows))
        for (truth, answer), size in self.cells.items():
            truths[numbering[truth]] += size
            answers[numbering[answer]] += size
            if truth == answer:
                hits[numbering[truth]] += size
        tp, fp, fn = hits[:-1], (answers - hits)[:-1], (truths - hits)[:-1]
        return Counts(tp=tp, fp=fp, fn=fn, rows=self.rows, exact=self.exact, row_f1=self.row_f1)

    def matrix(self, rename: Callable[[str], str] = str) -> Matrix:
        merged: Counter[tuple[str, ...]] = Counter()
        for pair, size in self.cells.items():
            merged[tuple(rename(name) if name else "" for name in pair)] += size
        matrix: Matrix = {}
        for (truth, answer), size in sorted(merged.items()):
            matrix.setdefault(truth, {})[answer] = size
        return matrix
