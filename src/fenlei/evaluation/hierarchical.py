"""Measures for classes that form a tree, where a near miss is better than a wild one."""

from collections import Counter
from collections.abc import Callable, Collection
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
class Branch:
    """A class with all that lies under it. Each of its rows is found, stopped above it, or missed."""

    rows: int
    found: int  # the answer is the class, or lies under it
    stopped_above: int  # the answer is a class above it
    missed: int
    precision: float | None  # of the answers on the branch


@dataclass(frozen=True, kw_only=True)
class AnswerKinds:
    exact: int
    above: int  # right, but higher than the true class
    wrong: int


@dataclass(frozen=True, kw_only=True)
class HierarchicalMetrics:
    hierarchical_precision: float | None
    hierarchical_recall: float | None
    hierarchical_f1: float | None
    mean_depth: float | None
    mean_true_depth: float | None
    levels: list[Level]
    answers: AnswerKinds | None = optional_key()
    branches: dict[str, Branch] = field(default_factory=dict)  # of the true classes and the top level
    top_level_confusion: Matrix | None = optional_key()


@dataclass(frozen=True, eq=False, kw_only=True)
class LevelSums(Additive):
    true_nodes: int = 0  # labels and their ancestors
    answered_nodes: int = 0
    shared_nodes: int = 0
    answers: int = 0
    exact_answers: int = 0
    right_answers: int = 0  # on the way to a true class
    answer_depths: int = 0
    truths: int = 0
    truth_depths: int = 0
    rows_by_level: Counter[int] = field(default_factory=Counter)
    right_by_level: Counter[int] = field(default_factory=Counter)
    rows_by_node: Counter[str] = field(default_factory=Counter)
    answered_by_node: Counter[str] = field(default_factory=Counter)
    found_by_node: Counter[str] = field(default_factory=Counter)
    stopped_by_node: Counter[str] = field(default_factory=Counter)

    def metrics(self, listed: Collection[str], top_level_confusion: Matrix | None) -> HierarchicalMetrics:
        rows, right = self.rows_by_level, self.right_by_level
        levels = takewhile(lambda level: rows[level], count(1))
        return HierarchicalMetrics(
            hierarchical_precision=ratio(self.shared_nodes, self.answered_nodes),
            hierarchical_recall=ratio(self.shared_nodes, self.true_nodes),
            hierarchical_f1=ratio(2 * self.shared_nodes, self.true_nodes + self.answered_nodes),
            mean_depth=ratio(self.answer_depths, self.answers),
            mean_true_depth=ratio(self.truth_depths, self.truths),
            levels=[Level(level, rows[level], share_estimate(right[level], rows[level])) for level in levels],
            answers=AnswerKinds(
                exact=self.exact_answers,
                above=self.right_answers - self.exact_answers,
                wrong=self.answers - self.right_answers,
            ),
            branches={node: self._branch(node) for node in sorted(listed)},
            top_level_confusion=top_level_confusion,
        )

    def _branch(self, node: str) -> Branch:
        rows, found, stopped = self.rows_by_node[node], self.found_by_node[node], self.stopped_by_node[node]
        precision = ratio(found, self.answered_by_node[node])
        return Branch(rows=rows, found=found, stopped_above=stopped, missed=rows - found - stopped, precision=precision)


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


def with_parents_as_right(outcomes: Outcomes, path_of: PathOf) -> Outcomes:
    """With each answer that lies above some of its row's true classes replaced by those."""
    names = outcomes.names

    def answers_of(row: int) -> list[int]:
        truths, codes = outcomes.truths.row(row)[0].tolist(), []
        for answer in outcomes.answers.row(row)[0].tolist():
            codes += [truth for truth in truths if names[answer] in path_of(names[truth])] or [answer]
        return list(dict.fromkeys(codes))

    answers = Sparse.from_lists(list(map(answers_of, range(len(outcomes)))), len(names))
    return outcomes.of(names, outcomes.truths, answers)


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
        exact_answers=int(outcomes.sides.answers.shared.sum()),
        right_answers=int((on_path & predictions.chosen).sum()),
        answer_depths=int(depths[outcomes.answers.indices].sum()),
        truths=int(outcomes.truths.lengths.sum()),
        truth_depths=int(depths[outcomes.truths.indices].sum()),
        rows_by_level=rows_by_level,
        right_by_level=right_by_level,
        rows_by_node=_by_name(nodes, true_nodes.labels),
        answered_by_node=_by_name(nodes, nodes.answers.indices),
        found_by_node=_by_name(nodes, true_nodes.labels[true_nodes.shared]),
        stopped_by_node=_by_name(nodes, _stopped_above(outcomes, nodes, path_of)),
    )


def _by_name(nodes: Outcomes, codes: Ints) -> Counter[str]:
    distinct, counts = np.unique(codes, return_counts=True)
    return Counter({nodes.names[code]: count for code, count in zip(distinct.tolist(), counts.tolist(), strict=True)})


def _stopped_above(outcomes: Outcomes, nodes: Outcomes, path_of: PathOf) -> Ints:
    """Each true node that no answer of its row reaches, but that lies under one."""
    truths, answers, width = nodes.sides.truths, outcomes.sides.answers, len(nodes.names)
    rows, unreached = truths.rows[~truths.shared], truths.labels[~truths.shared]
    distinct, places = np.unique(unreached, return_inverse=True)
    numbering = {name: code for code, name in enumerate(nodes.names)}
    paths = label_matrix([path_of(nodes.names[code]) for code in distinct.tolist()], numbering)
    entries, ancestors, _ = paths.take(places).coordinates()
    answered = np.isin(rows[entries] * width + ancestors, answers.rows * width + answers.labels)
    return unreached[np.unique(entries[answered])]


def _depths(nodes: Outcomes, ranked: Ints, path_of: PathOf) -> Ints:
    """Of each class that is a candidate or true. The last is for a missing candidate."""
    depths = np.zeros(len(nodes.names) + 1, int)
    for code in np.unique(np.concatenate([ranked[ranked >= 0], nodes.truths.indices])).tolist():
        depths[code] = len(path_of(nodes.names[code]))
    return depths
