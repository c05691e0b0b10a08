"""The files being served, each swapped for its replacement only once that is loaded and compiled."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.exceptions import HTTPException

from fenlei.core.errors import InputError, listed, require
from fenlei.model.model import Model
from fenlei.search import Index
from fenlei.store.atomic import AnyPath
from fenlei.store.loading import load, load_index, load_model

POLL_SECONDS = 0.1


@dataclass
class Served:
    path: Path
    content: Any  # a Model or an Index. A request reads this once, and so is answered by one version.
    version: tuple[int, ...]
    loaded: str
    glimpsed: tuple[int, ...] = ()  # the version at the last look
    problem: str | None = None  # why the file's newest version is not being served


class ModelRegistry:
    """A file is served under its name without the extension, or with it where two would clash."""

    def __init__(self, paths: Sequence[AnyPath], report: Callable[[str], None]) -> None:
        self.report, self.entries = report, dict[str, Served]()
        files = [Path(path) for path in paths]
        stems = Counter(path.stem for path in files)
        for path in files:
            name = path.stem if stems[path.stem] == 1 else path.name
            require(name not in self.entries, f"Two of the files are named {name}. Rename one.")
            version = _version(path)
            self.entries[name] = Served(path, _warmed(load(path)), version, _now())

    def of_kind(self, kind: type) -> dict[str, Served]:
        return {name: served for name, served in self.entries.items() if isinstance(served.content, kind)}

    def find(self, kind: type[Model] | type[Index], name: str) -> Served:
        if name not in (known := self.of_kind(kind)):
            raise HTTPException(404, f"No {kind.tag} is named {name!r}. Being served: {listed(known, 30) or 'none'}.")
        return known[name]

    def refresh(self) -> None:
        for served in self.entries.values():
            previous, served.glimpsed = served.glimpsed, _version(served.path)
            if served.version != served.glimpsed == previous:  # one that is still changing is being written
                served.version = served.glimpsed
                self._reload(served)

    def _reload(self, served: Served) -> None:
        load_same = load_model if isinstance(served.content, Model) else load_index
        copy = served.path
        try:
            # Loading maps the file into memory, so one that was cut short meanwhile would kill the process.
            with TemporaryDirectory(prefix="fenlei-") as folder:
                copy = Path(folder, served.path.name)
                served.content = _warmed(load_same(shutil.copyfile(served.path, copy)))
        except Exception as error:  # whatever is wrong with the new file, the old one must go on
            reason = str(error) if isinstance(error, InputError) else f"Cannot load {copy}: {error!r}."
            served.problem = reason.replace(str(copy), copy.name)
            self.report(f"{served.problem} The version loaded earlier is still being served.")
        else:
            served.loaded, served.problem = _now(), None
            self.report(f"Reloaded {served.path}")

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = Event()

        def watch() -> None:
            while not stop.wait(POLL_SECONDS):
                self.refresh()

        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


async def _shelf(request: Request) -> ModelRegistry:
    registry: ModelRegistry = request.app.state.registry
    return registry


OnShelf = Annotated[ModelRegistry, Depends(_shelf)]


def _version(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _warmed(content: Any) -> Any:
    """Take every path that a request can, so that none waits for the compiler or for a table to be built."""
    if isinstance(content, Index):
        content.search("warming up", relevant=content.ids[:1], assume_relevant=1).to_json()
        return content
    columns, vectorizer = content.columns, content.vectorizer
    text = " ".join(vectorizer.vocabulary.terms[:100])
    record = dict.fromkeys(columns.text, text) | dict.fromkeys(columns.numbers, "1")
    values = zip(columns.categories, vectorizer.categories.values, strict=True)
    content.predict([record | {name: next(iter(known), "") for name, known in values}], explain=True)
    vectorizer.vocabulary.locate(text)
    if not columns.attributes:
        content.predict([text, ""])
    return content
