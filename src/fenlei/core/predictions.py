"""Answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, overload

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.cells import text_of
from fenlei.core.json_values import Json
from fenlei.core.label_types import Label
from fenlei.core.messages import Message
from fenlei.core.summaries import ColumnsRead

STATUSES = ("accepted", "review", "no-evidence")
ACCEPTED, REVIEW, NO_EVIDENCE = range(3)
REASONS = ("unsure", "unfamiliar")  # for review
UNSURE, UNFAMILIAR = range(2)
DIGITS = 4
SHOWN_IN_REPR = 5
_ARRAYS = ("ranked", "probabilities", "chosen", "confidence", "status")  # the fields that have a row for each answer


class Candidate(NamedTuple):
    label: Label
    probability: float
    name: str | None = None  # the class's name in its scheme


class Prediction(NamedTuple):
    id: str
    predicted: Label | list[Label] | None
    confidence: float
    status: str
    candidates: list[Candidate]
    name: str | list[str | None] | None = None
    explanation: Json | None = None
    problem: str | None = None  # why the row could not be read, or what was odd in it
    reason: str | None = None  # why it is for review: one of REASONS

    def to_json(self) -> Json:
        """As in a file, where labels are strings."""
        candidates = [
            {"label": text_of(label), "probability": round(probability, DIGITS)} | ({"name": name} if name else {})
            for label, probability, name in self.candidates
        ]
        answer = dict.fromkeys(("id", "predicted", "confidence", "status", "reason")) | self._asdict()
        answer |= {"confidence": round(self.confidence, DIGITS), "candidates": candidates}
        if isinstance(self.predicted, list):
            answer["predicted"] = list(map(text_of, self.predicted))
        elif self.predicted is not None:
            answer["predicted"] = text_of(self.predicted)
        return {key: value for key, value in answer.items() if value is not None or key == "predicted"}


@dataclass(frozen=True, eq=False)
class Predictions(Sequence[Prediction]):
    """A sequence of `Prediction`, held as arrays of rows x candidates with the likeliest first."""

    classes: Sequence[str]
    ranked: Ints  # -1 where a row has no more candidates
    probabilities: Floats
    chosen: Bools  # which candidates are the answer
    confidence: Floats
    status: Ints
    multilabel: bool = False
    top: int = 3  # how many candidates are shown
    ids: Sequence[str] | range = ()  # a range stands for row numbers
    class_names: Sequence[str] = ()
    explanations: Sequence[Json | None] = ()
    problems: Mapping[int, Message] = field(default_factory=dict)
    novelty: Floats | None = None  # above 0, a row is unlike the training rows; None if the model does not check
    columns_read: Sequence[ColumnsRead] = ()  # of each file or sheet
    labels: Sequence[Label] = ()  # the classes in the type that Python gave them in, if that is not str
    row_index: Any = None  # of the pandas frame or series that was classified

    def __len__(self) -> int:
        return len(self.status)

    @property
    def answers(self) -> Ints:
        """Each row's first chosen class, or -1."""
        first = self.ranked[np.arange(len(self)), self.chosen.argmax(axis=1)]
        return np.where(self.chosen.any(axis=1), first, -1)

    @property
    def reasons(self) -> Ints:
        """Each row's place in REASONS, or -1 if it is not for review."""
        reasons = UNSURE if self.novelty is None else np.where(self.novelty > 0, UNFAMILIAR, UNSURE)
        return np.where(self.status == REVIEW, reasons, -1)

    @property
    def predicted(self) -> list[Any]:
        """Each row's label, list of labels, or None."""
        if self.multilabel:
            return [prediction.predicted for prediction in self]
        labels = [*(self.labels or self.classes), None]
        return [labels[code] for code in self.answers.tolist()]

    def probabilities_of(self, classes: Sequence[int]) -> Floats:
        """Rows x these classes, with 0 where one is not among a row's candidates."""
        columns = np.full(len(self.classes) + 1, len(classes))  # a spare last column takes all the others
        columns[list(classes)] = np.arange(len(classes))
        probabilities = np.zeros((len(self), len(classes) + 1), np.float32)
        np.put_along_axis(probabilities, columns[self.ranked], self.probabilities, axis=1)
        return probabilities[:, :-1]

    def to_frame(self) -> Any:
        """The answers as a pandas frame. It has the index of the frame or series that was classified.

        >>> import pandas as pd
        >>> texts = pd.Series(["家里的宽带又断了"], index=["A7"])
        >>> fenlei.train("complaints.csv").predict(texts).to_frame().loc["A7", "predicted"]
        '网络'
        """
        from fenlei.core.frames import answer_frame

        return answer_frame(self)

    def with_string_labels(self) -> "Predictions":
        return replace(self, labels=()) if self.labels else self

    @overload
    def __getitem__(self, row: int) -> Prediction: ...
    @overload
    def __getitem__(self, row: slice) -> "Predictions": ...
    def __getitem__(self, row: int | slice) -> "Prediction | Predictions":
        if isinstance(row, slice):
            return self.take(np.arange(len(self))[row])
        row = range(len(self))[row]
        ranked, chosen, status = self.ranked[row].tolist(), self.chosen[row].tolist(), self.status.item(row)
        shown = zip(ranked[: self.top], self.probabilities[row, : self.top].tolist(), strict=True)
        labels = self.labels or self.classes
        candidates = [Candidate(labels[code], share, self._name(code)) for code, share in shown if code >= 0]
        codes = [code for code, answer in zip(ranked, chosen, strict=True) if answer]
        predicted: Any = None
        name: Any = None
        if status != NO_EVIDENCE and self.multilabel:
            predicted = [labels[code] for code in codes]
            name = [self._name(code) for code in codes] if self.class_names else None
        elif codes:
            predicted, name = labels[codes[0]], self._name(codes[0])
        identity = str(self.ids[row] if self.ids else row + 1)
        explanation = self.explanations[row] if self.explanations else None
        return Prediction(
            id=identity,
            predicted=predicted,
            confidence=float(self.confidence[row]),
            status=STATUSES[status],
            candidates=candidates,
            name=name,
            explanation=explanation,
            problem=str(self.problems[row]) if row in self.problems else None,
            reason=self._reason(row) if status == REVIEW else None,
        )

    def __iter__(self) -> Iterator[Prediction]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        if len(self) <= SHOWN_IN_REPR:
            return f"Predictions({list(self)!r})"
        return f"Predictions([{', '.join(map(repr, self[:SHOWN_IN_REPR]))}, ...], rows={len(self)})"

    def _reason(self, row: int) -> str:
        return REASONS[UNFAMILIAR if self.novelty is not None and self.novelty[row] > 0 else UNSURE]

    def _arrays(self) -> tuple[str, ...]:
        return _ARRAYS if self.novelty is None else (*_ARRAYS, "novelty")

    def _name(self, code: int) -> str | None:
        return (self.class_names[code] or None) if self.class_names else None

    def take(self, rows: Array) -> "Predictions":
        numbers, ids = rows.tolist(), self.ids or range(1, len(self) + 1)
        return replace(
            self,
            **{name: getattr(self, name)[rows] for name in self._arrays()},
            ids=[str(ids[row]) for row in numbers],
            row_index=None if self.row_index is None else self.row_index[rows],
            explanations=[self.explanations[row] for row in numbers] if self.explanations else (),
            problems={new: self.problems[old] for new, old in enumerate(numbers) if old in self.problems},
        )

    @staticmethod
    def stack(parts: Sequence["Predictions"]) -> "Predictions":
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *map(len, parts)]).tolist()
        names = parts[0]._arrays()
        arrays: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(
            parts[0],
            **arrays,
            ids=[str(identity) for part in parts for identity in part.ids],
            columns_read=list({each.source: each for part in parts for each in part.columns_read}.values()),
            explanations=[explanation for part in parts for explanation in part.explanations],
            problems={offsets[at] + row: why for at, part in enumerate(parts) for row, why in part.problems.items()},
        )
