"""Whether a table's default is the tree that can be read, or a forest."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.corpus.corpus import Corpus
from fenlei.decision.validation import ValidationSet
from fenlei.training.plan import TrainingPlan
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

    @classmethod
    def between(cls, tree: ValidationSet, forest: ValidationSet, *, multilabel: bool) -> "Choice":
        """The tree stays if it is within one standard error of the forest (Breiman et al. 1984)."""
        _, in_tree, in_forest = np.intersect1d(tree.rows, forest.rows, return_indices=True)
        tree_errors, forest_errors = _errors(tree, multilabel)[in_tree], _errors(forest, multilabel)[in_forest]
        saved = tree_errors - forest_errors
        standard_error = np.sqrt((saved**2).sum())
        needed = max(standard_error, MIN_ERRORS_SAVED, MIN_SHARE_SAVED * tree_errors.sum())
        return cls(
            rows=len(saved),
            tree_errors=round(tree_errors.sum()),
            forest_errors=round(forest_errors.sum()),
            forest_wins=bool(saved.sum() >= needed),
        )

    def note(self) -> str:
        errors = (
            f"Errors on {self.rows:,} validation rows: {self.forest_errors:,} by a forest "
            f"and {self.tree_errors:,} by a C4.5 tree."
        )
        if self.forest_wins:
            return f"{errors} The forest is clearly better, so it was kept. For a tree to read, use --method c45."
        return f"{errors} The forest is not clearly better, so the tree was kept, which `fenlei show` prints."


def tune_and_choose(corpus: Corpus, plan: TrainingPlan) -> tuple[TuningResult, list[str]]:
    """The plan's result or its challenger's, and a note that says why."""
    tree = tune(corpus, plan)
    if plan.challenger is None or tree.validation is None:
        return tree, []
    forest = tune(corpus, plan.challenger)
    if forest.validation is None:
        return tree, []
    choice = Choice.between(tree.validation, forest.validation, multilabel=plan.task.multilabel)
    return forest if choice.forest_wins else tree, [choice.note()]


def _errors(validation: ValidationSet, multilabel: bool) -> Floats:
    scores, labels = validation.scores, validation.labels
    if not multilabel:
        right = labels.holds(scores.classes_at(scores.values.argmax(axis=1, keepdims=True)))
        return np.asarray(~right[:, 0], float)
    columns = np.broadcast_to(np.arange(scores.values.shape[1]), scores.values.shape)
    chosen = scores.values > np.log(0.5)
    right = chosen & labels.holds(scores.classes_at(columns))
    return np.asarray(chosen.sum(axis=1) + labels.lengths - 2 * right.sum(axis=1), float)
