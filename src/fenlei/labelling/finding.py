"""Finding rows by their words or their label."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.features.text.folding import standard_folding
from fenlei.kernels.terms import ROLE_BITS
from fenlei.labelling.classes import Classes
from fenlei.labelling.database import Database

MAX_QUERY_LENGTH = 200
MAX_QUERY_WORDS = 10
QUERY_TOO_LONG = Message("A search may have {words} words and {characters} characters.")


@dataclass(frozen=True)
class LabelledRow:
    id: str
    text: str
    labels: list[str] | None  # None if it was skipped
    chosen: str  # random, uncertain, searched or imported
    time: str  # ISO 8601, in UTC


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


def _holding_words(query: str) -> tuple[str, list[str]]:
    """An SQL condition and its values: the text holds every word, in any case, width or script."""
    words = query.replace("\0", " ").split()
    is_short = len(query) <= MAX_QUERY_LENGTH and len(words) <= MAX_QUERY_WORDS
    require(is_short, QUERY_TOO_LONG(words=MAX_QUERY_WORDS, characters=MAX_QUERY_LENGTH))
    patterns = [f"*{''.join(map(_any_form, word))}*" for word in words]
    return " AND ".join(["text GLOB ?" for _ in patterns] or ["1"]), patterns


def _any_form(character: str) -> str:
    """A GLOB pattern. Only a letter goes in a set with its other forms, since some signs have a meaning there."""
    folded = standard_folding().table >> ROLE_BITS
    if not character.isalnum() or ord(character) >= len(folded):
        return f"[{character}]" if character in "*?[" else character
    return f"[{''.join(map(chr, np.flatnonzero(folded == folded[ord(character)])))}]"
