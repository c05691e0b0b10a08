"""The stages that score a row: the plan's method on the terms, and behind it any encoder."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.messages import Message
from fenlei.corpus.corpus import Corpus
from fenlei.model.summary import EncoderSummary
from fenlei.training.choice import tune_and_choose
from fenlei.training.plan import TrainingPlan
from fenlei.training.sampling import representative_sample
from fenlei.training.tuning import TuningResult

if TYPE_CHECKING:
    from fenlei.methods.dense.cascade import Cascade

ALLOWED_HARM = 2.0  # in the sum of the Brier scores: one confident error, which a few rows can show by chance


@dataclass(frozen=True, eq=False)
class Classifier:
    plan: TrainingPlan  # that it was fitted by
    tuned: TuningResult  # its validation rows have the scores of all the stages
    notes: list[Message]
    cascade: "Cascade | None" = None
    encoder: EncoderSummary | None = None

    def is_worse_than(self, other: "Classifier", corpus: Corpus, *, by_share: float = 0) -> bool:
        """On the folds that both were validated on. With none, it is not."""
        to_beat = other._loss(corpus)
        return self._loss(corpus) > to_beat + ALLOWED_HARM + by_share * abs(to_beat)

    def _loss(self, corpus: Corpus) -> float:
        """The sum of the rows' Brier scores, less that of giving no answer at all. It suits every kind of task."""
        if self.tuned.validation is None:
            return 0
        rows = self.tuned.validation.rows
        sample = representative_sample(corpus, rows)
        # However few they are: rows that one model found hard would count against its like.
        if (is_representative := corpus.representative[rows[sample]]).any():
            sample = sample[is_representative]
        validation = self.tuned.validation.take(sample)
        if not validation.evidence.any():
            return 0
        candidates = self.plan.decision.calibrated(validation.with_evidence()).candidates(validation)
        return float(np.sum((candidates.probabilities - candidates.right) ** 2) - candidates.right.sum())


def fit_classifier(corpus: Corpus, plan: TrainingPlan) -> Classifier:
    tuned, notes = tune_and_choose(corpus, plan)
    if not plan.encoder:
        return Classifier(plan, tuned, notes)
    from fenlei.training.cascade import fit_cascade

    cascade, validation, summary = fit_cascade(corpus, plan, tuned.validation)
    return Classifier(plan, replace(tuned, validation=validation), notes, cascade=cascade, encoder=summary)
