"""Rows as a person sees them, with the model's suggestions."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.predictions import Candidate, Prediction
from fenlei.labelling.classes import Classes
from fenlei.labelling.database import Database
from fenlei.labelling.rounds import CANDIDATES
from fenlei.labelling.sample import read_texts
from fenlei.model.model import Model
from fenlei.prediction.marks import deciding_spans
from fenlei.search.snippets import Span


@dataclass(frozen=True)
class Row:
    """A row to label. Until there is a model, it has no suggestion."""

    id: str
    text: str
    suggestion: str | list[str] | None  # a list where rows have several labels
    candidates: list[Candidate]
    marks: list[Span]  # the slices of the text that hold the deciding words


def row_number(database: Database, row_id: object) -> int:
    number = database.value("SELECT number FROM rows WHERE id = ?", str(row_id))
    require(number is not None, Message("The project has no row with the id {id!r}.", id=str(row_id)[:100]))
    return int(number)


def ids_of(database: Database, rows: Sequence[int]) -> list[str]:
    ids = dict(database.run("SELECT number, rows.id FROM json_each(?) JOIN rows ON number = value", json.dumps(rows)))
    return [ids[row] for row in rows]


def suggested_rows(database: Database, rows: list[int], model: Model | None) -> list[Row]:
    """The model may be older than the last change to the classes, so its answers take today's names."""
    ids, texts = ids_of(database, rows), list(read_texts(database, rows).values())
    if model is None or not rows:
        return [Row(row_id, text, None, candidates=[], marks=[]) for row_id, text in zip(ids, texts, strict=True)]
    classes = Classes.read(database)
    answers = [_renamed(answer, classes) for answer in model.predict(texts, top=CANDIDATES, explain=True)]
    return [
        Row(row_id, text, answer.predicted, candidates=answer.candidates, marks=deciding_spans(model, text, answer))
        for row_id, text, answer in zip(ids, texts, answers, strict=True)
    ]


def _renamed(answer: Prediction, classes: Classes) -> Prediction:
    def today(labels: Sequence[str]) -> list[str]:
        named = classes.named(classes.numbers[label] for label in labels if label in classes.numbers)
        return [label for label in named if label in classes.descriptions]

    shares: dict[str, float] = defaultdict(float)
    for candidate in answer.candidates:
        for label in today([candidate.label]):
            shares[label] += candidate.probability
    predicted = answer.predicted
    if predicted is not None:
        predicted = next(iter(today([predicted])), None) if isinstance(predicted, str) else today(predicted)
    return answer._replace(predicted=predicted, candidates=[Candidate(*share) for share in shares.items()])
