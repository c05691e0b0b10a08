"""Measures for classes that form a tree, where a near miss is better than a wild one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, takewhile

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.estimates import Estimate
from fenlei.core.json_values import optional_key
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.metrics.additive import Additive
from fenlei.metrics.confusion import Matrix
from fenlei.metrics.intervals import ratio, share_estimate
from fenlei.metrics.outcomes import MultiLabelOutcomes, Outcomes, label_matrix

PathOf = Callable[[str], tuple[str, ...]]  # from the top level down to a label


@dataclass(frozen=True)
class Level:
    """The accuracy of a level's likeliest class, over the rows whose true class lies that deep."""

    level: int
    rows: int
    accuracy: Estimate


@dataclass(frozen=True, kw_only=True)
class HierarchicalMetrics:
    hierarchical_precision: float | None
    hierarchical_recall: float | None
    hierarchical_f1: float | None
    mean_depth: float | None
    mean_true_depth: float | None
    levels: list[Level]
    top_level_confusion: Matrix | None = optional_key()


@dataclass(frozen=True, eq=False, kw_only=True)
class LevelSums(Additive):
    true_nodes: int = 0  # labels and their ancestors
    answered_nodes: int = 0
    shared_nodes: int = 0
    answers: int = 0
    answer_depths: int = 0
    truths: int = 0
    truth_depths: int = 0
    rows_by_level: Counter[int] = field(default_factory=Counter)
    right_by_level: Counter[int] = field(default_factory=Counter)

    def metrics(self, top_level_confusion: Matrix | None) -> HierarchicalMetrics:
        rows, right = self.rows_by_level, self.right_by_level
        levels = takewhile(lambda level: rows[level], count(1))
        return HierarchicalMetrics(
            hierarchical_precision=ratio(self.shared_nodes, self.answered_nodes),
            hierarchical_recall=ratio(self.shared_nodes, self.true_nodes),
            hierarchical_f1=ratio(2 * self.shared_nodes, self.true_nodes + self.answered_nodes),
            mean_depth=ratio(self.answer_depths, self.answers),
            mean_true_depth=ratio(self.truth_depths, self.truths),
            levels=[Level(level, rows[level], share_estimate(right[level], rows[level])) for level in levels],
            top_level_confusion=top_level_confusion,
        )


def with_ancestors(outcomes: Outcomes, path_of: PathOf) -> Outcomes:
    numbering = {name: code for code, name in enumerate(outcomes.names)}
    used = np.union1d(outcomes.truths.indices, outcomes.answers.indices)
    ancestors = label_matrix([path_of(outcomes.names[code]) for code in used.tolist()], numbering)
    width = len(numbering)

    def widened(side: Sparse) -> Sparse:
        rows, labels, _ = side.coordinates()
        entries, nodes, _ = ancestors.take(np.searchsorted(used, labels)).coordinates()
        rows, nodes = np.divmod(np.unique(rows[entries] * width + nodes), width)
        return Sparse.from_lengths(np.bincount(rows, minlength=len(side)), nodes, width=width)

    return MultiLabelOutcomes.of(list(numbering), widened(outcomes.truths), widened(outcomes.answers))


def level_sums(outcomes: Outcomes, predictions: Predictions, path_of: PathOf) -> tuple[Bools, LevelSums]:
    """Also which candidates lie on the way to a true class."""
    nodes, ranked = with_ancestors(outcomes, path_of), predictions.ranked
    on_path, true_nodes = nodes.truths.holds(ranked), nodes.sides.truths
    depths = _depths(nodes, ranked, path_of)
    true_depths, ranked_depths = depths[true_nodes.labels], depths[ranked]
    rows_by_level: Counter[int] = Counter()
    right_by_level: Counter[int] = Counter()
    for level in range(1, true_depths.max(initial=0) + 1):
        at_level = ranked_depths == level
        likeliest = np.where(at_level, predictions.probabilities, -1).argmax(axis=1)
        rows_by_level[level] = int(np.count_nonzero(np.bincount(true_nodes.rows[true_depths == level])))
        right_by_level[level] = int((on_path & at_level)[np.arange(len(nodes)), likeliest].sum())
    return on_path, LevelSums(
        true_nodes=int(nodes.truths.lengths.sum()),
        answered_nodes=int(nodes.answers.lengths.sum()),
        shared_nodes=int(true_nodes.shared.sum()),
        answers=int(outcomes.answers.lengths.sum()),
        answer_depths=int(depths[outcomes.answers.indices].sum()),
        truths=int(outcomes.truths.lengths.sum()),
        truth_depths=int(depths[outcomes.truths.indices].sum()),
        rows_by_level=rows_by_level,
        right_by_level=right_by_level,
    )


def _depths(nodes: Outcomes, ranked: Ints, path_of: PathOf) -> Ints:
    """Of each class that is a candidate or true. The last is for a missing candidate."""
    depths = np.zeros(len(nodes.names) + 1, int)
    for code in np.unique(np.concatenate([ranked[ranked >= 0], nodes.truths.indices])).tolist():
        depths[code] = len(path_of(nodes.names[code]))
    return depths
