"""Learn the decision rule from validation rows, and say in plain words how that went."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.errors import listed
from fenlei.core.features import Scores
from fenlei.core.options import TrainOptions
from fenlei.core.predictions import ACCEPTED
from fenlei.core.sparse import Sparse
from fenlei.decision.calibration import Calibration
from fenlei.decision.class_tree import Hierarchy, numbered_paths
from fenlei.decision.rule import CONSIDERED, Decision
from fenlei.decision.thresholds import EVEN, NEVER, Trials, Z, pcut, precision_cuts, rcut, scut
from fenlei.features.labels import Labelling
from fenlei.kernels.sparse import column_counts, product
from fenlei.metrics.sweep import wilson

TREE_CUTS = 1 - np.geomspace(0.5, 0.001, 80)


class ValidationSet(NamedTuple):
    """The validation rows."""

    scores: Scores
    evidence: Bools
    labels: Sparse


def learn_decision(
    classes: tuple[str, ...],
    unseen: tuple[str, ...],
    labelling: Labelling,
    train_options: TrainOptions,
    default_logit_scale: float,
    labels: Sparse,
    held: ValidationSet | None,
) -> tuple[Decision, dict[str, Any]]:
    """`labels` are the training rows x (classes, then unseen). Returns the rule, and its part of the summary."""
    multilabel, taxonomy = labelling.multilabel, labelling.taxonomy
    tree, nodes = Hierarchy.of(classes, taxonomy) if taxonomy and taxonomy.is_tree else (None, classes)
    rule = (
        "precision"
        if train_options.precision
        else train_options.thresholds or ("scut" if multilabel and not tree else None)
    )
    decision = Decision(
        nodes,
        Calibration.fixed(default_logit_scale, not multilabel),
        multilabel,
        np.full(len(nodes), train_options.confidence) if tree else None,
        may_be_empty=multilabel and not train_options.precision and bool((labels.lengths == 0).any()),
        tree=tree,
        class_names=names if taxonomy and any(names := tuple(map(taxonomy.name, nodes))) else (),
    )
    notes = _about(classes, column_counts(labels)[: len(classes)] == 1, "Only one example, so seldom the answer")
    report: dict[str, Any] = {
        "thresholds": rule,
        "precision": train_options.precision,
        "validation": None,
        "notes": notes,
    }
    if held is None or not held.evidence.any():
        notes.append("Too few rows to hold any back: settings and probabilities are fixed defaults, and are unchecked.")
        if train_options.precision:
            notes.append(
                f"A precision of {train_options.precision:g} cannot be shown, so every answer is marked for review."
            )
        if rule:
            decision = decision.with_one_cut(NEVER if train_options.precision else EVEN)
        return decision, report

    known = held.scores.take(held.evidence)
    exclusive = not multilabel and (known.values.shape[1] == len(classes) or tree is not None)
    decision = replace(decision, calibration=Calibration.fit(known, held.labels.take(held.evidence), exclusive))
    if tree and taxonomy:  # from here on, an answer is right if it lies on a true label's path
        paths = numbered_paths([taxonomy.path(label) for label in classes + unseen], nodes)
        labels, held = product(labels, paths), held._replace(labels=product(held.labels, paths))
        trials = _trials(decision, known, held)
        decision = replace(decision, tree=tree.fitted(trials.classes, trials.probabilities, trials.right))
    if rule:
        trials, sizes = _trials(decision, known, held), column_counts(labels)[: len(nodes)]
        decision = _with_thresholds(decision, trials, rule, train_options, sizes / len(labels))
        if rule != "rcut" and not (tree and train_options.precision):  # those learn one cut for all classes
            absent = (trials.supports == 0) & (sizes > 0)
            notes += _about(nodes, absent, "Not among the validation rows, so it has no cut of its own")
    if train_options.precision and decision.cuts is not None:
        report["unreachable"] = [nodes[label] for label in np.flatnonzero(decision.cuts == NEVER).tolist()]
        notes += _about(
            nodes, decision.cuts == NEVER, f"Not shown to reach {train_options.precision:g}, so always for review"
        )
    return decision, report | {"validation": _measure(decision, held)}


def _trials(decision: Decision, known: Scores, held: ValidationSet) -> Trials:
    """`known` are the scores of the validation rows that have evidence."""
    ranked, probabilities = decision.rank(known, CONSIDERED)
    right = held.labels.take(held.evidence).holds(ranked)
    return Trials(ranked, probabilities, right, column_counts(held.labels)[: len(decision.classes)])


def _with_thresholds(
    decision: Decision, trials: Trials, rule: str, train_options: TrainOptions, shares: Floats
) -> Decision:
    if rule == "rcut":
        return replace(decision, rank_cut=rcut(trials, train_options.beta) if decision.multilabel else 1)
    if not train_options.precision:
        return replace(decision, cuts=scut(trials, train_options.beta) if rule == "scut" else pcut(trials, shares))
    if not decision.tree:
        return replace(
            decision, cuts=precision_cuts(trials if decision.multilabel else trials.first(1), train_options.precision)
        )
    # In a tree a higher cut makes answers shallower before it makes them fewer, so each cut is tried in full.
    for cut in TREE_CUTS[train_options.confidence <= TREE_CUTS]:
        trial = decision.with_one_cut(cut)
        chosen, sure = trial.choose(trials.classes, trials.probabilities)
        if wilson((chosen & trials.right)[sure].sum(), chosen[sure].sum(), -Z) >= train_options.precision:
            return trial
    return decision.with_one_cut(NEVER)


def _measure(decision: Decision, held: ValidationSet) -> dict[str, Any]:
    predictions = decision.decide(held.scores, held.evidence, top=1)
    chosen, accepted, rows = predictions.chosen, predictions.status == ACCEPTED, len(held.labels)
    right = held.labels.holds(predictions.ranked) & chosen
    measures: dict[str, Any] = {"rows": rows}
    if decision.tree:
        depths = decision.tree.depths[predictions.ranked[chosen]]
        measures |= {
            "on_path": float(right.sum() / max(len(depths), 1)),
            "mean_depth": float(depths.sum() / max(len(depths), 1)),
        }
    elif decision.multilabel:
        measures["micro_f1"] = float(2 * right.sum() / max(chosen.sum() + held.labels.entries, 1))
    else:
        measures |= {
            "accuracy": float(right.sum() / rows),
            "commonest_class": float(column_counts(held.labels).max() / rows),
        }
    if decision.cuts is not None:
        precision = float(right[accepted].sum() / chosen[accepted].sum()) if chosen[accepted].any() else None
        measures |= {"coverage": float(accepted.mean()), "precision": precision}
    return measures


def _about(classes: Sequence[str], which: Bools, remark: str) -> list[str]:
    names = [classes[label] for label in np.flatnonzero(which).tolist()]
    return [f"{remark}: {listed(names)}" + (f" ({len(names):,} classes)." if len(names) > 8 else ".")] if names else []
