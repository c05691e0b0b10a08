"""What is kept of each batch of predictions: sums over all its rows, and a sample of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.predictions import ACCEPTED, STATUSES, Predictions
from fenlei.core.sparse import Sparse
from fenlei.evaluation.class_structure import ClassStructure
from fenlei.evaluation.examples import Describe
from fenlei.evaluation.hierarchical import LevelSums
from fenlei.evaluation.sample import Sample
from fenlei.metrics.additive import Additive
from fenlei.metrics.confusion import Confusion
from fenlei.metrics.outcomes import Outcomes, outcomes_type
from fenlei.metrics.ranks import RankSums
from fenlei.metrics.reliability import Reliability


@dataclass(frozen=True, eq=False, kw_only=True)
class MetricAccumulator(Additive):
    confusion: Confusion
    reliability: Reliability
    ranks: RankSums
    levels: LevelSums
    statuses: Ints  # how many rows have each of STATUSES
    accepted_answers: int
    accepted_hits: int
    accepted_found: Ints  # the right, accepted answers of each of the model's classes
    trained_on: int
    right_on_new_rows: int
    sample: Sample


def outcomes_of(predictions: Predictions, names: Sequence[str], truths: Sparse) -> Outcomes:
    """`names` are the predictions' classes, and then the labels that only the truths have."""
    chosen = predictions.chosen
    answers = Sparse.from_lengths(chosen.sum(axis=1), predictions.ranked[chosen], width=len(names))
    return outcomes_type(predictions.multilabel).of(names, truths, answers)


def accumulate(
    predictions: Predictions,
    outcomes: Outcomes,
    *,
    structure: ClassStructure,
    positions: Ints,
    trained_on: Bools,
    positive: str | None,
    describe: Describe | None = None,
) -> MetricAccumulator:
    right, levels = structure.check_answers(outcomes, predictions)
    hits = np.bincount(outcomes.sides.answers.rows[right], minlength=len(outcomes))
    accepted = predictions.status == ACCEPTED
    found = right & accepted[outcomes.sides.answers.rows]
    kept = structure.curve_classes(predictions.classes, positive)
    truths = structure.with_ancestors(outcomes).truths if kept else outcomes.truths
    examples = np.empty(len(outcomes), object)
    if describe:
        wrong = np.flatnonzero(~outcomes.exact)
        examples[wrong] = np.fromiter(describe(wrong), object)
    sample = Sample(
        outcomes=outcomes,
        positions=positions,
        confidence=predictions.confidence,
        mistake_probabilities=_mistake_probabilities(predictions, structure.for_mistakes(outcomes)),
        hits=hits,
        probabilities=predictions.probabilities_of(kept),
        truths=truths.holds(np.array([kept], int)),
        examples=examples,
    )
    return MetricAccumulator(
        confusion=outcomes.confusion(),
        reliability=Reliability.of(right, predictions.probabilities[predictions.chosen]),
        ranks=RankSums.of(outcomes.truths, predictions.ranked[:, : predictions.top]),
        levels=levels,
        statuses=np.bincount(predictions.status, minlength=len(STATUSES)),
        accepted_answers=int(outcomes.answers.lengths[accepted].sum()),
        accepted_hits=int(hits[accepted].sum()),
        accepted_found=np.bincount(outcomes.sides.answers.labels[found], minlength=len(predictions.classes)),
        trained_on=int(trained_on.sum()),
        right_on_new_rows=int((outcomes.exact & ~trained_on).sum()),
        sample=sample.bounded(),
    )


def _mistake_probabilities(predictions: Predictions, outcomes: Outcomes) -> Floats:
    probabilities = np.full((len(outcomes), 2), np.nan, np.float32)
    for side, codes in enumerate(outcomes.mistake_codes().T):
        wrong = np.flatnonzero(codes >= 0)
        rows, places = np.nonzero(predictions.ranked[wrong] == codes[wrong, None])
        probabilities[wrong[rows], side] = predictions.probabilities[wrong[rows], places]
    return probabilities
