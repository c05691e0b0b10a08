"""The stages that score a row: the plan's method on the terms, and behind it any encoder."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from fenlei.corpus.corpus import Corpus
from fenlei.model.summary import EncoderSummary
from fenlei.training.choice import tune_and_choose
from fenlei.training.plan import TrainingPlan
from fenlei.training.tuning import TuningResult

if TYPE_CHECKING:
    from fenlei.methods.dense.cascade import Cascade


@dataclass(frozen=True, eq=False)
class Classifier:
    plan: TrainingPlan  # that it was fitted by
    tuned: TuningResult  # its validation rows have the scores of all the stages
    notes: list[str]
    cascade: "Cascade | None" = None
    encoder: EncoderSummary | None = None


def fit_classifier(corpus: Corpus, plan: TrainingPlan) -> Classifier:
    tuned, notes = tune_and_choose(corpus, plan)
    if not plan.encoder:
        return Classifier(plan, tuned, notes)
    from fenlei.training.cascade import fit_cascade

    cascade, validation, summary = fit_cascade(corpus, plan, tuned.validation)
    return Classifier(plan, replace(tuned, validation=validation), notes, cascade=cascade, encoder=summary)
