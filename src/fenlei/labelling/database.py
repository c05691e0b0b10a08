"""The project file: one SQLite database. docs/en/guide/labelling.md describes its format."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any

from fenlei.core.errors import InputError, require
from fenlei.core.json_values import from_json, to_stored_json
from fenlei.core.messages import Message

APPLICATION_ID = int.from_bytes(b"flbl")
FORMAT_VERSION = 1
LOCK_SECONDS = 30  # to wait for another process's write

NO_SUCH_PROJECT = Message("{path}: no such project. Start one with `fenlei label` or `Project.create`.")
NO_DATABASE = Message("{path} is not a fenlei project. Name another file.")
OTHER_DATABASE = Message("{path} is not a fenlei project. Name a project, or a file that does not exist yet.")
TOO_NEW = Message("{path} was written by a newer fenlei. Upgrade fenlei to open it.")
UNUSABLE = Message("Cannot use the project {path}: {cause}. Nothing was changed.")
CAUSES = {
    sqlite3.SQLITE_BUSY: Message("another program has it locked"),
    sqlite3.SQLITE_READONLY: Message("it is read-only, or was moved"),
    sqlite3.SQLITE_CANTOPEN: Message("it cannot be opened"),
    sqlite3.SQLITE_CORRUPT: Message("the file is damaged"),
    sqlite3.SQLITE_IOERR: Message("the disk cannot be read or written"),
    sqlite3.SQLITE_FULL: Message("no space is left on the disk"),
}

TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE project (settings TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO project VALUES ('{{}}', 0);
CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT NOT NULL, options TEXT NOT NULL, content BLOB);
CREATE TABLE rows (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, source INTEGER, draw REAL, text TEXT NOT NULL);
CREATE INDEX rows_by_draw ON rows (draw);
CREATE TABLE classes (
    number INTEGER PRIMARY KEY,
    label TEXT UNIQUE,
    description TEXT NOT NULL DEFAULT '',
    merged_into INTEGER,
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE labels (
    number INTEGER PRIMARY KEY,
    row INTEGER NOT NULL,
    action TEXT NOT NULL,
    classes TEXT,
    chosen TEXT NOT NULL,
    person TEXT,
    time REAL NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX labels_by_row ON labels (row);
CREATE INDEX labels_by_person ON labels (person);
CREATE TABLE answers (row INTEGER PRIMARY KEY, label INTEGER NOT NULL UNIQUE);
CREATE TABLE claims (
    number INTEGER PRIMARY KEY, row INTEGER NOT NULL UNIQUE, person TEXT, chosen TEXT NOT NULL, until REAL NOT NULL
);
CREATE TABLE checkpoints (labels INTEGER PRIMARY KEY, calibrated INTEGER NOT NULL, forecasts TEXT NOT NULL);
"""


@dataclass(frozen=True)
class Settings:
    encoder: str | None = None
    precision: float | None = None
    seed: int = 0
    text: list[str] = field(default_factory=list)  # the user's own columns, which the model will look for
    label: str = "label"
    id: str | None = None


class Database:
    """Threads may share it, and processes may share its file.

    It keeps a rollback journal, and not a write-ahead log, so that the one file holds every committed label.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, RLock()
        with self._explaining():
            self._connection = sqlite3.connect(path, LOCK_SECONDS, isolation_level=None, check_same_thread=False)

    @classmethod
    def create(cls, path: Path) -> "Database":
        database = cls(path)
        with database._explaining():
            database._connection.executescript(TABLES)
        return database

    @classmethod
    def open(cls, path: Path) -> "Database":
        require(path.is_file(), NO_SUCH_PROJECT(path=path))
        database = cls(path)
        try:
            require(database.value("PRAGMA application_id") == APPLICATION_ID, OTHER_DATABASE(path=path))
            require(database.value("PRAGMA user_version") <= FORMAT_VERSION, TOO_NEW(path=path))
            database.run("PRAGMA synchronous = EXTRA")
        except InputError:
            database.close()
            raise
        return database

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """What the block writes is on the disk when it ends, or else none of it is. Blocks may nest."""
        with self._lock, self._explaining():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with self._connection:
                yield

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(statement, values).fetchall()

    def run_each(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._lock, self._explaining():
            self._connection.executemany(statement, rows)

    def value(self, statement: str, *values: Any) -> Any:
        """The first cell of the result, or None."""
        found = self.run(statement, *values)
        return found[0][0] if found else None

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [cell for (cell,) in self.run(statement, *values)]

    @property
    def settings(self) -> Settings:
        return from_json(Settings, json.loads(self.value("SELECT settings FROM project")))

    def save_settings(self, settings: Settings) -> None:
        self.run("UPDATE project SET settings = ?, revision = revision + 1", json.dumps(to_stored_json(settings)))

    @property
    def revision(self) -> int:
        """It grows with every change that a model should learn of."""
        return int(self.value("SELECT revision FROM project"))

    def mark_changed(self) -> None:
        self.run("UPDATE project SET revision = revision + 1")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code == sqlite3.SQLITE_NOTADB:
                raise InputError(NO_DATABASE(path=self.path)) from None
            raise InputError(UNUSABLE(path=self.path, cause=CAUSES.get(primary_code, str(error)))) from None
        except UnicodeEncodeError:
            raise InputError(Message("A name or text holds half of a surrogate pair, which is no character.")) from None
