"""Classify files a part at a time, on threads or on a cluster, so that a second run does only what is missing.

Workers first put each part's answers in a ledger. Rows can then be numbered without a pass to count them, and the
ordinary writers turn the ledger into one file or into a file for each part.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import pyarrow as pa

from fenlei import __version__, formats
from fenlei.core import progress
from fenlei.core.errors import InputError, counted, require
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.predictions import Predictions
from fenlei.core.protocols import Shards
from fenlei.core.records import Records
from fenlei.core.write_options import Results, WriteOptions
from fenlei.engine.factory import open_engine
from fenlei.engine.threads import parallel_imap
from fenlei.model.batches import Part, map_batches
from fenlei.model.model import Model
from fenlei.prediction.checkpoints import Entry, digest, state_of
from fenlei.prediction.folder import Folder
from fenlei.prediction.review import review_pile
from fenlei.prediction.summary import RunSummary
from fenlei.store import container

Hear = Callable[[RunSummary], object]


@dataclass(frozen=True, eq=False)
class Job:
    model: Model
    paths: Sequence[Path]
    read_options: ReadOptions
    top: int
    explain: bool

    @property
    def expected(self) -> Sequence[str]:
        return self.model.columns.given(self.read_options).names

    def classify(self, records: Records) -> tuple[Records, Predictions]:
        return records, self.model.classify(records, self.read_options, self.top, self.explain)[0]

    def answers(self, run_options: RunOptions) -> Results:
        """Each batch's, in order. The rows' cells stay on the workers."""

        def classify(records: Records) -> tuple[Records, Predictions]:
            return replace(records, table=_no_cells(len(records)), original=None), self.classify(records)[1]

        return map_batches(classify, self.paths, self.read_options, self.expected, run_options)

    def write_file(self, output: Path, write_options: WriteOptions, run_options: RunOptions, hear: Hear) -> None:
        """With `writing.with_input`, only the review pile is written."""
        target = output.resolve()
        ledger = target.with_name(f".{target.name[-60:]}.parts")
        planned, entries = self._plan(ledger)
        with open_engine(run_options) as engine, _writing_to(output):
            shards = engine.load(lambda part: part, planned)
            ledger.mkdir(exist_ok=True)
            try:
                engine.require_visible([ledger])
                positions = self._classified(shards, entries, [entry.classified for entry in entries], hear)
                results: Results = chain.from_iterable(
                    map(_replayed, planned, entries, positions, repeat(_needs_cells(output, write_options)))
                )
                if write_options.with_input:
                    results = review_pile(results, self.model.columns.label)
                formats.write(results, output, write_options)
            except BaseException:
                with suppress(OSError):
                    ledger.rmdir()  # unless it holds something for the next run
                raise
            shutil.rmtree(ledger, ignore_errors=True)

    def write_folder(self, output: Path, write_options: WriteOptions, run_options: RunOptions, hear: Hear) -> None:
        folder = Folder(output.resolve(), 1)
        for path in self.paths:
            inside = folder.path.is_relative_to(path.resolve())
            require(not inside, f"{output} is in the input {path}, and would be read with it. Write it elsewhere.")
        needs_cells = _needs_cells(folder.part(0), write_options)
        planned, entries = self._plan(folder.ledger)
        folder = replace(folder, parts=len(planned))

        def write(part: Part, task: tuple[int, Entry, int]) -> None:
            number, entry, position = task
            formats.write(_replayed(part, entry, position, needs_cells), folder.part(number), write_options)

        with open_engine(run_options) as engine, _writing_to(output):
            shards = engine.load(lambda part: part, planned)
            folder.path.mkdir(exist_ok=True)
            owner = digest(entries[0].job, write_options, [str(path.resolve()) for path in self.paths])
            folder.claim(owner, [entry.state for entry in entries])
            engine.require_visible([folder.ledger])
            written = [folder.part(at).exists() and entry.receipt_file.exists() for at, entry in enumerate(entries)]
            done = [was or entry.classified for was, entry in zip(written, entries, strict=True)]
            positions = enumerate(self._classified(shards, entries, done, hear))
            tasks = ((at, entries[at], position) for at, position in positions if not written[at])
            list(shards.only([at for at, was in enumerate(written) if not was]).each(write, tasks))
            folder.finish()

    def _plan(self, ledger: Path) -> tuple[list[Part], list[Entry]]:
        planned = list(formats.parts(self.paths, self.read_options, self.expected, apart=True))
        model = hashlib.sha256(container.to_bytes(self.model)).hexdigest()
        job = digest(__version__, model, self.read_options, self.top, self.explain)
        return planned, [Entry(ledger, job, state_of(part)) for part in planned]

    def _classified(self, shards: Shards[Part], entries: list[Entry], done: list[bool], hear: Hear) -> Iterator[int]:
        """The number of each part's first row, once its answers are in the ledger."""
        missing = [at for at, was in enumerate(done) if not was]
        through: Any = parallel_imap if len(missing) == 1 else map  # a lone part may have all the threads

        def keep(part: Part, entry: Entry) -> None:
            entry.keep(through(self.classify, entry.read(part)))

        if any(done):
            hear(RunSummary(notes=[f"An earlier run classified {sum(done):,} of {counted(len(done), 'part')}."]))
        finished, position = shards.only(missing).each(keep, [entries[at] for at in missing]), 1
        for entry, was in progress.track(zip(entries, done, strict=True), "Classifying", "parts", len(done)):
            if not was:
                next(finished)
            hear(receipt := entry.receipt())
            yield position
            position += receipt.rows


def _replayed(part: Part, entry: Entry, position: int, needs_cells: bool) -> Results:
    if needs_cells:
        return zip(entry.read(part), entry.answers(position), strict=True)
    return ((Records(_no_cells(len(answers)), ""), answers) for answers in entry.answers(position))


def _needs_cells(output: Path, write_options: WriteOptions) -> bool:
    """JSON holds the answers alone. For any other format, the input is read again."""
    return formats.writer_for(output) != "json.writer" or write_options.with_input


def _no_cells(rows: int) -> Any:
    return pa.table({"": pa.nulls(rows)})


@contextmanager
def _writing_to(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror or error}.") from None
