"""A lone web page, PDF or Word file: one row."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from fenlei.core.options import ReadOptions
from fenlei.core.records import BATCH_BYTES, MAX_DOCUMENT_BYTES, Records
from fenlei.formats.documents.extraction import KINDS, RawDocument, extract
from fenlei.formats.documents.walking import legible
from fenlei.formats.streams import chunks, suffix_of


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    data = b"".join(islice(chunks(path), MAX_DOCUMENT_BYTES // BATCH_BYTES + 1))  # enough to know if it is too large
    (name,) = legible([path.as_posix()])
    yield from extract([RawDocument(name, KINDS[suffix_of(path)], len(data), data)], name, read_options.encoding)
