"""All that differs between evaluating flat classes and hierarchical ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from fenlei.core.arrays import Bools
from fenlei.core.features import MANY_CLASSES
from fenlei.core.predictions import Predictions
from fenlei.evaluation.hierarchical import (
    HierarchicalMetrics,
    LevelSums,
    level_sums,
    with_ancestors,
    with_parents_as_right,
)
from fenlei.metrics.confusion import Confusion
from fenlei.metrics.labels import label_comparisons, label_metrics
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.ranks import DEPTH
from fenlei.metrics.significance import PairComparison
from fenlei.taxonomy.taxonomy import Taxonomy

MANY_CANDIDATES = 200


class ClassStructure:
    """Flat classes: an answer is right or wrong."""

    needs_calibration = False  # whether the answers themselves rest on probabilities
    min_candidates = DEPTH
    max_curve_classes = MANY_CLASSES

    def __init__(self, taxonomy: Taxonomy | None = None) -> None:
        self.taxonomy = taxonomy

    def candidates_needed(self, classes: int, positive: str | None) -> int:
        if classes <= MANY_CLASSES:
            return classes
        return MANY_CANDIDATES if positive else self.min_candidates

    def curve_classes(self, classes: Sequence[str], positive: str | None) -> list[int]:
        """The classes whose probabilities are kept."""
        if positive is not None:
            return [classes.index(positive)]
        return list(range(len(classes))) if len(classes) <= self.max_curve_classes else []

    def path(self, label: str) -> tuple[str, ...]:
        """The answers that are no mistake for this true class."""
        return (label,)

    def class_names(self, labels: Iterable[str]) -> dict[str, str]:
        """The scheme's names of these classes and their ancestors."""
        if self.taxonomy is None:
            return {}
        nodes = sorted({node for label in labels for node in self.path(label)})
        return {node: name for node in nodes if (name := self.taxonomy.name(node)) and name != node}

    def with_ancestors(self, outcomes: Outcomes) -> Outcomes:
        return outcomes

    def for_mistakes(self, outcomes: Outcomes) -> Outcomes:
        """The outcomes whose missed and false labels are the mistakes to show."""
        return outcomes

    def check_answers(self, outcomes: Outcomes, predictions: Predictions) -> tuple[Bools, LevelSums]:
        """Which of the answers, row after row, are right; and the sums for `metrics`."""
        return outcomes.sides.answers.shared, LevelSums()

    def metrics(self, sums: LevelSums, confusion: Confusion, sample: Outcomes) -> HierarchicalMetrics | None:
        return None

    def main_measure(self, outcomes: Outcomes) -> str:
        """What methods are ranked by."""
        return outcomes.main_measure

    def f1_interval(self, outcomes: Outcomes) -> tuple[float, float] | None:
        """Of hierarchical F1, from every row."""
        return None

    def comparisons(self, by_name: Mapping[str, Outcomes]) -> list[PairComparison]:
        """`by_name` has the best method first."""
        return label_comparisons(by_name, best=next(iter(by_name)))


class HierarchicalClasses(ClassStructure):
    """An answer above the true class is a hit too. Hierarchical F1 is the micro-F1 of labels with their ancestors."""

    needs_calibration = True
    min_candidates = MANY_CANDIDATES
    max_curve_classes = 0

    def __init__(self, taxonomy: Taxonomy) -> None:
        super().__init__(taxonomy)
        self._path_of = cache(taxonomy.path)

    def path(self, label: str) -> tuple[str, ...]:
        return self._path_of(label)

    def with_ancestors(self, outcomes: Outcomes) -> Outcomes:
        return with_ancestors(outcomes, self._path_of)

    def for_mistakes(self, outcomes: Outcomes) -> Outcomes:
        """Among several labels, a right parent must not be paired with another label that was missed."""
        return with_parents_as_right(outcomes, self._path_of) if outcomes.multilabel else outcomes

    def check_answers(self, outcomes: Outcomes, predictions: Predictions) -> tuple[Bools, LevelSums]:
        on_path, sums = level_sums(outcomes, predictions, self._path_of)
        return on_path[predictions.chosen], sums

    def metrics(self, sums: LevelSums, confusion: Confusion, sample: Outcomes) -> HierarchicalMetrics:
        true_classes = {truth for truth, _ in confusion.cells if truth is not None}
        return sums.metrics(
            listed=true_classes | {self.path(label)[0] for label in true_classes},
            top_level_confusion=sample.matrix(confusion, lambda label: self.path(label)[0]),
        )

    def main_measure(self, outcomes: Outcomes) -> str:
        return "hierarchical_f1"

    def f1_interval(self, outcomes: Outcomes) -> tuple[float, float] | None:
        nodes = self.with_ancestors(outcomes)
        return label_metrics(nodes.confusion(), nodes).measures["micro_f1"].interval

    def comparisons(self, by_name: Mapping[str, Outcomes]) -> list[PairComparison]:
        tests = super().comparisons({name: self.with_ancestors(outcomes) for name, outcomes in by_name.items()})
        return [replace(test, measure="hierarchical_f1", others={}) for test in tests]


def structure_of(taxonomy: Taxonomy | None) -> ClassStructure:
    return HierarchicalClasses(taxonomy) if taxonomy and taxonomy.is_tree else ClassStructure(taxonomy)
