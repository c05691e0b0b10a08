"""Rows as a person sees them, and finding them by their words or their label."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.predictions import Candidate, Prediction
from fenlei.features.text.folding import standard_folding
from fenlei.kernels.terms import ROLE_BITS
from fenlei.labelling.classes import Classes
from fenlei.labelling.database import Database
from fenlei.labelling.rounds import CANDIDATES
from fenlei.labelling.sample import read_texts
from fenlei.model.model import Model
from fenlei.prediction.marks import deciding_spans
from fenlei.search.snippets import Span

MAX_QUERY_LENGTH = 200
MAX_QUERY_WORDS = 10


@dataclass(frozen=True)
class Row:
    """A row to label. Until there is a model, it has no suggestion."""

    id: str
    text: str
    suggestion: str | list[str] | None  # a list where rows have several labels
    candidates: list[Candidate]
    marks: list[Span]  # the slices of the text that hold the deciding words


@dataclass(frozen=True)
class LabelledRow:
    id: str
    text: str
    labels: list[str] | None  # None if it was skipped
    chosen: str  # random, uncertain, searched or imported
    time: str  # ISO 8601, in UTC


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


def unlabelled_with_words(database: Database, query: str, *, count: int, person: str) -> list[int]:
    """In the pool's shuffled order, and without the rows that someone else is looking at."""
    condition, patterns = _holding_words(query)
    return database.column(
        f"SELECT number FROM rows WHERE draw NOT NULL AND {condition} AND number NOT IN (SELECT row FROM answers)"
        " AND number NOT IN (SELECT row FROM claims WHERE until > ? AND person != ?) ORDER BY draw LIMIT ?",
        *(*patterns, time.time(), person, count),
    )


def labelled_rows(
    database: Database, *, label: str | None, skipped: bool, query: str, count: int | None, start: int
) -> list[LabelledRow]:
    """The latest first."""
    classes = Classes.read(database)
    condition, values = _holding_words(query)
    if label is not None:
        wanted = classes.labels[classes.number(label)]
        numbers = ", ".join(str(number) for number, own in classes.labels.items() if own == wanted)
        condition += f" AND EXISTS (SELECT 1 FROM json_each(classes) WHERE value IN ({numbers}))"
    found = database.run(
        "SELECT id, text, classes, chosen, time FROM answers"
        " JOIN labels ON labels.number = answers.label JOIN rows ON rows.number = answers.row"
        f" WHERE (classes IS NULL) = ? AND {condition} ORDER BY answers.label DESC LIMIT ? OFFSET ?",
        *(skipped, *values, -1 if count is None else count, start),
    )
    return [
        LabelledRow(
            id=row_id,
            text=text,
            labels=None if own is None else list(classes.named(json.loads(own))),
            chosen=chosen,
            time=datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"),
        )
        for row_id, text, own, chosen, seconds in found
    ]


def class_sizes(database: Database, classes: Classes) -> dict[str, int]:
    sizes = dict.fromkeys(classes.descriptions, 0)
    by_cell = "SELECT classes, count(*) FROM answers JOIN labels ON labels.number = label WHERE classes NOT NULL"
    for numbers, count in database.run(f"{by_cell} GROUP BY classes"):
        for label in classes.named(json.loads(numbers)):
            sizes[label] += count
    return sizes


def _holding_words(query: str) -> tuple[str, list[str]]:
    """An SQL condition and its values: the text holds every word, in any case, width or script."""
    words = query.replace("\0", " ").split()
    is_short = len(query) <= MAX_QUERY_LENGTH and len(words) <= MAX_QUERY_WORDS
    require(
        is_short,
        Message(
            "A search may have {words} words and {characters} characters.",
            words=MAX_QUERY_WORDS,
            characters=MAX_QUERY_LENGTH,
        ),
    )
    patterns = [f"*{''.join(map(_any_form, word))}*" for word in words]
    return " AND ".join(["text GLOB ?" for _ in patterns] or ["1"]), patterns


def _any_form(character: str) -> str:
    """A GLOB pattern. Only a letter goes in a set with its other forms, since some signs have a meaning there."""
    folded = standard_folding().table >> ROLE_BITS
    if not character.isalnum() or ord(character) >= len(folded):
        return f"[{character}]" if character in "*?[" else character
    return f"[{''.join(map(chr, np.flatnonzero(folded == folded[ord(character)])))}]"
