"""Learn the decision rule from validation rows, and say in plain words how that went."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.errors import listed
from fenlei.core.features import Scores
from fenlei.core.options import Training
from fenlei.core.predictions import ACCEPTED
from fenlei.core.sparse import Sparse
from fenlei.decision.calibration import Calibration
from fenlei.decision.rule import CONSIDERED, Decision
from fenlei.decision.thresholds import EVEN, NEVER, Trials, pcut, precision_cuts, rcut, scut
from fenlei.features.labels import Labelling
from fenlei.kernels.sparse import column_counts

Held = tuple[Scores, Bools, Sparse]  # the validation rows' scores, evidence and labels


def learn_decision(
    classes: tuple[str, ...],
    labelling: Labelling,
    training: Training,
    sharpness: float,
    labels: Sparse,
    held: Held | None,
) -> tuple[Decision, dict[str, Any]]:
    """`labels` are those of the training rows. Returns the rule, and its part of the training summary."""
    multilabel = labelling.multilabel
    rule = "precision" if training.precision else training.thresholds or ("scut" if multilabel else None)
    sizes = column_counts(labels)[: len(classes)]
    notes = _about(classes, sizes == 1, "Only one example, so it cannot be checked and will seldom be answered")
    report: dict[str, Any] = {"thresholds": rule, "precision": training.precision, "validation": None, "notes": notes}
    may_be_empty = multilabel and bool((labels.lengths == 0).any())
    decision = Decision(classes, Calibration.fixed(sharpness, not multilabel), multilabel, may_be_empty=may_be_empty)
    if held is None or not held[1].any():
        notes.append("Too few rows to hold any back: settings and probabilities are fixed defaults, and are unchecked.")
        if training.precision:
            notes.append(
                f"A precision of {training.precision:g} cannot be shown, so every answer is marked for review."
            )
        cuts = np.full(len(classes), NEVER if training.precision else EVEN) if rule else None
        return replace(decision, cuts=cuts, may_be_empty=may_be_empty and not training.precision), report

    scores, evidence, truths = held
    known, known_truths = scores.take(evidence), truths.take(evidence)
    decision = replace(decision, calibration=Calibration.fit(known, known_truths, not multilabel))
    if rule:
        ranked, probabilities = decision.rank(known, CONSIDERED)
        supports = column_counts(truths)[: len(classes)]
        trials = Trials(ranked, probabilities, known_truths.holds(ranked), supports)
        notes += _about(classes, supports == 0, "Not among the validation rows, so it has no threshold of its own")
        if training.precision:
            cuts = precision_cuts(trials if multilabel else trials.first(1), training.precision)
            decision = replace(decision, cuts=cuts, may_be_empty=False)
            report["unreachable"] = [classes[label] for label in np.flatnonzero(cuts == NEVER)]
            notes += _about(
                classes, cuts == NEVER, f"Cannot be shown to reach {training.precision:g}, so it always goes to review"
            )
        elif rule == "rcut":
            decision = replace(decision, rank_cut=rcut(trials, training.beta) if multilabel else 1)
        else:
            decision = replace(
                decision, cuts=scut(trials, training.beta) if rule == "scut" else pcut(trials, sizes / len(labels))
            )
    return decision, report | {"validation": _measure(decision, held)}


def _measure(decision: Decision, held: Held) -> dict[str, Any]:
    scores, evidence, truths = held
    predictions = decision.decide(scores, evidence, top=1)
    right = truths.holds(predictions.ranked) & predictions.chosen
    accepted = predictions.status == ACCEPTED
    measures: dict[str, Any] = {"rows": len(truths)}
    if decision.multilabel:
        measures["micro_f1"] = float(2 * right.sum() / max(predictions.chosen.sum() + truths.entries, 1))
    else:
        measures["accuracy"] = float(right.sum() / len(truths))
        measures["commonest_class"] = float(column_counts(truths).max() / len(truths))
    if decision.cuts is not None:
        answers = predictions.chosen[accepted].sum()
        measures |= {
            "coverage": float(accepted.mean()),
            "precision": float(right[accepted].sum() / answers) if answers else None,
        }
    return measures


def _about(classes: Sequence[str], which: Bools, remark: str) -> list[str]:
    names = [classes[label] for label in np.flatnonzero(which).tolist()]
    return [f"{remark}: {listed(names)}" + (f" ({len(names):,} classes)." if len(names) > 8 else ".")] if names else []
