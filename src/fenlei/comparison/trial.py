"""One setting, trained and tested on each split."""

from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from fenlei.comparison.splits import Split
from fenlei.core.arrays import Ints
from fenlei.core.options import TrainOptions
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.evaluation.accumulator import MetricAccumulator, accumulate, candidates_needed, outcomes_of
from fenlei.evaluation.levels import paths_of
from fenlei.metrics.outcomes import Outcomes
from fenlei.store.container import to_bytes
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training


@dataclass(frozen=True, eq=False)
class Trial:
    """Splits add with `+`."""

    classes: tuple[str, ...]
    tally: MetricAccumulator
    outcomes: list[Outcomes]  # of every row, for the paired tests
    seconds: list[tuple[float, float]]  # to train and to classify
    model_bytes: int

    def __add__(self, other: "Trial") -> "Trial":
        return Trial(
            self.classes,
            self.tally + other.tally,
            self.outcomes + other.outcomes,
            self.seconds + other.seconds,
            max(self.model_bytes, other.model_bytes),
        )


def run_trial(
    corpus: Corpus, train_options: TrainOptions, split: Split, positive: str | None, calibrate: bool, weigh: bool
) -> Trial:
    """With `weigh`, the model is also built to learn its size."""
    paths, rows = paths_of(corpus.labelling.taxonomy), np.flatnonzero(split.test)
    started = perf_counter()
    learned = fit(corpus, plan_training(corpus, train_options, rows=split.train, calibrate=calibrate or bool(paths)))
    trained, classes = perf_counter(), learned.decision.classes
    predictions = learned.predict(split.test, candidates_needed(len(classes), bool(paths), positive))
    predicted = perf_counter()

    numbering = {name: code for code, name in enumerate(classes)}
    codes = np.array(
        [numbering.setdefault(name, len(numbering)) for name in corpus.classes + corpus.labels.unseen], np.int32
    )
    truths = corpus.labels.matrix.take(rows).packed()
    if not corpus.labelling.multilabel:
        truths = Sparse.one_hot(truths.first(), truths.width)
    outcomes = outcomes_of(predictions, list(numbering), replace(truths, indices=codes[truths.indices]))
    keys = corpus.counts.groups if corpus.columns.text else corpus.counts.fingerprints
    trained_on = np.isin(keys[rows], keys[split.train]) & corpus.held[rows]

    def describe(wrong: Ints) -> list[dict[str, int]]:
        return [{"row": row} for row in rows[wrong]]

    counted = accumulate(predictions, outcomes, rows, trained_on, describe, positive, paths, learned.decision.hierarchy)
    size = len(to_bytes(learned.model())) if weigh else 0
    return Trial(classes, counted, [outcomes], [(trained - started, predicted - trained)], size)
