"""Reading any input and writing any output, by way of the module for its format."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from fenlei.core import progress
from fenlei.core.errors import require
from fenlei.core.messages import Message, listed
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records, numbered
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats import memory
from fenlei.formats.batches import without_long_cells
from fenlei.formats.layout import Sniffer
from fenlei.formats.registry import SEEKING, WRITERS, module
from fenlei.formats.sources import Source, reader_for
from fenlei.formats.streams import suffix_of
from fenlei.store.atomic import AnyPath, replacing

Data = Any  # a path or several; "-" for standard input; a data frame; texts; records; or (texts, labels)

STDIN = Path("-")


def paths_in(data: Data) -> list[Path]:
    """The files and folders that `data` names. A list of strings is texts; several paths are `Path`s."""
    if isinstance(data, str | os.PathLike):
        return [Path(data)]
    if isinstance(data, list | tuple) and data and all(isinstance(item, os.PathLike) for item in data):
        return [Path(item) for item in data]
    return []


def label_type(data: Data, column: str) -> str:
    """The Python type of the labels, by name. Those of a file are strings."""
    return "str" if data is None or paths_in(data) else memory.label_type(data, column)


def is_piped(data: Data) -> bool:
    """Whether it can be read only once."""
    return any(path == STDIN or path.is_fifo() or path.is_char_device() for path in paths_in(data))


def labelled(data: Data, labels: Any) -> Data:
    """Data to learn from or to judge by. Bare strings have no labels, so here they can only be paths."""
    data, labels = (list(part) if isinstance(part, Iterator) else part for part in (data, labels))  # to read again
    if labels is not None:
        return data, labels
    kinds = set(map(type, data)) if isinstance(data, list | tuple) else ()
    named = kinds and all(issubclass(kind, str | os.PathLike) for kind in kinds)
    return list(map(Path, data)) if named and os.path.exists(data[0]) else data  # noqa: PTH110


def read(data: Data, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    """Batches of rows, in order."""
    return numbered(
        progress.track(_batches(data, read_options, sniffer), Message("Reading"), Message("records"), size=len)
    )


def parts(data: Data, read_options: ReadOptions, sniffer: Sniffer, *, apart: bool) -> Iterable[Iterable[Records]]:
    """The input as units of work. With `apart`, each is a small description that a worker reads for itself.

    Data in memory and standard input can only be sent as they are.
    """
    paths = paths_in(data)
    if apart and paths and STDIN not in paths:
        return [part for source in _sources(paths, read_options, sniffer) for part in source.split()]
    return ([records] for records in read(data, read_options, sniffer))


def _sources(paths: list[Path], read_options: ReadOptions, sniffer: Sniffer) -> list[Source]:
    for path in paths:
        if path != STDIN:
            reader_for(path)  # a slip in the last name should not have to wait for the first file
    return sniffer.sources([Source(path, read_options, sniffer) for path in paths])


def _batches(data: Data, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    if not (paths := paths_in(data)):
        yield from map(without_long_cells, memory.read(data))
    for source in _sources(paths, read_options, sniffer):
        yield from map(without_long_cells, module("stdin").read(read_options)) if source.path == STDIN else source


def writer_for(output: AnyPath) -> str:
    """The module that writes this kind of file."""
    name = WRITERS.get(suffix := suffix_of(Path(output)))
    require(
        name,
        Message(
            "{output}: cannot write this kind of file. End its name in one of: {extensions}.",
            output=output,
            extensions=listed(WRITERS, 20),
        ),
    )
    packable = name not in (*SEEKING, "marc.writer")
    require(
        packable or suffix == Path(output).suffix.lower(),
        Message("{output}: end its name in {suffix}, uncompressed.", output=output, suffix=suffix),
    )
    return str(name)


def write(results: Results, output: AnyPath, write_options: WriteOptions) -> list[Message]:
    """The extension picks the format. Returns any notes for the summary."""
    writer = module(writer_for(output))
    with replacing(output) as draft:
        return writer.write(results, draft, suffix_of(Path(output)), write_options) or []
