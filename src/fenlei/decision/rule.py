"""The one rule from scores to predictions, behind every interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.errors import require
from fenlei.core.features import Scores
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, REVIEW, Predictions
from fenlei.core.stored import Stored, check_array
from fenlei.decision.calibration import Calibration
from fenlei.decision.class_tree import Hierarchy
from fenlei.kernels.ranking import best

CONSIDERED = 64  # candidates that thresholds look at, and so the most labels that a row can get
SUMMED = 256  # classes whose probabilities are passed up a class tree


@dataclass(frozen=True, eq=False)
class Decision(Stored, tag="decision"):
    classes: tuple[str, ...]
    calibration: Calibration
    multilabel: bool = False
    cuts: Floats | None = None  # a class is an answer from this probability up
    rank_cut: int | None = None  # or else, this many of the best are
    may_be_empty: bool = False  # whether training had rows with no label, so that none is an answer too
    tree: Hierarchy | None = None
    class_names: tuple[str, ...] = ()

    @property
    def scored(self) -> int:
        return self.tree.scored if self.tree else len(self.classes)

    def rank(self, scores: Scores, count: int) -> tuple[Ints, Floats]:
        """Each row's best classes, or nodes of the class tree, and their probabilities."""
        columns, _ = best(scores.values, max(count, SUMMED) if self.tree else count)
        probabilities = self.calibration.probabilities(scores.values)
        if not self.multilabel and not self.calibration.exclusive:
            probabilities /= np.maximum(probabilities.sum(axis=1, keepdims=True), 1)
        ranked = scores.classes_at(columns), probabilities[np.arange(len(scores))[:, None], columns]
        if scores.classes is not None:
            ranked[1][ranked[0] < 0] = 0
        return self.tree.spread(*ranked, count) if self.tree else ranked

    def decide(self, scores: Scores, evidence: Bools, top: int = 3, ids: Sequence[str] | range = ()) -> Predictions:
        plain = self.cuts is None and not self.multilabel
        ranked, probabilities = self.rank(scores, top if plain else max(top, CONSIDERED))
        chosen, sure = self.choose(ranked, probabilities)
        if self.multilabel:
            least = np.where(chosen, probabilities, 1).min(axis=1)
            confidence = np.where(chosen.any(axis=1), least, 1 - probabilities[:, 0])
        else:
            confidence = probabilities[chosen]
        if self.tree:
            order = self.tree.offering_order(ranked, chosen)
            order[:, :top].sort(axis=1)  # those that are shown stand likeliest first
            ranked, probabilities, chosen = (
                np.take_along_axis(array, order, 1) for array in (ranked, probabilities, chosen)
            )
        status = np.where(sure, ACCEPTED, REVIEW)
        if not evidence.all():
            ranked[~evidence], status[~evidence] = -1, NO_EVIDENCE
            probabilities[~evidence] = chosen[~evidence] = confidence[~evidence] = 0
        arrays = ranked, probabilities, chosen, confidence, status
        return Predictions(self.classes, *arrays, self.multilabel, top, ids, self.class_names)

    def choose(self, ranked: Ints, probabilities: Floats) -> tuple[Bools, Bools]:
        """Which candidates are the answer, and which rows are sure of it. An unsure row gets its best guess."""
        if self.cuts is None:
            chosen = np.zeros(ranked.shape, bool)
            chosen[:, : self.rank_cut if self.multilabel else 1] = True
            return chosen, chosen[:, 0]
        chosen = (probabilities >= self.cuts[ranked]) & (ranked >= 0)
        chosen[:, CONSIDERED:] = False
        guesses: Ints | int = 0
        if self.tree:
            chosen = self.tree.deepest(ranked, chosen & self.tree.answerable[ranked], self.multilabel)
            guesses = np.argmax(self.tree.depths[ranked] == 1, axis=1)
        elif not self.multilabel:
            chosen &= chosen.cumsum(axis=1) == 1
        sure = chosen.any(axis=1) | (self.may_be_empty & (probabilities[:, 0] < 0.5))
        chosen[np.arange(len(chosen)), guesses] |= ~sure
        return chosen, sure

    def with_one_cut(self, cut: float) -> "Decision":
        return replace(self, cuts=np.full(len(self.classes), cut, float))

    def check(self) -> None:
        if self.cuts is not None:
            check_array("thresholds", self.cuts, np.float64, len(self.classes))
        require(self.rank_cut is None or self.rank_cut > 0, "the rank cut is not positive")
        require(self.multilabel or not self.may_be_empty, "a single label cannot be empty")
        require(len(self.class_names) in (0, len(self.classes)), "classes and names differ in number")
        require(
            not self.tree or (len(self.tree.paths) == len(self.classes) and self.cuts is not None),
            "the tree does not fit",
        )
