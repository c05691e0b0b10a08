"""A lone web page, PDF or Word file: one row."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fenlei.core.options import Reading
from fenlei.core.records import MOST_DOCUMENT_BYTES, Records
from fenlei.formats.extraction import KINDS, Source, extract
from fenlei.formats.streams import opened, suffix_of
from fenlei.formats.walking import legible


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    with opened(path) as file:
        data = file.read(MOST_DOCUMENT_BYTES + 1)
    (name,) = legible([path.as_posix()])
    yield from extract([Source(name, KINDS[suffix_of(path)], len(data), data)], name, reading.encoding)
