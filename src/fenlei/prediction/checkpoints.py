"""The hidden folder where finished parts wait, as JSON and plain arrays.

A part's files are named for a digest of the model, the options and the state of its input, so no other job finds them.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fenlei.core.errors import InputError, require
from fenlei.core.json_values import from_json, to_stored_json
from fenlei.core.messages import Message
from fenlei.core.notes.note import restored
from fenlei.core.predictions import Predictions
from fenlei.core.records import Records
from fenlei.core.write_options import Results
from fenlei.prediction.summary import RunSummary
from fenlei.store.atomic import replacing


def digest(*things: object) -> str:
    return hashlib.sha256(ascii(things).encode()).hexdigest()[:32]


def state_of(part: Any) -> str:
    """Changes whenever the part's files do. Unlike the time of writing, the time of change cannot be set back."""

    def stamp(path: Path) -> object:
        try:
            status = path.stat()
        except OSError as error:
            return error.errno
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    return digest(part, [(str(path), stamp(path)) for path in getattr(part, "files", [part.path])])


@dataclass(frozen=True)
class Checkpoint:
    """One part's answers, and the summary of them."""

    folder: Path
    job: str
    state: str

    @property
    def key(self) -> str:
        return digest(self.job, self.state)

    @property
    def answers_file(self) -> Path:
        return self.folder / f"{self.key}.answers"

    @property
    def summary_file(self) -> Path:
        return self.folder / f"{self.key}.json"

    @property
    def classified(self) -> bool:
        return self.summary_file.exists() and self.answers_file.exists()

    def read(self, part: Any) -> Iterator[Records]:
        """The part's rows, provided that they are the ones that were planned."""
        self._require_unchanged(part)
        yield from part
        self._require_unchanged(part)

    def save(self, results: Results) -> None:
        summary = RunSummary()
        with replacing(self.answers_file) as draft, draft.open("wb") as file:
            for records, answers in results:
                summary.add(RunSummary.of(records, answers))
                arrays = {name: value for name, value in vars(answers).items() if isinstance(value, np.ndarray)}
                rest = {name: value for name, value in vars(answers).items() if name not in arrays}
                ids = None if isinstance(answers.ids, range) else answers.ids
                rest |= {"ids": ids, "problems": to_stored_json(list(answers.problems.items())), "columns_read": ()}
                file.write(json.dumps([rest, list(arrays)]).encode() + b"\n")
                for array in arrays.values():
                    np.save(file, array, allow_pickle=False)
        with replacing(self.summary_file) as draft:
            draft.write_text(json.dumps(to_stored_json(summary)))

    def summary(self) -> RunSummary:
        with reading_checkpoint(self.summary_file):
            return from_json(RunSummary, json.loads(self.summary_file.read_text()))

    def answers(self, position: int) -> Iterator[Predictions]:
        """Each batch's. Rows with no id are numbered from `position`."""
        left = self.summary().rows
        with reading_checkpoint(self.answers_file), self.answers_file.open("rb") as file:
            while left:
                rest, names = json.loads(file.readline())
                answers = Predictions(**rest, **{name: np.load(file, allow_pickle=False) for name in names})
                ids = answers.ids or range(position, position + len(answers))
                problems = {row: restored(problem) for row, problem in rest["problems"]}
                yield replace(answers, ids=ids, problems=problems)
                position, left = position + len(answers), left - len(answers)

    def _require_unchanged(self, part: Any) -> None:
        require(
            state_of(part) == self.state,
            Message(
                "{path} changed while it was being classified, or is another file on some worker. "
                "Run this again once it is complete and on storage that all of them share.",
                path=part.path,
            ),
        )


@contextmanager
def reading_checkpoint(path: Path) -> Iterator[None]:
    """Read a checkpoint's file without checks: any fault in it has the same remedy."""
    try:
        yield
    except (OSError, EOFError, ValueError, TypeError, KeyError):
        raise InputError(
            Message("{path} is damaged or gone. Delete {folder}, and run this again.", path=path, folder=path.parent)
        ) from None


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        path.unlink(missing_ok=True)
