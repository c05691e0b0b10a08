"""An output that is a folder: one file for each part of the input."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from pathlib import Path

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.formats.registry import WRITERS
from fenlei.formats.streams import suffix_of
from fenlei.prediction.checkpoints import reading_checkpoint, remove
from fenlei.store.atomic import AnyPath, replacing

DEFAULT_SUFFIX = ".jsonl"

_LOCKED = Message("Another run is writing to {path}. Wait for it to finish, or name another folder.")
_OTHER_JOB = Message(
    "{path} holds parts from another model, other options or other inputs. Delete it, or name another folder."
)


def is_folder(output: AnyPath) -> bool:
    """Whether it is one already, or its name ends in a slash or has no extension."""
    path = Path(output)
    return path.is_dir() or os.fspath(output).endswith(("/", os.sep)) or not (path.suffix or path.exists())


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    parts: int

    @property
    def checkpoints(self) -> Path:
        return self.path / ".fenlei"

    @property
    def success_file(self) -> Path:
        return self.path / "_SUCCESS"

    @property
    def suffix(self) -> str:
        """The parts take the folder's own extension, if that names a format."""
        own = suffix_of(self.path)
        return self.path.name[self.path.name.lower().rindex(own) :] if own in WRITERS else DEFAULT_SUFFIX

    def part(self, number: int) -> Path:
        """Wide enough that the names sort in the input's order."""
        return self.path / f"part-{number:0{max(5, len(str(self.parts - 1)))}}{self.suffix}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder, and keep other runs out of it. The system frees the lock of a run that is killed."""
        from filelock import FileLock, Timeout

        self.checkpoints.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.checkpoints / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(_LOCKED(path=self.path)) from None
        with lock:
            yield

    def claim(self, job: str, states: Sequence[str]) -> None:
        """Refuse another job's folder. Drop the parts from the first changed input on, as their rows may have moved."""
        manifest, present = self.checkpoints / "manifest", set(self.path.glob("part-*"))
        unchanged = 0
        if present:
            with reading_checkpoint(manifest):
                owner, before = json.loads(manifest.read_text()) if manifest.exists() else (None, [])
            require(owner == job, _OTHER_JOB(path=self.path))
            unchanged = sum(takewhile(bool, map(eq, before, states)))
            earlier = set(map(replace(self, parts=len(before)).part, range(len(before))))
            present &= earlier
        remove([self.success_file, *present - set(map(self.part, range(unchanged)))])
        with replacing(manifest) as draft:
            draft.write_text(json.dumps([job, states]))

    def finish(self) -> None:
        """A worker that was killed leaves its temporary file behind."""
        remove([*self.path.glob(".*.part-*"), *self.checkpoints.glob(".*"), *self.checkpoints.glob("*.answers")])
        self.success_file.touch()
