"""Drift among the rows that a model answered last. Only numbers are kept, and never a request's text or ids."""

from collections import deque
from threading import Lock

import numpy as np

from fenlei.core.predictions import Predictions
from fenlei.decision.drift import AnswerStatistics, Drift, Observations, find_drift
from fenlei.model.model import Model

RECENT_ROWS = 1000  # whole requests are dropped, so up to twice as many are held


class RecentAnswers:
    """A model that replaces another starts anew."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._baseline: AnswerStatistics | None = None  # tells the models apart, without keeping an old one alive
        self._requests: deque[Observations] = deque()
        self._rows = 0

    def add(self, model: Model, answers: Predictions) -> None:
        if model.baseline is None or not len(answers):
            return
        seen = Observations.of(answers[-RECENT_ROWS:] if len(answers) > RECENT_ROWS else answers)
        with self._lock:
            if self._baseline is not model.baseline:
                self._baseline, self._requests, self._rows = model.baseline, deque(), 0
            self._requests.append(seen)
            self._rows += len(seen.status)
            while self._rows - len(self._requests[0].status) >= RECENT_ROWS:
                self._rows -= len(self._requests.popleft().status)

    def drift(self, model: Model) -> Drift | None:
        """None if the model has no validation figures."""
        if model.baseline is None:
            return None
        with self._lock:
            requests = list(self._requests) if self._baseline is model.baseline else []
        if not requests:
            return find_drift(model.baseline, AnswerStatistics())
        seen = Observations(*map(np.concatenate, zip(*requests, strict=True)))
        return find_drift(model.baseline, AnswerStatistics.of(seen, model.decision.classes))
