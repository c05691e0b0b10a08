"""The one place that chooses among the decision rules: for a new task, and for a stored model."""

from typing import Any

import numpy as np

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import TrainOptions
from fenlei.core.stored import Stored, require_valid
from fenlei.decision.calibration import SigmoidCalibration, SoftmaxCalibration, VoteShares
from fenlei.decision.hierarchical import HierarchicalDecision
from fenlei.decision.hierarchy import Hierarchy, numbered_paths
from fenlei.decision.multilabel import MultilabelDecision
from fenlei.decision.rule import Decision
from fenlei.decision.single_label import SingleLabelDecision
from fenlei.features.label_matrix import Labels

RCUT_IN_TREE = Message("rcut does not suit the class tree of this scheme. Try precision.")
COST_IN_TREE = Message("cost does not suit a class tree. Weigh the rows of a class with weight instead.")
CONFIDENCE_WITHOUT_TREE = Message(
    "confidence is for a class tree: give taxonomy too. For other models, give precision."
)
COST_WITH_FIXED_CUTS = Message("With several labels, cost cannot go with precision or rcut.")


def initial_decision(labels: Labels, options: TrainOptions, logit_scale: float, *, votes: bool = False) -> Decision:
    """The rule for the training rows' labels, before it has seen any validation row. Scores may be `votes`."""
    multilabel, taxonomy = labels.labelling.multilabel, labels.labelling.taxonomy
    exclusive = VoteShares if votes else SoftmaxCalibration
    calibration = (SigmoidCalibration if multilabel else exclusive).fixed(logit_scale)
    may_be_empty = not options.precision and bool((labels.matrix.lengths == 0).any())
    if taxonomy and taxonomy.is_tree:
        require(options.thresholds != "rcut", RCUT_IN_TREE)
        require(not options.cost, COST_IN_TREE)
        tree, nodes = Hierarchy.of(labels.classes, taxonomy)
        return HierarchicalDecision(
            nodes,
            calibration,
            cuts=np.full(len(nodes), options.confidence),
            class_names=labels.labelling.class_names(nodes),
            tree=tree,
            several_paths=multilabel,
            full_candidates=True,
            may_be_empty=may_be_empty,
            label_paths=numbered_paths([taxonomy.path(label) for label in labels.classes + labels.unseen], nodes),
        )
    require(options.confidence == TrainOptions.confidence, CONFIDENCE_WITHOUT_TREE)
    class_names = labels.labelling.class_names(labels.classes)
    if multilabel:
        has_fixed_cuts = options.precision or options.thresholds == "rcut"
        require(not (options.cost and has_fixed_cuts), COST_WITH_FIXED_CUTS)
        return MultilabelDecision(labels.classes, calibration, class_names=class_names, may_be_empty=may_be_empty)
    return SingleLabelDecision(labels.classes, calibration, class_names=class_names)


class _StoredDecision(Stored, tag=Decision.tag):
    @classmethod
    def restore(cls, **state: Any) -> Decision:
        multilabel, may_be_empty, tree = state.pop("multilabel"), state.pop("may_be_empty"), state.pop("tree")
        require_valid(multilabel or not may_be_empty, "may_be_empty")
        if tree is not None:
            return HierarchicalDecision(tree=tree, several_paths=multilabel, may_be_empty=may_be_empty, **state)
        return MultilabelDecision(may_be_empty=may_be_empty, **state) if multilabel else SingleLabelDecision(**state)
