"""Whether a table's default is the tree that can be read, or a forest."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.features import Scores
from fenlei.core.messages import Message
from fenlei.core.notes.training import ERRORS, ERRORS_BY_COST, FOREST_KEPT, TREE_KEPT
from fenlei.corpus.corpus import Corpus
from fenlei.decision.validation import ValidationSet
from fenlei.training.plan import TrainingPlan
from fenlei.training.sampling import representative_sample
from fenlei.training.tuning import TuningResult, tune

MIN_ERRORS_SAVED = 3
MIN_SHARE_SAVED = 0.02  # of the tree's errors: in a large table even a trifle is more than chance


@dataclass(frozen=True)
class Choice:
    """Errors on the same validation rows. A multi-label row has one for each label that is missed or added."""

    rows: int
    tree_errors: int
    forest_errors: int
    forest_wins: bool
    by_cost: bool = False  # whether each error counts as its cost

    @classmethod
    def between(
        cls, tree: ValidationSet, forest: ValidationSet, *, multilabel: bool, costs: Floats | None = None
    ) -> "Choice":
        """Of the same rows. The tree stays if it is within one standard error of the forest (Breiman et al. 1984)."""
        if multilabel:
            tree_errors, forest_errors = _label_errors(tree), _label_errors(forest)
        else:
            tree_errors, forest_errors = _row_errors(tree, costs), _row_errors(forest, costs)
        saved = tree_errors - forest_errors
        standard_error = np.sqrt((saved**2).sum())
        needed = max(standard_error, MIN_ERRORS_SAVED, MIN_SHARE_SAVED * tree_errors.sum())
        return cls(
            rows=len(saved),
            tree_errors=round(tree_errors.sum()),
            forest_errors=round(forest_errors.sum()),
            forest_wins=bool(saved.sum() >= needed),
            by_cost=costs is not None,
        )

    def note(self) -> Message:
        errors = ERRORS_BY_COST if self.by_cost else ERRORS
        outcome = FOREST_KEPT if self.forest_wins else TREE_KEPT
        return outcome(errors=errors(rows=self.rows, forest=self.forest_errors, tree=self.tree_errors))


def tune_and_choose(corpus: Corpus, plan: TrainingPlan) -> tuple[TuningResult, list[Message]]:
    """The plan's result or its challenger's, and a note that says why."""
    tree = tune(corpus, plan)
    if plan.challenger is None or tree.validation is None:
        return tree, []
    forest = tune(corpus, plan.challenger)
    if forest.validation is None:
        return tree, []
    rows, in_tree, in_forest = np.intersect1d(tree.validation.rows, forest.validation.rows, return_indices=True)
    sample = representative_sample(corpus, rows)
    choice = Choice.between(
        tree.validation.take(in_tree[sample]),
        forest.validation.take(in_forest[sample]),
        multilabel=plan.task.multilabel,
        costs=_costs(corpus, plan),
    )
    return forest if choice.forest_wins else tree, [choice.note()]


def _costs(corpus: Corpus, plan: TrainingPlan) -> Floats | None:
    """Of missing each class. A tree that never names a rare class makes few errors, but no cost could mend it."""
    goal, task, labels = plan.goal, plan.task, corpus.labels.matrix
    if not goal.weighs_errors or task.multilabel or task.paths:
        return None
    costs = np.ones(labels.width)
    if goal.costs is not None:
        costs[: task.classes] = goal.costs
    else:  # to F-beta, a miss is beta squared times as bad as a false alarm
        commonest = labels.take(np.flatnonzero(plan.rows)).column_sums().argmax()
        costs[np.arange(labels.width) != commonest] = goal.beta**2
    return costs


def _row_errors(validation: ValidationSet, costs: Floats | None) -> Floats:
    scores, truth = validation.scores, validation.labels.first()
    costs = np.ones(validation.labels.width) if costs is None else costs
    worth = scores.values + np.log(costs[_classes(scores)])
    answers = scores.classes_at(worth.argmax(axis=1, keepdims=True))[:, 0]
    return np.where(answers == truth, 0, costs[truth])


def _label_errors(validation: ValidationSet) -> Floats:
    scores, labels = validation.scores, validation.labels
    chosen = scores.values > np.log(0.5)
    right = chosen & labels.holds(_classes(scores))
    return np.asarray(chosen.sum(axis=1) + labels.lengths - 2 * right.sum(axis=1), float)


def _classes(scores: Scores) -> Ints:
    """The class of each score."""
    return scores.classes_at(np.broadcast_to(np.arange(scores.values.shape[1]), scores.values.shape))
