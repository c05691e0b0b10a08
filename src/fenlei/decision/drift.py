"""Whether some answers differ from those that a model gave its validation rows. No labels are needed.

A sign of drift must be both more than chance and more than a trifle. Rows that look easier than the validation rows
did are no sign.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import hypot, sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, Predictions
from fenlei.core.stored import Stored, require_valid
from fenlei.metrics.sweep import wilson

MIN_ROWS = 20  # to say anything
Z = 2.75  # standard errors, which chance exceeds 3 times in 1,000
MIN_UNFAMILIAR_RISE = 0.03
MIN_NOVELTY_RISE = 0.15  # in standard deviations of the rows
MIN_CONFIDENCE_FALL = 0.0225
MIN_ERROR_RISE = 0.01  # expected errors a row, in the classes where they rose
MIN_ERROR_RATIO = 1.5
MIN_CLASS_SHIFT = 0.1  # the share of answers that would have to change class, beyond what chance explains
MAX_CLASSES = 50  # the rarer ones are compared as one
NOVELTY_RANGE = (-30, 2)  # so that a few wild rows cannot move the mean

Number = TypeVar("Number", int, float)


class Observations(NamedTuple):
    """All that drift needs of some answers. Nothing of the rows themselves is in it."""

    status: Ints
    confidence: Floats
    novelty: Floats
    answers: Ints  # the chosen classes, row after row
    probabilities: Floats  # of those

    @classmethod
    def of(cls, answers: Predictions) -> "Observations":
        novelty = np.zeros(len(answers)) if answers.novelty is None else answers.novelty
        return cls(
            status=answers.status,
            confidence=answers.confidence,
            novelty=novelty,
            answers=answers.ranked[answers.chosen],
            probabilities=answers.probabilities[answers.chosen],
        )


@dataclass(frozen=True)
class Sums(Stored, tag="sums"):
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Floats) -> "Sums":
        return cls(len(values), float(values.sum(dtype=float)), float(np.square(values, dtype=float).sum()))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return self.total / max(self.count, 1)

    @property
    def variance(self) -> float:
        return max(self.squares / max(self.count, 1) - self.mean**2, 0)


@dataclass(frozen=True)
class AnswerStatistics(Stored, tag="answer-statistics"):
    """Batches add with `+`. Blank texts are left out, as they are in training."""

    rows: int = 0
    accepted: int = 0
    unfamiliar: int = 0  # with the rows that hold nothing known at all
    confidence: Sums = field(default_factory=Sums)
    novelty: Sums = field(default_factory=Sums)
    classes: dict[str, int] = field(default_factory=dict)  # how often each is the answer
    errors: dict[str, float] = field(default_factory=dict)  # how many of those are wrong, going by their probabilities

    @classmethod
    def of(cls, seen: Observations, classes: Sequence[str]) -> "AnswerStatistics":
        answered, blank = seen.status != NO_EVIDENCE, seen.novelty == -np.inf
        counted = answered | ~blank
        given = seen.answers >= 0
        sizes, errors = (
            np.bincount(seen.answers[given]),
            np.bincount(seen.answers[given], 1 - seen.probabilities[given].clip(0, 1)),
        )
        names = [classes[code] for code in np.flatnonzero(sizes).tolist()]
        return cls(
            rows=int(counted.sum()),
            accepted=int((seen.status == ACCEPTED).sum()),
            unfamiliar=int((counted & (~answered | (seen.novelty > 0))).sum()),
            confidence=Sums.of(seen.confidence[answered]),
            novelty=Sums.of(seen.novelty[~blank].clip(*NOVELTY_RANGE)),
            classes=dict(zip(names, sizes[sizes > 0].tolist(), strict=True)),
            errors=dict(zip(names, errors[sizes > 0].tolist(), strict=True)),
        )

    @classmethod
    def of_answers(cls, answers: Predictions) -> "AnswerStatistics":
        return cls.of(Observations.of(answers), answers.classes)

    def __add__(self, other: "AnswerStatistics") -> "AnswerStatistics":
        return AnswerStatistics(
            rows=self.rows + other.rows,
            accepted=self.accepted + other.accepted,
            unfamiliar=self.unfamiliar + other.unfamiliar,
            confidence=self.confidence + other.confidence,
            novelty=self.novelty + other.novelty,
            classes=_added(self.classes, other.classes),
            errors=_added(self.errors, other.errors),
        )

    def without_answers(self) -> "AnswerStatistics":
        """What still holds once a class tree answers at another depth."""
        return AnswerStatistics(rows=self.rows, unfamiliar=self.unfamiliar, novelty=self.novelty)

    def check(self) -> None:
        counts = [self.accepted, self.unfamiliar, *self.classes.values(), self.confidence.count, self.novelty.count]
        require_valid(all(type(count) is int and count >= 0 for count in counts), "counts")
        require_valid(self.rows >= max(self.unfamiliar, 1), "rows")
        require_valid(all(type(amount) is float and amount >= 0 for amount in self.errors.values()), "errors")


@dataclass(frozen=True)
class Figures:
    rows: int
    unfamiliar: float  # shares of the rows
    accepted: float
    confidence: float  # the mean

    @classmethod
    def of(cls, statistics: AnswerStatistics) -> "Figures":
        rows = max(statistics.rows, 1)
        return cls(
            rows=statistics.rows,
            unfamiliar=statistics.unfamiliar / rows,
            accepted=statistics.accepted / rows,
            confidence=statistics.confidence.mean,
        )


@dataclass(frozen=True)
class ClassShare:
    label: str
    share: float  # of the answers
    validation: float


@dataclass(frozen=True)
class Drift(Figures):
    """Some rows' figures, beside those of the validation rows."""

    drifted: bool
    signs: list[str]  # any of: unfamiliar, novelty, confidence, errors, classes
    validation: Figures
    class_shift: float  # the share of answers that would have to change class to match validation
    classes: list[ClassShare]  # those that changed most
    doubtful_classes: list[str]  # where the errors that the model expects have risen


