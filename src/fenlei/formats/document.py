"""A lone web page, PDF or Word file: one row."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from fenlei.core.options import Reading
from fenlei.core.records import BATCH_BYTES, MOST_DOCUMENT_BYTES, Records
from fenlei.formats.extraction import KINDS, RawDocument, extract
from fenlei.formats.streams import chunks, suffix_of
from fenlei.formats.walking import legible


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    data = b"".join(islice(chunks(path), MOST_DOCUMENT_BYTES // BATCH_BYTES + 1))  # enough to know if it is too large
    (name,) = legible([path.as_posix()])
    yield from extract([RawDocument(name, KINDS[suffix_of(path)], len(data), data)], name, reading.encoding)
