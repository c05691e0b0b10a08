"""How good the model is, from the random sample alone, and with each row answered by a model that did not see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.estimates import Estimate
from fenlei.core.notes.labelling import HOW_MEASURED
from fenlei.core.predictions import Predictions
from fenlei.core.records import Records
from fenlei.evaluation.accumulator import accumulate
from fenlei.evaluation.aggregation import method_result, model_mistakes
from fenlei.evaluation.class_structure import structure_of
from fenlei.evaluation.examples import examples
from fenlei.evaluation.results import ModelEvaluation
from fenlei.features.schema.columns import Columns
from fenlei.metrics.intervals import share_estimate
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.model.model import Model

MIN_SAMPLE_ROWS = 30
# Of the errors in the folds, the share that the final model makes, as measured on public corpora. A fold lacks a fifth
# of the labels, and no row was picked to make up for them.
FINAL_ERRORS = 0.9


@dataclass(frozen=True)
class Estimates:
    rows: int  # that they rest on
    accuracy: Estimate  # with several labels a row, all must be right
    coverage: Estimate  # the share of rows that are accepted at the wanted precision


@dataclass(frozen=True, eq=False)
class HeldBack:
    """The random sample's rows, with their answers from cross-validation."""

    rows: list[int]
    predictions: Predictions
    outcomes: Outcomes
    coverage: float  # as training found it, which also turned the unfamiliar rows away

    def estimates(self) -> Estimates:
        """The accuracy's interval reaches up to where the final model may be, which is better than the folds'."""
        rows = len(self.rows)
        accuracy = share_estimate(int(self.outcomes.exact.sum()), rows)
        assert accuracy.interval
        low, high = accuracy.interval
        return Estimates(
            rows=rows,
            accuracy=accuracy._replace(interval=(low, 1 - FINAL_ERRORS * (1 - high))),
            coverage=share_estimate(round(self.coverage * rows), rows),
        )

    def evaluation(self, model: Model, *, records: Records, data: Sequence[str]) -> ModelEvaluation:
        """As `evaluate` gives it. `records` holds the rows' `id` and `text`."""
        structure, count = structure_of(None), len(self.rows)
        total = accumulate(
            self.predictions,
            self.outcomes,
            structure=structure,
            positions=np.arange(count),
            trained_on=np.zeros(count, bool),
            positive=None,
            describe=lambda wrong: examples(records, Columns(text=("text",), id="id"), wrong),
        )
        result = method_result(
            total, method=model.training.method, classes=model.classes, structure=structure, eval_options=EvalOptions()
        )
        return ModelEvaluation(
            data=list(data),
            rows=count,
            target_precision=model.training.decision.precision,
            first=replace(result, confusions=model_mistakes(total, structure)),
            notes=[HOW_MEASURED],
        )