def find_drift(baseline: AnswerStatistics, batch: AnswerStatistics) -> Drift:
    ours, theirs = Counter(batch.classes), Counter(baseline.classes)
    compared = bool(ours and theirs)
    shift, by_chance, deviation = _class_shift(theirs, ours) if compared else (0.0, 0.0, 0.0)
    doubtful = _doubtful_classes(baseline, batch) if compared and batch.rows >= MIN_ROWS else []
    tests = {
        "unfamiliar": _more_unfamiliar(baseline, batch),
        "novelty": _is_lower(baseline.novelty, batch.novelty, min_effect=MIN_NOVELTY_RISE),
        "confidence": _is_lower(batch.confidence, baseline.confidence, min_gap=MIN_CONFIDENCE_FALL),
        "errors": bool(doubtful),
        "classes": shift - by_chance > max(Z * deviation, MIN_CLASS_SHIFT),
    }
    signs = [sign for sign, found in tests.items() if found and batch.rows >= MIN_ROWS]
    sizes = ours.total(), theirs.total()
    labels = sorted(ours | theirs) if compared else []
    shares = [ClassShare(label, ours[label] / sizes[0], theirs[label] / sizes[1]) for label in labels]
    shares.sort(key=lambda one: -abs(one.share - one.validation))
    return Drift(
        **vars(Figures.of(batch)),
        drifted=bool(signs),
        signs=signs,
        validation=Figures.of(baseline),
        class_shift=shift,
        classes=shares[:MAX_CLASSES],
        doubtful_classes=doubtful,
    )


def _added(first: dict[str, Number], second: dict[str, Number]) -> dict[str, Number]:
    return first | {label: first.get(label, 0) + amount for label, amount in second.items()}


def _more_unfamiliar(baseline: AnswerStatistics, batch: AnswerStatistics) -> bool:
    """By Newcombe's interval for a difference of shares, which holds for small counts too."""
    if not (baseline.rows and batch.rows):
        return False
    before, now = baseline.unfamiliar / baseline.rows, batch.unfamiliar / batch.rows
    highest, lowest = wilson(baseline.unfamiliar, baseline.rows, Z), wilson(batch.unfamiliar, batch.rows, -Z)
    return now - before > max(hypot(highest - before, now - lowest), MIN_UNFAMILIAR_RISE)


def _is_lower(first: Sums, second: Sums, *, min_gap: float = 0.0, min_effect: float = 0.0) -> bool:
    if not (first.count and second.count):
        return False
    variance = (first + second).variance
    standard_error = sqrt(variance / first.count + variance / second.count)
    return second.mean - first.mean > max(Z * standard_error, min_effect * sqrt(variance), min_gap)


def _doubtful_classes(baseline: AnswerStatistics, batch: AnswerStatistics) -> list[str]:
    """A new subject gathers as unsure answers in the classes nearest to it, long before the mean confidence moves."""
    labels, confidence = sorted(batch.errors), baseline.confidence + batch.confidence
    before, now = (np.array([own.errors.get(label, 0) for label in labels]) for own in (baseline, batch))
    doubt = max(1 - confidence.mean, 1e-6)
    step = doubt + confidence.variance / doubt  # a sum of doubts varies as a Poisson count of steps of this size
    pooled = (before + now + step) / (baseline.rows + batch.rows)
    standard_errors = np.sqrt(step * pooled * (1 / baseline.rows + 1 / batch.rows))
    before, now = before / baseline.rows, now / batch.rows
    one_step = step / min(baseline.rows, batch.rows)  # a continuity correction, for few rows
    by_chance: Floats = Z * standard_errors + one_step
    rises = np.where((now - before > by_chance) & (now > MIN_ERROR_RATIO * before), now - before, 0)
    if rises.sum() < MIN_ERROR_RISE:
        return []
    return [labels[at] for at in np.argsort(-rises)[:MAX_CLASSES].tolist() if rises[at]]


def _class_shift(before: Counter[str], now: Counter[str]) -> tuple[float, float, float]:
    """The total variation distance, with its mean and standard deviation between two samples of the same rows."""
    common = sorted(before | now, key=lambda label: (-before[label] - now[label], label))[:MAX_CLASSES]
    counts = np.array([[own[label] for label in common] for own in (before, now)], float)
    sizes = np.array([before.total(), now.total()])
    counts = np.column_stack([counts, sizes - counts.sum(axis=1)])
    pooled = counts.sum(axis=0) / sizes.sum()
    errors = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())  # of each class's difference, which is about normal
    distance = np.abs(counts[0] / sizes[0] - counts[1] / sizes[1]).sum() / 2
    # The shares sum to 1, so their errors go together: with two classes, that doubles the variance.
    variance = (errors**2).sum() * (1 - 2 / np.pi) * (1 + 2 * (pooled**2).sum()) / 4
    return float(distance), float(errors.sum() * sqrt(2 / np.pi) / 2), sqrt(variance)
