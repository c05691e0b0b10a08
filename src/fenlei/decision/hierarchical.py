"""Classes that form a tree, with one path a row or several."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.features import Scores
from fenlei.core.options import check_confidence
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.core.stored import require_valid
from fenlei.decision.hierarchy import Hierarchy
from fenlei.decision.multilabel import MultilabelDecision, is_sure, weakest_confidence
from fenlei.decision.precision import is_safe
from fenlei.decision.rule import Choice, Decision, Ranking
from fenlei.decision.single_label import SingleLabelDecision
from fenlei.decision.thresholds import EVEN, NEVER
from fenlei.decision.validation import Candidates, Cuts, ValidationScore, ValidationSet
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import product

SUMMED_CLASSES = 256  # of each row, whose probabilities are passed up the tree
WITHIN_REACH = 32  # of each row's best classes: a row whose own is not among them does not calibrate
SPARE_CANDIDATES = 12  # classes to look at for each candidate, as relatives are passed over
TRIED_CUTS = 1 - np.geomspace(0.5, 0.001, 80)


@dataclass(frozen=True, eq=False, kw_only=True)
class HierarchicalDecision(Decision):
    """The answer is the deepest node that reaches its cut. `classes` are the tree's nodes."""

    tree: Hierarchy
    several_paths: bool = False
    may_be_empty: bool = False
    full_candidates: bool = False  # a model of format 1 offers nodes, as it did when it was saved
    label_paths: Sparse | None = field(default=None, repr=False)  # while it learns: the corpus's labels x nodes

    shares_one_cut = True

    @property
    def multilabel(self) -> bool:
        return self.several_paths

    @property
    def scored_classes(self) -> tuple[str, ...]:
        return self.classes[: self.tree.scored]

    @property
    def hierarchy(self) -> Hierarchy:
        return self.tree

    def rank(self, scores: Scores, count: int) -> Ranking:
        classes, probabilities = super().rank(scores, max(count, SUMMED_CLASSES))
        return Ranking(*self.tree.likeliest_nodes(classes, probabilities, count))

    def choose(self, ranking: Ranking) -> Choice:
        """A row that is not sure gets its best top-level class."""
        nodes, probabilities = ranking
        passing = self._passing(ranking) & self.tree.answerable[nodes]
        chosen = (self.tree.each_deepest if self.several_paths else self.tree.deepest)(nodes, passing)
        sure = is_sure(chosen, probabilities, self.may_be_empty)
        chosen[np.arange(len(nodes)), np.argmax(self.tree.depths[nodes] == 1, axis=1)] |= ~sure
        return Choice(chosen, sure, weakest_confidence(chosen, probabilities))

    def class_to_explain(self, scores: Scores, answer: int) -> int:
        """A branch is explained by the likeliest class on it."""
        ranked = scores.classes_at(np.argsort(-scores.values, axis=1))[0]
        on_branch = np.isin(ranked, self.tree.subtrees.row(answer)[0])
        return int(ranked[np.argmax(on_branch)])

    def flat(self) -> Decision:
        if self.several_paths:
            rule = MultilabelDecision(self.scored_classes, self.calibration, may_be_empty=self.may_be_empty)
            return rule.with_one_cut(EVEN)
        return SingleLabelDecision(self.scored_classes, self.calibration)

    def requiring(self, confidence: float) -> Self:
        check_confidence(confidence)
        return self.with_one_cut(confidence)

    def describe(self) -> Cuts:
        assert self.cuts is not None
        return Cuts(confidence=float(self.cuts[0])) if np.ptp(self.cuts) == 0 else super().describe()

    def right_answers(self, labels: Sparse) -> Sparse:
        """An answer is right if it lies on a true label's path."""
        assert self.label_paths is not None
        return product(labels, self.label_paths)

    def calibrated(self, validation: ValidationSet) -> Self:
        # A number that the fold never saw scores last, which would flatten every probability. `reach` counts those.
        columns, _ = best(validation.scores.values, WITHIN_REACH)
        found = np.flatnonzero(validation.labels.holds(validation.scores.classes_at(columns)).any(axis=1))
        calibrated = super().calibrated(validation.take(found) if len(found) else validation)
        tree = self.tree.fitted(calibrated.candidates(validation))
        first, probabilities = Decision.rank(calibrated, validation.scores, 1)
        exact_reach = (validation.labels.holds(first).sum() + 1) / (probabilities.sum() + 1)
        return replace(calibrated, tree=replace(tree, exact_reach=min(float(exact_reach), 1.0)))

    def at_precision(self, candidates: Candidates, target: float) -> Self:
        """A higher cut makes answers shallower before it makes them fewer, so each cut is tried in full."""
        assert self.cuts is not None
        ranking = Ranking(candidates.classes, candidates.probabilities)
        for cut in TRIED_CUTS[self.cuts[0] <= TRIED_CUTS]:
            rule = self.with_one_cut(cut)
            chosen, sure, _ = rule.choose(ranking)
            if is_safe((chosen & candidates.right)[sure].sum(), chosen[sure].sum(), target):
                return rule
        return self.with_one_cut(NEVER)

    def never_found(self, predictions: Predictions, labels: Sparse) -> Bools:
        """An answer may rightly stop above a class."""
        return np.zeros(len(self.classes), bool)

    def _score(self, predictions: Predictions, right: Bools, labels: Sparse) -> ValidationScore:
        depths = self.tree.depths[predictions.ranked[predictions.chosen]]
        answers = max(len(depths), 1)
        return ValidationScore(
            len(labels), on_path=float(right.sum() / answers), mean_depth=float(depths.sum() / answers)
        )

    def _candidates_first(self, ranking: Ranking, chosen: Bools, *, scores: Scores, top: int) -> tuple[Ranking, Bools]:
        """The full classes come before the nodes, among which the answer is chosen."""
        if not self.full_candidates:
            return self._nodes_first(ranking, chosen, top)
        count = min(top, len(self.classes))
        classes, probabilities = self.tree.full_classes(*super().rank(scores, SPARE_CANDIDATES * count), count)
        both = Ranking(np.hstack([classes, ranking.classes]), np.hstack([probabilities, ranking.probabilities]))
        return both, np.hstack([np.zeros(classes.shape, bool), chosen])

    def _nodes_first(self, ranking: Ranking, chosen: Bools, top: int) -> tuple[Ranking, Bools]:
        order = self.tree.offering_order(ranking.classes, chosen)
        order[:, :top].sort(axis=1)  # those that are shown stand likeliest first
        nodes, probabilities, chosen = (np.take_along_axis(array, order, axis=1) for array in (*ranking, chosen))
        return Ranking(nodes, probabilities), chosen

    def state(self) -> dict[str, Any]:
        state = super().state()
        del state["several_paths"], state["label_paths"]
        return state

    def check(self) -> None:
        super().check()
        require_valid(len(self.tree.paths) == len(self.classes) and self.cuts is not None, "tree")
