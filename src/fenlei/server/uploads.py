"""An uploaded file, classified. Its name gives the format and the words of messages, and is never a path."""

import gc
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import numpy as np
from fastapi import Response, UploadFile
from starlette.exceptions import HTTPException

from fenlei import formats
from fenlei.core.errors import InputError, listed, require
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import STATUSES, Predictions
from fenlei.core.records import Records
from fenlei.engine.threads import parallel_imap
from fenlei.features.schema.sniffer import read
from fenlei.formats.registry import READERS, WRITERS
from fenlei.formats.streams import opened, suffix_of
from fenlei.model.model import Model
from fenlei.server.answers import attachment
from fenlei.server.drift import RecentAnswers
from fenlei.server.guard import MAX_FILE_BYTES

MAX_ROWS = 2_000_000
MAX_CELL_BYTES = 500 << 20  # workbooks and Parquet files compress themselves


def classify_upload(
    model: Model, upload: UploadFile, *, recent: RecentAnswers, read_options: ReadOptions, output: str | None
) -> Response:
    name = PureWindowsPath(upload.filename or "").name  # without folders, whichever slash separates them
    given = Path(name)
    suffix = suffix_of(given)
    require(suffix in READERS, f"{name}: cannot read this kind of file. These can be read: {listed(READERS, 40)}.")
    compression = given.suffix.lower() if given.suffix.lower() != suffix else ""
    wanted = f".{output.lower().lstrip('.')}" if output else default_output(suffix)
    require(wanted in WRITERS, f"Cannot write {wanted}. Choose one of: {listed(WRITERS, 40)}.")
    counts = np.zeros(len(STATUSES), np.int64)

    def counted(source: Path) -> Iterator[tuple[Records, Predictions]]:
        batches = _within_limits(read(source, read_options, model.schema.expected(read_options)), name)
        results = parallel_imap(lambda records: (records, model.classify(records, read_options)[0]), batches)
        for records, predictions in results:
            counts[:] += np.bincount(predictions.status, minlength=len(STATUSES))
            recent.add(model, predictions)
            if records.names:  # rows are named after the file, and its copy's path means nothing to the sender
                names = [own.replace(str(source), name) for own in records.names]
                ids = names if predictions.ids == records.names else predictions.ids
                records, predictions = replace(records, names=names), replace(predictions, ids=ids)
            yield records, predictions

    with TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True) as folder:
        source, result = Path(folder, f"upload{suffix}{compression}"), Path(folder, f"classified{wanted}")
        with source.open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
        refusal = None
        try:
            check_unpacked_size(source)
            formats.write(counted(source), result, model.write_options)
        except InputError as error:
            pattern = rf"({re.escape(folder)}\W)?({re.escape(source.name)}|{re.escape(result.name)})"
            refusal = HTTPException(400, re.sub(pattern, lambda _: name, str(error)))
        except HTTPException as error:
            refusal = HTTPException(error.status_code, error.detail)
        if refusal:
            # The first error's traceback kept the readers alive, and Windows cannot delete a file that they have open.
            gc.collect()
            raise refusal
        content = result.read_bytes()
    stem = name[: -len(suffix + compression)]
    headers = attachment(f"{stem[:100]}-classified{wanted}")
    headers["X-Fenlei-Counts"] = json.dumps(dict(zip(STATUSES, counts.tolist(), strict=True)))
    return Response(content, headers=headers, media_type="application/octet-stream")


def _within_limits(batches: Iterator[Records], name: str) -> Iterator[Records]:
    """Counted as they are read, so that no thread starts on rows past the limit."""
    rows = size = 0
    for records in batches:
        rows, size = rows + len(records), size + records.table.nbytes
        if rows > MAX_ROWS or size > MAX_CELL_BYTES:
            limits = f"{MAX_ROWS:,} rows or {MAX_CELL_BYTES >> 20} MB of cells"
            raise HTTPException(413, f"{name} has over {limits}. Use `fenlei predict` for it.")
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
    except OSError as error:
        raise InputError(f"Cannot unpack {source}: {error}. Check that it was saved whole.") from None
    if size > MAX_FILE_BYTES:
        raise HTTPException(413, f"Unpacked, the file is over {MAX_FILE_BYTES >> 20} MB. Use `fenlei predict` for it.")
