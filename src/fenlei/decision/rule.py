"""The interface from scores to predictions. There is a rule for single-label, multi-label and hierarchical tasks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.errors import InputError
from fenlei.core.features import Scores
from fenlei.core.messages import Message
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, REVIEW, Predictions
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.decision.calibration import Calibration
from fenlei.decision.hierarchy import Hierarchy
from fenlei.decision.thresholds import NEVER, PRIOR_ROWS
from fenlei.decision.validation import Candidates, Cuts, ValidationScore, ValidationSet
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import column_counts

MAX_CANDIDATES = 64  # that thresholds look at, and so the most labels that a row can get


class Ranking(NamedTuple):
    """Rows x candidates, likeliest first."""

    classes: Ints  # -1 where a row has no more
    probabilities: Floats


class Choice(NamedTuple):
    chosen: Bools  # which candidates are the answer
    sure: Bools  # of each row; one that is not sure has its best guess chosen
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Decision(Stored, ABC):
    tag = "decision"  # one for all the rules: `factory.py` tells them apart

    classes: tuple[str, ...]  # the possible answers
    calibration: Calibration
    cuts: Floats | None = None  # a class is an answer from this probability up
    rank_cut: int | None = None  # or else, this many of the best are
    class_names: tuple[str, ...] = ()

    default_thresholds: ClassVar[str | None] = None
    shares_one_cut: ClassVar[bool] = False  # whether a target precision gives all classes the same cut

    @property
    @abstractmethod
    def multilabel(self) -> bool: ...

    @property
    def scored_classes(self) -> tuple[str, ...]:
        """The classes that the method scores."""
        return self.classes

    @property
    def hierarchy(self) -> Hierarchy | None:
        return None

    def decide(
        self,
        scores: Scores,
        evidence: Bools,
        top: int = 3,
        ids: Sequence[str] | range = (),
        novelty: Floats | None = None,
    ) -> Predictions:
        """A row whose `novelty` is above 0 is not accepted, however sure its answer."""
        ranking = self.rank(scores, self._candidates_needed(top))
        chosen, sure, confidence = self.choose(ranking)
        (ranked, probabilities), chosen = self._candidates_first(ranking, chosen, scores=scores, top=top)
        status = np.where(sure if novelty is None else sure & (novelty <= 0), ACCEPTED, REVIEW)
        if not evidence.all():
            ranked[~evidence], status[~evidence] = -1, NO_EVIDENCE
            probabilities[~evidence] = chosen[~evidence] = confidence[~evidence] = 0
        return Predictions(
            classes=self.classes,
            ranked=ranked,
            probabilities=probabilities,
            chosen=chosen,
            confidence=confidence,
            status=status,
            novelty=novelty,
            multilabel=self.multilabel,
            top=min(top, len(self.classes)),
            ids=ids,
            class_names=self.class_names,
        )

    def rank(self, scores: Scores, count: int) -> Ranking:
        """Each row's best classes and their probabilities."""
        columns, _ = best(scores.values, count)
        classes = scores.classes_at(columns)
        probabilities = self._probabilities(scores.values)[np.arange(len(scores))[:, None], columns]
        if scores.classes is not None:
            probabilities[classes < 0] = 0
        return Ranking(classes, probabilities)

    @abstractmethod
    def choose(self, ranking: Ranking) -> Choice: ...

    def class_to_explain(self, scores: Scores, answer: int) -> int:
        """The scored class that stands for one row's answer."""
        return answer

    def flat(self) -> "Decision":
        """The rule among the scored classes alone."""
        return self

    def requiring(self, confidence: float) -> "Decision":
        raise InputError(Message("confidence is for a class tree. For other models, train with precision."))

    def with_one_cut(self, cut: float) -> Self:
        return replace(self, cuts=np.full(len(self.classes), cut, float))

    def describe(self) -> Cuts:
        if self.cuts is None:
            return Cuts(rank_cut=self.rank_cut)
        cuts = [None if cut == NEVER else cut for cut in self.cuts.tolist()]
        return Cuts(cuts=dict(zip(self.classes, cuts, strict=True)))

    def right_answers(self, labels: Sparse) -> Sparse:
        """Rows x the answers that count as right for their labels."""
        return labels

    def calibrated(self, validation: ValidationSet) -> Self:
        """With its probabilities fitted to validation rows."""
        return replace(self, calibration=self.calibration.fit(validation.scores, validation.labels))

    def candidates(self, validation: ValidationSet) -> Candidates:
        """What thresholds are learned from. Rows with no evidence have no candidates, but count as missed."""
        known = validation.with_evidence()
        classes, probabilities = self.rank(known.scores, MAX_CANDIDATES)
        return Candidates(
            classes=classes,
            probabilities=probabilities,
            right=self.right_answers(known.labels).holds(classes),
            supports=column_counts(self.right_answers(validation.labels))[: len(self.classes)],
        )

    @abstractmethod
    def at_precision(self, candidates: Candidates, target: float) -> Self:
        """With the cuts that accept most answers at this precision."""

    def with_rank_cut(self, candidates: Candidates, beta: float) -> Self:
        return replace(self, rank_cut=1)

    def with_costs(self, costs: Floats, candidates: Candidates | None) -> Self:
        """Missing a class is that many times as bad, so its cut falls by that factor in odds."""
        assert self.cuts is not None
        cuts = np.minimum(self.cuts, 1)
        return replace(self, cuts=np.where(self.cuts == NEVER, NEVER, cuts / (cuts + costs * (1 - cuts))))

    def with_beta(self, beta: float, candidates: Candidates) -> Self:
        """Where labels do not compete, their thresholds have taken beta into account."""
        return self

    def score(self, predictions: Predictions, labels: Sparse) -> ValidationScore:
        chosen, accepted = predictions.chosen, predictions.status == ACCEPTED
        right = self.right_answers(labels).holds(predictions.ranked) & chosen
        score = self._score(predictions, right, labels)
        if self.cuts is None:
            return score
        answers = int(chosen[accepted].sum())
        return score.routed(float(accepted.mean()), int(right[accepted].sum()) / answers if answers else None)

    def never_found(self, predictions: Predictions, labels: Sparse) -> Bools:
        """The classes that have enough rows to tell, and that are never a right answer."""
        right = predictions.ranked[predictions.chosen & labels.holds(predictions.ranked)]
        found = np.bincount(right, minlength=len(self.classes)) > 0
        return (column_counts(labels)[: len(self.classes)] >= PRIOR_ROWS) & ~found

    @abstractmethod
    def _score(self, predictions: Predictions, right: Bools, labels: Sparse) -> ValidationScore:
        """The main measure of this kind of task."""

    def _probabilities(self, scores: Floats) -> Floats:
        return self.calibration.probabilities(scores)

    def _candidates_needed(self, top: int) -> int:
        return max(top, MAX_CANDIDATES)

    def _candidates_first(self, ranking: Ranking, chosen: Bools, *, scores: Scores, top: int) -> tuple[Ranking, Bools]:
        """With the candidates that are shown in the first `top` columns."""
        return ranking, chosen

    def _passing(self, ranking: Ranking) -> Bools:
        """Which candidates reach their class's cut."""
        assert self.cuts is not None
        passing = (ranking.probabilities >= self.cuts[ranking.classes]) & (ranking.classes >= 0)
        passing[:, MAX_CANDIDATES:] = False
        return passing

    def state(self) -> dict[str, Any]:
        return {"multilabel": self.multilabel, "may_be_empty": False, "tree": None} | super().state()

    def check(self) -> None:
        if self.cuts is not None:
            check_array("thresholds", self.cuts, np.float64, len(self.classes))
        require_valid(self.rank_cut is None or self.rank_cut > 0, "rank_cut")
        require_valid(len(self.class_names) in (0, len(self.classes)), "class_names")
