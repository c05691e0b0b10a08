"""Fit a decision rule to validation rows, and say in plain words how that went."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.errors import listed
from fenlei.core.json_values import optional_key
from fenlei.core.options import TrainOptions
from fenlei.core.sparse import Sparse
from fenlei.decision.rule import Decision
from fenlei.decision.thresholds import EVEN, NEVER, pcut, scut
from fenlei.decision.validation import ValidationScore, ValidationSet
from fenlei.kernels.sparse import column_counts


@dataclass(frozen=True)
class ThresholdGoal:
    strategy: str | None  # precision, scut, rcut or pcut
    precision: float | None = None
    beta: float = 1.0

    @classmethod
    def of(cls, options: TrainOptions, decision: Decision) -> "ThresholdGoal":
        strategy = "precision" if options.precision else options.thresholds or decision.default_thresholds
        return cls(strategy, options.precision, options.beta)


@dataclass(frozen=True)
class DecisionSummary:
    thresholds: str | None
    precision: float | None  # the target
    validation: ValidationScore | None
    notes: list[str]
    unreachable: list[str] | None = optional_key()  # the classes that do not reach the target


def fit_decision(
    decision: Decision, goal: ThresholdGoal, *, labels: Sparse, validation: ValidationSet | None
) -> tuple[Decision, DecisionSummary]:
    """`labels` are those of the training rows."""
    classes = decision.scored_classes
    notes = _note("Only one example, so seldom the answer", classes, column_counts(labels)[: len(classes)] == 1)
    summary = DecisionSummary(goal.strategy, goal.precision, validation=None, notes=notes)
    if validation is None or not validation.evidence.any():
        notes.append("Too few rows to hold any back: settings and probabilities are fixed defaults, and are unchecked.")
        if goal.precision:
            notes.append(f"A precision of {goal.precision:g} cannot be shown, so every answer is marked for review.")
            return decision.with_one_cut(NEVER), summary
        return (decision.with_one_cut(EVEN) if goal.strategy else decision), summary

    decision = decision.calibrated(validation.with_evidence())
    if goal.strategy:
        decision, absent = _with_thresholds(decision, goal, labels=labels, validation=validation)
        notes += _note("Not among the validation rows, so it has no cut of its own", decision.classes, absent)
    if goal.precision:
        never = np.asarray(decision.cuts) == NEVER
        notes += _note(f"Not shown to reach {goal.precision:g}, so always for review", decision.classes, never)
        summary = replace(summary, unreachable=_names(decision.classes, never))
    return decision, replace(summary, validation=decision.score(validation))


def _with_thresholds(
    decision: Decision, goal: ThresholdGoal, *, labels: Sparse, validation: ValidationSet
) -> tuple[Decision, Bools]:
    """Also which classes would have had a cut of their own, had the validation rows held any of them."""
    candidates = decision.candidates(validation)
    sizes = column_counts(decision.right_answers(labels))[: len(decision.classes)]
    absent = (candidates.supports == 0) & (sizes > 0)
    if goal.precision:
        return decision.at_precision(candidates, goal.precision), absent & (not decision.shares_one_cut)
    if goal.strategy == "rcut":
        return decision.with_rank_cut(candidates, goal.beta), np.zeros_like(absent)
    cuts = scut(candidates, goal.beta) if goal.strategy == "scut" else pcut(candidates, sizes / len(labels))
    return replace(decision, cuts=cuts), absent


def _names(classes: Sequence[str], which: Bools) -> list[str]:
    return [classes[label] for label in np.flatnonzero(which).tolist()]


def _note(remark: str, classes: Sequence[str], which: Bools) -> list[str]:
    names = _names(classes, which)
    if len(names) > 8:
        return [f"{remark}: {listed(names)} ({len(names):,} classes)."]
    return [f"{remark}: {listed(names)}."] if names else []
