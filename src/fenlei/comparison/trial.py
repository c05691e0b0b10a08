"""One setting, trained and tested on each split."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from fenlei.comparison.configs import MethodConfig
from fenlei.comparison.splits import Split
from fenlei.core.arrays import Ints
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.evaluation.accumulator import MetricAccumulator, accumulate, outcomes_of
from fenlei.evaluation.class_structure import structure_of
from fenlei.metrics.outcomes import Outcomes
from fenlei.store.container import to_bytes
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """Splits add with `+`. The times and the size are those of the last."""

    config: MethodConfig
    classes: tuple[str, ...]
    sums: MetricAccumulator
    outcomes_by_split: list[Outcomes]
    train_seconds: float
    predict_seconds: float
    model_bytes: int

    def __add__(self, other: "Trial") -> "Trial":
        outcomes = self.outcomes_by_split + other.outcomes_by_split
        return replace(other, classes=self.classes, sums=self.sums + other.sums, outcomes_by_split=outcomes)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Of every row, for the paired tests."""
        return Outcomes.stack(self.outcomes_by_split)


def run_trial(
    corpus: Corpus,
    config: MethodConfig,
    split: Split,
    *,
    positive: str | None,
    calibrate: bool,
    measure_size: bool = False,
) -> Trial:
    """With `measure_size`, the model is also built to learn its size."""
    structure, rows = structure_of(corpus.labelling.taxonomy), np.flatnonzero(split.test)
    started = perf_counter()
    fitted = fit(corpus, plan_training(corpus, config.train_options, rows=split.train, calibrate=calibrate))
    trained, classes = perf_counter(), fitted.decision.classes
    predictions = fitted.predict(split.test, structure.candidates_needed(len(classes), positive))
    predicted = perf_counter()

    outcomes = outcomes_of(predictions, *_truths(corpus, rows, classes))
    keys = corpus.counts.groups if corpus.columns.text else corpus.counts.fingerprints
    trained_on = np.isin(keys[rows], keys[split.train]) & corpus.held[rows]
    sums = accumulate(
        predictions,
        outcomes,
        structure=structure,
        positions=rows,
        trained_on=trained_on,
        positive=positive,
    )
    return Trial(
        config=config,
        classes=classes,
        sums=sums,
        outcomes_by_split=[outcomes],
        train_seconds=trained - started,
        predict_seconds=predicted - trained,
        model_bytes=len(to_bytes(fitted.model())) if measure_size else 0,
    )


def _truths(corpus: Corpus, rows: Ints, classes: tuple[str, ...]) -> tuple[list[str], Sparse]:
    """The model's classes followed by the corpus's others, and these rows' true labels in that numbering."""
    numbering = {name: code for code, name in enumerate(classes)}
    codes = [numbering.setdefault(name, len(numbering)) for name in corpus.classes + corpus.labels.unseen]
    truths = corpus.labels.matrix.take(rows).packed()
    if not corpus.labelling.multilabel:
        truths = Sparse.one_hot(truths.first(), truths.width)
    return list(numbering), replace(truths, indices=np.array(codes, np.int32)[truths.indices])
