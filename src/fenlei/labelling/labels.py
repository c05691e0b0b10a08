"""Every label that was ever given, and the one that stands for each row now."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from fenlei.core.records import RANDOM
from fenlei.labelling.classes import Classes, add_classes, restore_classes
from fenlei.labelling.database import Database

LABEL, SKIP, CLEAR = "label", "skip", "clear"  # what a person did with a row
SEARCHED, IMPORTED = "searched", "imported"  # how a row was chosen, beside being random or uncertain

_CLASSES_OF_ROWS = (
    "SELECT DISTINCT own.value FROM json_each(?) AS wanted JOIN answers ON answers.row = wanted.value"
    " JOIN labels ON labels.number = answers.label, json_each(labels.classes) AS own"
)


class Entry(NamedTuple):
    """One line of the history."""

    row: int
    action: str
    classes: str | None  # a JSON list of their numbers
    chosen: str
    person: str | None


@dataclass(frozen=True)
class Answers:
    """What stands now."""

    labels: dict[int, tuple[str, ...]]  # by row
    sample: dict[int, int]  # the labelled rows that are a random sample of the pool, with their places in it from 1
    skipped: int

    @property
    def multilabel(self) -> bool:
        return any(len(labels) != 1 for labels in self.labels.values())


def read_answers(database: Database, classes: Classes) -> Answers:
    """The pool is shuffled once, by `draw`, and the random sample is its start.

    A row there counts however it came to be labelled. Were the hard rows left out, the sample would be too easy.
    """
    found = database.run(
        "SELECT answers.row, classes, chosen, draw FROM answers"
        " JOIN labels ON labels.number = answers.label JOIN rows ON rows.number = answers.row"
    )
    last_drawn = max((draw for _, _, chosen, draw in found if chosen == RANDOM), default=-1)
    first_open = database.value(
        "SELECT draw FROM rows WHERE draw NOT NULL AND number NOT IN (SELECT row FROM answers) ORDER BY draw LIMIT 1"
    )
    named = cache(lambda numbers: classes.named(json.loads(numbers)))
    labels = {row: named(numbers) for row, numbers, _, _ in found if numbers is not None}
    end = max(last_drawn, 1 if first_open is None else first_open)
    drawn = sorted((draw, row) for row, _, _, draw in found if row in labels and draw is not None and draw <= end)
    sample = {row: place for place, (_, row) in enumerate(drawn, 1)}
    return Answers(labels, sample, skipped=len(found) - len(labels))


def record(database: Database, row: int, *, action: str, labels: Sequence[str] = (), person: str) -> None:
    """A call that is sent twice, as after a lost answer, is recorded once."""
    with database.transaction():
        numbers = _numbered(add_classes(database, dict.fromkeys(labels, "")), labels) if action == LABEL else None
        standing = _standing_entry(database, row)
        claimed_as = database.value("SELECT chosen FROM claims WHERE row = ?", row)
        chosen = standing.chosen if standing else claimed_as or SEARCHED
        entry = Entry(row, action, numbers, chosen=chosen, person=person)
        if entry != standing:
            _append(database, [entry])


def import_labels(database: Database, labels: Mapping[int, Sequence[str]]) -> int:
    """Returns how many rows' labels are new or changed."""
    with database.transaction():
        classes = add_classes(database, {name: "" for names in labels.values() for name in names})
        before = read_answers(database, classes).labels
        chosen = dict(database.run("SELECT answers.row, chosen FROM answers JOIN labels ON labels.number = label"))
        entries = [
            Entry(row, LABEL, _numbered(classes, names), chosen=chosen.get(row, IMPORTED), person=None)
            for row, names in labels.items()
            if row not in before or set(before[row]) != set(classes.named(map(classes.number, names)))
        ]
        _append(database, entries)
        return len(entries)


def undo(database: Database, person: str) -> Entry | None:
    """Take back the person's last entry, and return it. It stays in the history, marked as undone."""
    with database.transaction():
        found = database.run(
            "SELECT number, row, action, classes, chosen, person FROM labels WHERE person = ? AND NOT undone"
            " ORDER BY number DESC LIMIT 1",
            person,
        )
        if not found:
            return None
        number, entry = found[0][0], Entry(*found[0][1:])
        database.run("UPDATE labels SET undone = 1 WHERE number = ?", number)
        _settle(database, [entry.row])
        return entry


def is_answered(database: Database, row: int) -> bool:
    return database.value("SELECT 1 FROM answers WHERE row = ?", row) is not None


def _numbered(classes: Classes, labels: Iterable[str]) -> str:
    return json.dumps(list(dict.fromkeys(map(classes.number, labels))))


def _standing_entry(database: Database, row: int) -> Entry | None:
    found = database.run(
        "SELECT row, action, classes, chosen, person FROM labels"
        " WHERE number = (SELECT label FROM answers WHERE row = ?)",
        row,
    )
    return Entry(*found[0]) if found else None


def _append(database: Database, entries: Sequence[Entry]) -> None:
    now = time.time()
    database.run_each("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", ((*entry, now) for entry in entries))
    _settle(database, [entry.row for entry in entries])


def _settle(database: Database, rows: Sequence[int]) -> None:
    """Each row's answer is its last entry that was not undone, unless that one cleared it."""
    keys = [(row,) for row in rows]
    database.run_each("DELETE FROM claims WHERE row = ?", keys)
    database.run_each("DELETE FROM answers WHERE row = ?", keys)
    database.run_each(
        f"INSERT INTO answers SELECT row, number FROM labels WHERE action != '{CLEAR}'"
        " AND number = (SELECT max(number) FROM labels WHERE row = ? AND NOT undone)",
        keys,
    )
    if rows:
        restore_classes(database, database.column(_CLASSES_OF_ROWS, json.dumps(list(rows))))
        database.mark_changed()
