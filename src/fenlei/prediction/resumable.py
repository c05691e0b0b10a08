"""Classify files a part at a time, on threads or on a cluster, so that a second run does only what is missing.

Workers first put each part's answers in a checkpoint. Rows can then be numbered without a pass to count them, and the
ordinary writers turn the checkpoints into one file or into a file for each part.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from fenlei import __version__, formats
from fenlei.core import progress
from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message
from fenlei.core.notes import jobs
from fenlei.core.options import RunOptions
from fenlei.core.protocols import Shards
from fenlei.core.records import Records, blank_table
from fenlei.core.write_options import Results, WriteOptions
from fenlei.engine.factory import open_engine
from fenlei.engine.threads import parallel_imap
from fenlei.features.schema import sniffer
from fenlei.model.batches import Part
from fenlei.prediction.checkpoints import Checkpoint, digest, state_of
from fenlei.prediction.folder import OutputFolder
from fenlei.prediction.job import PredictionJob
from fenlei.prediction.review import rows_to_review
from fenlei.prediction.summary import RunSummary
from fenlei.store import container
from fenlei.store.atomic import is_inside

_OUTPUT_IN_INPUT = Message("{output} is in the input {path}, and would be read with it. Write it elsewhere.")


@dataclass(frozen=True, eq=False)
class ResumableRun:
    job: PredictionJob
    run_options: RunOptions
    write_options: WriteOptions
    on_summary: Callable[[RunSummary], object]

    def write_file(self, output: Path) -> None:
        """With `write_options.with_input`, only the rows to review are written."""
        target = output.resolve()
        checkpoint_folder = target.with_name(f".{target.name[-60:]}.parts")
        parts, checkpoints = self._plan(checkpoint_folder)
        needs_cells = self._needs_cells(output)

        def replayed(positions: Iterator[int]) -> Results:
            for part, checkpoint, position in zip(parts, checkpoints, positions, strict=True):
                yield from _replay(part, checkpoint, position=position, needs_cells=needs_cells)

        with open_engine(self.run_options) as engine, _writing_to(output):
            shards = engine.load(lambda part: part, parts)
            checkpoint_folder.mkdir(exist_ok=True)
            try:
                engine.require_visible([checkpoint_folder])
                done = [checkpoint.classified for checkpoint in checkpoints]
                results = replayed(self._classify(shards, checkpoints, done))
                if self.write_options.with_input:
                    results = rows_to_review(results, self.job.model)
                self.on_summary(RunSummary(notes=formats.write(results, output, self.write_options)))
            except BaseException:
                with suppress(OSError):
                    checkpoint_folder.rmdir()  # unless it holds something for the next run
                raise
            shutil.rmtree(checkpoint_folder, ignore_errors=True)

    def write_folder(self, output: Path) -> None:
        folder, write_options = OutputFolder(output.resolve(), parts=1), self.write_options
        paths = formats.paths_in(self.job.data)
        for path in paths:
            inside = is_inside(folder.path, path)
            require(not inside, _OUTPUT_IN_INPUT(output=output, path=path))
        needs_cells = self._needs_cells(folder.part(0))
        parts, checkpoints = self._plan(folder.checkpoints)
        folder = replace(folder, parts=len(parts))

        def write(part: Part, task: tuple[int, Checkpoint, int]) -> list[Message]:
            number, checkpoint, position = task
            results = _replay(part, checkpoint, position=position, needs_cells=needs_cells)
            return formats.write(results, folder.part(number), write_options)

        with open_engine(self.run_options) as engine, _writing_to(output), folder.locked():
            shards = engine.load(lambda part: part, parts)
            owner = digest(checkpoints[0].job, write_options, [str(path.resolve()) for path in paths])
            folder.claim(owner, [checkpoint.state for checkpoint in checkpoints])
            engine.require_visible([folder.checkpoints])
            written = [folder.part(at).exists() and own.summary_file.exists() for at, own in enumerate(checkpoints)]
            done = [was or checkpoint.classified for was, checkpoint in zip(written, checkpoints, strict=True)]
            positions = enumerate(self._classify(shards, checkpoints, done))
            tasks = ((at, checkpoints[at], position) for at, position in positions if not written[at])
            unwritten = [at for at, was in enumerate(written) if not was]
            notes = list(chain.from_iterable(shards.only(unwritten).each(write, tasks)))
            self.on_summary(RunSummary(notes=notes))
            folder.finish()

    def _plan(self, checkpoint_folder: Path) -> tuple[list[Part], list[Checkpoint]]:
        job = self.job
        expected = job.model.schema.expected(job.read_options)
        parts = list(sniffer.parts(job.data, job.read_options, expected, apart=True))
        model = hashlib.sha256(container.to_bytes(job.model)).hexdigest()
        key = digest(__version__, model, job.read_options, job.top, job.explain)
        return parts, [Checkpoint(checkpoint_folder, key, state_of(part)) for part in parts]

    def _classify(self, shards: Shards[Part], checkpoints: list[Checkpoint], done: list[bool]) -> Iterator[int]:
        """The number of each part's first row, once its answers are in its checkpoint."""
        job, missing = self.job, [at for at, was in enumerate(done) if not was]
        map_batches: Any = parallel_imap if len(missing) == 1 else map  # a lone part may have all the threads

        def classify(part: Part, checkpoint: Checkpoint) -> None:
            checkpoint.save(map_batches(job.classify, checkpoint.read(part)))

        if any(done):
            self.on_summary(RunSummary(notes=[jobs.RESUMED(done=sum(done), count=len(done))]))
        finished, position = shards.only(missing).each(classify, [checkpoints[at] for at in missing]), 1
        for at in progress.track(range(len(done)), Message("Classifying"), Message("parts"), total=len(done)):
            if not done[at]:
                next(finished)
            summary = checkpoints[at].summary()
            self.on_summary(summary)
            yield position
            position += summary.rows

    def _needs_cells(self, output: Path) -> bool:
        """JSON holds the answers alone. For any other format, the input is read again."""
        return formats.writer_for(output) != "json.writer" or self.write_options.with_input


def _replay(part: Part, checkpoint: Checkpoint, *, position: int, needs_cells: bool) -> Results:
    if needs_cells:
        return zip(checkpoint.read(part), checkpoint.answers(position), strict=True)
    return ((Records(blank_table(len(answers)), ""), answers) for answers in checkpoint.answers(position))


@contextmanager
def _writing_to(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(Message("Cannot write {path}: {cause}.", path=output, cause=cause_of(error))) from None
