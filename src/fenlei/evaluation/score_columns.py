"""A table's columns of scores, and which class each is for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed
from fenlei.evaluation.results import ClassScores
from fenlei.metrics.against_rest import against_rest
from fenlei.metrics.inputs import implied_positive, require_both_sides
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.scores import ScoreMetrics, score_metrics

PREFIXES = ("", "p_", "prob_", "proba_", "probability_", "score_")  # before a class, in the name of its column

ONE_CLASS = Message("{where}: every row has the class {label!r}. Scores need rows of two classes or more.")
WHICH_POSITIVE = Message("{where}: which class is the positive one? Name it with --positive: {classes}.")


@dataclass(frozen=True, kw_only=True)
class ScoreColumns:
    truth: Outcomes
    scores: dict[str, Floats]
    lower_is_positive: bool
    where: Message  # names the column of truths in a message

    @cached_property
    def codes(self) -> dict[str, int]:
        """Of the classes that some row has."""
        used = np.flatnonzero(np.bincount(self.truth.truths.indices))
        return {self.truth.names[code]: code for code in used.tolist()}

    def require_two_classes(self) -> None:
        if len(self.codes) < 2 and not self.truth.multilabel:
            raise InputError(ONE_CLASS(where=self.where, label=next(iter(self.codes), "")))

    def named_classes(self) -> list[str] | None:
        """The class of each column, if there are several and each is named for another."""
        classes = [label for name in self.scores if (label := self._class_named_by(name)) is not None]
        return classes if len(set(classes)) == len(self.scores) > 1 else None

    def implied_positive(self) -> str:
        positive = implied_positive(self.codes)
        if positive is None:
            raise InputError(WHICH_POSITIVE(where=self.where, classes=listed(sorted(self.codes), 20)))
        return positive

    def for_positive(self, positive: str, eval_options: EvalOptions) -> ScoreMetrics:
        truth = self._truths([positive])[:, 0]
        return score_metrics(
            truth, self.scores, eval_options, lower_is_positive=self.lower_is_positive, weights=self.truth.weights
        )

    def against_rest(self, classes: list[str]) -> ClassScores:
        scores = np.column_stack(list(self.scores.values()))
        found = against_rest(
            classes, self._truths(classes), -scores if self.lower_is_positive else scores, weights=self.truth.weights
        )
        assert found
        by_column = {
            name: replace(found.classes[label], class_=label) for name, label in zip(self.scores, classes, strict=True)
        }
        return ClassScores(unscored=sorted(set(self.codes) - set(classes)), against_rest=found, scores=by_column)

    def _truths(self, classes: list[str]) -> Bools:
        """Rows x these classes."""
        truths = self.truth.truths.holds(np.array([[self.codes.get(label, -1) for label in classes]]))
        for label, own in zip(classes, truths.T, strict=True):
            require_both_sides(own, label, self.where)
        return truths

    def _class_named_by(self, name: str) -> str | None:
        return next((label for label in self.codes if name in (prefix + label for prefix in PREFIXES)), None)
