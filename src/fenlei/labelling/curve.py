"""The learning curve, and whether more labels still pay.

The random sample grows along a fixed order, so its future rows are known. Now and then, the model's forecasts for
those rows are saved. Every earlier model can then be judged on today's whole sample, without being trained again.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

import numpy as np

from fenlei.core.estimates import Estimate
from fenlei.core.predictions import Prediction
from fenlei.labelling.classes import Classes
from fenlei.labelling.database import Database
from fenlei.labelling.estimates import MIN_SAMPLE_ROWS
from fenlei.metrics.intervals import Z, share_estimate

CHECKPOINT_GROWTH = 1.2  # of the number of labels, from one checkpoint to the next
MIN_CHECKPOINT_STEP = 10
MIN_COMPARED_GROWTH = 1.4
WORTHWHILE_GAIN = 0.015  # of accuracy, from twice the labels


class Forecast(NamedTuple):
    answer: list[int]  # classes by their numbers, which survive renaming
    candidates: list[tuple[int, float]]

    @classmethod
    def of(cls, prediction: Prediction, classes: Classes) -> "Forecast":
        predicted = prediction.predicted or []
        answer = [predicted] if isinstance(predicted, str) else predicted
        candidates = [(classes.number(one.label), round(one.probability, 3)) for one in prediction.candidates]
        return cls(list(map(classes.number, answer)), candidates)


class Checkpoint(NamedTuple):
    labels: int
    calibrated: bool
    forecasts: dict[int, Forecast]  # by row, of rows that its model did not see


@dataclass(frozen=True)
class CurvePoint:
    labels: int
    accuracy: Estimate


@dataclass(frozen=True)
class Outlook:
    gain: Estimate  # in accuracy, from the last doubling of the labels; the next usually brings a little less
    pays: bool | None  # None while the sample cannot tell


def is_checkpoint_due(database: Database, labels: int) -> bool:
    last = database.value("SELECT max(labels) FROM checkpoints")
    return last is None or labels >= max(last * CHECKPOINT_GROWTH, last + MIN_CHECKPOINT_STEP)


def save_checkpoint(database: Database, checkpoint: Checkpoint) -> None:
    forecasts = json.dumps(checkpoint.forecasts, separators=(",", ":"))
    database.run(
        "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", checkpoint.labels, checkpoint.calibrated, forecasts
    )


def earlier_checkpoints(database: Database, labels: int) -> list[Checkpoint]:
    found = database.run("SELECT labels, calibrated, forecasts FROM checkpoints WHERE labels < ? ORDER BY 1", labels)
    return [
        Checkpoint(count, calibrated, {int(row): Forecast(*own) for row, own in json.loads(forecasts).items()})
        for count, calibrated, forecasts in found
    ]


@dataclass(frozen=True)
class RandomSample:
    """The random sample as it is now, on which checkpoints are measured."""

    labels: Mapping[int, tuple[str, ...]]
    classes: Classes

    def curve(self, checkpoints: Iterable[Checkpoint]) -> list[CurvePoint]:
        points = []
        for checkpoint in checkpoints:
            rows = self._rows_of(checkpoint)
            if len(rows) >= MIN_SAMPLE_ROWS:
                points.append(CurvePoint(checkpoint.labels, share_estimate(self._hits(checkpoint, rows), len(rows))))
        return points

    def outlook(self, earlier: Sequence[Checkpoint], latest: Checkpoint) -> Outlook | None:
        """From the model that had about half the labels, against the latest, on the same rows.

        A few hundred answers that are only right or wrong are too noisy for that. The Brier score also counts how
        sure they were, and falls in about the same proportion as the error does.
        """
        comparable = [one for one in earlier if one.calibrated and one.labels * MIN_COMPARED_GROWTH <= latest.labels]
        if not comparable:
            return None
        before = min(comparable, key=lambda one: abs(log2(2 * max(one.labels, 1) / latest.labels)))
        rows = [row for row in self._rows_of(latest) if row in before.forecasts]
        if len(rows) < MIN_SAMPLE_ROWS:
            return None
        then, now = (np.array([self._brier(one.forecasts[row], row) for row in rows]) for one in (before, latest))
        error = 1 - self._hits(latest, rows) / len(rows)
        doublings = log2(latest.labels / max(before.labels, 1))
        gains = (then - now) * error / max(now.mean(), 1e-6) / doublings
        gain, noise = gains.mean(), gains.std() / np.sqrt(len(rows))
        is_clear = abs(gain - WORTHWHILE_GAIN) >= noise / 2
        pays = bool(gain > WORTHWHILE_GAIN) if is_clear else None
        return Outlook(Estimate.of(gain, (gain - Z * noise, gain + Z * noise)), pays)

    def _rows_of(self, checkpoint: Checkpoint) -> list[int]:
        return [row for row in self.labels if row in checkpoint.forecasts]

    def _hits(self, checkpoint: Checkpoint, rows: Iterable[int]) -> int:
        return sum(set(self.classes.named(checkpoint.forecasts[row].answer)) == set(self.labels[row]) for row in rows)

    def _brier(self, forecast: Forecast, row: int) -> float:
        misses = dict.fromkeys(self.labels[row], -1.0)
        for number, probability in forecast.candidates:
            for label in self.classes.named([number]):
                misses[label] = misses.get(label, 0) + probability
        return sum(miss**2 for miss in misses.values())
