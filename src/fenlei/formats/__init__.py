"""Files and frames to Records, and Predictions to files. One module a format."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fenlei.core import progress
from fenlei.core.errors import InputError, listed, require
from fenlei.core.options import Reading
from fenlei.core.predictions import Predictions
from fenlei.core.records import Records
from fenlei.core.writing import Writing
from fenlei.formats import memory
from fenlei.formats.registry import READERS, WRITERS, module
from fenlei.formats.streams import suffix_of
from fenlei.store.atomic import AnyPath, replacing

Data = Any  # a path or several; "-" for standard input; a data frame; texts; records; or (texts, labels)
Results = Iterable[tuple[Records, Predictions]]


def paths_in(data: Data) -> list[Path]:
    """The files and folders that `data` names. A list of strings is texts; several paths are `Path`s."""
    if isinstance(data, str | os.PathLike):
        return [Path(data)]
    if isinstance(data, list | tuple) and data and all(isinstance(item, os.PathLike) for item in data):
        return [Path(item) for item in data]
    return []


def read(data: Data, reading: Reading, expected: Sequence[str] = ()) -> Iterator[Records]:
    """Batches of rows, in order. `expected` are the column names that a model remembers."""
    position = 1
    for records in progress.track(_batches(data, reading, expected), "Reading", "rows", size=len):
        yield replace(records, position=position)
        position += len(records)


def parts(
    data: Data, reading: Reading, expected: Sequence[str] = (), apart: bool = False
) -> Iterable[Iterable[Records]]:
    """The input as units of work. With `apart`, each is a small description that a worker reads for itself."""
    return ([records] for records in read(data, reading, expected))


def _batches(data: Data, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    if not (paths := paths_in(data)):
        yield from memory.read(data)
    for path in paths:
        if str(path) == "-":
            yield from module("stdin").read(reading)
            continue
        require(path.exists(), f"{path}: no such file or folder.")
        name = "folder" if path.is_dir() else READERS.get(suffix_of(path))
        require(name, f"{path}: cannot read this kind of file. These can be read: {listed(READERS, 30)}, and folders.")
        rows = 0
        try:
            for records in module(str(name)).read(path, reading, expected):
                rows += len(records)
                yield records
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from None
        require(rows, f"{path} holds no rows. Check that it is the right file, and that it was saved whole.")


def write(results: Results, output: AnyPath, writing: Writing) -> None:
    """The extension picks the format."""
    suffix = Path(output).suffix.lower()
    require(suffix in WRITERS, f"{output}: cannot write this kind of file. End its name in one of: {listed(WRITERS)}.")
    with replacing(output) as draft:
        module(WRITERS[suffix]).write(results, draft, suffix, writing)
