"""Adding an input's rows and labels to a project."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.headings import unique
from fenlei.core.json_values import to_stored_json
from fenlei.core.messages import Message
from fenlei.features.schema.columns import Columns
from fenlei.labelling.database import Database
from fenlei.labelling.inputs import Input, Source
from fenlei.labelling.labels import import_labels


@dataclass(frozen=True)
class Added:
    """What an input brought to a project."""

    source: str
    text: list[str]  # the columns that were read
    label: list[str]
    rows: int  # that were new
    labels: int  # that were new or changed
    without_text: int
    notes: list[Message]


def add_input(database: Database, given: Input) -> Added:
    """A text that the project already has is the same row, so giving a file again adds only what is new in it.

    Labels in a pool never replace what was done in the project. Those that are brought in on purpose do.
    """
    with database.transaction():
        known = SameTexts(database)
        rows = [known.take(text) for text in given.texts]
        is_wanted = [bool(given.source) or labels is not None for labels in given.labels]
        new = [at for at, row in enumerate(rows) if row is None and is_wanted[at] and given.texts[at].strip()]
        for at, row in zip(new, _insert_rows(database, given, new), strict=True):
            rows[at] = row
        if given.source:
            _join_pool(database, [row for row in rows if row is not None], given.source)
            _remember_columns(database, given.columns)
        touched = set(database.column("SELECT DISTINCT row FROM labels")) if given.source else set()
        labels = {
            row: own
            for row, own in zip(rows, given.labels, strict=True)
            if row is not None and own is not None and row not in touched
        }
        return Added(
            source=given.name,
            text=list(given.columns.text),
            label=list(given.columns.label),
            rows=len(new),
            labels=import_labels(database, labels),
            without_text=sum(not text.strip() for text in given.texts),
            notes=given.notes,
        )


class SameTexts:
    """Finds rows by their text. The second copy of a text in a file is the second such row."""

    def __init__(self, database: Database) -> None:
        self._rows: dict[str, deque[int]] = defaultdict(deque)
        for text, row in database.run("SELECT text, number FROM rows ORDER BY number"):
            self._rows[text.strip()].append(row)

    def take(self, text: str) -> int | None:
        rows = self._rows.get(text.strip())
        return rows.popleft() if rows else None


def _insert_rows(database: Database, given: Input, places: Sequence[int]) -> list[int]:
    """Rows are numbered through all the inputs, blank ones included. That number is the id of one with none."""
    first = database.value("SELECT coalesce(max(number), 0) + 1 FROM rows")
    numbers = [first + at for at in places]
    wanted = (given.ids[at] or str(number) for at, number in zip(places, numbers, strict=True))
    ids = unique(wanted, taken=database.column("SELECT id FROM rows"))
    texts = (given.texts[at] for at in places)
    database.run_each("INSERT INTO rows (number, id, text) VALUES (?, ?, ?)", zip(numbers, ids, texts, strict=True))
    return numbers


def _join_pool(database: Database, rows: Sequence[int], source: Source) -> None:
    """A file takes the place of an earlier one of its name, if it holds all of that one's rows."""
    options = json.dumps(to_stored_json(source.read_options))
    database.run("INSERT INTO sources VALUES (NULL, ?, ?, ?)", source.name, options, source.content)
    number = database.value("SELECT max(number) FROM sources")
    draws = np.random.default_rng([database.settings.seed, number]).random(len(rows)).tolist()
    database.run_each(
        "UPDATE rows SET source = ?, draw = coalesce(draw, ?) WHERE number = ?",
        ((number, draw, row) for draw, row in zip(draws, rows, strict=True)),
    )
    database.run(
        "DELETE FROM sources WHERE name = ? AND number NOT IN (SELECT source FROM rows WHERE source NOT NULL)",
        source.name,
    )
    database.mark_changed()


def _remember_columns(database: Database, columns: Columns) -> None:
    settings = database.settings
    if not settings.text:
        label = columns.label[0] if len(columns.label) == 1 else settings.label
        database.save_settings(replace(settings, text=list(columns.text), label=label, id=columns.id))
