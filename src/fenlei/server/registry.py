"""The files being served, each swapped for its replacement only once that is loaded and compiled."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from timeit import repeat
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Request

from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message, listed, tr
from fenlei.core.places import renamed
from fenlei.model.model import Model
from fenlei.search import Index
from fenlei.server.drift import RecentAnswers
from fenlei.server.problems import Refusal
from fenlei.store.atomic import AnyPath
from fenlei.store.loading import load, load_index, load_model

POLL_SECONDS = 0.1
QUICK_SECONDS = 0.001  # a model that answers this soon is not worth handing to a thread

NOT_SERVED = {
    Model: Message("No model is named {name!r}. Being served: {names}."),
    Index: Message("No index is named {name!r}. Being served: {names}."),
}

Content = TypeVar("Content", Model, Index)


@dataclass
class Served(Generic[Content]):
    path: Path
    content: Content  # a request reads this once, and so is answered by one version
    version: tuple[int, ...]
    loaded: str
    quick: bool  # whether it answers a short text within QUICK_SECONDS
    polled_version: tuple[int, ...] = ()
    problem: Message | None = None  # why the file's newest version is not being served
    recent: RecentAnswers = field(default_factory=RecentAnswers)


class ModelRegistry:
    """A file is served under its name without the extension, or with it where two would clash."""

    def __init__(self, paths: Sequence[AnyPath], report: Callable[[str], None]) -> None:
        self.report = report
        self.entries: dict[str, Served[Any]] = {}
        files = [Path(path) for path in paths]
        stems = Counter(path.stem for path in files)
        for path in files:
            name = path.stem if stems[path.stem] == 1 else path.name
            require(name not in self.entries, Message("Two of the files are named {name}. Rename one.", name=name))
            version = _version(path)
            content = load(path)
            _warm_up(content)
            self.entries[name] = Served(path, content, version=version, loaded=_now(), quick=_is_quick(content))

    def of_kind(self, kind: type[Content]) -> dict[str, Served[Content]]:
        return {name: served for name, served in self.entries.items() if isinstance(served.content, kind)}

    def find(self, kind: type[Content], name: str) -> Served[Content]:
        if name not in (known := self.of_kind(kind)):
            raise Refusal(404, NOT_SERVED[kind](name=name, names=listed(known or [Message("none")], 30)))
        return known[name]

    def refresh(self) -> None:
        for served in self.entries.values():
            previous, served.polled_version = served.polled_version, _version(served.path)
            settled = served.polled_version == previous  # a file that is still changing is being written
            if settled and served.version != served.polled_version:
                served.version = served.polled_version
                self._reload(served)

    def _reload(self, served: Served[Any]) -> None:
        load_same = load_model if isinstance(served.content, Model) else load_index
        copy = served.path
        try:
            # Loading maps the file into memory, so one that was cut short meanwhile would kill the process.
            with TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True) as folder:
                copy = Path(folder, served.path.name)
                content = load_same(shutil.copyfile(served.path, copy))
            _warm_up(content)
            served.quick, served.content = _is_quick(content), content
        except Exception as error:  # whatever is wrong with the new file, the old one must go on
            served.problem = renamed(_why_not_loaded(copy, error), lambda text: text.replace(str(copy), copy.name))
            self.report(tr("{problem} The version loaded earlier is still being served.", problem=served.problem))
        else:
            served.loaded, served.problem = _now(), None
            self.report(tr("Reloaded {path}", path=served.path))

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


async def _registry(request: Request) -> ModelRegistry:
    registry: ModelRegistry = request.app.state.registry
    return registry


Registry = Annotated[ModelRegistry, Depends(_registry)]


def _why_not_loaded(path: Path, error: Exception) -> Message:
    if isinstance(error, InputError):
        return error.message
    cause = cause_of(error) if isinstance(error, OSError) else repr(error)
    return Message("Cannot load {path}: {cause}.", path=path, cause=cause)


def _version(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _warm_up(content: Model | Index) -> None:
    """Take every path that a request can, so that none waits for the compiler or for a table to be built."""
    if isinstance(content, Index):
        if content.dense:
            content.dense.encoder.warm_up()
        content.search("warming up", relevant=content.ids[:1], assume_relevant=1).to_json()
        return
    if content.cascade:
        content.cascade.encoder.warm_up()
    columns, vectorizer = content.columns, content.vectorizer
    text = _sample_text(content)
    record = dict.fromkeys(columns.text, text) | dict.fromkeys(columns.numbers, "1") | content.schema.formats
    values = zip(columns.categories, vectorizer.categories.values, strict=True)
    content.predict([record | {name: next(iter(known), "") for name, known in values}], explain=True)
    vectorizer.vocabulary.locate(text)
    if not columns.attributes:
        content.predict([text, ""])


def _is_quick(content: Model | Index) -> bool:
    if isinstance(content, Index) or content.columns.attributes or content.cascade:
        return False
    texts = [_sample_text(content)]
    return min(repeat(lambda: content.predict(texts), number=1, repeat=5)) < QUICK_SECONDS


def _sample_text(model: Model) -> str:
    return " ".join(model.vectorizer.vocabulary.terms[:100])
