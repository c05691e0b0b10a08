"""What is kept of each batch of predictions: sums over all its rows, and a bounded sample for curves and examples."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys, scramble
from fenlei.core.features import MANY_CLASSES
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, REVIEW, Predictions
from fenlei.core.sparse import Sparse
from fenlei.decision.hierarchy import Hierarchy
from fenlei.evaluation.levels import Paths, lineages, tree_sums
from fenlei.metrics.confusion import Confusion
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.ranks import DEPTH, rank_measures
from fenlei.metrics.reliability import Reliability

SAMPLE_ROWS = 100_000
SAMPLE_CELLS = 3_000_000  # of rows x classes
MANY_CANDIDATES = 200


def candidates_needed(classes: int, tree: bool, positive: str | None) -> int:
    return classes if classes <= MANY_CLASSES else MANY_CANDIDATES if tree or positive else DEPTH


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows with the lowest tickets. A ticket follows from a row's position, so batching plays no part."""

    outcomes: Outcomes
    tickets: Keys
    confidence: Floats
    hits: Ints  # how many of the answers are right
    probabilities: Floats  # rows x the classes that get curves
    truths: Bools  # of the same shape
    examples: Array  # of objects: whatever names and shows a row that is wrong

    def __add__(self, other: "Sample") -> "Sample":
        if len(self.tickets) == self.limit:
            other = other._take(np.flatnonzero(other.tickets < self.tickets.max()))
        arrays = (np.concatenate([getattr(self, name), getattr(other, name)]) for name in self._arrays)
        return Sample(Outcomes.stack([self.outcomes, other.outcomes]), *arrays).bounded()

    @property
    def limit(self) -> int:
        return min(SAMPLE_ROWS, SAMPLE_CELLS // max(self.probabilities.shape[1], 1))

    def bounded(self) -> "Sample":
        if len(self.tickets) <= self.limit:
            return self
        return self._take(np.sort(np.argpartition(self.tickets, self.limit)[: self.limit]))

    @property
    def _arrays(self) -> list[str]:
        return [field.name for field in fields(self)[1:]]

    def _take(self, rows: Ints) -> "Sample":
        return Sample(self.outcomes.take(rows), *(getattr(self, name)[rows] for name in self._arrays))


@dataclass(frozen=True, eq=False)
class MetricAccumulator:
    """Batches add with `+`."""

    confusion: Confusion
    reliability: Reliability
    sums: Counter[str]
    sample: Sample

    def __add__(self, other: "MetricAccumulator") -> "MetricAccumulator":
        return MetricAccumulator(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))


def outcomes_of(predictions: Predictions, names: Sequence[str], truths: Sparse) -> Outcomes:
    """`names` are the predictions' classes, and then the labels that only the truths have."""
    chosen = predictions.chosen & (predictions.ranked >= 0)
    answers = Sparse.from_lengths(chosen.sum(axis=1), predictions.ranked[chosen], None, len(names))
    return Outcomes.of(names, truths, answers, predictions.multilabel)


def curve_classes(classes: Sequence[str], positive: str | None, tree: bool) -> list[int]:
    """The classes whose probabilities are kept."""
    if positive is not None:
        return [classes.index(positive)]
    return list(range(len(classes))) if len(classes) <= MANY_CLASSES and not tree else []


def accumulate(
    predictions: Predictions,
    outcomes: Outcomes,
    positions: Ints,
    trained_on: Bools,
    describe: Callable[[Ints], Sequence[Any]],
    positive: str | None = None,
    paths: Paths | None = None,
    tree: Hierarchy | None = None,
) -> MetricAccumulator:
    """`describe` gives the examples for some rows. In a class tree, an answer above the true class is a hit too."""
    ranked, status = predictions.ranked, predictions.status
    chosen = predictions.chosen & (ranked >= 0)
    accepted = status == ACCEPTED
    counted = {"accepted": accepted, "review": status == REVIEW, "no_evidence": status == NO_EVIDENCE}
    counted |= {"trained_on": trained_on, "new_right": outcomes.exact & ~trained_on}
    if paths:
        on_path, by_level = tree_sums(outcomes, ranked, predictions.probabilities, paths)
        right, counted = on_path[chosen], counted | by_level
    else:
        right = outcomes.sides[1].shared
    offered = np.take_along_axis(ranked, tree.offering_order(ranked, chosen), 1) if tree else ranked
    counted |= _by_rank(outcomes.truths, offered)
    hits = np.bincount(outcomes.sides[1].rows[right], minlength=len(outcomes))
    counted |= {"accepted_answers": outcomes.answers.lengths[accepted], "accepted_hits": hits[accepted]}

    kept = curve_classes(predictions.classes, positive, bool(paths))
    probabilities = _probabilities_of(predictions, kept)
    truths = (lineages(outcomes, paths) if paths and kept else outcomes).truths.holds(np.array([kept], int))
    examples, wrong = np.empty(len(ranked), object), np.flatnonzero(~outcomes.exact)
    examples[wrong] = describe(wrong)
    sample = Sample(outcomes, scramble(positions), predictions.confidence, hits, probabilities, truths, examples)
    return MetricAccumulator(
        outcomes.confusion(),
        Reliability.of(right, predictions.probabilities[chosen]),
        Counter({name: values.sum().item() for name, values in counted.items()}),
        sample.bounded(),
    )


def _by_rank(truths: Sparse, offered: Ints) -> dict[str, Array]:
    labelled = truths.lengths > 0
    measures = rank_measures(truths.holds(offered[:, :DEPTH])[labelled], truths.lengths[labelled])
    return {"ranked_rows": labelled} | {f"rank {name}": values for name, values in measures.items()}


def _probabilities_of(predictions: Predictions, classes: list[int]) -> Floats:
    """Rows x these classes, with 0 where one is not among a row's candidates."""
    columns = np.full(len(predictions.classes) + 1, len(classes))  # a spare last column takes all the others
    columns[classes] = np.arange(len(classes))
    probabilities = np.zeros((len(predictions), len(classes) + 1), np.float32)
    np.put_along_axis(probabilities, columns[predictions.ranked], predictions.probabilities, axis=1)
    return probabilities[:, :-1]
