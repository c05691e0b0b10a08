"""Fit a decision rule to validation rows, and say in plain words how that went."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.errors import require
from fenlei.core.json_values import optional_key
from fenlei.core.messages import Message, listed
from fenlei.core.notes.training import (
    ALWAYS_FOR_REVIEW,
    MANY_CLASSES,
    NEVER_FOUND,
    NO_OWN_THRESHOLD,
    NO_VALIDATION,
    ONE_EXAMPLE,
    PRECISION_NOT_PROMISED,
)
from fenlei.core.options import TrainOptions
from fenlei.core.sparse import Sparse
from fenlei.decision.precision import min_answers, rows_needed
from fenlei.decision.rule import Decision
from fenlei.decision.thresholds import EVEN, NEVER, pcut, scut
from fenlei.decision.validation import ValidationScore, ValidationSet
from fenlei.features.labels import Labelling
from fenlei.kernels.sparse import column_counts

CLASSES_NAMED = 8
ROWS_A_SAFE_ANSWER = 4  # with nothing to go by: at first, about a quarter of the rows are accepted
UNKNOWN_CLASS = Message("cost names {typed!r}, which is not one of the classes: {classes}.")


@dataclass(frozen=True)
class ThresholdGoal:
    strategy: str | None  # precision, scut, rcut or pcut
    precision: float | None = None
    beta: float = 1.0
    costs: Floats | None = None  # of missing each class

    @classmethod
    def of(cls, options: TrainOptions, decision: Decision, labelling: Labelling) -> "ThresholdGoal":
        strategy = "precision" if options.precision else options.thresholds or decision.default_thresholds
        costs = np.ones(len(decision.classes))
        for typed, cost in options.costs.items():
            name = typed if typed in decision.classes else next(iter(labelling.labels(typed)), typed)
            require(name in decision.classes, UNKNOWN_CLASS(typed=typed, classes=listed(decision.classes, 20)))
            costs[decision.classes.index(name)] = cost
        return cls(strategy, options.precision, options.beta, costs=costs if options.cost else None)

    @property
    def weighs_errors(self) -> bool:
        return self.costs is not None or self.beta != 1


@dataclass(frozen=True)
class DecisionSummary:
    thresholds: str | None
    precision: float | None  # the target
    validation: ValidationScore | None
    notes: list[Message]
    unreachable: list[str] | None = optional_key()  # the classes that do not reach the target
    labels_needed: int | None = optional_key()  # about how many more, where no class reaches it


def fit_decision(
    decision: Decision, goal: ThresholdGoal, *, labels: Sparse, validation: ValidationSet | None
) -> tuple[Decision, DecisionSummary]:
    """`labels` are those of the training rows."""
    classes = decision.scored_classes
    notes = _note(ONE_EXAMPLE, classes, column_counts(labels)[: len(classes)] == 1)
    if validation is None or not validation.evidence.any():
        summary = DecisionSummary(goal.strategy, goal.precision, validation=None, notes=[*notes, NO_VALIDATION])
        if goal.precision:
            needed = ROWS_A_SAFE_ANSWER * min_answers(goal.precision) - len(labels)
            return decision.with_one_cut(NEVER), _with_labels_needed(summary, needed)
        decision = decision.with_one_cut(EVEN) if goal.strategy else decision
        return (decision if goal.costs is None else decision.with_costs(goal.costs, None)), summary

    decision = decision.calibrated(validation.with_evidence())
    if goal.strategy:
        decision, absent = _with_thresholds(decision, goal, labels=labels, validation=validation)
        notes += _note(NO_OWN_THRESHOLD, decision.classes, absent)
    if goal.costs is not None:
        decision = decision.with_costs(goal.costs, decision.candidates(validation))
    elif goal.beta != 1:
        decision = decision.with_beta(goal.beta, decision.candidates(validation))
    predictions = decision.decide(validation.scores, validation.evidence, top=1)
    missed = decision.never_found(predictions, validation.labels)
    notes += _note(NEVER_FOUND, decision.classes, missed)
    score = decision.score(predictions, validation.labels)
    summary = DecisionSummary(goal.strategy, goal.precision, validation=score, notes=notes)
    if not goal.precision:
        return decision, summary
    never = np.asarray(decision.cuts) == NEVER
    summary = replace(summary, unreachable=_names(decision.classes, never))
    if never.all():
        needed = rows_needed(decision.candidates(validation), goal.precision) - len(validation.rows)
        return decision, _with_labels_needed(summary, needed)
    for_review = _note(ALWAYS_FOR_REVIEW, decision.classes, never, precision=goal.precision)
    return decision, replace(summary, notes=notes + for_review)


def _with_thresholds(
    decision: Decision, goal: ThresholdGoal, *, labels: Sparse, validation: ValidationSet
) -> tuple[Decision, Bools]:
    """Also which classes would have had a cut of their own, had the validation rows held any of them."""
    candidates = decision.candidates(validation)
    sizes = column_counts(decision.right_answers(labels))[: len(decision.classes)]
    absent = (candidates.supports == 0) & (sizes > 0)
    if goal.precision:
        without_own_cut = np.zeros_like(absent) if decision.shares_one_cut else absent
        return decision.at_precision(candidates, goal.precision), without_own_cut
    if goal.strategy == "rcut":
        return decision.with_rank_cut(candidates, goal.beta), np.zeros_like(absent)
    cuts = scut(candidates, goal.beta) if goal.strategy == "scut" else pcut(candidates, sizes / len(labels))
    return replace(decision, cuts=cuts), absent


def _with_labels_needed(summary: DecisionSummary, more_rows: int) -> DecisionSummary:
    needed = int(float(f"{max(more_rows, 10):.2g}"))  # a guess deserves two digits
    note = PRECISION_NOT_PROMISED(precision=summary.precision, needed=needed)
    return replace(summary, notes=[*summary.notes, note], labels_needed=needed)


def _names(classes: Sequence[str], which: Bools) -> list[str]:
    return [classes[label] for label in np.flatnonzero(which).tolist()]


def _note(note: Message, classes: Sequence[str], which: Bools, **values: object) -> list[Message]:
    """The note on these classes, if there are any."""
    names = _names(classes, which)
    if len(names) > CLASSES_NAMED:
        return [note(classes=MANY_CLASSES(classes=listed(names, CLASSES_NAMED), count=len(names)), **values)]
    return [note(classes=listed(names, CLASSES_NAMED), **values)] if names else []
