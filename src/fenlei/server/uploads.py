"""An uploaded file, classified. Its name gives the format and the words of messages, and is never a path."""

import gc
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fastapi import UploadFile

from fenlei import formats
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.core.notes.reading import FORMULAS_GUARDED
from fenlei.core.options import ReadOptions
from fenlei.core.places import renamed
from fenlei.core.predictions import STATUSES, Predictions
from fenlei.core.records import Records
from fenlei.core.summaries import ColumnsRead
from fenlei.decision.drift import find_drift
from fenlei.engine.threads import parallel_imap
from fenlei.features.schema.sniffer import read
from fenlei.formats.registry import READERS, WRITERS
from fenlei.formats.streams import opened, suffix_of
from fenlei.model.model import Model
from fenlei.prediction.summary import RunSummary
from fenlei.server.drift import RecentAnswers
from fenlei.server.guard import MAX_FILE_BYTES
from fenlei.server.problems import Refusal
from fenlei.server.remarks import Remark

MAX_ROWS = 2_000_000
MAX_CELL_BYTES = 500 << 20  # workbooks and Parquet files compress themselves

CANNOT_READ = Message("{name}: cannot read this kind of file. These can be read: {suffixes}.")
CANNOT_WRITE = Message("Cannot write {suffix}. Choose one of: {suffixes}.")
TOO_LARGE = Message("{name} has over {rows:,} rows or {size} MB of cells. Use `fenlei predict` for it.")
TOO_LARGE_UNPACKED = Message("Unpacked, the file is over {size} MB. Use `fenlei predict` for it.")


@dataclass(frozen=True)
class UploadSummary:
    """What `fenlei predict` would say of the file."""

    counts: dict[str, int]  # as in `RunSummary`
    columns_read: list[ColumnsRead]
    problems: list[Remark]  # the first few
    notes: list[Remark]
    guarded: bool  # whether any cell got an apostrophe, so that no spreadsheet runs it
    drifted: bool
    precision: float | None  # that the model promises, and drift puts in doubt


class ClassifiedFile(NamedTuple):
    name: str
    content: bytes
    summary: UploadSummary


def classify_upload(
    model: Model, upload: UploadFile, *, recent: RecentAnswers, read_options: ReadOptions, output: str | None
) -> ClassifiedFile:
    name = PureWindowsPath(upload.filename or "").name  # without folders, whichever slash separates them
    given = Path(name)
    suffix = suffix_of(given)
    require(suffix in READERS, CANNOT_READ(name=name, suffixes=listed(READERS, 40)))
    compression = given.suffix.lower() if given.suffix.lower() != suffix else ""
    wanted = f".{output.lower().lstrip('.')}" if output else default_output(suffix)
    require(wanted in WRITERS, CANNOT_WRITE(suffix=wanted, suffixes=listed(WRITERS, 40)))
    run = RunSummary()

    def classified(source: Path) -> Iterator[tuple[Records, Predictions]]:
        batches = _within_limits(read(source, read_options, model.schema.expected(read_options)), name)
        results = parallel_imap(lambda records: (records, model.classify(records, read_options)[0]), batches)
        for records, predictions in results:
            run.add(RunSummary.of(records, predictions))
            recent.add(model, predictions)
            if records.names:  # rows are named after the file, and its copy's path means nothing to the sender
                names = [own.replace(str(source), name) for own in records.names]
                ids = names if predictions.ids == records.names else predictions.ids
                records, predictions = replace(records, names=names), replace(predictions, ids=ids)
            yield records, predictions

    with TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True) as folder:
        source, result = Path(folder, f"upload{suffix}{compression}"), Path(folder, f"classified{wanted}")
        copies = re.compile(rf"({re.escape(folder)}\W)?({re.escape(source.name)}|{re.escape(result.name)})")
        with_own_name = partial(copies.sub, lambda _: name)
        with source.open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
        refusal: Exception | None = None
        try:
            check_unpacked_size(source)
            run.add(RunSummary(notes=formats.write(classified(source), result, model.write_options)))
        except InputError as error:
            refusal = InputError(renamed(error.message, with_own_name), error.question)
        except Refusal as error:
            refusal = Refusal(error.status_code, error.message)
        if refusal:
            # The first error's traceback kept the readers alive, and Windows cannot delete a file that they have open.
            gc.collect()
            raise refusal
        content = result.read_bytes()
    stem = name[: -len(suffix + compression)]
    return ClassifiedFile(f"{stem[:100]}-classified{wanted}", content, _summary(model, run, with_own_name))


def _summary(model: Model, run: RunSummary, with_own_name: Callable[[str], str]) -> UploadSummary:
    return UploadSummary(
        counts=dict.fromkeys(("rows", *STATUSES), 0) | run.counts,
        columns_read=[replace(each, source=renamed(each.source, with_own_name)) for each in run.columns_read],
        problems=[Remark.of(with_own_name(str(problem))) for problem in run.problems],
        notes=[Remark.of(with_own_name(str(note))) for note in run.notes if note != FORMULAS_GUARDED],
        guarded=FORMULAS_GUARDED in run.notes,
        drifted=model.baseline is not None and find_drift(model.baseline, run.statistics).drifted,
        precision=model.training.decision.precision,
    )


def _within_limits(batches: Iterator[Records], name: str) -> Iterator[Records]:
    """Counted as they are read, so that no thread starts on rows past the limit."""
    rows = size = 0
    for records in batches:
        rows, size = rows + len(records), size + records.table.nbytes
        if rows > MAX_ROWS or size > MAX_CELL_BYTES:
            raise Refusal(413, TOO_LARGE(name=name, rows=MAX_ROWS, size=MAX_CELL_BYTES >> 20))
        yield records


def default_output(suffix: str) -> str:
    if suffix in WRITERS:
        return suffix
    return ".xlsx" if READERS[suffix] == "excel.reader" else ".csv"


def check_unpacked_size(source: Path) -> None:
    size = 0
    try:
        with opened(source) as stream:
            while size <= MAX_FILE_BYTES and (block := stream.read(1 << 20)):
                size += len(block)
    except OSError:
        raise InputError(Message("Cannot unpack {source}. Check that it was saved whole.", source=source)) from None
    if size > MAX_FILE_BYTES:
        raise Refusal(413, TOO_LARGE_UNPACKED(size=MAX_FILE_BYTES >> 20))
